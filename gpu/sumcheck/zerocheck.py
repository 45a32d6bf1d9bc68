"""The rounds of the AND check: eight from one grid of bits, then a bit fold, then plain rounds."""

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Array, Host, LaneSums, Point, Rounds
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.device import require_device
from binius_py.gpu.runtime.memory import Mailbox
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import pack, start_sums, suits_host
from binius_py.gpu.sumcheck.columns import FOLD_THREADS, FOLD_WARPS, fold_shared_bytes
from binius_py.gpu.sumcheck.products import DeviceRounds

GRID = Module.from_file("sumcheck/and_grid.cu")
FOLD = Module.from_file("sumcheck/bit_fold.cu")

_LOG_CUBE = 8
_POINTS = 3**_LOG_CUBE
_GRID_THREADS = 256
BUFFER_BYTES = 3**5 * 16 * field.BYTES
_WEIGHT_BYTES = 16 << 10
_BIT_POINT = [1 << (1 << j) for j in range(field.LOG_BITS)]


def zerocheck(
    host: Host, a: Array, b: Array, lanes: Array, point: Point
) -> tuple[LaneSums, Rounds[tuple[int, int]]]:
    if suits_host(4 * len(a)) or lanes.shape[1] < 1 << _LOG_CUBE:
        a, b, lanes = map(memory.download, (a, b, lanes))
        return host.zerocheck(a, b, lanes, point)
    a, b = memory.upload(a), memory.upload(b)
    sums = _start_grid(a, b, lanes, point)
    return lambda: sums.read()[_POINTS:], _rounds(host, a, b, point, sums)


def _rounds(host: Host, a: Array, b: Array, point: Point, grid: Mailbox) -> Rounds[tuple[int, int]]:
    first, rest = point[:_LOG_CUBE], point[_LOG_CUBE:]
    challenges = yield from host.grid_rounds(grid.read()[: 3 ** len(first)], len(first), first)
    device = DeviceRounds(host, *_bit_fold(a, b, challenges), len(rest), rest, _BIT_POINT)
    del a, b
    a, b = yield from device.run()

    rest = rest[len(rest) - device.rounds :]
    a, b = (_bits_last(memory.download(side), len(rest)) for side in (a, b))
    a, b = yield from host.product_rounds(a, b, len(rest) + field.LOG_BITS, [*rest, *_BIT_POINT])
    return field.to_int(a), field.to_int(b)


def _start_grid(a: Array, b: Array, lanes: Array, point: Point) -> Mailbox:
    device = require_device()
    room = device.shared_memory - _WEIGHT_BYTES
    buffers = 3 if device.target.clmad and room > 3 * BUFFER_BYTES else 1
    blocks = min(blocks_for(len(a), 4 << _LOG_CUBE), device.multiprocessors)
    log_lane = field.ceil_log2(lanes.shape[1])
    kernel, arguments = GRID[f"and_grid{buffers}"], (a, b, len(a), log_lane, pack(point))
    shared, count = buffers * BUFFER_BYTES, _POINTS + len(lanes)
    return start_sums(kernel, blocks, _GRID_THREADS, count, *arguments, shared=shared)


def _bit_fold(a: Array, b: Array, challenges: Point) -> tuple[Array, Array]:
    """Each shaped (cubes, 128)."""
    kernel, cubes = FOLD["bit_fold"], blocks_for(len(a), 1 << _LOG_CUBE)
    out, shared = memory.elements(2, cubes, field.BITS), fold_shared_bytes(require_device().target)
    blocks = min(blocks_for(cubes, FOLD_WARPS), kernel.resident_blocks(FOLD_THREADS, shared))
    kernel(blocks, FOLD_THREADS, out, a, b, len(a), pack(challenges), shared=shared)
    return out[0], out[1]


def _bits_last(values: field.Elements, row_variables: int) -> field.Elements:
    """From shape (rows, 128), one column in which the bit's variables follow the row's."""
    out = np.zeros((field.BITS, 1 << row_variables), "V16")
    out[:, : len(values)] = values.view("V16")[..., 0].T
    return out.view(np.uint64).reshape(-1, 1, 2)
