"""Both verifiers refuse the same keys, though each has the right hash at its end."""

import json
import struct
from dataclasses import replace

import numpy as np
import pytest
from blake3 import blake3
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.rows import Lattice, RowList
from binius_py.core.system import Interface, Link, Product, Shuffle, Slot, Span, System
from binius_py.protocol.formats.base import Terms
from tests.soundness.related import RELATED
from tests.soundness.systems import REORDERED_CHAIN
from tests.soundness.test_malformed_relations import MALFORMED
from tests.web.node import agreed, javascript, needs_node, python

pytestmark = needs_node

WORD, LONG, BIT = (Node(Op.INPUT, width) for width in (32, 64, 1))
BASE = System(Interface((), (), (), ()), (Chip((LONG,) * 2, ()),), (1 << 26,), (), bytes(100))


def sealed(body, demands=(), batch=0):
    fingerprint = blake3(body, derive_key_context="binius-py 2 key").digest()
    rest = json.dumps([sorted(demands), batch == 1]).encode()
    identity = blake3(fingerprint + rest, derive_key_context="binius-py key identity").digest()
    return b"BNVKEY\0\n\2\0\0\0" + body + bytes([batch]) + identity


def key(system=BASE, terms=Terms(), **changes):  # noqa: B008
    return bn.VerifyingKey(replace(system, **changes), terms).to_bytes()


def body(data):
    return data[12:-33]


def named(private=(), public=(), outputs=(), constants=(), demands=()):
    slots = (tuple(Slot(*slot) for slot in each) for each in (private, public, outputs))
    return key(terms=Terms(demands=demands), interface=Interface(*slots, tuple(constants)))


def chip(*nodes, outputs=(), assertions=(), rows=1, **changes):
    return key(chips=(Chip((WORD, BIT, *nodes), outputs, assertions),), rows=(rows,), **changes)


def span(buffer, start, *axes, offsets=(0,)):
    rows = RowList(np.array(start)) if isinstance(start, list) else Lattice(start, axes)
    return Span(buffer, rows, np.array(offsets, np.int64))


def link(right):
    return Link(span(2, 0, (len(right.rows), 0), offsets=[0] * len(right.offsets)), right)


def linked(*arguments, copies=1, **options):
    return key(links=(link(span(*arguments, **options)),) * copies)


def written(rows, count=3):
    """A link whose right span has these bytes for its rows."""
    left = struct.pack("<iBB3q", 2, 0, 1, 0, count, 0) + ONE_OFFSET
    links = struct.pack("<I", 1) + left + struct.pack("<i", 2) + rows + ONE_OFFSET
    return sealed(body(key())[:-12] + links + bytes(8))


ONE_OFFSET = struct.pack("<BQB", 1, 1, 0)
A, ODD_NAMES = ("a", 8, ()), ("z", "é", "😀", "\uffff", '"\x7f\n', "\ud800", "\ufeff", "")
ELEMENT = span(2, 0, (1 << 36, 0), offsets=range(16))

ACCEPTED = {
    "no chips": lambda: key(chips=(), rows=()),
    "bundles": lambda: sealed(body(key()), batch=1),
    "odd names": lambda: named(public=[(n, 8, ()) for n in ODD_NAMES], demands=ODD_NAMES * 2),
    "an output with an input's name": lambda: named(public=[A], outputs=[A]),
    "the largest shapes": lambda: named([("b", 64, (0, 2**33))], [("a", 8, (2**28,) + (1,) * 15)]),
    "20 digits": lambda: named(constants=[("a", 1 - 10**20)]),
    "128 bits": lambda: key(terms=Terms(security=128)),
    "a mask of 64 bits": lambda: chip(LONG, Node(Op.MASK, 64, 2, k=2**64 - 1)),
    "the most bits": lambda: key(chips=(Chip((LONG,) * 16, ()),)),
    "two first tables": lambda: key(first_tables={0: (25, 24)}),
    "a chip's last byte": lambda: linked(
        2, 2**26 - 1, (2**13, -1), (2**13, -(2**13)), offsets=[15]
    ),
    "the last constant": lambda: linked(0, 90, (2**36, 0), offsets=[9]),
    "the counter's end": lambda: linked(-1, 2**63 - 1, (2**36, -3), offsets=[7]),
    "a list of counts": lambda: linked(-1, [2**63 - 1, 0, 2**63 - 2]),
    "a list that is nearly a lattice": lambda: linked(2, [0, 1, 5, 6, 9, 10]),
    "a list by hand": lambda: written(struct.pack("<BQ3B", 1, 3, 1, 2, 4)),
}

