"""Arrays for kernels. All but small ones are aligned to 64 bytes, and large ones are on huge pages.

Fresh pages cost more than most passes over them do. So arrays are cut from regions that stay
mapped, and when an array and all its views are gone its bytes are free for any other. Before a
new region is mapped, empty ones are given back until the pool is within 5/4 of the most that was
ever in use at once.
"""

import contextlib
import ctypes
import math
import mmap
import os
import threading
import weakref
from collections import deque
from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.core.errors import OutOfMemory
from binius_py.core.field import BYTES, ELEMENT, Bytes, Elements

ALIGNMENT = 64

FAR = 1 << 19
"""An array of this many elements leaves the caches before it is read, so it is streamed."""

_SMALL = 1 << 14
_POOLED = 1 << 17
_PAGE = 1 << 12
_HUGE_PAGE = 1 << 21
_ALLOWANCE = 1 << 24
"""Bytes that a pool may always keep."""


def empty(shape: int | tuple[int, ...], dtype: npt.DTypeLike = np.uint8) -> npt.NDArray[Any]:
    size = (math.prod(shape) if isinstance(shape, tuple) else int(shape)) * np.dtype(dtype).itemsize
    return np.empty(shape, dtype) if size < _SMALL else _aligned(int(size), shape, dtype)


def elements(*shape: int) -> Elements:
    """Field elements with unspecified values."""
    size = BYTES * math.prod(shape)
    return np.empty(shape, ELEMENT) if size < _SMALL else _aligned(int(size), shape, ELEMENT)


def room(size: int) -> Bytes:
    """Has `size` bytes from `simd.aligned` of its start on. A kernel finds that place for free."""
    size += ALIGNMENT
    return np.empty(size, np.uint8) if size < _POOLED else empty(size)


def _aligned(size: int, shape: Any, dtype: npt.DTypeLike) -> npt.NDArray[Any]:
    if size >= _POOLED:
        return _pools[size >= _HUGE_PAGE].take(size, shape, dtype)
    block = np.empty(size + ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, block, -_start(block) % ALIGNMENT)


def padded(array: Elements) -> Elements:
    """Elements that may be overwritten, followed by zeros up to a multiple of 256.

    The pool gives out whole pages, so a whole array of the pool's needs no copy.
    """
    count = len(array) + -len(array) % (_PAGE // BYTES)
    block = array.base if isinstance(array.base, np.ndarray) else array
    if isinstance(block.base, _Mapping) and block.nbytes == array.nbytes:
        longer = np.lib.stride_tricks.as_strided(array, (count, 2))
    else:
        longer = elements(count)
        longer[: len(array)] = array
    longer[len(array) :] = 0
    return longer


def _start(block: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(block))


class _Mapping(mmap.mmap):
    """Marks the pool's memory."""


class _Region:
    def __init__(self, size: int) -> None:
        # ACCESS_COPY makes the mapping private, so that a forked child does not write to ours.
        self.mapping = _Mapping(-1, size + _HUGE_PAGE, access=mmap.ACCESS_COPY)
        if hasattr(mmap, "MADV_HUGEPAGE"):
            with contextlib.suppress(OSError):
                self.mapping.madvise(mmap.MADV_HUGEPAGE)
        first = -_start(self.mapping) % _HUGE_PAGE
        self.size, self.holes = size, {first: size}

    def free(self, start: int, size: int) -> None:
        size += self.holes.pop(start + size, 0)
        before = next((at for at, length in self.holes.items() if at + length == start), start)
        self.holes[before] = start + size - before


class _Pool:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.loans: dict[int, tuple[weakref.ref[Any], _Region, int, int]] = {}
        """Each array's bytes, by the id of a weak reference to it."""
        # An array can die while its thread holds the lock, so that only appends its reference here.
        self.returned: deque[weakref.ref[Any]] = deque()
        self.regions: list[_Region] = []
        self.in_use = self.peak = 0
        if hasattr(os, "register_at_fork"):
            acquire, release = self.lock.acquire, self.lock.release
            os.register_at_fork(before=acquire, after_in_parent=release, after_in_child=release)

    def take(self, size: int, shape: Any, dtype: npt.DTypeLike) -> npt.NDArray[Any]:
        taken = size + -size % _PAGE
        with self.lock:
            while self.returned:
                _, region, start, freed = self.loans.pop(id(self.returned.popleft()))
                region.free(start, freed)
                self.in_use -= freed
            region, start = self._best_hole(taken) or self._grow(taken)
            if rest := region.holes.pop(start) - taken:
                region.holes[start + taken] = rest
            self.in_use += taken
            self.peak = max(self.peak, self.in_use)
        # NumPy makes this array the base of every view of it, so it outlives them all.
        array = np.ndarray(shape, dtype, region.mapping, start)
        reference = weakref.ref(array, self.returned.append)
        self.loans[id(reference)] = reference, region, start, taken
        return array

    def _best_hole(self, size: int) -> tuple[_Region, int] | None:
        best, least = None, math.inf
        for region in self.regions:
            for start, length in region.holes.items():
                if size <= length < least:
                    best, least = (region, start), length
        return best

    def _grow(self, size: int) -> tuple[_Region, int]:
        needed = self.in_use + size
        limit = max(self.peak, needed) * 5 // 4 + _ALLOWANCE
        for region in sorted(self.regions, key=lambda region: region.size):
            over = size + sum(other.size for other in self.regions) > limit
            if over and region.size in region.holes.values():
                self.regions.remove(region)
        try:
            region = _Region(size + -size % _HUGE_PAGE)
        except (OSError, OverflowError):
            raise OutOfMemory(f"the job needs at least {needed >> 20:,} MiB of memory") from None
        self.regions.append(region)
        return region, next(iter(region.holes))


# Small arrays have regions of their own, so that one that lives long pins no large region.
_pools = _Pool(), _Pool()
