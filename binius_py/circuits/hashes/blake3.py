"""BLAKE3, plain and keyed."""

from collections.abc import Callable
from itertools import accumulate
from typing import Annotated, Any

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.hashes.blake2 import mix_rounds
from binius_py.circuits.hashes.messages import (
    Blocks,
    Ending,
    Message,
    absorb,
    checked_length,
    cut,
    shape_of,
    steps,
    unpacked,
)
from binius_py.circuits.hashes.sha2 import IV
from binius_py.frontend import u1, u8, u32, u64

CHUNK_BYTES = 1024
CHUNK_START, CHUNK_END, PARENT, ROOT, KEYED_HASH = 1, 2, 4, 8, 16
ONE_BLOCK = CHUNK_START | CHUNK_END | ROOT
PERMUTATION = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8]


@bn.chip
def blake3_compress(
    state: Annotated[u32, 8],
    block: Annotated[u32, 16],
    counter: Annotated[u32, 2],
    length: u32,
    flags: u32,
) -> Annotated[u32, 8]:
    """The next chaining value. The counter's low word comes first."""
    return _mix(state, block, counter, length, flags)[0]


@bn.chip
def _output_block(
    state: Annotated[u32, 8], block: Annotated[u32, 16], counter: u32, length: u32, flags: u32
) -> Annotated[u32, 16]:
    first, second = _mix(state, block, bn.stack([counter, u32(0)]), length, flags)
    return bn.concatenate([first, second ^ state])


def _mix(state: u32, block: u32, counter: u32, length: u32, flags: u32) -> tuple[u32, u32]:
    schedule = accumulate(range(6), lambda words, _: words[PERMUTATION], initial=block)
    return mix_rounds(state, bn.stack([*counter, length, flags]), schedule)


def blake3(message: Message, length: u32 | None = None, *, ignore_rest: bool = False) -> u8:
    """The 32-byte digest of the last axis, for each entry of the leading axes."""
    message, length = unpacked(message, length)
    capacity = shape_of(message)[-1]
    if length is not None:
        return _hash_prefix(message, length, ignore_rest).view(u8)
    if capacity <= CHUNK_BYTES:
        return _hash_chunks(message[..., None, :], 0, CHUNK_END | ROOT)[..., 0, :].view(u8)
    return _hash_tree(_leaves(message), lambda pairs, _, top: _parent(pairs, ROOT * top)).view(u8)


