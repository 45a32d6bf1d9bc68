"""BLAKE3's compression function on a batch of 32 inputs, and what the backend does with it alone.

A batch is stored word by word: uint32 shaped (words, BATCH), so a word takes two vectors. One
vector's chains of dependent instructions would leave half of a wide core idle.
"""

import itertools
from collections.abc import Sequence
from typing import TypeAlias

from binius_py.core.field import BYTES, Elements
from binius_py.cpu.runtime import simd
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import LANES, U32, Elems, Index, Vec, Vecs
from binius_py.cpu.runtime.threads import parallel_for

WAYS = 2
BATCH = 16 * WAYS
BLOCK_BYTES = 64
DIGEST_VECTORS = 8 * WAYS
BLOCK_VECTORS = 16 * WAYS

CHUNK_START, CHUNK_END, ROOT, KEYED_HASH = 1, 2, 8, 16
ONLY_BLOCK = CHUNK_START | CHUNK_END | ROOT

Vectors: TypeAlias = Sequence[Vec]

_IV = (
    *(0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A),
    *(0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19),
)
_COUNTER = 12
"""Where the state has its two words."""
_ROUNDS = 7
_PERMUTATION = (2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8)
_COLUMNS = [[i + 4 * row for row in range(4)] for i in range(4)]
_DIAGONALS = [[(i + row) % 4 + 4 * row for row in range(4)] for i in range(4)]

_NONCE_GRAIN = 1 << 13
_MAX_NONCES_AT_ONCE = 1 << 22
_RANDOM_GRAIN = 1 << 14
_BATCH_ELEMENTS = BATCH * BLOCK_BYTES // BYTES


@unrolled
def plain_key() -> Vectors:
    """The first chaining value of the unkeyed hash."""
    return [simd.splat(word, 32) for word in _IV for _ in range(WAYS)]


@unrolled
def broadcast_words(words: U32) -> Vectors:
    """The same eight words in every input."""
    return [simd.splat(words[i], 32) for i in range(8) for _ in range(WAYS)]


@unrolled
def load_words(source: Vecs) -> Vectors:
    return [source[i] for i in range(DIGEST_VECTORS)]


@unrolled
def store_words(target: Vecs, words: Vectors) -> None:
    for i, word in enumerate(words):
        target[i] = word


@helper
def compress(chain: Vectors, block: Vecs, length: int, flags: int) -> Vectors:
    """The next chaining value in a message's first chunk."""
    state = simd.scratch(BLOCK_VECTORS)
    store_words(state, _first_state(chain, length, flags))
    _mix(state, block)
    return _output(state)


