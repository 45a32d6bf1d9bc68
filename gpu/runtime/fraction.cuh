// Sums of products y·w in six carry-less multiplications each and three words, where the plain way
// takes eight and four. It pays where one w serves many y.
//
// For the modulus p, write w/p as a series f1/X + f2/X² + ... in X = x^64. The fractional part of
// y·w/p is (y·w mod p)/p, and its first two words fix y·w mod p. They are a Toeplitz matrix in f1
// to f4 times the two words of y, which by Karatsuba's trick takes three of its four blocks.
#pragma once
#include "runtime/field.cuh"

#if CLMAD

// From w to the first two words of w/p, and back.
INLINE F swap_with_fraction(F w) { return {clmad_hi(w.hi, 0x87, w.lo), w.hi}; }

struct alignas(16) Factor {
    u64 f2, f3, f12, f23, f34;  // f12 is f1 + f2

    static INLINE Factor of(F w) {
        const F first = swap_with_fraction(w), next = swap_with_fraction(w * F{0x87, 0});
        return {first.lo, next.hi, first.hi ^ first.lo, first.lo ^ next.hi, next.hi ^ next.lo};
    }
};

struct FactorSum {
    u64 both, high, low;

    INLINE void add(F y, const Factor& w) {
        const u64 halves = y.lo ^ y.hi;
        both = clmad_hi(halves, w.f3, clmad_lo(halves, w.f2, both));
        high = clmad_hi(y.lo, w.f23, clmad_lo(y.lo, w.f12, high));
        low = clmad_hi(y.hi, w.f34, clmad_lo(y.hi, w.f23, low));
    }

    INLINE F total() const { return swap_with_fraction({both ^ low, both ^ high}); }
};

#else

struct Factor {
    F w;

    static INLINE Factor of(F w) { return {w}; }
};

struct FactorSum {
    F sum;

    INLINE void add(F y, const Factor& factor) { sum = mul_add(y, factor.w, sum); }
    INLINE F total() const { return sum; }
};

#endif
