// F = GF(2^128) modulo x^128 + x^7 + x^2 + x + 1. The compiler's caller defines CLMAD: 1 multiplies
// with the carry-less instruction, and 0 with integer multiplies.
#pragma once
#include "runtime/types.cuh"

struct alignas(16) F {
    u64 lo, hi;
};

// A sum of products that is not yet reduced, lowest word first. `Wide sum = {}` is zero.
struct Wide {
    u64 w0, w1, w2, w3;
};

INLINE F operator^(F a, F b) { return {a.lo ^ b.lo, a.hi ^ b.hi}; }
INLINE F operator&(F a, F b) { return {a.lo & b.lo, a.hi & b.hi}; }
INLINE void operator^=(F& a, F b) { a = a ^ b; }

#if CLMAD

// The low and the high half of the carry-less product a·b, plus c.
INLINE u64 clmad_lo(u64 a, u64 b, u64 c) {
    u64 d;
    asm("clmad.lo.u64 %0, %1, %2, %3;" : "=l"(d) : "l"(a), "l"(b), "l"(c));
    return d;
}

INLINE u64 clmad_hi(u64 a, u64 b, u64 c) {
    u64 d;
    asm("clmad.hi.u64 %0, %1, %2, %3;" : "=l"(d) : "l"(a), "l"(b), "l"(c));
    return d;
}

INLINE u64 clmul32(u32 a, u32 b) { return clmad_lo(a, b, 0); }

// sum + a·b
INLINE Wide mul_add(F a, F b, Wide sum) {
    return {
        clmad_lo(a.lo, b.lo, sum.w0),
        clmad_lo(a.hi, b.lo, clmad_lo(a.lo, b.hi, clmad_hi(a.lo, b.lo, sum.w1))),
        clmad_hi(a.hi, b.lo, clmad_hi(a.lo, b.hi, clmad_lo(a.hi, b.hi, sum.w2))),
        clmad_hi(a.hi, b.hi, sum.w3),
    };
}

// x^128 = 0x87.
INLINE F reduce(Wide v) {
    const u64 w2 = clmad_hi(v.w3, 0x87, v.w2);
    return {clmad_lo(w2, 0x87, v.w0), clmad_hi(w2, 0x87, clmad_lo(v.w3, 0x87, v.w1))};
}

#else

// With only every fourth bit of each factor, at most eight terms meet in a position of the integer
// product, so its carries stop short of the next position that is kept.
INLINE u64 clmul32(u32 a, u32 b) {
    u64 product = 0;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        u64 sum = 0;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            sum ^= u64(a & 0x11111111u << i) * (b & 0x11111111u << (k - i & 3));
        }
        product |= sum & 0x1111111111111111ull << k;
    }
    return product;
}

INLINE F clmul64(u64 a, u64 b) {
    const u64 low = clmul32(a, b), high = clmul32(a >> 32, b >> 32);
    const u64 middle = clmul32(a ^ a >> 32, b ^ b >> 32) ^ low ^ high;
    return {low ^ middle << 32, high ^ middle >> 32};
}

INLINE u64 clmad_lo(u64 a, u64 b, u64 c) { return clmul64(a, b).lo ^ c; }
INLINE u64 clmad_hi(u64 a, u64 b, u64 c) { return clmul64(a, b).hi ^ c; }

// A call, because its 400 instructions would swamp the unrolled loops that use it.
static __device__ __noinline__ Wide clmul128(F a, F b) {
    const F low = clmul64(a.lo, b.lo), high = clmul64(a.hi, b.hi);
    const F middle = clmul64(a.lo ^ a.hi, b.lo ^ b.hi) ^ low ^ high;
    return {low.lo, low.hi ^ middle.lo, high.lo ^ middle.hi, high.hi};
}

INLINE Wide mul_add(F a, F b, Wide sum) {
    const Wide v = clmul128(a, b);
    return {sum.w0 ^ v.w0, sum.w1 ^ v.w1, sum.w2 ^ v.w2, sum.w3 ^ v.w3};
}

INLINE F reduce(Wide v) {
    const u64 w3 = v.w3, w2 = v.w2 ^ w3 >> 63 ^ w3 >> 62 ^ w3 >> 57;
    const u64 carry = w2 >> 63 ^ w2 >> 62 ^ w2 >> 57;
    return {v.w0 ^ w2 ^ w2 << 1 ^ w2 << 2 ^ w2 << 7,
            v.w1 ^ w3 ^ w3 << 1 ^ w3 << 2 ^ w3 << 7 ^ carry};
}

#endif

// c + a·b, at the cost of a·b.
INLINE F mul_add(F a, F b, F c) { return reduce(mul_add(a, b, Wide{c.lo, c.hi, 0, 0})); }
INLINE F operator*(F a, F b) { return mul_add(a, b, F{0, 0}); }

INLINE F shuffle(F a, u32 lane) {
    return {__shfl_sync(ALL_LANES, a.lo, lane), __shfl_sync(ALL_LANES, a.hi, lane)};
}

INLINE F shuffle_xor(F a, u32 mask) {
    return {__shfl_xor_sync(ALL_LANES, a.lo, mask), __shfl_xor_sync(ALL_LANES, a.hi, mask)};
}

// The sum over the warp, in every lane.
INLINE F warp_sum(F a) {
#if __CUDA_ARCH__ >= 800
    const auto sum = [](u64 half) {
        return u64(__reduce_xor_sync(ALL_LANES, u32(half >> 32))) << 32 |
               __reduce_xor_sync(ALL_LANES, u32(half));
    };
    return {sum(a.lo), sum(a.hi)};
#else
    for (u32 mask = 1; mask < WARP; mask *= 2) a ^= shuffle_xor(a, mask);
    return a;
#endif
}

INLINE void atomic_add(F* target, F a) {
    atomicXor(&target->lo, a.lo);
    atomicXor(&target->hi, a.hi);
}
