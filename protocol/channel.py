"""What the verifier does with a proof: it receives, draws, opens queries and asserts zero.

A proof is the prover's messages, end to end. Every challenge states its error, and the channel
puts before it whatever grinding the format asks for that error.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from blake3 import blake3

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Bytes, Elements, Indices
from binius_py.core.tails import ROUND_BYTES
from binius_py.protocol.commitment import bounds
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.base import LEAST_SECURITY, Format
from binius_py.protocol.readings.reading import Reading
from binius_py.protocol.transcript import DIGEST_BYTES, Reader, Transcript, require

NONCE_BYTES = 8
LEAST_NONCE_BITS = 4
"""A nonce for this many bits or fewer must be the least that works. No later message depends on a
proof's last challenges, so otherwise a proof with a damaged end could still be valid."""
ANOTHER_CLAIM = "the proof is for another statement, circuit or context"
"""Any of those changes every challenge, and so fails whichever check comes first."""
WRONG_NONCE = f"{ANOTHER_CLAIM}, or a grinding nonce is wrong"
BY_PATHS = "the opened leaves do not lead to their Merkle root"


class Opening(NamedTuple):
    """Query i fell on positions[places[i]]. The rest is as `Arithmetic.merkle_root` takes it."""

    positions: Indices
    places: Indices
    leaves: Elements
    siblings: Bytes


class Queries(NamedTuple):
    """Distinct positions in increasing order, and a random coefficient for each."""

    positions: Indices
    coefficients: Elements


class Channel(ABC):
    """The challenges, which both sides draw alike.

    A challenge's `degree` is that of a polynomial in it, which must not vanish. It may differ for
    each of the `candidates` that the last commitment could stand for. `fold` is any further error.
    All errors are in units of 2^-128.
    """

    def __init__(
        self,
        format: Format,
        transcript: Transcript,
        host: Arithmetic,
        security: int = LEAST_SECURITY,
    ) -> None:
        self.format, self.transcript, self.host, self.security = format, transcript, host, security
        self.candidates = 1

    def _elements(self, *parts: bytes) -> Elements:
        return field.from_bytes(b"".join(parts)).copy()

    def _scalar(self, data: bytes) -> int:
        return int.from_bytes(data, "little")

    @abstractmethod
    def _work(self, seed: bytes, bits: int) -> None:
        """Sends or checks a nonce."""

    def _grind(self, bits: int) -> None:
        if bits:
            self._work(self.transcript.squeeze(DIGEST_BYTES), bits)

    def _bits(self, degree: int, fold: int = 0) -> int:
        return self.format.grinding(degree * self.candidates + fold, self.security)

    def challenge(self, degree: int = 1, fold: int = 0) -> int:
        self._grind(self._bits(degree, fold))
        return self._scalar(self.transcript.squeeze(field.BYTES))

    def challenges(self, count: int, degree: int) -> Elements:
        self._grind(self._bits(degree))
        return self._elements(self.transcript.squeeze(field.BYTES * count))

    def point(self, variables: int) -> list[int]:
        """For a multilinear polynomial."""
        return field.to_ints(self.challenges(variables, variables))

    def batches(self, *counts: int, degree: int = 1) -> list[Elements]:
        """Lists of coefficients, for a polynomial of that degree in all of them."""
        return self.format.batches(self, counts, degree)

    def batch(self, count: int, degree: int = 1) -> Elements:
        return self.batches(count, degree=degree)[0]

    def _committed(self, level: Level | None) -> None:
        """With no level, the vector was sent whole."""
        self.candidates = bounds.list_size(level) if level else 1

    def _draw_queries(self, level: Level) -> bytes:
        self._grind(level.grinding)
        return self.transcript.squeeze(4 * level.queries)

    def _positions(self, level: Level) -> tuple[Indices, Indices]:
        """The distinct positions in increasing order, and each query's place among them."""
        return self.host.distinct(self._draw_queries(level), (1 << level.log_length) - 1)

    def _weigh(self, positions: Indices, places: Indices) -> Queries:
        return Queries(positions, self.format.query_coefficients(self, len(positions), places))


