"""The prover's choice of levels. A proof names its levels, so this is no part of any format.

A cost model trades time against bytes. Its unit is the time to encode and hash one element, about
4.5 ns on a core. It counts in integers, so that every machine and both backends choose alike.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import zip_longest
from typing import NamedTuple

from binius_py.core import field
from binius_py.core.errors import TooLarge
from binius_py.core.field import ceil_log2
from binius_py.protocol.commitment import bounds
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.base import LEAST_SECURITY

ELEMENT_COST = 8
"""All that a proof does for one element of the witness."""
PROOF_COST = 200_000
"""The smallest proof."""
LEVEL_COST = 60_000
"""The calls that a level makes, in the prover and the verifier."""
NONCE_COST = 2
"""One try at a nonce, doubled because grinding gains less from more cores than other work does."""
DEAREST_BYTE = 1024
"""Past this cost of a byte, a tenth more time on a GPU would save only 100 KB. More security raises
it, since those proofs would otherwise pass the verifier's limit."""
LIST_BIT_BYTES = 512
"""About what one bit more of security adds to a level's leaves and paths."""

FIRST_LOG_INV_RATES = range(1, 4)
"""The first codeword is the prover's largest array, so lower rates would take too much memory."""
LARGE_WITNESS = 1 << 18
"""From so many elements on, only a small proof is worth the memory of a first rate under 1/2."""
LOG_INV_RATES = range(2, 11)
LOG_LANES = range(3, 7)
FIRST_MULTIPLICITIES = (0, 8, 16)
MULTIPLICITIES = (0, 4)
"""Lower than the first level's, since a later level's list costs queries and not only grinding."""
SHORTEST_FOLDED = 9
"""The log length of the shortest lane that may get a level of its own."""
PARTS = 256
"""Logarithms are counted in this many parts of a bit."""


class _Model(NamedTuple):
    security: int
    byte_cost: int
    level_cost: int


class _Ending(NamedTuple):
    """The last few levels, and the log of the first one's list size."""

    cost: int
    levels: tuple[Level, ...]
    list_parts: int


class _Code(NamedTuple):
    """What a level's code gives, whatever its lanes."""

    query_parts: int
    list_parts: int
    fold_grinding: int


