import numpy as np
import pytest

from binius_py.backends import get_host
from binius_py.core.chip import Chip, Node, Op
from tests.backends.generators import WIDTH_SETS, random_chip
from tests.model import chip as chips
from tests.model.backend import bits
from tests.model.field import dot, ints, mul, random_elements, total
from tests.model.host import ModelHost


def random_weights(chip):
    counts = chip.columns, 128, 128, chip.record_size, len(chip.assertions)
    return [random_elements(seed, count) for seed, count in enumerate(counts)]


def pull_back(host, chip, *given):
    weights = random_elements(9, chip.columns, 128)
    return weights, host.pull_back(chip, *given, weights)


def test_equals_the_model():
    chip = random_chip(0, 25, (1, 8), assertions=1)
    weights, constant = pull_back(get_host(), chip, *random_weights(chip))
    expected = pull_back(ModelHost(), chip, *random_weights(chip))
    assert (weights.tolist(), constant) == (expected[0].tolist(), expected[1])


@pytest.mark.parametrize("widths", WIDTH_SETS, ids=str)
@pytest.mark.parametrize("seed", range(2))
def test_weights_give_the_combination_for_any_committed_bits(seed, widths):
    """Each trial catches a wrong weight half the time, at a fraction of the model's cost."""
    chip = random_chip(seed, 200, widths, assertions=3)
    given = random_weights(chip)
    weights, constant = pull_back(get_host(), chip, *given)
    weights, (columns, a_bits, b_bits, record, assertions) = ints(weights), map(ints, given)

    def select(values, row):
        return total(value for value, bit in zip(values, bits(row), strict=True) if bit)

    rng = np.random.default_rng(seed)
    for _ in range(12):
        z = int.from_bytes(rng.bytes(16 * chip.columns))
        words, _, a, b = chips.run(chip, committed=z)
        expected = dot(record, chips.record_of(chip, words).to_bytes(chip.record_size, "little"))
        expected ^= dot(assertions, [words[word] for word in chip.assertions])
        for c, column in enumerate(columns):
            expected ^= mul(column, select(a_bits, a >> 128 * c) ^ select(b_bits, b >> 128 * c))
            expected ^= select(weights[128 * c : 128 * c + 128], z >> 128 * c)
        assert constant == expected


def test_takes_strided_arrays():
    chip = random_chip(1, 20, assertions=2)
    given = random_weights(chip)
    strided = [array.repeat(2, axis=0)[::2] for array in given]
    weights, constant = pull_back(get_host(), chip, *strided)
    expected = pull_back(get_host(), chip, *given)
    assert (weights.tolist(), constant) == (expected[0].tolist(), expected[1])


@pytest.mark.parametrize("short", range(5))
def test_refuses_too_few_weights(short):
    chip = Chip((Node(Op.INPUT, 64),), outputs=(0,), assertions=(0,))
    given = random_weights(chip)
    given[short] = given[short][:-1]
    with pytest.raises(ValueError, match="do not fit"):
        pull_back(get_host(), chip, *given)
