// Operations on flat vectors of elements. Consecutive threads own consecutive elements.
#include "runtime/sums.cuh"
#include "runtime/tensor.cuh"

KERNEL __launch_bounds__(SWEEP_THREADS) monomials(F* out, u64 length, POINT t) {
    sweep_monomials(t, length, [&](u64 i, F value) { out[i] = value; });
}

KERNEL add_scaled(F* __restrict__ x, F scale, const F* __restrict__ y, u64 length) {
    const u64 i = thread_index();
    if (i < length) x[i] = mul_add(scale, y[i], x[i]);
}

// Each row is shared by gridDim.x / rows blocks.
KERNEL dot(Sums* sums, u32 rows, F* mailbox, const F* matrix, const F* vector, u64 length) {
    const u32 row = blockIdx.x % rows;
    const u64 stride = u64(gridDim.x / rows) * blockDim.x;
    matrix += row * length;
    Wide sum = {};
#pragma unroll 4
    for (u64 i = u64(blockIdx.x / rows) * blockDim.x + threadIdx.x; i < length; i += stride) {
        sum = mul_add(matrix[i], vector[i], sum);
    }
    const F total = warp_sum(reduce(sum));
    if (threadIdx.x % WARP == 0) atomic_add(sums->at + row, total);
    deliver(sums, rows, mailbox);
}
