#include <binius.h>
#include <string.h>

#include "hashes.h"
#include "runtime.h"

static const uint32_t K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static SOFTWARE void compute(uint32_t state[8], const word *block) {
    uint32_t w[64], v[8];
    memcpy(v, state, sizeof v);
    for (int i = 0; i < 64; i++) {
        if (i < 16) {
            w[i] = __builtin_bswap32(block[i]);
        } else {
            uint32_t x = w[i - 15], y = w[i - 2];
            w[i] = w[i - 16] + (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3) + w[i - 7] +
                   (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
        }
        uint32_t a = v[0], e = v[4], choice = (e & v[5]) ^ (~e & v[6]);
        uint32_t majority = (a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]);
        uint32_t t = v[7] + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + choice + K[i] + w[i];
        for (int j = 7; j > 0; j--) v[j] = v[j - 1];
        v[4] += t;
        v[0] = t + (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + majority;
    }
    for (int i = 0; i < 8; i++) state[i] += v[i];
}

void binius_sha256_compress(uint32_t state[8], const void *block) {
    word copy[16];
    if (!aligned(block)) block = memcpy(copy, block, sizeof copy);
    if (call(SHA256_COMPRESS, (long)state, block, 0)) compute(state, block);
}

void binius_sha256(const void *message, size_t length, uint8_t digest[32]) {
    uint32_t state[8], last[32];
    for (int i = 0; i < 8; i++) state[i] = IV[i];
    size_t rest = length % 64, words = rest < 56 ? 16 : 32;
    const char *block = message, *end = block + length - rest;
    for (; block != end; block += 64) binius_sha256_compress(state, block);
    memset(last, 0, 4 * words);
    memcpy(last, end, rest);
    ((uint8_t *)last)[rest] = 0x80;
    last[words - 2] = (length >> 29) << 24;
    last[words - 1] = __builtin_bswap32(length << 3);
    for (size_t i = 0; i < words; i += 16) binius_sha256_compress(state, last + i);
#pragma unroll
    for (int i = 0; i < 32; i++) digest[i] = state[i / 4] >> (24 - i % 4 * 8);
}
