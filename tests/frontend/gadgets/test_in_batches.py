"""A gadget within each row leaves a circuit a batch. One that reaches across rows does not."""

from typing import Annotated

import numpy as np
import pytest

import binius_py as bn

TABLE = np.arange(5000, dtype=np.uint32) ** 2


def batch_of(function):
    @bn.circuit(batch=True)
    def rows(x: bn.Private[bn.u32]):
        found = function(x)
        return {"out": x if found is None else found}

    return rows


def each_row(function):
    return lambda x: bn.scan(lambda _, row: (None, function(row)), None, x)[1]


def own_memory(row):
    memory = bn.Memory(row)
    memory.write(row[0], row[1])
    return memory.read(row[2])


def shared_memory(x):
    memory = bn.Memory(bn.zeros(4, bn.u32))
    return each_row(lambda row: (memory.write(row[0], row[1]), memory.read(row[2]))[1])(x)


@bn.chip
def halve(x: bn.u32):
    return x >> 1


def halves(x):
    bn.assert_eq(bn.hint(halve, x) << 1, x)


def shared_hint(x):
    bn.assert_eq(bn.hint(halve, 2), x)


WITHIN = {
    "a constant table": lambda x: bn.u32(TABLE)[x],
    "a memory that is only read": lambda x: bn.Memory(TABLE).read(x),
    "each row as a table": lambda x: bn.take_along_axis(x, x, 1),
    "a memory for each row": each_row(own_memory),
    "sort": bn.sort,
    "argsort": bn.argsort,
    "sums": each_row(lambda row: bn.bincount(row, row, length=3)),
    "a permutation": each_row(lambda row: bn.assert_permutation(row, row[::-1])),
    "field products": lambda x: bn.field_mul(x.view(bn.u64), [2, 0]),
    "a chip as a hint": halves,
}

ACROSS = {
    "the rows as a table": lambda x: x[x[:, 0]],
    "a column as a table": lambda x: bn.take_along_axis(x, x, 0),
    "the first row as a table": lambda x: x[0][x],
    "one memory for all": shared_memory,
    "a batch of writes": lambda x: bn.Memory(TABLE).write(x, x),
    "sort": lambda x: bn.sort(x, 0),
    "argsort": lambda x: bn.argsort(x, 0),
    "sums": lambda x: bn.bincount(x[:, 0], length=len(x)),
    "a permutation of the rows": lambda x: bn.assert_permutation(x[:, 0], x[:, 1]),
    "a permutation of the next row": lambda x: bn.scan(
        lambda _, pair: (bn.assert_permutation(*pair), None), None, (x, bn.roll(x, 1, 0))
    )[1],
    "products with the next row": lambda x: bn.field_mul(
        x.view(bn.u64), bn.roll(x, 1, 0).view(bn.u64)
    ),
    "one hint for all": shared_hint,
}


@pytest.mark.parametrize("name", WITHIN)
def test_it_is_a_batch(name):
    batch_of(WITHIN[name]).check_batch({"x": (100_000, 4)}, {})


@pytest.mark.parametrize("name", ACROSS)
def test_it_is_no_batch(name):
    with pytest.raises(bn.InputError, match="cannot be cut into parts"):
        batch_of(ACROSS[name]).check_batch({"x": (100_000, 4)}, {})


def test_a_bundle_of_look_ups_and_sorts_verifies():
    @bn.circuit(batch=True)
    def medians(x: bn.Private[Annotated[bn.u32, None, 5]]):
        return {"median": bn.sort(bn.u32(TABLE)[x])[:, 2]}

    x = np.arange(2000).reshape(-1, 5) * 7 % 5000
    statement, bundle = bn.prove_bundle(medians, {"x": x}, parts=2, workers=1)
    bn.verify_bundle(medians, statement, bundle)
    assert statement.outputs["median"].tolist() == np.sort(TABLE[x])[:, 2].tolist()
