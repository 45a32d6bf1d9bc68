"""BLAKE3, in its plain hashing mode."""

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
CHUNK_START, CHUNK_END, PARENT, ROOT = 1, 2, 4, 8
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
    schedule = accumulate(range(6), lambda words, _: words[PERMUTATION], initial=block)
    return mix_rounds(state, bn.stack([*counter, length, flags]), schedule)


def blake3(message: Message, length: u32 | None = None, *, ignore_rest: bool = False) -> u8:
    """The 32-byte digest of the last axis, for each entry of the leading axes."""
    message, length = unpacked(message, length)
    *batch, capacity = shape_of(message)
    if length is not None:
        return _hash_prefix(message, length, ignore_rest).view(u8)
    if capacity <= CHUNK_BYTES:
        return _hash_chunks(message[..., None, :], 0, ROOT)[..., 0, :].view(u8)
    whole, rest = divmod(capacity, CHUNK_BYTES)
    nodes = _hash_chunks(message[..., : capacity - rest].reshape(*batch, whole, CHUNK_BYTES), 0, 0)
    if rest:
        last = _hash_chunks(message[..., None, -rest:], whole, 0)
        nodes = bn.concatenate([nodes, last], axis=-2)
    return _hash_tree(nodes, lambda pairs, _, top: _parent(pairs, ROOT * top)).view(u8)


def _hash_chunks(chunks: u8, first: int, last_flags: int) -> u32:
    """The chaining values of chunks of one length, which are on the last axis but one."""
    *_, count, length = chunks.shape
    blocks = cut(chunks, None, Ending(64))
    lengths = np.minimum(length - 64 * np.arange(len(blocks.data)), 64)
    flags = np.zeros(len(lengths), np.uint32)
    flags[0] |= CHUNK_START
    flags[-1] |= CHUNK_END | last_flags
    return _absorb_chunks(blocks, first, count, u32(lengths), u32(flags))


def _absorb_chunks(blocks: Blocks, first: int, count: int, lengths: u32, flags: u32) -> u32:
    counters = u64(np.arange(first, first + count)[:, None]).view(u32)

    def compress(state: u32, block: u32, length: u32, flags: u32) -> u32:
        return blake3_compress(state, block, counters, length, flags)

    return absorb(compress, IV, blocks.view(u32), lengths, flags)


def _parent(pair: u32, flags: Any) -> u32:
    return blake3_compress(IV, pair, [0, 0], 64, flags ^ PARENT)


def _hash_tree(nodes: u32, join: Callable[[u32, int, bool], u32]) -> u32:
    """Pairing from the left and passing an odd node up gives BLAKE3's left-full tree.

    `join` gets a level's pairs, the bytes under each child, and whether the level is the top.
    """
    span = CHUNK_BYTES
    while (count := nodes.shape[-2]) > 1:
        pairs = nodes[..., : count & ~1, :].reshape(*nodes.shape[:-2], count // 2, 16)
        parents = join(pairs, span, count == 2)
        nodes, span = bn.concatenate([parents, nodes[..., count & ~1 :, :]], axis=-2), 2 * span
    return nodes[..., 0, :]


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
