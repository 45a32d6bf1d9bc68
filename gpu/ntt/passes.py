"""Cuts an additive NTT into passes over memory, and launches them."""

import struct
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from binius_py.core.backend import Array
from binius_py.core.domains import LOG_DOMAIN, Field, limb_field
from binius_py.core.field import ceil_log2
from binius_py.gpu.ntt import elements
from binius_py.gpu.runtime import driver, memory
from binius_py.gpu.runtime.device import require_device
from binius_py.gpu.runtime.modules import Module, blocks_for

_ALIGNMENT = 16
_LOG_RESIDENT_THREADS = 10
_MOST_LOG_THREADS = 9


class Tiling(NamedTuple):
    """A tile's shape. A thread holds 128 bytes in registers, and a run is at least 64 of those."""

    log_held: int
    log_threads: int

    @property
    def log_run(self) -> int:
        return self.log_held - 1

    @property
    def log_tile(self) -> int:
        return self.log_held + self.log_threads

    @property
    def shared_bytes(self) -> int:
        """Each thread's 128 bytes, and a gap of one element."""
        return 128 + (128 >> self.log_held) << self.log_threads


def tiling_of(bits: int) -> Tiling:
    """The smallest."""
    return Tiling(*{64: (4, 7), 128: (3, 8)}.get(bits, (5, 7)))


def tilings(bits: int) -> list[Tiling]:
    log_held, least = tiling_of(bits)
    return [Tiling(log_held, log_threads) for log_threads in range(least, _MOST_LOG_THREADS + 1)]


@cache
def module(bits: int, tower: bool, tiling: Tiling) -> Module:
    # Changing a wide element's basis takes twice its registers.
    log_resident = _LOG_RESIDENT_THREADS - (tower and bits > 32)
    return Module.from_file(
        "ntt/ntt.cu",
        **elements.defines(bits),
        TOWER=int(tower),
        LOG_HELD=tiling.log_held,
        LOG_THREADS=tiling.log_threads,
        LOG_RUN=tiling.log_run,
        RESIDENT_BLOCKS=1 << log_resident - tiling.log_threads,
    )


