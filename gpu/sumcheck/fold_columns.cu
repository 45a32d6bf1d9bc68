// The bit fold of each column over its rows, and in the same pass that of each segment of lanes.cu.
// `columns` and `segments` have 128 elements for each, and start as zeros.
#include "sumcheck/bit_fold.cuh"
#include "sumcheck/pieces.cuh"

// A column of under two cubes is repeated to fill them, which changes nothing, since eq sums to one
// over the extra variables. `segments` may be null. If not, no piece is longer than a segment.
KERNEL __launch_bounds__(FOLD_THREADS, 3)
    fold_columns(F* columns, F* segments, u32 log_segment, const F* z, const Piece* pieces,
                 u32 count, POINT r) {
    const BitFold folder = BitFold::at(r);
    if (thread_index() / WARP >= count) return;
    const Piece piece = pieces[thread_index() / WARP];
    const u32 lane = threadIdx.x % WARP, last_row = (1 << piece.log_height) - 1;
    const int log_rows = __ffs(piece.rows) - 1;
    const F cube_weights = eq(r.at + LOG_CUBE, max(log_rows - int(LOG_CUBE), 1), lane);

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
        if ((cube + 2) * CUBE < piece.rows) {
            for (u32 j = lane % 16 * 8; j < CUBE; j += CUBE / 2) prefetch(words + 2 * CUBE + j);
        }
        folder.fold(m);
        const F low = shuffle(cube_weights, cube), high = shuffle(cube_weights, cube + 1);
#pragma unroll
        for (u32 c = 0; c < 4; c++) {
            const Wide so_far = mul_add(folder.result(0, c), low, Wide{sum[c].lo, sum[c].hi, 0, 0});
            sum[c] = reduce(mul_add(folder.result(1, c), high, so_far));
        }
    }

    // Columns and segments start at multiples of their lengths.
    const u64 first = piece.start + piece.first_row;
    const int variables = int(lane ? log_segment : piece.log_height) - log_rows;
    const F weights = eq(r.at + log_rows, variables, first >> log_rows);
    const auto add = [&](F* target, F weight) {
#pragma unroll
        for (u32 c = 0; c < 4; c++) atomic_add(target + c * WARP + lane, sum[c] * weight);
    };
    add(columns + u64(piece.column) * 128, shuffle(weights, 0));
    if (segments) add(segments + (first >> log_segment) * 128, shuffle(weights, 1));
}
