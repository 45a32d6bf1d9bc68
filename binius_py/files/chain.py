"""A chain: one system, proved once for each segment of a long computation, and joined in one proof.

A system is a chain's if it has the output ENDS, which is two *joints*. Each segment's second joint
is the next one's first, and the chain starts and ends with zeros. The chain's statement is its
segments', without that output.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from binius_py.core.errors import InputError
from binius_py.core.system import Interface, Slot
from binius_py.files.aggregate import VERSION, Aggregate, AggregateKey, opened
from binius_py.files.key import VerifyingKey
from binius_py.files.statement import Statement
from binius_py.protocol.transcript import require

MAGIC = b"BNCHAIN\n"
JOINT_BYTES = 32
MOST_SEGMENTS = 1 << 12

ENDS = Slot("chain ends", 8, (2, JOINT_BYTES))
LENGTH = "segments"
"""The constant that counts them."""


def is_chain(interface: Interface) -> bool:
    return any(slot.name == ENDS.name for slot in interface.outputs)


class ChainProof(NamedTuple):
    """The joints between the segments, and the aggregate of the segments' proofs."""

    joints: Sequence[bytes]
    aggregate: Aggregate

    def to_bytes(self) -> bytes:
        count = len(self.joints).to_bytes(4, "little")
        return b"".join([MAGIC, VERSION, count, *self.joints, self.aggregate.to_bytes()])

    @classmethod
    def from_bytes(cls, data: bytes) -> "ChainProof":
        reader = opened(data, MAGIC, "a proof in segments")
        count = int.from_bytes(reader.read(4), "little")
        require(count < MOST_SEGMENTS, f"a chain has at most {MOST_SEGMENTS:,} segments")
        joints = [reader.read(JOINT_BYTES) for _ in range(count)]
        head = len(MAGIC + VERSION) + 4 + JOINT_BYTES * count
        return cls(joints, Aggregate.from_bytes(data[head:]))

    def statements(self, whole: Statement) -> list[Statement]:
        """Those that the aggregate must show."""
        count = len(self.joints) + 1
        require(
            whole.constants.get(LENGTH) == count,
            f"the proof has {count} segments, and its statement has another number",
        )
        zeros = bytes(JOINT_BYTES)
        ends = (np.frombuffer(a + b, np.uint8) for a, b in pairwise([zeros, *self.joints, zeros]))
        outputs = ({**whole.outputs, ENDS.name: each.reshape(ENDS.shape)} for each in ends)
        return [replace(whole, outputs=each) for each in outputs]


@dataclass(frozen=True, eq=False, repr=False)
class ChainKey(VerifyingKey):
    """The segments' key, with the key of their aggregate. Its bytes are the latter's."""

    tree: AggregateKey = field(kw_only=True)

    @classmethod
    def around(cls, tree: AggregateKey) -> "ChainKey":
        inner, *others = tree.inner
        if others or not is_chain(inner.system.interface):
            raise InputError(
                "this is the key of an aggregate, and not of one proof: read it with "
                "`AggregateKey.from_bytes`"
            )
        return cls(inner.system, inner.terms, tree=tree)

    @property
    def identity(self) -> str:
        return self.tree.identity

    def to_bytes(self) -> bytes:
        return self.tree.to_bytes()
