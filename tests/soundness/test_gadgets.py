"""Provers that answer a gadget's unproved steps as they please, and skip every assertion."""

import copy
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

import binius_py as bn
from binius_py.api.job import Job
from binius_py.api.proving import Order
from binius_py.core import limits
from binius_py.core.chip import Chip
from binius_py.core.operations import Access, Mode, Sort, record_offsets
from binius_py.frontend.gadgets.tables import STAMP_BYTES
from binius_py.frontend.language import lookup
from tests.frontend.gadgets.checking import of_arrays
from tests.model import operations
from tests.model.backend import ModelBackend
from tests.soundness.cheating import ACCEPTED, BY_MASKS


def lying(program, lies):
    """The model's `apply`, with addresses that wrap and with answers replaced.

    A lie is named for the answers that it replaces, and has one for each row or cell. The stamps
    are the counts or the times, whose cells come last.
    """
    honest = operations.apply
    stamps = max((b.op.cells for b in program.buffers if isinstance(b.op, Access)), default=None)

    def apply(op, buffer, start, stop, memory):
        *offsets, stride = record_offsets(op.sizes)
        records = memory[buffer].reshape(-1, stride)
        x, y, z = (records[:, at : at + size] for at, size in zip(offsets, op.sizes, strict=True))
        given = x.copy()
        if isinstance(op, Access):
            for address in x[start:stop]:
                operations.put(address, operations.number(address) % op.length)
            cells = memory[op.cells].reshape(-1, op.sizes[-1])
            name = "reads" if op.mode is Mode.LOAD else "olds"
            places = (
                {"stamps": z, "last_stamps": cells}
                if op.cells == stamps
                else {name: z, "lasts": cells}
            )
        else:
            places = {"ordered": y, "order": z} if isinstance(op, Sort) else {"products": z}
        honest(op, buffer, start, stop, memory)
        x[:] = given
        for name in places.keys() & lies.keys():
            for place, value in zip(places[name], lies[name], strict=True):
                operations.put(place, value)

    return apply


def proof_with(lies, function, *arrays):
    circuit, inputs = of_arrays(function, *arrays)
    job = Job.of(circuit, inputs)
    unchecked, program = copy.copy(job.compiled), job.compiled.program
    buffers = (
        replace(b, op=replace(b.op, assertions=())) if isinstance(b.op, Chip) else b
        for b in program.buffers
    )
    unchecked.program = replace(program, buffers=tuple(buffers))
    with mock.patch.object(operations, "apply", lying(program, lies)):
        forged = replace(job, compiled=unchecked, arrays=inputs)
        statement, records = forged.evaluate(ModelBackend(), show_values=False)
    return circuit, statement, Order.of(job, statement, records, "cpu").prove()


def verify(circuit, statement, proof):
    bn.verify(circuit, statement, proof, shapes=statement.private_shapes)


@pytest.fixture(autouse=True)
def free_tables(monkeypatch):
    monkeypatch.setattr(lookup, "TABLE_BITS", -(2**60))
    monkeypatch.setattr(lookup, "ROW_BITS", -(2**20))


def u32(*values):
    return np.array(values, np.uint32)


def read(table, index):
    return table[index]


def accesses(*kinds):
    """Each write stores its own number, plus 50."""

    def function(words, address):
        memory, found = bn.Memory(words), []
        for number, kind in enumerate(kinds):
            if kind == "write":
                memory.write(address, 50 + number)
            else:
                found.append(memory.read(address))
        return found

    return function


def sums(index, weights):
    return bn.bincount(index, weights, length=2)


def each_row(x, index):
    return bn.take_along_axis(x, index, 1)


def after_a_set_bit(bits):
    bn.assert_true(bits[1])
    return bn.argsort(bits)


TABLE, ONE = u32(10, 11), np.uint32(1)
STALE, FUTURE = accesses("write", "write", "read"), accesses("read", "write")
ELEMENT = np.array([2, 0], np.uint64)


def cycle(count):
    lies = {"reads": [99] * count, "last_stamps": [0, 0]}
    return lies, read, TABLE, np.ones(count, np.uint32)


