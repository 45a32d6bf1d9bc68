"""An aggregate or its key is read only if it is just as docs/formats.md says."""

from dataclasses import replace

import pytest

import binius_py as bn
from binius_py.core.system import Slot
from binius_py.files.aggregate import MAX_BYTES, Aggregate
from binius_py.files.tree import Entry, Group, Kind, Outline
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.base import Terms
from tests.soundness.systems import bare

LEVELS = (Level(1, 1, 1, 0),)


def stating(size):
    return bn.VerifyingKey(bare([], [], public=[Slot("statement", 8, (size,))]))


def key_over(leaf, top):
    return bn.AggregateKey(Kind(top, (Group(Kind(leaf), 2, LEVELS),)))


# Its name; the 8, 2, 9 and 2 variables of the blinding chip's reading; and three values.
LEAF, NODE = stating(1), stating(32 + 16 * (21 + 3))
KEY = key_over(LEAF, NODE)
AGGREGATE = Aggregate(KEY.top.outline, b"statement", b"proof")


def changed(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index:][1:]


def test_well_formed_files_are_read_back():
    assert bn.AggregateKey.from_bytes(KEY.to_bytes()).identity == KEY.identity
    assert Aggregate.from_bytes(AGGREGATE.to_bytes()) == AGGREGATE


KEYS = {
    "this is not": changed(KEY.to_bytes(), 0),
    "format version 3": changed(KEY.to_bytes(), 8),
    "tree is malformed": changed(KEY.to_bytes(), 13),
    "its own hash": changed(KEY.to_bytes(), -1),
    "bytes after": KEY.to_bytes() + b"\0",
    "another version": key_over(replace(LEAF, terms=Terms(1)), NODE).to_bytes(),
    "does not fit the keys": key_over(LEAF, stating(32 + 16 * 21)).to_bytes(),
}


@pytest.mark.parametrize("reason", KEYS)
def test_a_malformed_key_is_refused(reason):
    with pytest.raises(bn.InputError, match=reason):
        bn.AggregateKey.from_bytes(KEYS[reason])


def test_a_node_cannot_have_its_childs_key():
    leaf, node = (
        len(data).to_bytes(4, "little") + data for data in (LEAF.to_bytes(), NODE.to_bytes())
    )
    with pytest.raises(bn.InputError, match="tree is malformed"):
        bn.AggregateKey.from_bytes(KEY.to_bytes().replace(leaf, node))


def with_tree(*nodes):
    """Over one kind of leaf. Each node lists its groups, as a kind's number and a count."""
    entries = (
        Entry("00" * 32, tuple((*group, LEVELS) for group in groups)) for groups in ([], *nodes)
    )
    return AGGREGATE._replace(outline=Outline(tuple(entries))).to_bytes()


MALFORMED = "tree is malformed"
AGGREGATES = {
    "a single proof": (b"BNPROOF\n", "a single proof"),
    "too long": (AGGREGATE._replace(proof=bytes(MAX_BYTES)).to_bytes(), "at most 2,097,152 bytes"),
    "more bytes": (AGGREGATE.to_bytes() + b"\0", "bytes after"),
    "no node": (with_tree(), MALFORMED),
    "a kind that is no child": (with_tree([(0, 16)], [(0, 3)]), MALFORMED),
    "its own child": (with_tree([(1, 3)]), MALFORMED),
    "an empty group": (with_tree([(0, 3), (0, 0)]), MALFORMED),
    "17 children": (with_tree([(0, 9), (0, 8)]), MALFORMED),
    "33 heights": (with_tree(*([(number, 1)] for number in range(33))), "at most 32 groups"),
    "2^24 leaves": (with_tree(*([(number, 16)] for number in range(6))), "1,048,576 statements"),
}


@pytest.mark.parametrize("name", AGGREGATES)
def test_a_malformed_aggregate_is_refused_as_it_is_read(name):
    data, reason = AGGREGATES[name]
    with pytest.raises(bn.InvalidProof, match=reason):
        Aggregate.from_bytes(data)
