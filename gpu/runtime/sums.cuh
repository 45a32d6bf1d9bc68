// Sums over a whole grid, delivered to the host by the launch that computes them.
#pragma once
#include "runtime/field.cuh"

// All zero between launches.
struct Sums {
    u32 blocks_done;
    F at[1];
};

// Every thread calls this after its additions to `sums`. The last block to arrive moves the first
// `count` sums to `mailbox`, and returns true. The halves of sum i are the 64-bit words places(i).
template <class Places>
INLINE bool deliver(Sums* sums, u32 count, F* mailbox, Places places) {
    __shared__ bool last;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) last = atomicInc(&sums->blocks_done, gridDim.x - 1) == gridDim.x - 1;
    __syncthreads();
    if (!last) return false;
    __threadfence();
    const u64* const halves = reinterpret_cast<const u64*>(sums->at);
#pragma unroll 6
    for (u32 i = threadIdx.x; i < count; i += blockDim.x) {
        mailbox[i] = {__ldcg(halves + places(i).x), __ldcg(halves + places(i).y)};
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < count; i += blockDim.x) sums->at[i] = {0, 0};
    return true;
}

INLINE bool deliver(Sums* sums, u32 count, F* mailbox) {
    return deliver(sums, count, mailbox, [](u32 i) { return uint2{2 * i, 2 * i + 1}; });
}