def blake3_keyed(key: u8, message: u8, size: int = 32) -> u8:
    """`size` bytes of output for the last axis, under a key of 32 bytes. Leading axes broadcast."""
    *batch, capacity = shape_of(message)
    if shape_of(key)[-1] != 32:
        raise bn.CircuitError(f"a BLAKE3 key has 32 bytes, not {key.shape[-1]}")
    if size < 1:
        raise bn.CircuitError(f"the size of BLAKE3's output must be at least 1, not {size}")
    batch = list(np.broadcast_shapes(tuple(batch), key.shape[:-1]))
    message, state = bn.broadcast_to(message, (*batch, capacity)), key.view(u32)[..., None, :]
    if capacity > CHUNK_BYTES:
        nodes = _leaves(message, state, KEYED_HASH)
        pair = _hash_tree(nodes, lambda pairs, *_: _parent(pairs, KEYED_HASH, state), 2)
        block, length, flags = pair[..., None, :], 64, PARENT
    else:
        earlier = max(capacity - 1, 0) & -64
        if earlier:
            state = _hash_chunks(message[..., None, :earlier], 0, 0, state, KEYED_HASH)
        block = cut(message[..., None, earlier:], None, Ending(64)).view(u32).data[0]
        length, flags = capacity - earlier, CHUNK_END | CHUNK_START * (not earlier)
    counters = np.arange(-(-size // 64))
    output = _output_block(state, block, counters, length, flags | ROOT | KEYED_HASH)
    return output.reshape(*batch, 16 * len(counters)).view(u8)[..., :size]


def _leaves(message: u8, key: u32 = IV, mode: int = 0) -> u32:
    """The chaining values of a message of several chunks."""
    *batch, capacity = message.shape
    whole, rest = divmod(capacity, CHUNK_BYTES)
    chunks = message[..., : capacity - rest].reshape(*batch, whole, CHUNK_BYTES)
    nodes = _hash_chunks(chunks, 0, CHUNK_END, key, mode)
    if rest:
        last = _hash_chunks(message[..., None, -rest:], whole, CHUNK_END, key, mode)
        nodes = bn.concatenate([nodes, last], axis=-2)
    return nodes


def _hash_chunks(chunks: u8, first: int, last_flags: int, key: u32 = IV, mode: int = 0) -> u32:
    """The chaining values of chunks of one length, which are on the last axis but one."""
    *_, count, length = chunks.shape
    blocks = cut(chunks, None, Ending(64))
    lengths = np.minimum(length - 64 * np.arange(len(blocks.data)), 64)
    flags = np.full(len(lengths), mode, np.uint32)
    flags[0] |= CHUNK_START
    flags[-1] |= last_flags
    return _absorb_chunks(blocks, first, count, u32(lengths), u32(flags), key)


def _absorb_chunks(
    blocks: Blocks, first: int, count: int, lengths: u32, flags: u32, key: u32 = IV
) -> u32:
    counters = u64(np.arange(first, first + count)[:, None]).view(u32)

    def compress(state: u32, block: u32, length: u32, flags: u32) -> u32:
        return blake3_compress(state, block, counters, length, flags)

    return absorb(compress, key, blocks.view(u32), lengths, flags)


def _parent(pair: u32, flags: Any, key: u32 = IV) -> u32:
    return blake3_compress(key, pair, [0, 0], 64, flags ^ PARENT)


def _hash_tree(nodes: u32, join: Callable[[u32, int, bool], u32], roots: int = 1) -> u32:
    """Pairing from the left and passing an odd node up gives BLAKE3's left-full tree.

    `join` gets a level's pairs, the bytes under each child, and whether the level is the top.
    Gives the last `roots` nodes, end to end.
    """
    span = CHUNK_BYTES
    while (count := nodes.shape[-2]) > roots:
        pairs = nodes[..., : count & ~1, :].reshape(*nodes.shape[:-2], count // 2, 16)
        parents = join(pairs, span, count == 2)
        nodes, span = bn.concatenate([parents, nodes[..., count & ~1 :, :]], axis=-2), 2 * span
    return nodes.reshape(*nodes.shape[:-2], 8 * roots)


def _hash_prefix(message: u8, length: u32, ignore_rest: bool) -> u32:
    """Hashes the largest tree. A node whose right child is past the end takes its left child."""
    *batch, capacity = message.shape
    count, size = max(-(-capacity // CHUNK_BYTES), 1), min(capacity, CHUNK_BYTES)
    padded = bn.concatenate([message, bn.zeros((*batch, count * size - capacity), u8)], axis=-1)
    length = checked_length(message, length)[..., None]
    chunk_lengths = _overlap(length, CHUNK_BYTES * np.arange(count), size)
    blocks = cut(padded.reshape(*batch, count, size), chunk_lengths, Ending(64), ignore_rest)
    starts = steps(64 * np.arange(len(blocks.data)), len(batch) + 1)
    flags = _block_flags(starts, blocks.last, length)
    chunks = _absorb_chunks(blocks, 0, count, _overlap(chunk_lengths, starts, 64), flags)

    def join(pairs: u32, span: int, _: bool) -> u32:
        middles = span * (2 * np.arange(pairs.shape[-2]) + 1)
        parents = _parent(pairs, bn.where(length <= min(2 * span, capacity), u32(ROOT), 0))
        return bn.where((length > middles)[..., None], parents, pairs[..., :8])

    return _hash_tree(chunks, join)


@bn.chip
def _overlap(length: u32, start: u32, size: int) -> u32:
    """How many of `size` bytes from `start` are in a message of that length."""
    return bn.where(length < start, 0, bn.minimum(length - start, size))


@bn.chip
def _block_flags(start: u32, last: u1, length: u32) -> u32:
    end_flags = bn.where(length <= CHUNK_BYTES, u32(CHUNK_END | ROOT), CHUNK_END)
    return bn.where(start == 0, u32(CHUNK_START), 0) ^ bn.where(last, end_flags, 0)
