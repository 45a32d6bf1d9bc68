"""Operations on the columns of the stacked witness: the bit fold and the ring switch's weights."""

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Array, Point
from binius_py.core.caching import weak_cache
from binius_py.core.field import Elements
from binius_py.core.layout import Layout
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.compiler import Target
from binius_py.gpu.runtime.device import require_device
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import pack

FOLD = Module.from_file("sumcheck/fold_columns.cu")
SWITCH = Module.from_file("sumcheck/switch_weights.cu")

FOLD_WARPS = 4
FOLD_THREADS = 32 * FOLD_WARPS
LOG_LONGEST_PIECE = 12
_SWITCH_THREADS = 512
TABLE_BYTES = 64 << 10
_LOG_WANTED_PIECES = 12
_PIECE = np.dtype(
    [("start", "u8"), ("column", "u4"), ("log_height", "u4"), ("first_row", "u4"), ("rows", "u4")]
)


def fold_shared_bytes(target: Target) -> int:
    """The tables of bit_fold.cuh, where it has no one-bit matrix product."""
    return 0 if target.clmad and target.arch < 100 else TABLE_BYTES // 2


def bit_folds(
    layout: Layout, z: Array, point: Point, segments: int = 0, log_segment: int = 0
) -> Array:
    """The bit folds of the columns, and after them those of so many segments of z."""
    out, pieces = memory.zeros((layout.columns + segments, field.BITS, 2)), _fold_pieces(layout)
    blocks, r = blocks_for(len(pieces), FOLD_WARPS), pack(point[: layout.tables[0].log_height])
    targets = out, out[layout.columns :] if segments else None, log_segment
    shared = fold_shared_bytes(require_device().target)
    FOLD["fold_columns"](blocks, FOLD_THREADS, *targets, z, pieces, len(pieces), r, shared=shared)
    return out


def switch_weights(
    layout: Layout, columns: Elements, point: Point, images: Elements, length: int
) -> Array:
    out, pieces, kernel = memory.elements(length), _switch_pieces(layout), SWITCH["switch_weights"]
    blocks = min(blocks_for(len(pieces), 4), kernel.resident_blocks(_SWITCH_THREADS, TABLE_BYTES))
    r, given = pack(point[: layout.tables[0].log_height]), np.concatenate([images, columns])
    kernel(blocks, _SWITCH_THREADS, out, pieces, len(pieces), r, given, shared=TABLE_BYTES)
    memory.fill(out[layout.size :], 0)
    return out


@weak_cache
def _fold_pieces(layout: Layout) -> Array:
    return _cut(layout, 9, LOG_LONGEST_PIECE)


@weak_cache
def _switch_pieces(layout: Layout) -> Array:
    return _cut(layout, 7, 10)


def _cut(layout: Layout, log_shortest: int, log_longest: int) -> Array:
    """Long pieces spread a warp's set-up over more rows, and short ones keep more warps busy."""
    log_piece = np.clip(
        layout.size.bit_length() - 1 - _LOG_WANTED_PIECES, log_shortest, log_longest
    )
    log_rows = np.minimum(layout.column_log_heights, log_piece)
    counts = 1 << layout.column_log_heights - log_rows
    column = np.repeat(np.arange(layout.columns), counts)
    pieces = np.empty(len(column), _PIECE)
    pieces["start"] = layout.column_starts[column]
    pieces["column"] = column
    pieces["log_height"] = layout.column_log_heights[column]
    pieces["first_row"] = np.arange(len(column)) - (np.cumsum(counts) - counts)[column] << log_piece
    pieces["rows"] = 1 << log_rows[column]
    return memory.resident(pieces.view(np.uint8).reshape(len(pieces), -1))