CHEATS = {
    "a value that is not in the table": ({"reads": [99]}, read, TABLE, ONE),
    "another entry's value": ({"reads": [10], "last_stamps": [1, 0]}, read, TABLE, ONE),
    "one read that takes what it gives": cycle(1),
    "two reads in a cycle": cycle(2),
    "a cycle of 256 counts": cycle(256),
    "a cycle through the largest count": (
        {"reads": [99, 99], "stamps": [2**32 - 1, 0], "last_stamps": [0, 0]},
        read,
        TABLE,
        u32(1, 1),
    ),
    "a read of another step's table": (
        {"reads": [20, 10]},
        each_row,
        u32(10, 11, 20, 21).reshape(2, 2),
        u32(0, 0).reshape(2, 1),
    ),
    "an index just past the end": ({}, read, u32(10, 11, 12), np.uint8(3)),
    "an index that wraps at 2^8": ({}, read, TABLE, np.uint16(2**8 + 1)),
    "an index that wraps at 2^32": ({}, read, TABLE, np.uint64(2**32 + 1)),
    "an address that wraps": ({}, FUTURE, TABLE, np.uint32(2**16 + 1)),
    "a stale read": ({"reads": [50], "lasts": [10, 50]}, STALE, TABLE, ONE),
    "a stale read, with the times to match": (
        {"reads": [50], "stamps": [0, 3, 1], "last_stamps": [0, 2]},
        STALE,
        TABLE,
        ONE,
    ),
    "a read from the future": (
        {"reads": [51], "stamps": [2, 0], "last_stamps": [0, 1]},
        FUTURE,
        TABLE,
        ONE,
    ),
    "a read from its own time": ({"reads": [99], "stamps": [1, 0]}, FUTURE, TABLE, ONE),
    "a memory that starts otherwise": ({"reads": [99], "olds": [99]}, FUTURE, TABLE, ONE),
    "words out of order": ({"ordered": [1, 3, 2]}, bn.sort, u32(3, 1, 2)),
    "the first words out of order": ({"ordered": [2, 1, 3]}, bn.sort, u32(3, 1, 2)),
    "signed words in unsigned order": (
        {"ordered": [1, -1]},
        lambda x: bn.sort(x.view(bn.i32)).view(bn.u32),
        u32(2**32 - 1, 1),
    ),
    "other words in order": ({"ordered": [1, 2, 2]}, bn.sort, u32(3, 1, 2)),
    "words moved between lines": (
        {"ordered": [1, 2, 3, 4]},
        bn.sort,
        u32(1, 3, 2, 4).reshape(2, 2),
    ),
    "an unstable order": ({"order": [2, 1, 0]}, bn.argsort, u32(7, 5, 5)),
    "an order that does not sort": ({"order": [0, 1]}, bn.argsort, u32(7, 5)),
    "a condition that is neither true nor false": (
        {},
        after_a_set_bit,
        np.array([2, 1], np.uint8).view(bool),
    ),
    "no permutation": ({}, bn.assert_permutation, u32(1, 1, 2, 2), u32(1, 1, 3, 3)),
    "a wrong total": ({"lasts": [5, 8]}, sums, u32(0, 1), u32(5, 7)),
    "a sum that starts above zero": ({"olds": [0, 1], "lasts": [5, 8]}, sums, u32(0, 1), u32(5, 7)),
    "a term in another group": ({"lasts": [7, 5]}, sums, u32(0, 1), u32(5, 7)),
    "a term left out": (
        {"olds": [0, 0], "lasts": [5, 0], "stamps": [0, 0], "last_stamps": [1, 0]},
        sums,
        u32(0, 0),
        u32(5, 7),
    ),
    "a term of zero in no group": ({"last_stamps": [0, 0]}, sums, u32(3), u32(0)),
    "a row counted in another group": (
        {"last_stamps": [2, 1], "stamps": [0, 0, 1]},
        lambda i: bn.bincount(i, length=2),
        u32(0, 1, 1),
    ),
    "a wrong product": ({"products": [5]}, bn.field_mul, ELEMENT, ELEMENT),
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_gadget_stops(cheat):
    try:
        verify(*proof_with(*CHEATS[cheat]))
    except bn.InvalidProof as refusal:
        assert str(refusal).startswith(BY_MASKS)
    else:
        pytest.fail(ACCEPTED)


HONEST = [
    ({"reads": [11, 11], "stamps": [1, 0]}, read, TABLE, u32(1, 1)),
    ({"reads": [51], "stamps": [0, 1, 2], "last_stamps": [0, 3]}, STALE, TABLE, ONE),
    ({"order": [1, 2, 0]}, bn.argsort, u32(7, 5, 5)),
    ({}, after_a_set_bit, np.array([True, True])),
    ({}, bn.assert_permutation, u32(1, 1, 2, 2), u32(2, 1, 2, 1)),
    ({"olds": [7, 0], "stamps": [1, 0]}, sums, u32(0, 0), u32(5, 7)),
    ({"products": [4]}, bn.field_mul, ELEMENT, ELEMENT),
]


@pytest.mark.parametrize("answers", HONEST)
def test_true_answers_given_the_same_way_are_accepted(answers):
    verify(*proof_with(*answers))


def test_too_many_accesses_for_a_stamp_are_refused(monkeypatch):
    assert limits.ACCESSES < 2 ** (8 * STAMP_BYTES)
    monkeypatch.setattr(limits, "ACCESSES", 2)
    with pytest.raises(bn.TooLarge, match="accesses to one table: 3"):
        bn.run(*of_arrays(STALE, TABLE, ONE))
