#include <binius.h>
#include <string.h>

#include "runtime.h"

#define rotl __builtin_rotateleft64

enum { RATE = 136 };

/* The rotations and the round constants are computed as FIPS 202 defines them. */
static SOFTWARE void compute(uint64_t a[25]) {
    uint8_t lfsr = 1;
    for (int round = 0; round < 24; round++) {
        uint64_t b[25], parity[5] = {0};
        for (unsigned i = 0; i < 25; i++) parity[i % 5] ^= a[i];
        for (unsigned i = 0; i < 25; i++)
            a[i] ^= parity[(i + 4) % 5] ^ rotl(parity[(i + 1) % 5], 1);
        b[0] = a[0];
        for (unsigned t = 0, x = 1, y = 0; t < 24; t++) {
            unsigned row = (2 * x + 3 * y) % 5;
            b[y + 5 * row] = rotl(a[x + 5 * y], (t + 1) * (t + 2) / 2);
            x = y, y = row;
        }
        for (unsigned i = 0; i < 25; i++) {
            const uint64_t *row = b + i - i % 5;
            a[i] = b[i] ^ (~row[(i + 1) % 5] & row[(i + 2) % 5]);
        }
        for (int j = 0; j < 7; j++, lfsr = lfsr << 1 ^ (lfsr >> 7) * 0x71)
            a[0] ^= (uint64_t)(lfsr & 1) << ((1 << j) - 1);
    }
}

void binius_keccak_f(uint64_t state[25]) {
    if (call(KECCAK_F, (long)state, NULL, 0)) compute(state);
}

static void absorb(uint64_t state[25], const word *block) {
#pragma unroll
    for (int i = 0; i < RATE / 4; i++) ((word *)state)[i] ^= block[i];
    binius_keccak_f(state);
}

void binius_keccak256(const void *message, size_t length, uint8_t digest[32]) {
    uint64_t state[25] = {0};
    word copy[RATE / 4];
    const char *block = message;
    for (; length >= RATE; length -= RATE, block += RATE)
        absorb(state, aligned(block) ? (const void *)block : memcpy(copy, block, RATE));
    uint8_t *last = memcpy(memset(copy, 0, RATE), block, length);
    last[length] = 0x01;
    last[RATE - 1] |= 0x80;
    absorb(state, copy);
    memcpy(digest, state, 32);
}
