"""The soundness errors of format 2's levels, and the check that a proof's levels are fit.

Soundness is counted round by round: each challenge's error, over the work of the grinding before
it, is at most 2^-security. Every bound is proved, and is computed in integers. docs/security.md
has the argument and the sources.

A level's code has length N and polynomials of degree at most D. A word is *close* to a codeword
if they agree in more than `far_agreement` positions. Its *list* is the codewords it is close to.
"""

import math
from functools import lru_cache
from itertools import pairwise, zip_longest

from binius_py.core import field
from binius_py.core.field import ceil_log2
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.transcript import require

MIN_MULTIPLICITY = 3
"""The theorems for the Johnson regime start here."""

MAX_LEVELS = 12
MAX_WIDTH = 64
MAX_LOG_LENGTH = 32
MAX_QUERIES = 512
MAX_LOG_LAST_LANE = 12
MAX_GRINDING = 32
MAX_PROOF_BYTES = 1 << 20
MAX_OPENED_BYTES = 3 * MAX_PROOF_BYTES // 4
"""For leaves and paths. The other messages have the rest."""


def far_agreement(level: Level) -> int:
    """The most positions in which a word agrees with a codeword that it is not close to."""
    length, degree, m = 1 << level.log_length, level.dimension - 1, level.multiplicity
    if m:
        return math.isqrt(length * degree * (2 * m + 1) ** 2) // (2 * m)
    # A few positions short of half the distance, where the proved `fold_error` is larger.
    redundancy = max(length - level.dimension, 1)
    radius = (redundancy**2 - 6 * length) // (2 * redundancy)
    return length - 1 - max(radius, 0)


@lru_cache(1024)
def list_size(level: Level) -> int:
    """The most codewords that a word is close to, however many lanes it has (Johnson's bound)."""
    if not level.multiplicity:
        return 1
    length, degree, close = 1 << level.log_length, level.dimension - 1, far_agreement(level) + 1
    return max(length * (close - degree) // (close**2 - length * degree), 1)


@lru_cache(1024)
def fold_error(level: Level) -> int:
    """For one folded variable of the level's lanes, or for β, in units of 2^-128.

    That is how many challenges can make the folded word close to a codeword that is no fold of one
    on the word's own list.
    """
    length, degree, m = 1 << level.log_length, level.dimension - 1, level.multiplicity
    if m:
        # √(N/D)·(2M⁵·N²/3D + M·N + M), for M = 2m + ½, rounded up.
        twice = 4 * m + 1
        inner = twice**5 * length**2 // (48 * degree) + twice * (length + 1) // 2 + 2
        return math.isqrt(length * inner**2 // degree) + 1
    return length - far_agreement(level)


@lru_cache(1024)
def grinding_for(units: int, security: int) -> int:
    """The fewest bits that bring an error of units/2^128 to 2^-security."""
    return max(ceil_log2(units) + security - field.BITS, 0) if units else 0


def fold_grinding(level: Level, security: int) -> int:
    """Before β, or before a sumcheck round that folds this level's lanes."""
    return grinding_for(2 * list_size(level) + fold_error(level), security)


def query_grinding(level: Level, following: Level | None, security: int) -> int:
    """The fewest bits that the level's queries need. They test the level against every codeword on
    the list of the following one, or against the one lane that the last level sends.
    """
    misses = (list_size(following) if following else 1) * far_agreement(level) ** level.queries
    return max(ceil_log2(misses) + security - level.log_length * level.queries, 0)


def query_security(levels: tuple[Level, ...]) -> int:
    """The most bits of security that the levels' queries allow. Raises InvalidProof if costly."""
    _check_cost(levels)
    ample = field.BITS + MAX_QUERIES * MAX_LOG_LENGTH
    return min(
        ample - query_grinding(level, following, ample) + level.grinding
        for level, following in zip_longest(levels, levels[1:])
    )


@lru_cache(256)
def check(levels: tuple[Level, ...], size: int, masked_messages: int, security: int) -> None:
    """Raises InvalidProof unless the levels suit `size` elements, are cheap, and are sound.

    The lane rounds' own messages are added to `masked_messages` here, unless it is 0.
    """
    _check_cost(levels)
    _check_shapes(levels, size, masked_messages)
    for level, following in zip_longest(levels, levels[1:]):
        require(
            level.multiplicity == 0 or level.multiplicity >= MIN_MULTIPLICITY,
            "the proof names a radius for which no bound is proved",
        )
        weak = f"the proof has fewer than {security} bits of security"
        require(query_grinding(level, following, security) <= level.grinding, weak)
        require(fold_grinding(level, security) <= MAX_GRINDING, weak)


def _check_cost(levels: tuple[Level, ...]) -> None:
    require(len(levels) > 0, "the proof names no levels")
    for amount, limit, what in [
        (len(levels), MAX_LEVELS, "levels"),
        (max(level.width for level in levels), MAX_WIDTH, "lanes"),
        (max(level.log_length for level in levels), MAX_LOG_LENGTH, "layers in a tree"),
        (max(level.queries for level in levels), MAX_QUERIES, "queries"),
        (max(level.grinding for level in levels), MAX_GRINDING, "bits of grinding"),
        (levels[-1].log_lane_length, MAX_LOG_LAST_LANE, "variables in the last lane"),
        (sum(level.most_opened_bytes for level in levels), MAX_OPENED_BYTES, "bytes to open"),
    ]:
        require(
            amount <= limit,
            f"the proof is too costly: it names {amount:,} {what}, and the limit is {limit:,}",
        )


def _check_shapes(levels: tuple[Level, ...], size: int, masked_messages: int) -> None:
    misfit = "the proof is for another statement or circuit: its levels do not fit"
    first = levels[0]
    require(first.log_lane_length <= ceil_log2(size), misfit)
    require(first.lanes == -(-size >> first.log_lane_length), misfit)
    require(first.masks == (masked_messages and masked_messages + 2 * first.log_lanes), misfit)
    require(first.tail <= 1 << first.log_lane_length, misfit)
    for above, level in pairwise(levels):
        require(level.lanes << level.log_lane_length == 1 << above.log_lane_length, misfit)
        require(level.lanes > 1, misfit)
        require(level.masks == 0, misfit)
    require(all(level.log_inv_rate > 0 for level in levels), misfit)
    require(levels[-1].log_lane_length > 0, misfit)
