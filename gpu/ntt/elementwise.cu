// Arithmetic on flat arrays. A block owns a run of THREADS·BATCH elements, and a thread every
// THREADS-th of those. A target may be its source.
#include "ntt/elements.cuh"

constexpr u32 THREADS = 256;
constexpr u32 BATCH = 8;

INLINE u64 index_of(u32 k) { return (u64(blockIdx.x) * BATCH + k) * THREADS + threadIdx.x; }

// Elements past the end read as 1, which has an inverse.
INLINE void load(Element (&x)[BATCH], const Stored* source, u64 count) {
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) x[k] = index_of(k) < count ? source[index_of(k)] : Element{1};
}

INLINE void store(const Element (&x)[BATCH], Stored* target, u64 count) {
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
        if (index_of(k) < count) target[index_of(k)] = x[k];
    }
}

INLINE Element raise(Element base, F exponent) {
    Element result = {1};
    while (exponent.lo | exponent.hi) {
        if (exponent.lo & 1) result = multiply(result, base);
        base = multiply(base, base);
        exponent = {exponent.lo >> 1 | exponent.hi << 63, exponent.hi >> 1};
    }
    return result;
}

KERNEL linear_map(const Stored* source, Stored* target, u64 count, const Stored* map) {
    Element x[BATCH];
    load(x, source, count);
    apply_map(map, x);
    store(x, target, count);
}

KERNEL product(const Stored* source, Stored* target, u64 count, const Stored* factors, u64 period) {
    Element x[BATCH];
    load(x, source, count);
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
        const u64 i = index_of(k);
        if (i < count) x[k] = multiply(x[k], factors[i < period ? i : i % period]);
    }
    store(x, target, count);
}

KERNEL power(const Stored* source, Stored* target, u64 count, F exponent) {
    for (u32 k = 0; k < BATCH && index_of(k) < count; k++) {
        target[index_of(k)] = raise(source[index_of(k)], exponent);
    }
}

// One exponentiation inverts the product of a thread's elements, and each follows from that.
KERNEL invert(const Stored* source, Stored* target, u64 count, F order_less_two) {
    Element x[BATCH], before[BATCH], all = {1};
    load(x, source, count);
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) before[k] = all, all = multiply(all, x[k]);
    Element reciprocal = raise(all, order_less_two);
#pragma unroll
    for (int k = BATCH - 1; k >= 0; k--) {
        const Element next = multiply(reciprocal, x[k]);
        x[k] = multiply(reciprocal, before[k]);
        reciprocal = next;
    }
    store(x, target, count);
}
