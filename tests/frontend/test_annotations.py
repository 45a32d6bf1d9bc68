"""What a circuit declares: shapes, demands, and where its chips are."""

import inspect
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from binius_py.cli.literals import parse_words
from binius_py.core.definition import fits
from binius_py.core.word_types import BYTE
from tests.frontend.harness import assert_same, circuit_of, evaluate


@pytest.mark.parametrize(
    ("pattern", "allowed", "refused"),
    [
        ((...,), [(), (3,), (2, 0, 1)], []),
        ((..., None), [(3,), (2, 0)], [()]),
        ((..., 2, None), [(2, 5), (7, 7, 2, 1)], [(), (2,), (3, 5), (2, 3, 5)]),
        ((None, 2), [(5, 2)], [(2,), (1, 5, 2)]),
    ],
)
def test_an_ellipsis_frees_the_leading_axes(pattern, allowed, refused):
    circuit = circuit_of(lambda x: None, x=Annotated[bn.u8, pattern])
    assert circuit.parameters[0].shape == pattern
    assert [shape for shape in allowed + refused if fits(shape, pattern)] == allowed
    for shape in refused:
        with pytest.raises(bn.InputError, match="must have shape"):
            circuit.compile({"x": shape}, {})
    with pytest.raises(bn.InputError, match="missing"):
        circuit.compile({}, {})


def test_an_ellipsis_comes_only_first():
    with pytest.raises(bn.CircuitError, match=r"a first \.\.\."):
        circuit_of(lambda x: None, x=Annotated[bn.u8, 2, ...])


@bn.chip
def swap(x: Annotated[bn.u8, ..., 2]) -> Annotated[bn.u8, ..., 2]:
    return x[::-1]


def test_a_chip_takes_the_axes_of_an_ellipsis_as_rows():
    x = np.arange(6, dtype=np.uint8).reshape(3, 2)
    assert_same(evaluate(swap, x), x[:, ::-1])


@pytest.mark.parametrize(
    ("text", "pattern", "shape"),
    [
        ("0xaabb", (..., 2), (2,)),
        ("0xaabbccdd", (..., 2), (2, 2)),
        ("0xaabb,0xccdd", (..., 2), (2, 2)),
        ("0xaabbcc", (..., None), (3,)),
        ("7", (...,), ()),
    ],
)
def test_typed_words_take_as_few_free_axes_as_they_need(text, pattern, shape):
    assert parse_words("x", text, BYTE, pattern).shape == shape


def test_a_chip_knows_its_file_and_line():
    (chip,) = circuit_of(swap, x=bn.u8).system({"x": (2,)}, {}).chips
    assert chip.defined_at == (__file__, inspect.getsourcelines(swap.function)[1])


@pytest.mark.parametrize("name", ["z", "x"])
def test_a_demand_names_something_in_the_statement(name):
    def function(x: bn.Private[bn.u8]):
        return {"y": ~x}

    assert bn.circuit(demand="y")(function).system({"x": ()}, {}).interface.outputs[0].name == "y"
    with pytest.raises(bn.CircuitError, match=f"or output '{name}' to demand"):
        bn.circuit(demand=name)(function).system({"x": ()}, {})
