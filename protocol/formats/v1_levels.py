"""Format 1's levels. Its proofs do not name them, so the verifier must choose as 0.1.0 did.

Every number here is part of the format, those of the cost model included, and the arithmetic is
exact. The errors of all challenges add up to at most 2^-100, in the unique-decoding regime.
"""

import math
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from binius_py.core import field
from binius_py.core.errors import TooLarge
from binius_py.core.field import ceil_log2
from binius_py.protocol.commitment.levels import Level, proof_bytes

SECURITY_BITS = 100
MAX_GRINDING = 16
MAX_LOG_LANES = 6
MAX_LOG_INV_RATE = 5

# Each folded variable costs N/2^128, which neither queries nor grinding reduce. These bounds on N
# keep the sum of those terms under three quarters of the allowed error.
MAX_LOG_LENGTH = 24
MAX_LATER_LOG_LENGTH = 22
MAX_SIZE = 63 << MAX_LOG_LENGTH - 1


@dataclass(frozen=True)
class Parameters:
    levels: tuple[Level, ...]
    degrees: tuple[tuple[str, int], ...]
    """The reductions before the opening, each with its error in units of 2^-128."""

    @property
    def errors(self) -> dict[str, Fraction]:
        first = self.levels[0]
        degrees = {
            **dict(self.degrees),
            "opening rounds": 2 * (first.log_lanes + first.log_lane_length),
            "query batching": len(self.levels),
        }
        errors = {name: Fraction(degree, field.ORDER) for name, degree in degrees.items()}
        for depth, level in enumerate(self.levels):
            folds = level.log_lanes + bool(level.masks)
            errors[f"folding {depth}"] = Fraction(folds << level.log_length, field.ORDER)
            errors[f"queries {depth}"] = _miss(level) ** level.queries / (1 << level.grinding)
        return errors

    @property
    def security_bits(self) -> float:
        return -math.log2(sum(self.errors.values()))

    @property
    def proof_bytes(self) -> int:
        return proof_bytes(self.levels)


def encode(levels: Sequence[Level]) -> bytes:
    """As the transcript absorbs them."""
    return b"".join([struct.pack("<6I", *numbers(level)) for level in levels])


def numbers(level: Level) -> tuple[int, ...]:
    return (
        level.lanes,
        level.log_lane_length,
        level.log_inv_rate,
        level.grinding,
        level.masks,
        level.queries,
    )


def choose(size: int, degrees: Mapping[str, int], masked_messages: int = 0) -> Parameters:
    """Parameters for committing to `size` elements, which hide them if any message is masked.

    The lane rounds' own messages are added to `masked_messages` here.
    """
    if size > MAX_SIZE:
        raise TooLarge(
            f"the witness has {size * field.BITS:,} bits, and {SECURITY_BITS}-bit soundness "
            f"allows at most {MAX_SIZE * field.BITS:,}: prove it in parts"
        )
    draft = Parameters(_cheapest_levels(size, masked_messages), tuple(degrees.items()))
    fixed = sum(error for name, error in draft.errors.items() if not name.startswith("queries"))
    share = (Fraction(1, 1 << SECURITY_BITS) - fixed) / len(draft.levels)
    return replace(draft, levels=tuple(_with_queries(level, share) for level in draft.levels))


def _miss(level: Level) -> Fraction:
    """That one query fails to notice a word outside the unique-decoding radius."""
    length = 1 << level.log_length
    return Fraction(length - (length - level.dimension) // 2, length)


def _opened_bytes(level: Level) -> int:
    """The cost model's own estimate, in which paths share the top log2(queries) + 3/4 layers."""
    quarter_layers = max(4 * level.log_length - (level.queries**4).bit_length() - 3, 0)
    elements = min(level.queries, 1 << level.log_length) * level.width + level.tail + level.masks
    return field.BYTES * elements + 8 * level.queries * quarter_layers


def _with_queries(level: Level, allowed: Fraction) -> Level:
    """The fewest queries for an error. More queries lengthen the tail, so iterate."""
    level = replace(level, queries=0)
    while level.tail <= 1 << level.log_lane_length:
        queries = _count_queries(_miss(level), allowed * (1 << level.grinding))
        if queries == level.queries:
            break
        level = replace(level, queries=queries)
    return level


@cache
def _count_queries(miss: Fraction, allowed: Fraction) -> int:
    """In 256-bit fixed point, rounded the safe way."""
    numerator, denominator = miss.as_integer_ratio()
    error, limit, queries = 1 << 256, math.floor(allowed * (1 << 256)), 0
    while error > limit:
        error, queries = -(-error * numerator // denominator), queries + 1
    return queries


def _cheapest_levels(size: int, masked_messages: int) -> tuple[Level, ...]:
    """Trades proof bytes against codeword elements, which stand for the prover's time."""
    elements_per_byte = max(16, size >> 18)
    grinding = min(max(ceil_log2(size) - 2, 12), MAX_GRINDING)
    # No level's final share of the error is smaller, so a tail that fits now will fit then.
    draft_error = Fraction(1, 1 << SECURITY_BITS + 5)

    def candidates(size: int, first: bool) -> Iterator[Level]:
        variables = ceil_log2(size)
        for log_lanes in range(0 if first else 1, min(MAX_LOG_LANES, variables) + 1):
            log_lane_length = variables - log_lanes
            lanes = -(-size >> log_lane_length)
            masks = masked_messages + 2 * log_lanes if first and masked_messages else 0
            longest = MAX_LOG_LENGTH if first else MAX_LATER_LOG_LENGTH
            for log_inv_rate in range(1, MAX_LOG_INV_RATE + 1):
                level = Level(lanes, log_lane_length, log_inv_rate, grinding, masks)
                # The tail can double the dimension, so short lanes need a rate of 1/4 or less.
                roomy = log_inv_rate > 1 or log_lane_length > 12
                if roomy and level.log_length <= longest and level.width <= 1 << MAX_LOG_LANES:
                    level = _with_queries(level, draft_error)
                    if level.tail <= 1 << log_lane_length:
                        yield level

    def with_rest(level: Level) -> tuple[int, tuple[Level, ...]]:
        cost, rest = cheapest_rest(level.log_lane_length)
        # Inner nodes and the work on the folded lane cost about four more lanes, longer lanes
        # take more NTT layers, and a level's fixed costs are worth about 8,000 bytes.
        cost += (level.width + 4 << level.log_length) * (level.log_lane_length + 8) // 24
        cost += (_opened_bytes(level) + 8000) * elements_per_byte
        return cost, (level, *rest)

    @cache
    def cheapest_rest(log_length: int) -> tuple[int, tuple[Level, ...]]:
        options = [((field.BYTES << log_length) * elements_per_byte, tuple[Level, ...]())]
        if log_length > 8:
            options += map(with_rest, candidates(1 << log_length, first=False))
        return min(options, key=lambda option: option[0])

    return min(map(with_rest, candidates(size, first=True)), key=lambda option: option[0])[1]
