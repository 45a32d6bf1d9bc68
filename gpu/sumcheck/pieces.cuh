// A *piece* is a run of the rows of one column of the stacked witness, at most 4096. A warp owns
// it.
#pragma once
#include "runtime/field.cuh"

struct Piece {
    u64 start;  // of the column
    u32 column, log_height, first_row, rows;
};
