import ast
import inspect
import json
import math
import random
from pathlib import Path

import pytest

from binius_py.core.errors import TooLarge
from binius_py.protocol.commitment.bounds import MAX_PROOF_BYTES
from binius_py.protocol.formats import v1_levels
from binius_py.protocol.formats.v1_levels import MAX_SIZE

BLINDING_ELEMENTS = 1024
RELEASED = Path(__file__).parents[1] / "fixtures/v1/levels.json"


def supported_sizes():
    """Each side of every power of two, and of every size at which a 64th lane is needed."""
    draw = random.Random(0)
    for log_size in range(10, 30):
        for edge in (1 << log_size, 63 << log_size - 6):
            yield from (edge, edge + 1)
        yield draw.randrange(1 << log_size - 1, 1 << log_size)


SIZES = sorted({size for size in supported_sizes() if BLINDING_ELEMENTS <= size <= MAX_SIZE})


@pytest.mark.parametrize("masked", [41, 201], ids=["fewest rounds", "most rounds"])
def test_every_supported_size_has_100_bits(masked):
    for size in SIZES:
        parameters = v1_levels.choose(size, {"reductions": 1000}, masked)
        first, *later = levels = parameters.levels

        error = (1000 + 2 * math.ceil(math.log2(size)) + len(levels)) * 2.0**-128
        for level in levels:
            hiding, length = level is first, 2**level.log_length
            dimension = 2**level.log_lane_length + hiding * (level.queries + 1 + level.masks)
            error += (math.ceil(math.log2(level.lanes)) + hiding) * length * 2.0**-128
            error += (1 - (length - dimension) // 2 / length) ** level.queries / 2**level.grinding
            assert level.grinding <= 16 and level.width <= 64
        assert 100 <= -math.log2(error) < 101.5, size
        assert parameters.security_bits == pytest.approx(-math.log2(error))

        lane = 2**first.log_lane_length
        assert (first.lanes - 1) * lane < size <= first.lanes * lane
        assert first.tail <= lane and first.masks == masked + 2 * first.log_lanes
        for above, level in zip(levels, later, strict=False):
            assert level.lanes << level.log_lane_length == 1 << above.log_lane_length


def test_no_proof_is_longer_than_the_readers_limit():
    """Even with no query repeated, no path shared, and 4 KiB of rounds."""
    for size in SIZES:
        levels = v1_levels.choose(size, {"reductions": 1000}, 201).levels
        elements = levels[0].masks + 133 + levels[0].tail + 2 ** levels[-1].log_lane_length + 256
        opened = sum(each.queries * (16 * each.width + 32 * each.log_length) for each in levels)
        assert 16 * elements + opened <= MAX_PROOF_BYTES, size


def test_the_largest_witness_is_just_under_2_to_the_36_bits():
    assert MAX_SIZE in SIZES
    assert 0.98 < MAX_SIZE * 128 / 2**36 < 1


@pytest.mark.parametrize("size", [MAX_SIZE + 1, 1 << 60])
def test_a_larger_witness_is_refused(size):
    with pytest.raises(TooLarge, match="prove it in parts"):
        v1_levels.choose(size, {}, 41)


def test_the_levels_are_those_that_the_first_release_chose():
    for case in json.loads(RELEASED.read_text()):
        levels = v1_levels.choose(case["size"], {"all": case["degree"]}, case["masked"]).levels
        numbers = [number for level in case["levels"] for number in level]
        assert v1_levels.encode(levels) == b"".join(n.to_bytes(4, "little") for n in numbers), case


def test_no_number_of_the_choice_has_moved():
    """Some of them decide only at sizes that lie between the fixture's."""
    nodes = ast.walk(ast.parse(inspect.getsource(v1_levels)))
    numbers = [node for node in nodes if isinstance(node, ast.Constant) and type(node.value) is int]
    numbers.sort(key=lambda node: (node.lineno, node.col_offset))
    assert " ".join(str(node.value) for node in numbers) == (
        "100 16 6 5 24 22 63 1 0 2 1 0 1 1 1 2 4 4 3 0 1 8 0 1 1 1 256 1 256 0 1 16 18 2 12 1 1 5 "
        "0 1 1 2 0 1 1 1 12 1 1 4 8 24 8000 8 1 0 0 1"
    )
