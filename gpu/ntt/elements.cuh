// Arithmetic in the polynomial basis of GF(2^BITS), modulo x^BITS + REMAINDER.
//
// An array holds `Stored`, and a register `Element`. A `Twiddle` is a factor in the form that makes
// `multiply_add` cheapest. `to_twiddle` is linear, so twiddles add as their elements do.
#pragma once
#include "runtime/field.cuh"

#if BITS == 128

using Stored = F;
using Element = F;

INLINE F multiply(F a, F b) { return a * b; }
INLINE F shift_down(F a, u32 count) { return {a.lo >> count | a.hi << 64 - count, a.hi >> count}; }
INLINE u32 low_word(F a) { return a.lo; }

#if CLMAD
// With s = t·x^64, a·t is a.lo·t + a.hi·s, which has only one word to reduce. That is nine `clmad`
// in place of twelve, and one for s, which the products with the same twiddle share.
INLINE F multiply_add(F a, F t, F sum) {
    const F s = {clmad_lo(t.hi, REMAINDER, 0), t.lo ^ t.hi >> 57 ^ t.hi >> 62 ^ t.hi >> 63};
    const u64 top = clmad_hi(a.lo, t.hi, clmad_hi(a.hi, s.hi, 0));
    const u64 low = clmad_lo(a.lo, t.lo, clmad_lo(a.hi, s.lo, sum.lo));
    const u64 middle = clmad_hi(a.lo, t.lo, clmad_hi(a.hi, s.lo, sum.hi));
    const u64 high = clmad_lo(a.lo, t.hi, clmad_lo(a.hi, s.hi, middle));
    return {clmad_lo(top, REMAINDER, low), high ^ top >> 57 ^ top >> 62};
}
#else
INLINE F multiply_add(F a, F twiddle, F sum) { return mul_add(a, twiddle, sum); }
#endif

#else

#if BITS == 64
using Stored = u64;
using Element = u64;
#else
template <u32 bits> struct Unsigned { using Type = u32; };
template <> struct Unsigned<16> { using Type = u16; };
template <> struct Unsigned<8> { using Type = u8; };
using Stored = Unsigned<BITS>::Type;
using Element = u32;
#endif

INLINE Element shift_down(Element a, u32 count) { return a >> count; }
INLINE u32 low_word(Element a) { return a; }
INLINE Element shuffle(Element a, u32 lane) { return __shfl_sync(ALL_LANES, a, lane); }

// The low and the high BITS bits of a·REMAINDER.
template <bool high> INLINE Element times_remainder(Element a) {
    Element product = high ? 0 : a;
#pragma unroll
    for (u32 bit = 1; bit < 8; bit++) {
        if (REMAINDER >> bit & 1) product ^= high ? a >> BITS - bit : a << bit;
    }
    return Stored(product);
}

INLINE Element multiply(Element a, Element b) {
#if BITS == 64
    const u64 low = clmad_lo(a, b, 0), high = clmad_hi(a, b, 0);
#else
    const u64 product = clmul32(a, b);
    const u32 low = Stored(product), high = product >> BITS;
#endif
    return low ^ times_remainder<false>(high ^ times_remainder<true>(high));
}

#if BITS == 64 && CLMAD
INLINE u64 multiply_add(u64 a, u64 twiddle, u64 sum) {
    const u64 high = clmad_hi(a, twiddle, 0);
    return clmad_lo(clmad_hi(high, REMAINDER, high), REMAINDER, clmad_lo(a, twiddle, sum));
}
#elif !CLMAD
// A call, because hundreds of copies of the software multiply take ten seconds to compile.
static __device__ __noinline__ Element multiply_add(Element a, Element twiddle, Element sum) {
    return multiply(a, twiddle) ^ sum;
}
#endif

#endif

#if BITS <= 32 && CLMAD

// The twiddle of t is the fraction t/p to 64 places, for the modulus p. The fractional part of
// a·t/p is (a·t mod p)/p, and enough of its places are right for a product with p to recover it.
using Twiddle = u64;

INLINE Twiddle to_twiddle(Element t) {
    u64 fraction = 0;
    for (u64 term = u64(t) << 64 - BITS; term;) {
        fraction ^= term;
        term = clmad_hi(term, u64(REMAINDER) << 64 - BITS, 0);
    }
    return fraction;
}

INLINE Element multiply_add(Element a, Twiddle twiddle, Element sum) {
    return clmad_hi(clmad_lo(a, twiddle, 0), 1ull << BITS | REMAINDER, 0) ^ sum;
}

#else

using Twiddle = Element;
INLINE Twiddle to_twiddle(Element t) { return t; }

#endif

// A map that is linear over GF(2), as the images of each group of five bits. A warp holds one
// group's 32 images in one register, and looks them up by shuffles, which have no bank conflicts.
constexpr u32 GROUP_BITS = 5;
constexpr u32 GROUPS = (BITS + GROUP_BITS - 1) / GROUP_BITS;

// Every lane of the warp must call it.
template <u32 count> INLINE void apply_map(const Stored* __restrict__ map, Element (&x)[count]) {
    // A narrow element's images all fit in registers. A wide one's are each read once for all.
    constexpr u32 AT_ONCE = BITS <= 32 ? 1 : count;
#pragma unroll
    for (u32 first = 0; first < count; first += AT_ONCE) {
        Element sums[AT_ONCE] = {};
#pragma unroll(BITS <= 32 ? GROUPS : 1)
        for (u32 group = 0; group < GROUPS; group++) {
            const Element image = map[group * WARP + threadIdx.x % WARP];
#pragma unroll
            for (u32 k = 0; k < AT_ONCE; k++) {
                sums[k] ^= shuffle(image, low_word(x[first + k]));
                x[first + k] = shift_down(x[first + k], GROUP_BITS);
            }
        }
#pragma unroll
        for (u32 k = 0; k < AT_ONCE; k++) x[first + k] = sums[k];
    }
}
