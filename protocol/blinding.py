"""The prover's randomness: keyed BLAKE3 output under one 32-byte seed."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from blake3 import blake3

from binius_py.core import field
from binius_py.core.backend import Array, Backend
from binius_py.core.chip import Chip, Node, Op, byte_size
from binius_py.core.field import Bytes, Elements
from binius_py.protocol.commitment.levels import Level

SEED_BYTES = 32

ROWS = 256
CHIP = Chip(
    nodes=(
        *[Node(Op.INPUT, 64)] * 6,
        Node(Op.CONST, 64),
        Node(Op.AND, 64, 0, 6),
        Node(Op.AND, 64, 1, 6),
    ),
    outputs=(),
    name="blinding",
)
"""Every proof has this table, of random rows, to mask the values that are sent unpadded. Its four
columns are three inputs and x & 0, for the first input x. That one sets a apart from b, and unlike
a product of two inputs it keeps every masked value linear in the table. The weights of 256 rows
span F over GF(2) except with probability 2^-121; those of 128 rows fail more often than not.
"""


class Blinding:
    def __init__(self, seed: bytes) -> None:
        self._seed = seed

    def _stream(self, label: bytes, count: int) -> bytes:
        return blake3(label, key=self._seed).digest(count)

    def records(self) -> Bytes:
        """The rows of the blinding table."""
        return np.frombuffer(self._stream(b"table", ROWS * CHIP.record_size), np.uint8).copy()

    def fill_lane(self, backend: Backend, lane: Array) -> None:
        backend.fill_random(lane, self._stream(b"lane", SEED_BYTES))

    def tails(self, level: Level) -> Elements:
        """Each lane's R. The keys are the highest coefficients of the last."""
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
