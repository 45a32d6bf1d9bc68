// Entries of monomials(t) and eq(r), computed where they are needed rather than read from memory.
#pragma once
#include "runtime/field.cuh"

constexpr u32 MAX_VARIABLES = 40;

// Passed by value. Variables that the host does not give are zero.
struct Point {
    F at[MAX_VARIABLES];
};
#define POINT const __grid_constant__ Point

// The product of t[j] over the set bits j of `index`.
INLINE F monomial(const F* t, u64 index) {
    F product = {1, 0};
#pragma unroll 1
    for (; index; index >>= 1, t++) {
        if (index & 1) product = product * *t;
    }
    return product;
}

// eq(r[:variables])[index]
INLINE F eq(const F* r, int variables, u64 index) {
    F product = {1, 0};
#pragma unroll 1
    for (int j = 0; j < variables; j++) product = product * (r[j] ^ F{~index >> j & 1, 0});
    return product;
}

constexpr u32 LOG_SWEEP_THREADS = 8, SWEEP_THREADS = 1 << LOG_SWEEP_THREADS, SWEEP_STEPS = 16;

// Calls visit(i, monomials(t)[i]) for i under `length`, at about one multiplication each. A block
// of SWEEP_THREADS owns SWEEP_STEPS consecutive runs of that many entries.
template <class Visit>
INLINE void sweep_monomials(const Point& t, u64 length, Visit visit) {
    __shared__ F high[SWEEP_STEPS];
    const u64 first = u64(blockIdx.x) * SWEEP_STEPS;
    if (threadIdx.x < SWEEP_STEPS) {
        high[threadIdx.x] = monomial(t.at + LOG_SWEEP_THREADS, first + threadIdx.x);
    }
    const F low = monomial(t.at, threadIdx.x);
    __syncthreads();
#pragma unroll 4
    for (u32 step = 0; step < SWEEP_STEPS; step++) {
        const u64 i = (first + step) * SWEEP_THREADS + threadIdx.x;
        if (i < length) visit(i, low * high[step]);
    }
}