@lru_cache(256)
def choose(size: int, masked_messages: int, security: int, small: bool) -> tuple[Level, ...]:
    """Levels that pass `bounds.check`, for a witness of `size` elements."""
    # A large proof would take twice its time to save about 500 KB, or 20 KB if it is to be small.
    # The time is rounded up to a power of two, so that many sizes share one search.
    time = 1 << ceil_log2(PROOF_COST + ELEMENT_COST * size)
    dearest = DEAREST_BYTE << (security - LEAST_SECURITY) // 4
    byte_cost = max(time // 22_000, 400) if small else min(max(time >> 19, 8), dearest)
    # A large proof may run on a GPU, where a level's launches and copies are a share of it.
    model = _Model(security, byte_cost, LEVEL_COST + min(time >> 6, 1 << 22))
    rates = FIRST_LOG_INV_RATES if small or size < LARGE_WITNESS else FIRST_LOG_INV_RATES[:1]
    best = _cheapest(_whole_commitments(model, size, masked_messages, rates))
    if best is None:
        raise TooLarge(
            f"no commitment holds {size * field.BITS:,} bits and hides {masked_messages:,} "
            "messages: prove it in parts"
        )
    # A whole number of queries may leave some of the grinding needless.
    return tuple(
        replace(level, grinding=bounds.query_grinding(level, following, security))
        for level, following in zip_longest(best.levels, best.levels[1:])
    )


def _cheapest(options: Iterable[_Ending | None]) -> _Ending | None:
    return min(filter(None, options), key=lambda option: option.cost, default=None)


def _whole_commitments(
    model: _Model, size: int, masked_messages: int, log_inv_rates: range
) -> Iterator[_Ending | None]:
    variables = ceil_log2(size)
    for log_lanes in range(min(LOG_LANES.stop, variables)):
        log_lane_length = variables - log_lanes
        if log_lanes in LOG_LANES or log_lane_length <= bounds.MAX_LOG_LAST_LANE:
            lanes = -(-size >> log_lane_length)
            masks = masked_messages and masked_messages + 2 * log_lanes
            for log_inv_rate in log_inv_rates:
                for m in FIRST_MULTIPLICITIES:
                    yield _ending(
                        model, Level(lanes, log_lane_length, log_inv_rate, 0, masks, 0, m)
                    )


@cache
def _cheapest_ending(model: _Model, variables: int) -> _Ending | None:
    """For a folded lane of 2^variables elements, which is sent or else cut into lanes again."""
    options: list[_Ending | None] = []
    if variables <= bounds.MAX_LOG_LAST_LANE:
        options.append(_Ending(model.byte_cost * field.BYTES << variables, (), 0))
    if variables >= SHORTEST_FOLDED:
        options += [
            _ending(model, Level(1 << log_lanes, variables - log_lanes, log_inv_rate, 0, 0, 0, m))
            for log_lanes in LOG_LANES[:-1]
            for log_inv_rate in LOG_INV_RATES
            # Halving the rate saves under 32 KB, which must pay for the longer codeword.
            if log_inv_rate == LOG_INV_RATES.start
            or 1 << variables + log_inv_rate < model.byte_cost << 16
            for m in MULTIPLICITIES
        ]
    return _cheapest(options)


def _ending(model: _Model, draft: Level) -> _Ending | None:
    """Gives the level its grinding, its queries and the levels after it, if any will do."""
    if draft.width > bounds.MAX_WIDTH or draft.log_length > bounds.MAX_LOG_LENGTH:
        return None
    rest = _cheapest_ending(model, draft.log_lane_length)
    level = rest and _with_queries(model, draft, rest.list_parts)
    if rest is None or level is None:
        return None
    code = _code_of(model, level, level.tail)
    # Inner nodes and the queries' weights cost about four more lanes, and longer lanes take more
    # NTT layers. The folded lane is passed over a few times more.
    time = (level.width + 4 << level.log_length) * (level.log_lane_length + 10) // 26
    time += model.level_cost + (3 << level.log_lane_length)
    folds = level.log_lanes + bool(level.masks)
    time += NONCE_COST * ((1 << level.grinding) + (folds << code.fold_grinding))
    size = level.opened_bytes + field.BYTES * level.tail
    size += 0 if level.masks else LIST_BIT_BYTES * code.list_parts // PARTS
    cost = rest.cost + time + model.byte_cost * size
    return _Ending(cost, (level, *rest.levels), code.list_parts)


def _with_queries(model: _Model, draft: Level, list_parts: int) -> Level | None:
    """More queries lengthen the tail, which weakens each of them, so this iterates."""
    queries = grinding = 0
    while queries <= bounds.MAX_QUERIES:
        tail = draft.masks and queries + 1 + draft.masks
        code = _code_of(model, draft, tail)
        roomy = tail <= 1 << draft.log_lane_length and code.query_parts > 0
        if not roomy or code.fold_grinding > bounds.MAX_GRINDING:
            break
        if not queries:
            # Grind until one more bit costs as much as the bytes that it saves.
            query_bytes = field.BYTES * draft.width + 32 * max(draft.log_length - 7, 1)
            saving = model.byte_cost * query_bytes * PARTS // code.query_parts
            grinding = min((saving // NONCE_COST).bit_length(), bounds.MAX_GRINDING)
        needed = -(-(PARTS * (model.security - grinding) + list_parts) // code.query_parts)
        if needed <= queries:
            return replace(draft, grinding=grinding, queries=queries)
        queries = needed
    return None


def _code_of(model: _Model, level: Level, tail: int) -> _Code:
    shape = level.log_lane_length, level.log_inv_rate, tail, level.multiplicity
    return _code(model.security, *shape)


@lru_cache(1 << 14)
def _code(security: int, log_lane_length: int, log_inv_rate: int, tail: int, m: int) -> _Code:
    """Rounded the safe way."""
    level = Level(1, log_lane_length, log_inv_rate, 0, max(tail - 1, 0), 0, m)
    return _Code(
        PARTS * level.log_length - ceil_log2(bounds.far_agreement(level) ** PARTS),
        ceil_log2(bounds.list_size(level) ** PARTS),
        bounds.fold_grinding(level, security),
    )
