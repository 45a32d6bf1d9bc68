from typing import Annotated

import pytest
import rlp
from eth_hash.auto import keccak
from hypothesis import given, settings
from hypothesis import strategies as st
from trie import HexaryTrie

import binius_py as bn
from binius_py.circuits import Text
from binius_py.circuits.readers.trie import trie_lookup

DEPTH, NODE = 8, 200
KEYS = st.lists(st.sampled_from(b"\x00\x01\x10"), max_size=3).map(bytes)
VALUES = st.sampled_from([b"\x01", b"\x80", b"ab", b"\xa0" * 26, b"\xc2" * 40])


@bn.circuit
def look_up(
    root: bn.Public[bn.u8],
    key: bn.Private[bn.u8],
    size: bn.Private[bn.u32],
    nodes: bn.Private[Annotated[bn.u8, None, None]],
    lengths: bn.Private[Annotated[bn.u32, None]],
):
    value = trie_lookup(root, Text(key, size), Text(nodes, lengths), 40)
    return {"data": value.data, "length": value.length}


def found(root, key, nodes, depth=DEPTH):
    nodes = nodes + [b""] * (depth - len(nodes))
    inputs = {"root": root, "key": key.ljust(3, b"\0"), "size": len(key)}
    inputs |= {"nodes": [x.ljust(NODE, b"\0") for x in nodes], "lengths": [*map(len, nodes)]}
    outputs = bn.run(look_up, inputs)
    assert not outputs["data"][outputs["length"] :].any()
    return outputs["data"].tobytes()[: outputs["length"]]


def trie_of(contents):
    trie = HexaryTrie({})
    for key, value in contents.items():
        trie[key] = value
    return trie


def proof_of(trie, key, inline=False):
    nodes = [rlp.encode(node) for node in trie.get_proof(key)]
    return nodes[:1] + [node for node in nodes[1:] if inline or len(node) >= 32]


@settings(max_examples=40)
@given(st.dictionaries(KEYS, VALUES, max_size=8), KEYS, st.booleans())
def test_a_look_up_agrees_with_the_trie(contents, other, inline):
    trie = trie_of(contents)
    for key in [other, *contents][:4]:
        assert found(trie.root_hash, key, proof_of(trie, key, inline)) == contents.get(key, b"")


def test_three_inline_nodes_may_follow_the_last_hashed_one():
    trie = trie_of({b"\x00\x00": b"\x01", b"\x00\x01": b"\x02", b"\x10": b"\x03"})
    assert len(proof_of(trie, b"\x00\x01", inline=True)) == 4
    assert found(trie.root_hash, b"\x00\x01", proof_of(trie, b"\x00\x01"), depth=1) == b"\x02"


def test_a_prover_cannot_change_or_hide_a_value():
    contents = {bytes([i, j]): bytes([i + j + 1]) * 40 for i in (0, 1, 16) for j in (0, 1)}
    trie, key = trie_of(contents), b"\x01\x01"
    nodes = proof_of(trie, key)
    for lie, cause in (
        (nodes[:-1], "ends before"),
        ([], "ends before"),
        ([*nodes[:-1], nodes[-1][:-1] + b"\x09"], "not under this root"),
        (proof_of(trie, b"\x10\x01"), "not under this root"),
        (proof_of(trie_of(contents | {key: b""}), key), "not under this root"),
    ):
        with pytest.raises(bn.Unsatisfied, match=cause):
            found(trie.root_hash, key, lie)


def test_a_node_past_the_last_has_no_hash_that_a_reference_could_name():
    node = rlp.encode([b"\x11", bytes(32)])
    with pytest.raises(bn.Unsatisfied, match="ends before"):
        found(keccak(node), b"\x10", [node], depth=1)


@pytest.mark.parametrize(
    "node, cause",
    [
        ([b"\x20", b"a", b"b"], "2 or 17 items"),
        ([b"\x60", b"a"], "no valid path"),
        ([b"", b"a"], "no valid path"),
        ([[b"\x20"], b"a"], "no valid path"),
        ([b"\x10", [b"\x10", [b"\x10", [b"\x10", [b"\x20", b"a"]]]]], "nested too deeply"),
    ],
)
def test_a_node_that_no_trie_has_is_refused(node, cause):
    node = rlp.encode(node)
    with pytest.raises(bn.Unsatisfied, match=cause):
        found(keccak(node), bytes(2), [node], depth=1)
