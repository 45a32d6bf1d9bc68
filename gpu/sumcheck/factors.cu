// One round of a sumcheck of any number of factors, highest variable first.
//
// The round pairs entries i and i + half of each factor, and a thread owns whole pairs. To bind the
// variable before, it reads two more entries for each pair, and writes the pair to `targets`.
#include "runtime/sums.cuh"

constexpr u32 THREADS = 128;
constexpr u32 POINTS = 4;  // for one launch, whose sums stay in registers

// The value at the element `point` of the line through `low` at 0.
INLINE F on_line(F low, F slope, u32 point) {
    if (point < 2) return point ? low ^ slope : low;
    return mul_add(slope, F{point, 0}, low);
}

// Sums the product at `count` points from `first` on. The point `infinity` takes the slopes.
KERNEL __launch_bounds__(THREADS) sum_round(Sums* sums, u32 count, F* mailbox,
                                            const F* const* sources, F* const* targets, u32 degree,
                                            u64 half, u32 first, u32 infinity, F challenge) {
    Wide totals[POINTS] = {};
    for (u64 i = thread_index(); i < half; i += thread_count()) {
        F products[POINTS] = {{1, 0}, {1, 0}, {1, 0}, {1, 0}};
        for (u32 k = 0; k < degree; k++) {
            const F* source = sources[k] + i;
            F low = source[0], high = source[half];
            if (targets) {
                const F far_low = source[2 * half], far_high = source[3 * half];
                targets[k][i] = low = mul_add(low ^ far_low, challenge, low);
                targets[k][i + half] = high = mul_add(high ^ far_high, challenge, high);
            }
#pragma unroll
            for (u32 p = 0; p < POINTS; p++) {
                if (p >= count) break;
                const F slope = low ^ high;
                const F value = first + p == infinity ? slope : on_line(low, slope, first + p);
                if (k == degree - 1) {
                    totals[p] = mul_add(products[p], value, totals[p]);
                } else {
                    products[p] = k ? products[p] * value : value;
                }
            }
        }
    }

    __shared__ F of_warps[THREADS / WARP][POINTS];
#pragma unroll
    for (u32 p = 0; p < POINTS; p++) of_warps[threadIdx.x / WARP][p] = warp_sum(reduce(totals[p]));
    __syncthreads();
    if (threadIdx.x < count) {
        F total = {};
        for (const auto& own : of_warps) total ^= own[threadIdx.x];
        atomic_add(sums->at + threadIdx.x, total);
    }
    deliver(sums, count, mailbox);
}
