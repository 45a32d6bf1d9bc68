// The BLAKE3 compression function, for one thread.
#pragma once
#include "runtime/field.cuh"

constexpr u32 CHUNK_START = 1, CHUNK_END = 2, ROOT = 8, KEYED_HASH = 16;
constexpr u32 ONLY_BLOCK = CHUNK_START | CHUNK_END | ROOT;

// A digest, a key or a chaining value.
union Digest {
    u32 words[8];
    F elements[2];
};

union Block {
    u32 words[16];
    F elements[4];
    Digest halves[2];
};

INLINE Digest initial_value() {
    return {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
            0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
}

// The compiler cannot know that this is 1.
__constant__ u32 ONE = 1;

// An addition on the multiplier, which would otherwise idle while XORs and rotations fill the ALU.
INLINE u32 add(u32 a, u32 b) {
    u32 sum;
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(ONE), "r"(b));
    return sum;
}

INLINE void half_mix(u32& a, u32& b, u32& c, u32& d, u32 word, u32 first, u32 second) {
    a = add(b, add(word, a));
    d = __funnelshift_r(d ^ a, d ^ a, first);
    c = add(d, c);
    b = __funnelshift_r(b ^ c, b ^ c, second);
}

// All 64 bytes of output. The first half is the next chaining value.
INLINE Block compress(Digest chain, Block message, u64 counter, u32 length, u32 flags) {
    constexpr u8 PERMUTATION[16] = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
    Block state;
    u32* v = state.words;
    state.halves[0] = chain;
    state.halves[1] = initial_value();
    v[12] = counter, v[13] = counter >> 32, v[14] = length, v[15] = flags;
#pragma unroll
    for (u32 round = 0; round < 7; round++) {
#pragma unroll
        for (u32 i = 0; i < 8; i++) {
            const u32 slant = i / 4;  // columns, then diagonals
            u32 &a = v[i % 4], &b = v[4 + (i + slant) % 4];
            u32 &c = v[8 + (i + 2 * slant) % 4], &d = v[12 + (i + 3 * slant) % 4];
            half_mix(a, b, c, d, message.words[2 * i], 16, 12);
            half_mix(a, b, c, d, message.words[2 * i + 1], 8, 7);
        }
        const Block before = message;
#pragma unroll
        for (u32 i = 0; i < 16; i++) message.words[i] = before.words[PERMUTATION[i]];
    }
#pragma unroll
    for (u32 i = 0; i < 8; i++) v[i] ^= v[i + 8], v[i + 8] ^= chain.words[i];
    return state;
}

// Whether the hash of the seed and the nonce is zero under the mask.
INLINE bool nonce_works(Digest seed, u64 nonce, u64 mask) {
    Block message = {};
    message.halves[0] = seed;
    message.elements[2].lo = nonce;
    return (compress(initial_value(), message, 0, 32 + 8, ONLY_BLOCK).elements[0].lo & mask) == 0;
}