class VerifierChannel(Channel):
    """Use it in a `with` block, whose end checks that the whole proof was read."""

    def __init__(
        self,
        format: Format,
        transcript: Transcript,
        host: Arithmetic,
        reader: Reader,
        security: int = LEAST_SECURITY,
    ) -> None:
        super().__init__(format, transcript, host, security)
        self._reader = reader

    def receive_bytes(self, count: int) -> bytes:
        data = self._reader.read(count)
        self.transcript.absorb(data)
        return data

    def receive(self, count: int) -> list[int]:
        return field.to_ints(self.receive_elements(count))

    def receive_elements(self, count: int) -> Elements:
        return self._elements(self.receive_bytes(field.BYTES * count))

    def receive_root(self, level: Level) -> bytes:
        self._committed(level)
        return self.receive_bytes(DIGEST_BYTES)

    def receive_final(self, count: int) -> Elements:
        """The vector that is too short to commit to."""
        self._committed(None)
        return self.receive_elements(count)

    def rounds(self, widths: list[int], degree: int, fold: int = 0) -> tuple[Elements, list[int]]:
        """Round j has widths[j] messages of two elements, and then a challenge."""
        bits, squeeze = self._bits(degree, fold), self.transcript.squeeze
        messages, challenges = [], []
        for width in widths:
            for _ in range(width):
                messages.append(self.receive_bytes(ROUND_BYTES))
            self._grind(bits)
            challenges.append(self._scalar(squeeze(field.BYTES)))
        return self._elements(*messages), challenges

    def open(self, level: Level, root: bytes) -> tuple[Queries, Elements]:
        """Random queries, and the leaves there, shaped (positions, width). Paths are shared."""
        positions, places = self._positions(level)
        data = self._receive_opening(field.BYTES * len(positions) * level.width)
        leaves = field.from_bytes(data).reshape(-1, level.width, 2)
        nodes = self.host.sibling_nodes(positions, level.log_length)
        data = self._receive_opening(DIGEST_BYTES * len(nodes))
        siblings = np.frombuffer(data, np.uint8).reshape(-1, DIGEST_BYTES)
        self._check_paths(level, root, Opening(positions, places, leaves, siblings))
        return self._weigh(positions, places), leaves

    def _check_paths(self, level: Level, root: bytes, opening: Opening) -> None:
        positions, _, leaves, siblings = opening
        reached = self.host.merkle_root(leaves, positions, siblings, level.log_length)
        require(reached == root, BY_PATHS)

    def read(self, reading: Reading, *vectors: Elements) -> int:
        return reading.at(self.host, *vectors)

    def assert_zero(self, value: int, failure: str) -> None:
        require(value == 0, failure)

    def _receive_opening(self, count: int) -> bytes:
        return (self.receive_bytes if self.format.absorbs_openings else self._reader.read)(count)

    def _work(self, seed: bytes, bits: int) -> None:
        require(bits <= bounds.MAX_GRINDING, f"no proof this large has {self.security} bits")
        self._check_nonce(seed, self.receive_bytes(NONCE_BYTES), bits)

    def _check_nonce(self, seed: bytes, sent: bytes, bits: int) -> None:
        def works(nonce: int) -> bool:
            digest = blake3(seed + nonce.to_bytes(NONCE_BYTES, "little")).digest()
            return int.from_bytes(digest, "little") % (1 << bits) == 0

        nonce = int.from_bytes(sent, "little")
        require(works(nonce), WRONG_NONCE)
        require(bits > LEAST_NONCE_BITS or not any(map(works, range(nonce))), WRONG_NONCE)

    def __enter__(self) -> "VerifierChannel":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            self._reader.finish()
