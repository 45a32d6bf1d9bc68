// Sums over a whole grid, delivered to the host by the launch that computes them.
#pragma once
#include "runtime/field.cuh"

// All zero between launches.
struct Sums {
    u32 blocks_done;
    F at[1];
};

// Every thread calls this after its additions to `sums`. The last block to arrive moves the first
// `count` sums to `mailbox`.
INLINE void deliver(Sums* sums, u32 count, F* mailbox) {
    __shared__ bool last;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) last = atomicInc(&sums->blocks_done, gridDim.x - 1) == gridDim.x - 1;
    __syncthreads();
    if (!last) return;
    __threadfence();
    F* const at = sums->at;
#pragma unroll 4
    for (u32 i = threadIdx.x; i < count; i += blockDim.x) {
        const ulonglong2 sum = __ldcg(reinterpret_cast<const ulonglong2*>(at + i));
        mailbox[i] = {sum.x, sum.y};
    }
    for (u32 i = threadIdx.x; i < count; i += blockDim.x) at[i] = {0, 0};
}
