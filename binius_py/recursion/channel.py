"""The verifier's channel on the words of a circuit. Bytes have the shape (proofs, count)."""

import math
from typing import Annotated, Any

from binius_py import frontend as bn
from binius_py.circuits.hashes.blake3 import (
    KEYED_HASH,
    ONE_BLOCK,
    blake3,
    blake3_compress,
    blake3_keyed,
)
from binius_py.core import field
from binius_py.core.arithmetic import NODE_KEY
from binius_py.frontend import u8, u32, u64
from binius_py.protocol.channel import BY_PATHS, WRONG_NONCE, Queries, VerifierChannel
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats import v2
from binius_py.protocol.readings.reading import Reading
from binius_py.protocol.transcript import DIGEST_BYTES
from binius_py.recursion import wires
from binius_py.recursion.arithmetic import WordArithmetic
from binius_py.recursion.wires import Wires


class WordTranscript:
    def __init__(self, proofs: int, *preamble: u8 | bytes) -> None:
        self.state = bn.broadcast_to(u8(v2.FIRST_STATE), (proofs, DIGEST_BYTES))
        self._pending: list[u8] = []
        for part in preamble:
            self.absorb(part)

    def absorb(self, data: u8 | bytes) -> None:
        words = u8(data) if isinstance(data, bytes) else data
        self._pending.append(bn.broadcast_to(words, (len(self.state), words.shape[-1])))

    def squeeze(self, count: int) -> u8:
        pending = bn.concatenate([self.state[:, :0], *self._pending], -1)
        output = blake3_keyed(self.state, pending, DIGEST_BYTES + count)
        self.state, self._pending = output[:, :DIGEST_BYTES], []
        return output[:, DIGEST_BYTES:]


class WordReader:
    def __init__(self, data: u8) -> None:
        self._data, self._position = data, 0

    def read(self, count: int) -> u8:
        self._position += count
        assert self._position <= self._data.shape[-1]
        return self._data[:, self._position - count : self._position]


class WordChannel(VerifierChannel):
    """It reads proofs as `unfolding` writes them, in which every query has a whole path."""

    def __init__(self, transcript: Any, data: u8, security: int) -> None:
        self.arithmetic = WordArithmetic(len(data))
        host: Any = self.arithmetic
        reader: Any = WordReader(data)
        super().__init__(v2.FORMAT, transcript, host, reader, security)

    def _elements(self, *parts: Any) -> Any:
        return Wires.from_bytes(bn.concatenate(parts, -1)) if parts else wires.zeros(0)

    def _scalar(self, data: Any) -> Any:
        return Wires(data.view(u64))

    def open(self, level: Level, root: Any) -> tuple[Queries, Any]:
        def take(*shape: int) -> u8:
            data: Any = self._reader.read(math.prod(shape))
            return bn.moveaxis(data.reshape(len(data), *shape), 0, -2)

        draws: Any = self._draw_queries(level)
        positions = draws.view(u32).T
        leaves = take(level.queries, field.BYTES * level.width)
        siblings = take(level.log_length, level.queries, DIGEST_BYTES).view(u32)
        start = blake3(leaves).view(u32), positions
        (reached, _), _ = bn.scan(lambda at, sibling: (_climb(*at, sibling), None), start, siblings)
        bn.assert_eq(reached, root.view(u32), BY_PATHS)
        return Queries(positions, self.batch(level.queries)), Wires.from_bytes(leaves)

    def read(self, reading: Reading, *vectors: Any) -> Any:
        return self.arithmetic.read(reading, *vectors)

    def assert_zero(self, value: Any, failure: str) -> None:
        wires.assert_zero(value, failure)

    def _check_nonce(self, seed: Any, nonce: Any, bits: int) -> None:
        """Any nonce that works will do. Only the last proof must be the only one of its kind."""
        digest = blake3(bn.concatenate([seed, nonce], -1)).view(u32)
        _assert_clear(digest[:, 0], (1 << bits) - 1)


@bn.chip
def _climb(node: Annotated[u32, 8], position: u32, sibling: Annotated[u32, 8]) -> tuple[u32, u32]:
    swap = bn.where(position.bit(0), node ^ sibling, 0)
    pair = bn.concatenate([node ^ swap, sibling ^ swap])
    key, flags = u8(NODE_KEY).view(u32), KEYED_HASH | ONE_BLOCK
    return blake3_compress(key, pair, [0, 0], 2 * DIGEST_BYTES, flags), position >> 1


@bn.chip
def _assert_clear(word: u32, mask: u32) -> None:
    bn.assert_eq(word & mask, 0, WRONG_NONCE)