class Ntt:
    """The transforms of one field. Arrays are on the device, and shaped as in `core.transforms`.

    An array's element may be 2^log_limbs elements of the field, each with a transform of its own.
    To the kernel those are the lowest bits of an entry's number, on which it has no layers.
    """

    def __init__(self, field: Field, tiling: Tiling, log_limbs: int) -> None:
        self._field, self._tiling, self._log_limbs = field, tiling, log_limbs
        self._threads = 1 << tiling.log_threads
        self._shared = tiling.shared_bytes
        self._module = module(field.bits, field.to_polynomial is not None, tiling)
        # With the largest tile, a multiprocessor has too few blocks for one to be always reading.
        largest = tiling.log_threads >= _MOST_LOG_THREADS
        self._ahead = require_device().multiprocessors // 2 if largest else 0
        self._plan = lru_cache(maxsize=256)(self._make_plan)

        # The `Twiddles` of ntt.cuh. A twiddle takes at most 8 bytes or an element's size.
        subspaces = np.zeros((LOG_DOMAIN, LOG_DOMAIN, *field.element_shape), field.dtype)
        self._log_domain = count = min(field.log_domain, LOG_DOMAIN - log_limbs)
        subspaces[log_limbs:, log_limbs:][:count, :count] = field.subspace_table[:count, :count]
        shares = LOG_DOMAIN * tiling.log_held * self._threads * max(field.bits // 8, 8)
        self.twiddles = memory.lasting(subspaces.nbytes + shares, np.uint8)
        memory.copy(self.twiddles[: subspaces.nbytes], subspaces)
        self._module["tabulate"]((LOG_DOMAIN, tiling.log_held), self._threads, self.twiddles)
        self._maps = [
            memory.resident(elements.map_table(field, images)) if images else None
            for images in (field.to_polynomial, field.from_polynomial)
        ]
        driver.synchronize()  # other threads' streams will read the tables

    def forward(
        self, source: Array, target: Array, start: int, tails: Array | None = None, lowest: int = 0
    ) -> None:
        """`tails` are as in `Backend.commit`, and for fields in a polynomial basis only. The
        layers under `lowest` are left undone.
        """
        kernel = self._module["forward"]
        blocks, passes = self._plan(*source.shape[:2], target.shape[1], start, False, lowest)
        length = 0 if tails is None else tails.shape[1]
        for each in passes:
            kernel(blocks, self._threads, each, source, target, tails, length, shared=self._shared)
            source, tails, length = target, None, 0

    def passes(self, length: int, lowest: int = 0) -> int:
        """How often `forward` goes over rows of this length."""
        limbs = self._log_limbs
        return len(split_layers(limbs + ceil_log2(length), self._tiling, limbs + lowest))

    def inverse(self, source: Array, target: Array, start: int) -> None:
        kernel = self._module["inverse"]
        blocks, passes = self._plan(*source.shape[:2], target.shape[1], start, True, 0)
        for each in passes:
            kernel(blocks, self._threads, each, source, target, shared=self._shared)
            source = target

    def _make_plan(
        self, rows: int, source_length: int, length: int, start: int, inverse: bool, lowest: int
    ) -> tuple[int, list[bytes]]:
        """The grid, and each launch's `Pass` of ntt.cuh."""
        log_limbs, log_tile = self._log_limbs, self._tiling.log_tile
        log_source, log_target = (ceil_log2(n) + log_limbs for n in (source_length, length))
        ranges = split_layers(log_source, self._tiling, log_limbs + lowest)[:: 1 if inverse else -1]
        map_in, map_out = (0 if table is None else table.data.ptr for table in self._maps)
        size = self._field.bits // 8
        origin = self._field.subspace_values(start)[: self._log_domain].tobytes()
        passes = []
        for number, layers in enumerate(ranges):
            first, last = number == 0, number == len(ranges) - 1
            columns = min(log_tile - len(layers), layers.start)
            steps = [1 << b + (layers.start - columns) * (b >= columns) for b in range(log_tile)]
            header = struct.pack(
                f"<4Q6I{1 + 2 * log_tile}Q",
                rows << log_target,
                self.twiddles.data.ptr,
                map_in if first else 0,
                map_out if last else 0,
                log_source,
                log_target,
                columns,
                layers.start,
                len(layers),
                number % 2,  # a pass starts with what the one before it left in the cache
                self._ahead,
                *(size * (s >> log_target << log_source | s % (1 << log_source)) for s in steps),
                *(size * step for step in steps),
            )
            passes.append(header + bytes(-len(header) % _ALIGNMENT + size * log_limbs) + origin)
            log_source = log_target
        return blocks_for(rows << log_target, 1 << log_tile), passes


def split_layers(count: int, tiling: Tiling, lowest: int = 0) -> list[range]:
    """The layers of each pass, from `lowest` up."""
    ranges = [range(lowest, min(count, tiling.log_tile))] if lowest <= tiling.log_run else []
    done = ranges[0].stop if ranges else lowest
    for left in range(blocks_for(count - done, tiling.log_tile - tiling.log_run), 0, -1):
        ranges.append(range(done, done + (count - done) // left))
        done = ranges[-1].stop
    return ranges


_ntt = cache(Ntt)


@lru_cache(maxsize=256)
def ntt_for(field: Field, length: int, end: int, lowest: int = 0) -> Ntt:
    """For rows of `length` coefficients, on points under `end`, from layer `lowest` up.

    A larger tile is slower by the layer, but wins where it saves a pass.
    """
    limb, room = limb_field(field, end), require_device().shared_memory
    log_limbs = ceil_log2(field.bits // limb.bits)
    count = log_limbs + ceil_log2(length)
    fitting = [tiling for tiling in tilings(limb.bits) if tiling.shared_bytes < room]
    best = min(fitting, key=lambda tiling: len(split_layers(count, tiling, log_limbs + lowest)))
    return _ntt(limb, best, log_limbs)
