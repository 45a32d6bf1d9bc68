// What the code generated for a chip is written in. It defines `Word`, u32 or u64, before this.
#pragma once
#include "runtime/types.cuh"

#pragma nv_diag_suppress 177  // a chip has values that one kernel or the other does not use

constexpr u32 WORD_BITS = 8 * sizeof(Word);
constexpr u32 PARTS = 16 / sizeof(Word);

// Sixteen bytes of a record, or one element of a column. `byte` is a constant wherever it is used,
// so chunks stay in registers.
struct alignas(16) Chunk {
    Word parts[PARTS];
};

template <class Field> INLINE Word get(const Chunk& chunk, u32 byte) {
    return Field(chunk.parts[byte / sizeof(Word)] >> byte % sizeof(Word) * 8);
}

template <class Field> INLINE void put(Chunk& chunk, u32 byte, Word value) {
    const u32 shift = byte % sizeof(Word) * 8;
    Word& part = chunk.parts[byte / sizeof(Word)];
    part = (part & ~(Word(Field(-1)) << shift)) | value << shift;
}

INLINE u32 rotl(u32 x, u32 k) { return __funnelshift_l(x, x, k); }

// Two funnel shifts, which the compiler does not find by itself.
INLINE u64 rotl(u64 x, u32 k) {
    const u32 low = k < 32 ? x : x >> 32, high = k < 32 ? x >> 32 : x;
    return u64(__funnelshift_l(low, high, k)) << 32 | __funnelshift_l(high, low, k);
}
