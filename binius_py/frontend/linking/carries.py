"""Where the bytes of a scan's carries come from, when the body passes them from place to place.

Each byte of the carries has a number. After a step it holds what another of them held before the
step, or else it is the end of its chain, and holds a byte from elsewhere. Chains that have no end
run into cycles. So from some step on, the whole history repeats with a period.
"""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate

import numpy as np

from binius_py.core.field import Indices
from binius_py.frontend.linking.blocks import BUFFER_SHIFT, Block, factor
from binius_py.frontend.linking.cutting import between
from binius_py.frontend.linking.maps import POSITION_MASK, AddressMap
from binius_py.frontend.linking.repetition import Growth, Repeated


class Chains:
    def __init__(
        self,
        carries: Mapping[int, tuple[AddressMap, AddressMap]],
        inner: Mapping[int, AddressMap],
        length: int,
        growth: Growth,
    ) -> None:
        """Each carry's buffer has its addresses before the first step and after it. Those may be in
        the `inner` aliases, of scans in the body.
        """
        self.length, self.growth = length, growth
        self.sizes = {buffer: before.size for buffer, (before, _) in carries.items()}
        self.firsts = dict(zip(carries, accumulate(self.sizes.values(), initial=0), strict=False))
        self.initial, after = (
            np.concatenate([ends[side].at(np.arange(ends[side].size)) for ends in carries.values()])
            for side in (0, 1)
        )
        while hops := inner.keys() & set(np.unique(after >> BUFFER_SHIFT).tolist()):
            for buffer in hops:
                chosen = after >> BUFFER_SHIFT == buffer
                after[chosen] = inner[buffer].at(after[chosen] & POSITION_MASK)
        source, depths = np.arange(len(after)), np.zeros(len(after), np.int64)
        for buffer, first in self.firsts.items():
            chosen = after >> BUFFER_SHIFT == buffer
            source[chosen], depths[chosen] = first + (after[chosen] & POSITION_MASK), 1

        # jumps[j] goes 2^j hops, and stops at an end. A depth that passes the length is never met.
        self.jumps = [source]
        while 1 << len(self.jumps) - 1 < length and (further := depths[source]).any():
            depths, source = depths + further, source[source]
            self.jumps.append(source)
        self.depths, self.ends = depths, after[source]

    def follow(self, numbers: Indices, hops: Indices | int) -> Indices:
        hops = np.minimum(hops, self.depths[numbers])
        for power, jump in enumerate(self.jumps):
            numbers = np.where(hops >> power & 1, jump[numbers], numbers)
        return numbers

    def at(self, numbers: Indices, steps: Indices) -> Indices:
        """The addresses of bytes before some steps."""
        since, ends = steps - 1 - self.depths[numbers], self.ends[numbers]
        addresses, early = ends + since * self.growth.step(ends), since < 0
        addresses[early] = self.initial[self.follow(numbers[early], steps[early])]
        return addresses

    @cached_property
    def rhythm(self) -> tuple[int, int]:
        """A step from which the history repeats, and its period. Either may be the whole length."""
        images = [np.unique(jump) for jump in self.jumps]
        settled = next(j for j, image in enumerate(images) if len(image) == len(images[-1]))
        return (1 << settled) + 1, min(math.lcm(*_cycle_lengths(self.jumps[0])), self.length)


def _cycle_lengths(jump: Indices) -> list[int]:
    """The distinct ones. Each cycle is known by its least member, which doubling finds."""
    least = np.arange(len(jump))
    for _ in range(len(jump).bit_length()):
        least, jump = np.minimum(least, least[jump]), jump[jump]
    _, lengths = np.unique(least[np.unique(jump)], return_counts=True)
    return np.unique(lengths).tolist()


class Passed(AddressMap):
    """One carry, before each step."""

    def __init__(self, chains: Chains, buffer: int) -> None:
        self.chains, self.first, self.width = chains, chains.firsts[buffer], chains.sizes[buffer]
        self.size = chains.length * self.width

    def at(self, indexes: Indices) -> Indices:
        steps = indexes // self.width
        return self.chains.at(self.first + indexes - steps * self.width, steps)

    def buffers(self) -> set[int]:
        """Just those that hold a byte: a version 1 fingerprint depends on it."""
        return set(self._buffers)

    @cached_property
    def _buffers(self) -> list[int]:
        chains, steps = self.chains, 1
        reached = own = self.first + np.arange(self.width)
        while steps < chains.length:
            more = min(steps, chains.length - steps)
            reached, steps = np.union1d(reached, chains.follow(reached, more)), steps + more
        ends = chains.ends[own[chains.depths[own] < chains.length - 1]]
        return np.unique(np.append(chains.initial[reached], ends) >> BUFFER_SHIFT).tolist()

    def blocks(self, block: Block) -> Iterator[Block]:
        if block.version == 1 or not any(grid.axes for grid in block.grids):
            yield from factor(block, self.at)
            return
        (first, period), (length, growth) = (
            self.chains.rhythm,
            (self.chains.length, self.chains.growth),
        )
        head = first * self.width if first + period < length else self.size
        early, late = between(block.grids, 0, head)
        yield from factor(block.of(early), self.at)
        if late:
            turn = _Window(self, head, period * self.width)
            turns = Repeated(turn, length, growth._replace(steps=growth.steps * period))
            yield from turns.blocks(block.of(late).shifted(-head))


class _Window(AddressMap):
    """A range of another map, which is listed only where a block reads it."""

    def __init__(self, base: AddressMap, start: int, size: int) -> None:
        self.base, self.start, self.size = base, start, size

    def at(self, indexes: Indices) -> Indices:
        return self.base.at(indexes + self.start)

    def buffers(self) -> set[int]:
        return self.base.buffers()
