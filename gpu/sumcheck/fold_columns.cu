// The bit fold of each column over its rows. `out` is shaped (columns, 128), and starts as zeros.
#include "sumcheck/bit_fold.cuh"
#include "sumcheck/pieces.cuh"

// Adds the piece's bit fold to out[column]. A column of under two cubes is repeated to fill them,
// which changes nothing, since eq sums to one over the extra variables.
KERNEL __launch_bounds__(FOLD_THREADS, 3)
    fold_columns(F* out, const F* z, const Piece* pieces, u32 count, POINT r) {
    const BitFold folder = BitFold::at(r);
    if (thread_index() / WARP >= count) return;
    const Piece piece = pieces[thread_index() / WARP];
    const u32 lane = threadIdx.x % WARP, last_row = (1 << piece.log_height) - 1;
    const int cube_variables = max(int(piece.log_height - LOG_CUBE), 1);
    const F cube_weights = eq(r.at + LOG_CUBE, cube_variables, piece.first_row / CUBE + lane);

    const F* column = z + piece.start;
    if (piece.log_height < LOG_CUBE) {
        F* const repeated = folder.results[0];  // free until the fold, which first loads it all
        for (u32 j = lane; j < CUBE; j += WARP) repeated[j] = column[j & last_row];
        __syncwarp();
        column = repeated;
    }

    F sum[4] = {};
    for (u32 cube = 0; cube * CUBE < piece.rows; cube += 2) {
        const F* words = column + (piece.first_row + (cube + lane / (WARP / 2)) * CUBE & last_row);
        u32 m[2][32];
        BitFold::load(m, [&](u32 j, u32 c) { return word_of(words + j, c); });
        folder.fold(m);
        const F low = shuffle(cube_weights, cube), high = shuffle(cube_weights, cube + 1);
#pragma unroll
        for (u32 c = 0; c < 4; c++) {
            const Wide so_far = mul_add(folder.result(0, c), low, Wide{sum[c].lo, sum[c].hi, 0, 0});
            sum[c] = reduce(mul_add(folder.result(1, c), high, so_far));
        }
    }
#pragma unroll
    for (u32 c = 0; c < 4; c++) atomic_add(out + u64(piece.column) * 128 + c * WARP + lane, sum[c]);
}
