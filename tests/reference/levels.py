"""A level, the four integers that follow from it, and the check of a proof's levels."""

import math
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from tests.reference.channel import check
from tests.reference.system import log2


class Level(NamedTuple):
    lanes: int
    log_lane_length: int
    log_inv_rate: int
    grinding: int
    mask_count: int
    queries: int
    multiplicity: int

    @property
    def tail(self):
        return self.queries + 1 + self.mask_count if self.mask_count else 0

    @property
    def leaf_bytes(self):
        return 16 * (self.lanes + bool(self.mask_count))

    @property
    def length(self):
        return 2 ** (self.log_lane_length + self.log_inv_rate)

    @property
    def degree(self):
        return 2**self.log_lane_length + self.tail - 1

    @property
    def agreement(self):
        """The most that a word which is not close can have."""
        if m := self.multiplicity:
            return math.isqrt(math.floor(self.length * self.degree * (1 + Fraction(1, 2 * m)) ** 2))
        spare = max(self.length - self.degree - 1, 1)
        radius = math.floor(Fraction(spare, 2) - Fraction(3 * self.length, spare))
        return self.length - 1 - max(radius, 0)

    @property
    def candidates(self):
        if not self.multiplicity:
            return 1
        a = self.agreement + 1
        return max(self.length * (a - self.degree) // (a * a - self.length * self.degree), 1)

    @property
    def fold_error(self):
        if m := self.multiplicity:
            big_m, n = 2 * m + Fraction(1, 2), self.length
            inner = 2 * big_m**5 * n * n // (3 * self.degree) + math.floor(big_m * (n + 1)) + 2
            return math.isqrt(n * inner**2 // self.degree) + 1
        return self.length - self.agreement


def check_levels(levels, size, masks, security):
    """`masks` leaves out those of the lane rounds."""
    check(1 <= len(levels) <= 12 and 1 <= levels[-1].log_lane_length <= 12)
    for level in levels:
        check(level.leaf_bytes <= 16 * 64 and level.length <= 2**32 and level.log_inv_rate >= 1)
        check(level.queries <= 512 and level.grinding <= 32)
    check(sum(x.queries * (x.leaf_bytes + 32 * log2(x.length)) for x in levels) <= 786_432)

    first = levels[0]
    check(first.lanes == -(-size >> first.log_lane_length) and first.log_lane_length <= log2(size))
    check(
        first.mask_count == masks + 2 * log2(first.lanes) and first.tail <= 2**first.log_lane_length
    )
    for above, level in pairwise(levels):
        check(level.mask_count == 0 and level.lanes >= 2)
        check(level.lanes << level.log_lane_length == 2**above.log_lane_length)

    for level, candidates in zip(levels, [*(x.candidates for x in levels[1:]), 1], strict=True):
        check(level.multiplicity not in (1, 2))
        check(log2(2 * level.candidates + level.fold_error) + security - 128 <= 32)
        error = candidates * Fraction(level.agreement, level.length) ** level.queries
        check(error / 2**level.grinding <= Fraction(1, 2**security))