REFUSED = {
    "another magic": lambda: b"b" + key()[1:],
    "version 3": lambda: key()[:8] + b"\3" + key()[9:],
    "a byte after the end": lambda: key() + b"\0",
    "a flag of 2": lambda: sealed(body(key()), batch=2),
    "99 bits": lambda: key(terms=Terms(security=99)),
    "129 bits": lambda: key(terms=Terms(security=129)),
    "a name in Latin-1": lambda: sealed(body(named([("abc", 8, ())])).replace(b"abc", b"\xe9bc")),
    "an input twice": lambda: named([A], [A]),
    "a constant with an input's name": lambda: named([A], constants=[("a", 1)]),
    "an output twice": lambda: named(outputs=[A, A]),
    "a private demand": lambda: named([A], demands=("a",)),
    "24 bits": lambda: named([("a", 24, ())]),
    "a signed bit": lambda: named([("a", 129, ())]),
    "17 axes": lambda: named([("a", 8, (1,) * 17)]),
    "too many words": lambda: named([("a", 8, (0, 2**33 + 1))]),
    "too many public bytes": lambda: named(public=[("b", 16, (2**27,))], outputs=[A]),
    **{
        f"the constant {text}": lambda text=text: named(constants=[("a", text)])
        for text in ("01", "-0", "+1", "1\n", 10**20)
    },
    "no rows": lambda: chip(rows=0),
    "too many rows": lambda: chip(rows=2**26 + 1),
    "too many bits": lambda: key(chips=(Chip((LONG,) * 16 + (BIT,), ()),)),
    "too many assertions": lambda: chip(assertions=(0,) * (2**22 + 1)),
    "three first tables": lambda: key(first_tables={0: (1, 2, 3)}),
    "first tables with all the rows": lambda: key(first_tables={0: (25, 25)}),
    "columns of two lengths": lambda: sealed(
        body(key()).replace(
            struct.pack("<BQ2B", 1, 2, 64, 64), struct.pack("<BQ3B", 1, 3, *[64] * 3)
        )
    ),
    "no input": lambda: key(chips=(Chip((Node(Op.CONST, 8),), ()),)),
    "an output that does not exist": lambda: chip(outputs=(2,)),
    "an assertion that does not exist": lambda: chip(assertions=(2,)),
    **{
        f"the node {node}": lambda node=node: chip(Node(Op.ADD, 32, 0, 0, 1), Node(*node))
        for node in [
            (12, 32),
            (Op.INPUT, 24),
            (Op.INPUT, 8, 0, 0, 1),
            (Op.CONST, 8, 1),
            (Op.CONST, 8, 0, 0, 256),
            (Op.CAST, 8, 0, 1),
            (Op.CAST, 8, 3),
            (Op.XOR, 32, 0, 3),
            (Op.XOR, 32, 0, 1),
            (Op.AND, 32, 1, 0),
            (Op.ADD, 32, 0, 0, 0),
            (Op.ADD, 1, 1, 1, 3),
            (Op.CARRY, 1, 0),
            (Op.CARRY, 8, 2),
            (Op.SPREAD, 32, 0),
            (Op.SHL, 32, 0, 0, 0),
            (Op.ROTL, 32, 0, 0, 32),
        ]
    },
    "no such buffer": lambda: linked(3, 0),
    "a buffer under the counter": lambda: linked(-2, 0),
    "a row past the last": lambda: linked(2, 1, (2**26, 1)),
    "a row under 0": lambda: linked(2, 8, (10, -1)),
    "a huge stride": lambda: linked(2, 0, (2, 2**62), (2, -(2**62))),
    "a byte past the record": lambda: linked(2, 0, offsets=[16]),
    "a byte past the constants": lambda: linked(0, 90, offsets=[0, 10]),
    "a byte past the statement": lambda: linked(1, 0),
    "a count past the last": lambda: linked(-1, 2**63 - 1, (2, 1)),
    "a byte past the count": lambda: linked(-1, 0, offsets=[8]),
    "no offsets": lambda: linked(2, 0, offsets=[]),
    "too many rows in a span": lambda: linked(2, 0, (2**36 + 1, 0)),
    "a public left end": lambda: key(links=(Link(span(0, 0), span(2, 0)),)),
    "ends of two lengths": lambda: key(links=(Link(span(2, 0), span(2, 0, (2, 1))),)),
    "ends of two widths": lambda: key(links=(Link(span(2, 0), span(2, 0, offsets=[0, 1])),)),
    "an axis of one row": lambda: written(struct.pack("<BB5q", 0, 2, 0, 1, 5, 3, 1)),
    "two axes that are one": lambda: written(struct.pack("<BB5q", 0, 2, 0, 2, 3, 3, 1), 6),
    "negative counts": lambda: written(struct.pack("<BB5q", 0, 2, 9, -2, 0, -2, 1), 4),
    "a list of regular rows": lambda: written(struct.pack("<BQ6B", 1, 6, 7, 6, 5, 9, 8, 7), 6),
    "a list in too many bytes": lambda: written(struct.pack("<BQ3H", 2, 3, 1, 2, 4)),
    "a list in three bytes": lambda: written(struct.pack("<BQ9x", 3, 3)),
    "an empty list": lambda: written(struct.pack("<BQ", 1, 0)),
    **{name: lambda system=system: key(system) for name, (system, _) in MALFORMED.items()},
}


