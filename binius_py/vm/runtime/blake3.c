#include <binius.h>
#include <string.h>

#include "hashes.h"
#include "runtime.h"

typedef struct binius_blake3_block block;

enum { CHUNK_START = 1, CHUNK_END = 2, PARENT = 4, ROOT = 8, CHUNK = 1024 };

static SOFTWARE void compute(uint32_t chaining[8], const block *b) {
    static const uint8_t PERMUTATION[16] = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
    static const uint8_t TURNS[2][2] = {{16, 12}, {8, 7}};
    uint32_t v[16];
    memcpy(v, chaining, 32);
    memcpy(v + 8, IV, 16);
    v[12] = b->counter_low, v[13] = b->counter_high, v[14] = b->length, v[15] = b->flags;
    /* Each step is half of a G, and takes one word. Four columns come before four diagonals. */
    for (unsigned step = 0; step < 7 * 16; step++) {
        unsigned which = step % 16, w = which / 2 % 4, slant = which / 8;
        unsigned x = 4 + (w + slant) % 4, y = 8 + (w + 2 * slant) % 4, z = 12 + (w + 3 * slant) % 4;
        for (unsigned round = step / 16; round; round--) which = PERMUTATION[which];
        v[w] += v[x] + b->words[which];
        v[z] = rotr(v[z] ^ v[w], TURNS[step % 2][0]);
        v[y] += v[z];
        v[x] = rotr(v[x] ^ v[y], TURNS[step % 2][1]);
    }
    for (int i = 0; i < 8; i++) chaining[i] = v[i] ^ v[i + 8];
}

void binius_blake3_compress(uint32_t chaining[8], const block *b) {
    if (call(BLAKE3_COMPRESS, (long)chaining, b, 0)) compute(chaining, b);
}

/* The chaining value of the subtree that starts at chunk number `chunk`. */
static void subtree(const char *bytes, size_t n, uint32_t chunk, uint32_t root, uint32_t out[8]) {
    block b;
    b.counter_high = 0, b.length = 64;
    for (int i = 0; i < 8; i++) out[i] = IV[i];
    if (n > CHUNK) {
        size_t left = CHUNK;
        while (left < n - left) left *= 2;
        subtree(bytes, left, chunk, 0, b.words);
        subtree(bytes + left, n - left, chunk + left / CHUNK, 0, b.words + 8);
        b.counter_low = 0, b.flags = PARENT | root;
        return binius_blake3_compress(out, &b);
    }
    b.counter_low = chunk, b.flags = CHUNK_START;
    for (; n > 64; n -= 64, bytes += 64, b.flags = 0) {
        if (aligned(bytes))
#pragma unroll
            for (int i = 0; i < 16; i++) b.words[i] = ((const word *)bytes)[i];
        else
            memcpy(b.words, bytes, 64);
        binius_blake3_compress(out, &b);
    }
    memcpy(memset(b.words, 0, 64), bytes, n);
    b.length = n, b.flags |= CHUNK_END | root;
    binius_blake3_compress(out, &b);
}

void binius_blake3(const void *message, size_t length, uint8_t digest[32]) {
    uint32_t out[8];
    subtree(message, length, 0, ROOT, out);
    memcpy(digest, out, 32);
}
