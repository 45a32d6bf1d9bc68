"""A loaded program: its instructions, and the cells that it starts with. All of it is public."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from binius_py.core import limits
from binius_py.core.errors import InputError
from binius_py.vm import firmware
from binius_py.vm.decoding import OP, Words, decode, hash_calls_in, listing, names_number
from binius_py.vm.elf import Image, Segment
from binius_py.vm.operations import IDLE, PC, REGISTER_CELLS, REGISTER_COUNT, Op

MEMORY, STACK = 1 << 24, 1 << 20
MOST_BYTES = 1 << 30
"""Of the heap, the stack and the program's zeros together."""

_PAGE = 1 << 12
_TOP = 0xF000_0000
_LAST_CODE = 0xFFF0_0000
"""No branch from below it reaches the firmware's addresses."""
_ARGUMENT_BYTES = 32
"""Zeros above the stack pointer: argc, and the ends of argv, envp and auxv."""


class Region(NamedTuple):
    """The cells numbered from `first`. They start as zeros if they have no `values`."""

    first: int
    size: int
    values: Words | None = None


class Machine:
    """Cells are listed in this order: the registers, `data`, `zeros`, `fixed`, and the output."""

    def __init__(self, image: Image, memory: int = MEMORY, stack: int = STACK) -> None:
        if memory < 0 or stack < _ARGUMENT_BYTES or memory % 16 or stack % 16:
            raise InputError("`memory` and `stack` must be multiples of 16, and `stack` 32 or more")
        blank = sum(segment.size - len(segment.data) for segment in image.segments)
        limits.check(memory + stack + blank, MOST_BYTES, "bytes of memory, stack and zeros")
        if any(s.executable and s.end > _LAST_CODE for s in image.segments):
            raise InputError(f"the program's code must lie below {_LAST_CODE:#x}")
        code = [_whole_words(each) for each in image.segments if each.executable]
        memory *= any(names_number(words, firmware.BRK) for _, words in code)
        heap, top = _place(image, memory, stack)
        self.registers = Region(REGISTER_CELLS, REGISTER_COUNT)
        self.data, self.zeros, self.fixed = _regions(image)
        self.zeros += [Region(heap.start // 4, memory // 4)] * bool(memory)
        self.zeros = sorted([*self.zeros, Region((top - stack) // 4, stack // 4)])

        self.hashes = hash_calls_in([words.tobytes() for _, words in code])
        self.firmware = firmware.assemble(image.entry, top - _ARGUMENT_BYTES, heap, self.hashes)
        parts = [decode(*each, self.firmware.on_call) for each in code]
        found = np.concatenate([*parts, self.firmware.listing])
        found = found[np.argsort(found[:, PC])]
        self.multiplies = bool((found[:, OP] == Op.PRODUCT).any())
        # Where a run can be held up, a second instruction at the same address jumps to itself.
        held = found[np.isin(found[:, OP], (Op.PRODUCT, Op.RESERVE, Op.HALT)), PC]
        self.listing = np.concatenate([found, listing(held, Op.WAIT, IDLE, immediate=held)])
        self.first_wait = len(found)

    @property
    def writable(self) -> list[Region]:
        return [self.registers, *self.data, *self.zeros]


def cell_count(regions: list[Region]) -> int:
    return sum(region.size for region in regions)


def _place(image: Image, memory: int, stack: int) -> tuple[range, int]:
    """The heap, and the stack's top. A page is left free under the stack."""
    used = [(s.address // _PAGE * _PAGE, -(-s.end // _PAGE) * _PAGE) for s in image.segments]

    def first_free(starts: list[int], size: int) -> int:
        for start in starts:
            inside = _PAGE <= start <= firmware.START - size
            if inside and not any(a < start + size and start < b for a, b in used):
                used.append((start, -(-(start + size) // _PAGE) * _PAGE))
                return start
        raise InputError("the program's segments leave no room for its heap and its stack")

    start = first_free([*(end for _, end in reversed(used)), _PAGE], memory)
    size = _PAGE + stack
    bottom = first_free([top - size for top in (_TOP, *(first for first, _ in used))], size)
    return range(start, start + memory), bottom + size


def _regions(image: Image) -> tuple[list[Region], list[Region], list[Region]]:
    """Writable data, zeros, and what is read-only. A word that segments share may be written."""
    ends = [
        (s.address // 4, -(-(s.address + len(s.data)) // 4), -(-s.end // 4)) for s in image.segments
    ]
    cuts = sorted({cut for each in ends for cut in each})
    data, zeros, fixed = list[Region](), list[Region](), list[Region]()
    for first, stop in pairwise(cuts):
        inside = [s for s, (a, _, b) in zip(image.segments, ends, strict=True) if a <= first < b]
        writable = any(s.writable for s in inside)
        if writable and all(s.address + len(s.data) <= 4 * first for s in inside):
            zeros.append(Region(first, stop - first))
        elif inside:
            values = np.zeros(4 * (stop - first), np.uint8)
            for segment in inside:
                skipped, at = (
                    max(4 * first - segment.address, 0),
                    max(segment.address - 4 * first, 0),
                )
                own = segment.data[skipped : 4 * stop - segment.address]
                values[at : at + len(own)] = np.frombuffer(own, np.uint8)
            (data if writable else fixed).append(Region(first, stop - first, values.view("<u4")))
    return data, zeros, fixed


def _whole_words(segment: Segment) -> tuple[Words, Words]:
    """The addresses and the values of the aligned words in its data."""
    skipped = -segment.address % 4
    data = segment.data[skipped:]
    words = np.frombuffer(data, "<u4", len(data) // 4)
    return (segment.address + skipped + 4 * np.arange(len(words))).astype(np.uint32), words
