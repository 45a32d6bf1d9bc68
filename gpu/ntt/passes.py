"""Cuts an additive NTT into passes over memory, and launches them."""

import struct
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from binius_py.core.backend import Array
from binius_py.core.domains import LOG_DOMAIN, Field
from binius_py.gpu.ntt import elements
from binius_py.gpu.runtime import driver, memory
from binius_py.gpu.runtime.device import require_device
from binius_py.gpu.runtime.modules import Module, blocks_for


class Tiling(NamedTuple):
    """A tile's shape. A pass over high layers reads runs of at least 2^log_run entries."""

    log_held: int
    log_threads: int
    log_run: int
    resident_blocks: int

    @property
    def log_tile(self) -> int:
        return self.log_held + self.log_threads

    @property
    def shared_bytes(self) -> int:
        """Each thread's 128 bytes, and a gap of one element."""
        return 128 + (128 >> self.log_held) << self.log_threads


# By the bytes of an element in a register. A thread holds 128 bytes, and a run is at least 64.
TILINGS = {4: Tiling(5, 7, 4, 6), 8: Tiling(4, 7, 3, 8), 16: Tiling(3, 8, 2, 4)}

_PASS = struct.Struct("<4Q6I")  # the `Pass` of ntt.cuh, up to its origin
_ALIGNMENT = 16


@cache
def tiling_of(bits: int, double: bool = False) -> Tiling:
    log_held, log_threads, log_run, blocks = TILINGS[max(bits // 8, 4)]
    return Tiling(log_held, log_threads + double, log_run, blocks >> double)


@cache
def module(bits: int, tower: bool, tiling: Tiling) -> Module:
    return Module.from_file(
        "ntt/ntt.cu",
        **elements.defines(bits),
        TOWER=int(tower),
        LOG_HELD=tiling.log_held,
        LOG_THREADS=tiling.log_threads,
        # Changing a wide element's basis takes twice its registers.
        RESIDENT_BLOCKS=tiling.resident_blocks // (2 if tower and bits > 32 else 1),
    )


class Ntt:
    """The transforms of one field. Arrays are on the device, and shaped as in `core.transforms`."""

    def __init__(self, field: Field, tiling: Tiling) -> None:
        self._field = field
        self._tiling = tiling
        self._threads = 1 << tiling.log_threads
        self._shared = tiling.shared_bytes
        self._module = module(field.bits, field.to_polynomial is not None, tiling)
        self._plan = lru_cache(maxsize=256)(self._make_plan)

        # The `Twiddles` of ntt.cuh. A twiddle takes at most 8 bytes or an element's size.
        subspaces = np.zeros((LOG_DOMAIN, LOG_DOMAIN, *field.element_shape), field.dtype)
        subspaces[: field.log_domain, : field.log_domain] = field.subspace_table
        shares = LOG_DOMAIN * tiling.log_held * self._threads * max(field.bits // 8, 8)
        self.twiddles = memory.lasting(subspaces.nbytes + shares, np.uint8)
        memory.copy(self.twiddles[: subspaces.nbytes], subspaces)
        self._module["tabulate"]((LOG_DOMAIN, tiling.log_held), self._threads, self.twiddles)
        self._maps = [
            memory.resident(elements.map_table(field, images)) if images else None
            for images in (field.to_polynomial, field.from_polynomial)
        ]
        driver.synchronize()  # other threads' streams will read the tables

    def forward(self, source: Array, target: Array, start: int, tails: Array | None = None) -> None:
        """`tails` are as in `Backend.commit`, and for fields in a polynomial basis only."""
        kernel = self._module["forward"]
        blocks, passes = self._plan(*source.shape[:2], target.shape[1], start, False)
        length = 0 if tails is None else tails.shape[1]
        for each in passes:
            kernel(blocks, self._threads, each, source, target, tails, length, shared=self._shared)
            source, tails, length = target, None, 0

    def inverse(self, source: Array, target: Array, start: int) -> None:
        kernel = self._module["inverse"]
        blocks, passes = self._plan(*source.shape[:2], target.shape[1], start, True)
        for each in passes:
            kernel(blocks, self._threads, each, source, target, shared=self._shared)
            source = target

    def _make_plan(
        self, rows: int, source_length: int, length: int, start: int, inverse: bool
    ) -> tuple[int, list[bytes]]:
        """The grid, and each launch's `Pass`."""
        log_source, log_target = source_length.bit_length() - 1, length.bit_length() - 1
        ranges = split_layers(log_source, self._tiling)[:: 1 if inverse else -1]
        map_in, map_out = (0 if table is None else table.data.ptr for table in self._maps)
        origin = self._field.subspace_values(start).tobytes()
        passes = []
        for number, layers in enumerate(ranges):
            first, last = number == 0, number == len(ranges) - 1
            header = _PASS.pack(
                rows * length,
                self.twiddles.data.ptr,
                map_in if first else 0,
                map_out if last else 0,
                log_source if first else log_target,
                log_target,
                min(self._tiling.log_tile - len(layers), layers.start),
                layers.start,
                len(layers),
                number % 2,  # a pass starts with what the one before it left in the cache
            )
            passes.append(header + bytes(-len(header) % _ALIGNMENT) + origin)
        return blocks_for(rows * length, 1 << self._tiling.log_tile), passes


def split_layers(count: int, tiling: Tiling) -> list[range]:
    """The layers of each pass, lowest first."""
    ranges = [range(min(count, tiling.log_tile))]
    for left in range(blocks_for(count - len(ranges[0]), tiling.log_tile - tiling.log_run), 0, -1):
        done = ranges[-1].stop
        ranges.append(range(done, done + (count - done) // left))
    return ranges


@cache
def ntt_of(field: Field, double: bool = False) -> Ntt:
    return Ntt(field, tiling_of(field.bits, double))


@cache
def ntt_for(field: Field, length: int) -> Ntt:
    """A tile of twice the size is slower by the layer, but wins where it makes one pass enough."""
    double = tiling_of(field.bits, True)
    if length == 1 << double.log_tile and double.shared_bytes < require_device().shared_memory:
        return ntt_of(field, True)
    return ntt_of(field)
