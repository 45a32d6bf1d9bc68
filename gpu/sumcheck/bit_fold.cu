// Folds each cube of a and of b. `out` is shaped (2, cubes, 128). Warps stride over the cubes, with
// a in their low half and b in their high half.
#include "sumcheck/bit_fold.cuh"

KERNEL __launch_bounds__(FOLD_THREADS, 4)
    bit_fold(F* __restrict__ out, const F* a, const F* b, u64 size, POINT r) {
    const BitFold folder = BitFold::at(r);
    const u32 lane = threadIdx.x % WARP;
    const u64 cubes = (size + CUBE - 1) / CUBE;
    for (u64 cube = thread_index() / WARP; cube < cubes; cube += thread_count() / WARP) {
        const F* words = (lane < WARP / 2 ? a : b) + cube * CUBE;
        u32 m[2][32];
        if (cube < size / CUBE) {
            BitFold::load(m, [&](u32 j, u32 c) { return word_of(words + j, c); });
        } else {
            BitFold::load(
                m, [&](u32 j, u32 c) { return j < size % CUBE ? word_of(words + j, c) : 0; });
        }
        folder.fold(m);
#pragma unroll
        for (u32 k = 0; k < 8; k++) {
            out[(k / 4 * cubes + cube) * 128 + k % 4 * WARP + lane] = folder.result(k / 4, k % 4);
        }
    }
}
