"""A level, and the integers that follow from it."""

import math
from fractions import Fraction
from typing import NamedTuple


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
