"""The prover's randomness: keyed BLAKE3 output under one 32-byte seed."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from blake3 import blake3

from binius_py.core import field
from binius_py.core.backend import Array, Backend
from binius_py.core.chip import Chip, byte_size
from binius_py.core.field import Bytes, Elements
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.plan import BLINDING_CHIP, BLINDING_ROWS

SEED_BYTES = 32


class Blinding:
    def __init__(self, seed: bytes) -> None:
        self._seed = seed

    def _stream(self, label: bytes, count: int) -> bytes:
        return blake3(label, key=self._seed).digest(count)

    def records(self) -> Bytes:
        """The rows of the blinding table."""
        size = BLINDING_ROWS * BLINDING_CHIP.record_size
        return np.frombuffer(self._stream(b"table", size), np.uint8).copy()

    def fill_lane(self, backend: Backend, lane: Array) -> None:
        backend.fill_random(lane, self._stream(b"lane", SEED_BYTES))

    def tails(self, level: Level) -> Elements:
        """Each lane's R. The masks are the highest coefficients of the last."""
        data = self._stream(b"tails", field.BYTES * level.width * level.tail)
        return field.from_bytes(data).reshape(level.width, level.tail, 2).copy()


def derive_seed(
    seed: bytes,
    preamble: Iterable[bytes],
    chips: Sequence[Chip],
    records: Sequence[Array],
    backend: Backend,
) -> bytes:
    """Two different proofs under one blinding would reveal the witness. So a caller's seed is
    hashed with all that a proof depends on: the preamble, and every input of every row.
    """
    hasher = blake3(derive_key_context="binius-py 1 blinding seed")
    for part in (seed, *preamble, *_input_bytes(chips, records, backend)):
        hasher.update(len(part).to_bytes(8, "little"))
        hasher.update(part)
    return hasher.digest()


def _input_bytes(
    chips: Sequence[Chip], records: Sequence[Array], backend: Backend
) -> Iterator[bytes]:
    for chip, rows in zip(chips, records, strict=True):
        offsets = [
            start + i
            for word, start in zip(chip.inputs, chip.record_offsets, strict=False)
            for i in range(byte_size(chip.nodes[word].width))
        ]
        yield backend.download(rows).reshape(-1, chip.record_size).take(offsets, axis=1).tobytes()
