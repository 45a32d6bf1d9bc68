// Writes φ(columns[column]·eq(r)[row]). Warps stride over the pieces, and take 32 rows at a step.
//
// φ is by look-ups, which overlap with the multiplications. The tensor cores' products do not.
#include "sumcheck/byte_tables.cuh"
#include "sumcheck/pieces.cuh"
#include "runtime/tensor.cuh"

// The columns' weights follow the 128 images. A piece has at most 32 steps.
KERNEL __launch_bounds__(512, 2)
    switch_weights(F* __restrict__ out, const Piece* pieces, u32 count, POINT r, const F* images) {
    extern __shared__ F shared[];
    const ByteTables tables(shared, 2,
                            [&](u32 group, u32 bit) { return images[64 * group + bit]; });
    const F* const columns = images + 128;
    const u32 lane = threadIdx.x % WARP;

    F lane_weight;
    int lane_variables = -1;
    for (u32 p = threadIdx.x / WARP * gridDim.x + blockIdx.x; p < count;
         p += thread_count() / WARP) {
        const Piece piece = pieces[p];
        const int log_height = piece.log_height;
        if (lane_variables != min(log_height, 5)) {
            lane_variables = min(log_height, 5);
            lane_weight = eq(r.at, lane_variables, lane);
        }
        const F step_weights =
            columns[piece.column] * eq(r.at + 5, log_height - 5, piece.first_row / WARP + lane);
        F* const target = out + piece.start + piece.first_row;
#pragma unroll 4
        for (u32 row = 0; row < piece.rows; row += WARP) {
            const F x = lane_weight * shuffle(step_weights, row / WARP);
            const F image = tables.apply(0, x.lo) ^ tables.apply(1, x.hi);
            if (row + lane < piece.rows) target[row + lane] = image;
        }
    }
}
