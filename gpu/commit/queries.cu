// weights[i] += Σ_q coefficient_q·X_i(point_q).
//
// An index i is cut into its lowest 8 bits, its highest 3 and those between, and X_i into the three
// matching factors. A thread owns the eight weights that differ in the highest bits. Their factor
// depends only on the highest bits of the point, and the points are sorted, so it is applied once
// to each run of queries: a thread makes one multiplication a query, not eight.
#include "commit/basis.cuh"

constexpr u32 LOG_LOW = 8, LOW = 1 << LOG_LOW;
constexpr u32 LOG_HIGH = 3, HIGH = 1 << LOG_HIGH;

// The factors of a query are a row: LOW low ones, HIGH high ones, and `middles` middle ones, which
// take the coefficient. The rows are followed by each point's highest bits, from bit `split` on.
template <typename T> INLINE u64* runs_after(T* factors, u32 queries, u32 middles) {
    return (u64*)(factors + u64(queries) * (LOW + HIGH + middles));
}

// Block q owns query q. `inputs` has the coefficients and then the positions.
KERNEL tabulate(const Subspaces* subspaces, const F* inputs, u64 first_point, u32 split,
                u32 middles, F* factors) {
    __shared__ F values[LOG_DOMAIN];  // W_j(point)
    const F coefficient = inputs[blockIdx.x];
    const u64 point = first_point + reinterpret_cast<const u64*>(inputs + gridDim.x)[blockIdx.x];
    if (threadIdx.x == 0) runs_after(factors, gridDim.x, middles)[blockIdx.x] = point >> split;
    subspaces->tabulate(values, split + LOG_HIGH, point);
    const u32 width = LOW + HIGH + middles;
    for (u32 slot = threadIdx.x; slot < width; slot += blockDim.x) {
        const bool middle = slot >= LOW + HIGH;
        u32 index = middle ? slot - LOW - HIGH << LOG_LOW
                  : slot >= LOW ? slot - LOW << split : slot & (1 << split) - 1;
        F product = middle ? coefficient : F{1, 0};
        for (; index; index &= index - 1) product = product * values[__ffs(index) - 1];
        factors[u64(blockIdx.x) * width + slot] = product;
    }
}

// Grid (middles, shares of the queries), LOW threads a block.
KERNEL __launch_bounds__(LOW)
    accumulate(const F* __restrict__ factors, u32 queries, u32 split, u32 length, F* weights) {
    const u64* runs = runs_after(factors, queries, gridDim.x);
    const u32 width = LOW + HIGH + gridDim.x, i = blockIdx.x * LOW + threadIdx.x;
    const u32 stop = u64(blockIdx.y + 1) * queries / gridDim.y;
    F sums[HIGH] = {};
    for (u32 q = u64(blockIdx.y) * queries / gridDim.y; q < stop;) {
        const F* row = factors + u64(q) * width;
        const F* high = row + LOW;
        // A count known in advance lets the loads run ahead. A long run is taken in pieces.
        const u32 ahead = q + threadIdx.x % WARP;
        const u32 count = __popc(__ballot_sync(ALL_LANES, ahead < stop && runs[ahead] == runs[q]));
        q += count;
        Wide wide = {};
#pragma unroll 4
        for (u32 k = 0; k < count; k++, row += width) {
            wide = mul_add(row[threadIdx.x], row[LOW + HIGH + blockIdx.x], wide);
        }
        const F sum = reduce(wide);
        sums[0] ^= sum;
#pragma unroll
        for (u32 k = 1; k < HIGH; k++) sums[k] = mul_add(sum, high[k], sums[k]);
    }
#pragma unroll
    for (u32 k = 0; k < HIGH; k++) {
        const u64 index = (u64(k) << split) + i;
        if (i >> split == 0 && index < length) atomic_add(weights + index, sums[k]);
    }
}
