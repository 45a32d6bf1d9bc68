"""Look-ups in Ethereum's Merkle Patricia tries (the Yellow Paper, appendix D).

Every step of the walk does the same work on a node of full capacity, so the circuit shows nothing
of the path. A step takes a *reference*: a node's hash, or the node itself if it is under 32 bytes.
When the walk has ended, with or without a value, the reference is a leaf that holds nothing.
"""

from typing import Annotated, Any

from binius_py import frontend as bn
from binius_py.circuits.hashes.keccak import keccak256
from binius_py.circuits.readers.rlp import rlp_item
from binius_py.circuits.readers.values import never
from binius_py.circuits.text.blocks import resized, window
from binius_py.circuits.text.strings import Text, TextLike, unchecked
from binius_py.frontend import u1, u8, u32

EMPTY_ROOT = bytes.fromhex("56e81f171bcc55a6ff8345e692c0f86e5b48e01b996cadc001622fb5e363b421")
"""The root of a trie that has no keys."""
LONGEST_NODE = 532
"""In the tries of accounts and of storage, that is a branch with 16 hashes."""

_HASH_HEAD, _EMPTY_STRING, _REFERENCE = 0xA0, 0x80, 33
_NOTHING = b"\xc2\x20\x80"
_INLINE_STEPS = 3  # 31 bytes hold at most an extension, its branch and that branch's leaves


def trie_lookup(root: u8, key: TextLike, nodes: Text, capacity: int) -> Text:
    """The key's value in the trie with this root, or an empty text if the trie lacks the key.

    `nodes` is a batch of texts: the proof's nodes from the root on, and then any number of empty
    ones. Inline nodes may be among them or not. The value must fit `capacity`.
    """
    key = Text.of(key)
    if nodes.length.ndim != 1 or key.length.ndim or root.shape != (32,):
        raise bn.CircuitError("a look-up takes a root of 32 bytes, one key and one axis of nodes")
    nibbles, size = _nibbles(key), max(nodes.capacity, _REFERENCE)
    given = resized(nodes.data, size), nodes.length, keccak256(nodes.data, nodes.length)
    rows = [bn.concatenate([x, bn.zeros((_INLINE_STEPS, *x.shape[1:]), x.dtype)]) for x in given]

    def step(carry: Any, row: Any) -> Any:
        (reference, length, position), (data, given_length, digest) = carry, row
        hashed = reference[0] == _HASH_HEAD
        never(hashed & (given_length == 0), "the trie's proof ends before the key's path does")
        never(hashed & (reference[1:] != digest).any(), "a trie node is not under this root")
        data = bn.where(hashed, data, resized(reference, size))
        node = unchecked(data, bn.where(hashed, given_length, length))
        following, position, value = _follow(node, nibbles, position, capacity)
        return (following.data, following.length, position), (value.data, value.length)

    top = Text.of(bn.concatenate([bytes([_HASH_HEAD]), root]))
    top = _or_nothing(top, (root != EMPTY_ROOT).any())
    (last, _, _), (values, lengths) = bn.scan(step, (top.data, top.length, u32(0)), rows)
    bn.assert_eq(last[: len(_NOTHING)], _NOTHING, "the trie's inline nodes are nested too deeply")
    return unchecked(values.xor(0), lengths.xor())


def _follow(node: Text, key: Text, position: u32, capacity: int) -> tuple[Text, u32, Text]:
    """The next reference, the position in the key's nibbles there, and this node's value."""
    items = rlp_item(node).items()
    count, first = items.count(), items[0]
    branch = count == 17
    bn.assert_true(branch | (count == 2), "a trie node must have 2 or 17 items")

    # A branch counts as an extension with no path, before it takes its one nibble.
    length = bn.where(branch, 0, first.stop - first.payload)
    coded = _nibbles(node.slice(first.payload, length, key.capacity // 2 + 1))
    flags = coded.data[0]
    never(~branch & (first.is_list | (length == 0) | (flags > 3)), "a trie node has no valid path")
    leaf, skipped = flags.bit(1), bn.where(branch, 0, 2 - flags.bit(0).astype(u32))
    path = coded.slice(skipped, coded.length - skipped)
    on_path = key.startswith(path, position)
    position = bn.where(on_path, position + path.length, position)

    spent = position == key.length
    nibble = window(key.data, position, 1)[0].astype(u32)
    item = items[bn.where(branch, bn.where(spent, 16, nibble), 1)]
    found, onward = on_path & spent & (leaf | branch), on_path & ~leaf & ~(branch & spent)
    value = node.slice(item.payload, bn.where(found, item.stop - item.payload, 0), capacity)
    child = node.slice(item.start, bn.where(onward, item.stop - item.start, 0), _REFERENCE)
    following = _or_nothing(child, onward & (child.data[0] != _EMPTY_STRING))
    return following, position + (branch & ~spent).astype(u32), value


def _or_nothing(reference: Text, exists: u1) -> Text:
    data = bn.where(exists, reference.data, _NOTHING.ljust(_REFERENCE, b"\0"))
    return unchecked(data, bn.where(exists, reference.length, len(_NOTHING)))


def _nibbles(text: Text) -> Text:
    return unchecked(_halves(text.data), text.length << 1)


@bn.chip
def _halves(data: Annotated[u8, None]) -> u8:
    return bn.stack([data >> 4, data & 15], axis=-1).ravel()
