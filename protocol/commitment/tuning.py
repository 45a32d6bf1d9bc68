"""The prover's choice of levels. A proof names its levels, so this is no part of any format.

A cost model trades time against bytes. Its unit is one try at a nonce, about 4.5 ns on a core, and
it counts in integers, so that every machine and both backends choose alike.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import zip_longest
from typing import NamedTuple

from binius_py.core import field
from binius_py.core.errors import TooLarge
from binius_py.core.field import ceil_log2
from binius_py.protocol.commitment import bounds
from binius_py.protocol.commitment.levels import Level

ELEMENT_COST = 8
"""All that a proof does for one element of the witness."""
PROOF_COST = 200_000
"""The smallest proof."""
LEVEL_COST = 60_000
"""The calls that a level makes, in the prover and the verifier."""
HASH_COST = 2
"""One try at a nonce, doubled because grinding gains less from more cores than other work."""

MULTIPLICITIES = (0, 16, 64)
LOG_LANES = range(3, 7)
LOG_INV_RATES = range(1, 8)
SHORTEST_FOLDED = 9
"""The log length of the shortest lane that may get a level of its own."""
FRACTION = 256
"""Logarithms are counted in this many parts of a bit."""


class _Model(NamedTuple):
    security: int
    byte_cost: int


class _Ending(NamedTuple):
    """The last few levels."""

    cost: int
    levels: tuple[Level, ...]
    list_bits: int
    """The log of the first one's list size, which the queries before it must make up."""


class _Code(NamedTuple):
    """What a level's code gives, whatever its lanes. Logarithms are in fractions of a bit."""

    query_bits: int
    list_bits: int
    fold_grinding: int


@lru_cache(256)
def choose(size: int, masked_messages: int, security: int, small: bool) -> tuple[Level, ...]:
    """Levels that pass `bounds.check`, for a witness of `size` elements."""
    # Prices are powers of two, so that many sizes share one search for the later levels.
    log_time = ceil_log2(PROOF_COST + ELEMENT_COST * size)
    model = _Model(security, 1 << (log_time - 14 if small else max(log_time - 20, 3)))
    options = list(_first_levels(model, size, masked_messages))
    if not options:
        raise TooLarge(
            f"no commitment holds {size * field.BITS:,} bits and hides {masked_messages:,} "
            "messages: prove it in parts"
        )
    levels = min(options, key=lambda option: option.cost).levels
    return tuple(
        replace(level, grinding=bounds.query_grinding(level, following, security))
        for level, following in zip_longest(levels, levels[1:])
    )


def _first_levels(model: _Model, size: int, masked_messages: int) -> Iterator[_Ending]:
    variables = ceil_log2(size)
    for log_lanes in range(min(LOG_LANES.stop, variables)):
        keys = masked_messages and masked_messages + 2 * log_lanes
        log_lane_length = variables - log_lanes
        lanes = -(-size >> log_lane_length)
        if log_lanes in LOG_LANES or log_lane_length <= bounds.MAX_LOG_LAST_LANE:
            yield from _levels(model, lanes, log_lane_length, keys)


@cache
def _cheapest_ending(model: _Model, variables: int) -> _Ending | None:
    """For a folded lane of 2^variables elements, which is sent or else cut into lanes again."""
    options = []
    if variables <= bounds.MAX_LOG_LAST_LANE:
        options.append(_Ending(model.byte_cost * field.BYTES << variables, (), 0))
    if variables >= SHORTEST_FOLDED:
        for log_lanes in LOG_LANES:
            options += _levels(model, 1 << log_lanes, variables - log_lanes, 0)
    return min(options, key=lambda option: option.cost, default=None)


def _levels(model: _Model, lanes: int, log_lane_length: int, keys: int) -> Iterator[_Ending]:
    """The endings that start with these lanes. Lower rates are tried while they pay."""
    rest = _cheapest_ending(model, log_lane_length)
    if not rest or lanes + bool(keys) > bounds.MAX_WIDTH:
        return
    best = None
    for log_inv_rate in LOG_INV_RATES:
        options = [
            _ending(model, Level(lanes, log_lane_length, log_inv_rate, 0, keys, 0, m), rest)
            for m in MULTIPLICITIES
        ]
        option = min(filter(None, options), key=lambda option: option.cost, default=None)
        if option and best and option.cost >= best.cost:
            return
        if option:
            yield (best := option)


def _ending(model: _Model, level: Level, rest: _Ending) -> _Ending | None:
    """Gives the level its grinding and queries, if any will do."""
    lane_length, security = 1 << level.log_lane_length, model.security
    queries = grinding = 0
    # More queries lengthen the tail, which weakens each of them, so iterate.
    while True:
        tail = level.keys and queries + 1 + level.keys
        if tail > lane_length or level.log_length > bounds.MAX_LOG_LENGTH:
            return None
        code = _code(security, level.log_lane_length, level.log_inv_rate, tail, level.multiplicity)
        if code.query_bits <= 0 or code.fold_grinding > bounds.MAX_GRINDING:
            return None
        if not queries:
            # Grind until one more bit costs as much as the bytes that it saves.
            query_bytes = field.BYTES * level.width + 32 * max(level.log_length - 7, 1)
            saving = model.byte_cost * query_bytes * FRACTION // code.query_bits
            grinding = min((saving // HASH_COST).bit_length(), bounds.MAX_GRINDING)
        needed = -(-(FRACTION * (security - grinding) + rest.list_bits) // code.query_bits)
        if needed <= queries:
            break
        queries = needed
    if queries > bounds.MAX_QUERIES:
        return None
    level = Level(
        level.lanes,
        level.log_lane_length,
        level.log_inv_rate,
        grinding,
        level.keys,
        queries,
        level.multiplicity,
    )
    # Inner nodes and the queries' weights cost about four more lanes, and longer lanes take more
    # NTT layers. The folded lane is passed over a few times more.
    time = (level.width + 4 << level.log_length) * (level.log_lane_length + 10) // 26
    time += LEVEL_COST + 3 * lane_length
    time += HASH_COST * ((1 << grinding) + (level.log_lanes + bool(tail) << code.fold_grinding))
    # Each bit that this level's list takes costs the level before about 2·FRACTION bytes.
    size = level.opened_bytes + field.BYTES * tail + (0 if tail else 2 * code.list_bits)
    return _Ending(rest.cost + time + model.byte_cost * size, (level, *rest.levels), code.list_bits)


@lru_cache(1 << 14)
def _code(security: int, log_lane_length: int, log_inv_rate: int, tail: int, m: int) -> _Code:
    """Rounded the safe way."""
    level = Level(1, log_lane_length, log_inv_rate, 0, max(tail - 1, 0), 0, m)
    return _Code(
        FRACTION * level.log_length - ceil_log2(bounds.far_agreement(level) ** FRACTION),
        ceil_log2(bounds.list_size(level) ** FRACTION),
        bounds.fold_grinding(level, security),
    )
