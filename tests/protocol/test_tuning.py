import math
import random

import pytest

from binius_py.core import limits
from binius_py.core.errors import TooLarge
from binius_py.protocol.commitment import bounds, tuning
from binius_py.protocol.commitment.levels import proof_bytes

BLAKE3_COMPRESSIONS = 23_856_128
SHA256_OF_64_KIB = 193_724


def sizes():
    """Each side of the powers of two, and of the sizes at which a 64th lane is needed."""
    draw, largest = random.Random(0), limits.WITNESS_BITS // 128
    for log_size in range(10, largest.bit_length()):
        edge = (1 << log_size, 63 << log_size - 6)[log_size % 2]
        yield from (edge, edge + 1, draw.randrange(1 << log_size, 2 << log_size))
    yield largest


@pytest.mark.parametrize("small", [False, True], ids=["default", "small"])
@pytest.mark.parametrize("security", [100, 113, 128])
def test_every_size_gets_levels_that_the_verifier_accepts(security, small):
    for index, size in enumerate(sizes()):
        masked = (41, 400, 0)[index % 7 % 3]
        levels = tuning.choose(size, masked, security, small)
        bounds.check(levels, size, masked, security)
        for level in levels:
            rate = level.dimension / 2**level.log_length
            assert level.grinding - level.queries * math.log2(rate) / 2 > security


@pytest.mark.parametrize(
    ("size", "security", "small", "most"),
    [
        (BLAKE3_COMPRESSIONS, 100, False, 300_000),
        (BLAKE3_COMPRESSIONS, 100, True, 120_000),
        (BLAKE3_COMPRESSIONS, 128, True, 300 * 1024),
        (SHA256_OF_64_KIB, 100, True, 75_000),
    ],
)
def test_proofs_stay_as_short_as_documented(size, security, small, most):
    assert proof_bytes(tuning.choose(size, 125, security, small)) < most


@pytest.mark.parametrize("size", [500_000, 1_100_000, 9_000_000])
def test_a_large_witness_has_a_codeword_of_twice_its_size_unless_the_proof_is_small(size):
    assert tuning.choose(size, 125, 100, False)[0].log_inv_rate == 1
    assert tuning.choose(size, 125, 100, True)[0].log_inv_rate > 1


@pytest.mark.parametrize(("size", "masked"), [(1 << 40, 41), (1024, 1000)])
def test_a_witness_that_no_levels_fit_is_refused(size, masked):
    with pytest.raises(TooLarge, match="prove it in parts"):
        tuning.choose(size, masked, 100, False)
