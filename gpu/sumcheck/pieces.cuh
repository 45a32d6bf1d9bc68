// A *piece* is a run of the rows of one column of the stacked witness, at most 4096. A warp owns
// it.
#pragma once
#include "runtime/field.cuh"

struct Piece {
    u64 start;  // of the column
    u32 column, log_height, first_row, rows;
};

INLINE F shuffle(F a, u32 lane) {
    return {__shfl_sync(ALL_LANES, a.lo, lane), __shfl_sync(ALL_LANES, a.hi, lane)};
}
