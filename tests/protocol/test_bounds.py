import math
from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from binius_py.protocol.commitment import bounds
from binius_py.protocol.commitment.levels import Level

# From ethereum/soundcalc, commit 809896f, for a field of 2^128 elements. After the log lane length,
# log inverse rate, multiplicity, queries and grinding come the bits of WHIR's last queries, the
# bits of one fold, and the list size.
SOUNDCALC = [
    (20, 1, 0, 266, 18, 128.400, 109.000, 1),
    (16, 2, 0, 165, 17, 128.882, 111.415, 1),
    (20, 3, 0, 126, 24, 128.589, 106.193, 1),
    (19, 1, 64, 176, 19, 105.024, 77.029, 91.2),
    (15, 3, 16, 63, 15, 106.703, 85.863, 46.7),
    (20, 3, 3, 70, 23, 112.433, 92.047, 9.9),
]

LEVELS = st.builds(
    Level,
    lanes=st.just(8),
    log_lane_length=st.integers(9, 26),
    log_inv_rate=st.integers(2, 6),
    grinding=st.just(0),
    masks=st.integers(0, 200),
    queries=st.integers(1, 300),
    multiplicity=st.just(0) | st.integers(3, 255),
)


@pytest.mark.parametrize("case", SOUNDCALC, ids=str)
def test_the_bits_agree_with_soundcalc(case):
    log_lane_length, log_inv_rate, m, queries, grinding, query_bits, fold_bits, list_size = case
    level = Level(2, log_lane_length, log_inv_rate, grinding, 0, queries, m)

    each = level.log_length - math.log2(bounds.far_agreement(level))
    assert grinding + queries * each == pytest.approx(query_bits, abs=0.01)
    assert bounds.query_grinding(level, None, math.floor(query_bits)) == grinding
    assert bounds.list_size(level) <= list_size
    # For one radius, Theorem 4.6 has twice the multiplicity of the theorem that soundcalc uses.
    dearer = 5 * math.log2((2 * m + 0.5) / (m + 0.5))
    assert 128 - math.log2(bounds.fold_error(level)) + dearer == pytest.approx(fold_bits, abs=0.01)


@given(LEVELS.filter(lambda level: level.multiplicity))
def test_the_johnson_fold_error_is_the_theorems_rounded_up(level):
    with localcontext(prec=80):
        length = Decimal(2**level.log_length)
        rho, big_m = (level.dimension - 1) / length, 2 * level.multiplicity + Decimal("0.5")
        gamma = 1 - rho.sqrt() * (1 + Decimal(1) / (2 * level.multiplicity))
        first = (2 * big_m**5 + 3 * big_m * gamma * rho) * length / (3 * rho * rho.sqrt())
        theorem = first + big_m / rho.sqrt()
        assert theorem <= bounds.fold_error(level) < theorem * Decimal("1.001")


@given(LEVELS)
def test_the_radius_is_the_largest_that_its_theorem_covers(level):
    length = 2 ** (level.log_lane_length + level.log_inv_rate)
    dimension = 2**level.log_lane_length + (level.queries + 1 + level.masks if level.masks else 0)
    with localcontext(prec=60):
        if m := level.multiplicity:
            least = (Decimal(dimension - 1) * length).sqrt() * (2 * m + 1) / (2 * m)
            assert bounds.far_agreement(level) == math.floor(least)
        else:
            distance = 1 - Decimal(dimension) / length
            radius = math.floor(length * distance / 2 - 3 / distance)
            assert bounds.far_agreement(level) == length - radius - 1
            assert bounds.fold_error(level) == radius + 1


@given(LEVELS, LEVELS, st.integers(100, 128))
def test_queries_pay_for_the_following_levels_list(level, following, security):
    each = level.log_length - math.log2(bounds.far_agreement(level))
    short = security + math.log2(bounds.list_size(following)) - level.queries * each
    assert bounds.query_grinding(level, following, security) == max(math.ceil(short), 0)


@given(st.integers(1, 2**70), st.integers(100, 128))
def test_grinding_is_just_enough(units, security):
    bits = bounds.grinding_for(units, security)
    assert units << security <= 1 << 128 + bits
    assert bits == 0 or units << security > 1 << 127 + bits


def test_a_fold_pays_for_a_sumcheck_round_on_each_member_of_the_list():
    level = Level(2, 5, 2, 0, masks=25)
    assert bounds.fold_error(level) == 30 and bounds.fold_grinding(level, 128) == 5
    level = replace(level, masks=23)
    assert bounds.fold_error(level) == 31 and bounds.fold_grinding(level, 128) == 6


@pytest.mark.parametrize("m", [3, 16])
def test_no_word_is_close_to_more_lines_than_the_list_size(m):
    """Over GF(67), each word takes lines in turn until it is close to them."""
    level = Level(1, 1, 5, 0, multiplicity=m)
    close, draw = bounds.far_agreement(level) + 1, np.random.default_rng(0)
    slopes, heights = np.divmod(np.arange(67 * 67), 67)
    lines = (slopes[:, None] * np.arange(64) + heights[:, None]) % 67
    word = np.full(64, -1)
    while (free := np.flatnonzero(word < 0)).size:
        agreements = (lines == word).sum(axis=1)
        best = np.argmax(np.where(agreements < close, agreements + draw.random(len(lines)), -1))
        taken = draw.permutation(free)[: close - agreements[best]]
        word[taken] = lines[best, taken]
    found = np.count_nonzero((lines == word).sum(axis=1) >= close)
    assert 64 // close < found <= bounds.list_size(level)
