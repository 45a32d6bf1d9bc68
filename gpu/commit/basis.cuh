// The subspace polynomials W_j, of which the code's basis polynomials X_i are products.
#pragma once
#include "runtime/field.cuh"

constexpr u32 LOG_DOMAIN = 40;

struct Subspaces {
    F values[LOG_DOMAIN][LOG_DOMAIN];  // W_j(2^b) at [j][b]

    // Writes W_j(point) for j under `count` to shared memory. The whole block calls this.
    INLINE void tabulate(F* out, u32 count, u64 point) const {
        for (u32 j = threadIdx.x / WARP; j < count; j += blockDim.x / WARP) {
            const u32 bit = j + threadIdx.x % WARP;
            const F value = warp_sum(point >> bit & 1 ? values[j][bit] : F{});
            if (bit == j) out[j] = value;
        }
        __syncthreads();
    }
};