@helper
def ratchet(key: U32, message: U32, length: int, out: U32) -> None:
    """The keyed hash of one message of whole words, in one block. Its first 32 bytes replace the
    key, and its next 16 go to `out`.
    """
    block, state = simd.scratch(BLOCK_VECTORS), simd.scratch(BLOCK_VECTORS)
    for i in range(BLOCK_VECTORS):
        block[i] = simd.splat(message[i // WAYS] if 4 * (i // WAYS) < length else 0, 32)
    store_words(state, _first_state(broadcast_words(key), length, ONLY_BLOCK | KEYED_HASH))
    _mix(state, block)
    words = simd.as_u32(state)
    for i in range(4):
        out[i] = words[BATCH * (8 + i)] ^ key[i]
    for i in range(8):
        key[i] = words[BATCH * i] ^ words[BATCH * (8 + i)]


@helper
def _mix(state: Vecs, block: Vecs) -> None:
    for number in range(_ROUNDS):
        _round(state, block, number)


@unrolled
def _first_state(chain: Vectors, length: Index, flags: Index) -> Vectors:
    rest = (*_IV[:4], 0, 0, length, flags)
    return [*chain, *(simd.splat(word, 32) for word in rest for _ in range(WAYS))]


@unrolled
def _round(state: Vecs, block: Vecs, number: Index) -> None:
    orders = [list(range(16))]
    while len(orders) < 8:
        orders.append([orders[-1][i] for i in _PERMUTATION])
    packed = [sum(word << 4 * i for i, word in enumerate(order)) for order in orders]
    order = simd.extract(simd.constant(packed, 64), number, 64)

    for (half, quads), way in itertools.product(enumerate((_COLUMNS, _DIAGONALS)), range(WAYS)):
        with simd.in_parts(simd.REGISTER_LANES, state + way, block + way) as (v, message):
            rows = [v[WAYS * i] for i in range(16)]
            for step, g in itertools.product(range(2), range(4)):
                a, b, c, d = quads[g]
                word = order >> 4 * (8 * half + 2 * g + step) & 15
                rows[a] = simd.add32(simd.add32(rows[a], message[WAYS * word]), rows[b])
                rows[d] = simd.rotr32(rows[d] ^ rows[a], (16, 8)[step])
                rows[c] = simd.add32(rows[c], rows[d])
                rows[b] = simd.rotr32(rows[b] ^ rows[c], (12, 7)[step])
            for i, row in enumerate(rows):
                v[WAYS * i] = row


@unrolled
def _output(state: Vecs) -> Vectors:
    return [state[i] ^ state[i + DIGEST_VECTORS] for i in range(DIGEST_VECTORS)]


def grind(seed: bytes, bits: int) -> int:
    """Threads share about as many nonces as one hit takes, again and again until there is one."""
    count, first = min(max(1 << bits, _NONCE_GRAIN), _MAX_NONCES_AT_ONCE), 0

    def search(start: int, stop: int) -> int:
        return _search(first + start, first + stop, seed, (1 << bits) - 1)

    while True:
        for nonce in parallel_for(search, count, _NONCE_GRAIN):
            if nonce >= 0:
                return nonce
        first += count


@kernel
def _search(start: int, stop: int, seed: U32, mask: int) -> int:
    """The least nonce in the range whose digest is zero under the mask, or -1."""
    block = simd.scratch(BLOCK_VECTORS)
    simd.zero_bytes(block, BATCH * BLOCK_BYTES)
    store_words(block, broadcast_words(seed))
    for first in range(start, stop, BATCH):
        store_words(block + DIGEST_VECTORS, _counting(first))
        hits = _zeros(compress(plain_key(), block, 40, ONLY_BLOCK), mask)
        if hits:
            return first + simd.trailing_zeros(hits)
    return -1


@unrolled
def _counting(first: Index) -> Vectors:
    """The two words of a batch of numbers, from a multiple of BATCH."""
    steps = [simd.constant(range(at, at + 16), 32) for at in range(0, BATCH, 16)]
    return [
        *(simd.splat(first, 32) | step for step in steps),
        *[simd.splat(first >> 32, 32)] * WAYS,
    ]


@unrolled
def _zeros(digests: Vectors, mask: Index) -> Index:
    low, high = simd.splat(mask, 32), simd.splat(mask >> 32, 32)
    masked = [digests[way] & low | digests[WAYS + way] & high for way in range(WAYS)]
    return sum(simd.zero_mask(words, 32) << 16 * way for way, words in enumerate(masked))


def fill_random(out: Elements, key: bytes) -> None:
    parallel_for(_fill_random, out.size // 2, _RANDOM_GRAIN, out, key)


@kernel
def _fill_random(start: int, stop: int, out: Elems, key: U32) -> None:
    """Block i of the stream is the whole output of a compression whose counter is i."""
    block, state = simd.scratch(BLOCK_VECTORS), simd.scratch(BLOCK_VECTORS)
    simd.zero_bytes(block, BATCH * BLOCK_BYTES)
    for first in range(start, stop, _BATCH_ELEMENTS):
        store_words(state, _first_state(broadcast_words(key), 0, ONLY_BLOCK | KEYED_HASH))
        store_words(state + _COUNTER * WAYS, _counting(first // LANES))
        _mix(state, block)
        for way in range(WAYS):
            _write_blocks(out + first, stop - first, state + way, key, way)


@unrolled
def _write_blocks(out: Elems, count: Index, state: Vecs, key: U32, way: Index) -> None:
    """One way's 16 blocks, as far as they are among the first `count` elements."""
    low, high = ([state[WAYS * i] for i in range(at, at + 8)] for at in (0, 8))
    words = [x ^ y for x, y in zip(low, high, strict=True)]
    words += [y ^ simd.splat(key[i], 32) for i, y in enumerate(high)]
    for i, whole in enumerate(simd.transpose(words, 32)):
        at = LANES * (16 * way + i)
        simd.store_first(out, at, count - at, whole)