def verdict_on(data):
    ours, theirs = javascript("key", data), python(bn.VerifyingKey.from_bytes, data)
    assert ours.verdict == theirs.verdict, (ours, theirs)
    if ours.verdict == "ok":
        assert ours.value["identity"] == theirs.value.identity
        assert ours.value["mostStatementBytes"] == theirs.value.most_statement_bytes
    return ours


@pytest.mark.parametrize("name", ACCEPTED)
def test_a_key_at_the_edge_is_accepted(name):
    assert verdict_on(ACCEPTED[name]()).verdict == "ok"


@pytest.mark.parametrize("name", REFUSED)
def test_a_key_past_the_edge_is_refused(name):
    assert verdict_on(REFUSED[name]()).verdict == "InputError"


@pytest.mark.parametrize(
    "changes",
    [
        {"links": (link(span(2, 0, (2**26, 1))),) * 1025},
        {"links": tuple(link(span(2, 0, offsets=[0] * n)) for n in range(1, 1026))},
        {"shuffles": (Shuffle((ELEMENT,), (ELEMENT,)),) * 2},
        {"products": (Product(ELEMENT, ELEMENT, ELEMENT),) * 2},
    ],
    ids=["pairs", "places", "shuffled rows", "products"],
)
def test_too_many_rows_in_all_are_refused(changes):
    """Python's verifier finds this out only once it has a proof."""
    data = key(**changes)
    statement = bn.Statement(bn.VerifyingKey.from_bytes(data).fingerprint, {}, {}, {}, {})
    answer = agreed(data, statement.to_json(), b"BNPROOF\n\2\0\0\0")
    assert answer.verdict == "InputError" and "too many" in answer.value


@pytest.mark.parametrize(
    ("buffer", "axes", "width"),
    [
        (2, [(2, k) for k in range(1, 21)], 1),
        (2, [(2**20, 0), (8, 1)], 1),
        (2, [(2**14, 1), (2**12, 6)], 16),
        (0, [(2**16, 0), (50, 1)], 40),
        (0, [(2**16, 0), (7, 1)], 17),
        (0, [(2, 1), (2**12, 0), (2, 1), (999, 0)], 9),
        (-1, [(2**10, 1), (2**16, 6)], 8),
    ],
)
def test_the_same_number_of_steps_is_too_many(buffer, axes, width):
    """Both messages give the count."""
    one = link(span(buffer, 0, *axes, offsets=np.arange(width)))
    copies = 1
    while (answer := verdict_on(key(links=(one,) * copies))).verdict == "ok":
        copies *= 2
    theirs = python(bn.VerifyingKey.from_bytes, key(links=(one,) * copies)).value
    assert "steps" in theirs and answer.value.replace(",", "") == theirs.replace(",", "")


@settings(max_examples=300)
@given(
    st.sampled_from([REORDERED_CHAIN, RELATED]).map(key),
    st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 4) | st.integers(0, 255)), max_size=2),
)
def test_any_changed_bytes_get_the_same_verdict(data, changes):
    changed = bytearray(body(data))
    for at, byte in changes:
        changed[at % len(changed)] = byte
    verdict_on(sealed(bytes(changed)))


def test_every_cut_and_flipped_bit_is_refused():
    data = key(REORDERED_CHAIN)
    for i in range(len(data)):
        for damaged in (data[:i], data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :]):
            assert javascript("key", damaged).verdict == "InputError"


def test_a_key_of_version_1_or_over_the_limit_is_refused_as_such():
    assert "`binius verify`" in javascript("key", key(terms=Terms(1))).value
    assert "too many bytes" in javascript("keyOfZeros", 2**30 + 1).value
