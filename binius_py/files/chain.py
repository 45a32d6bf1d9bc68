"""A chain: one system, proved once for each segment of a long computation, and joined in one proof.

A system is a chain's if it has the output ENDS, which is two *joints*. Each segment's second joint
is the next one's first, and the chain starts and ends with zeros. The chain's statement is its
segments', without that output.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from binius_py.core.system import Interface, Slot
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


def write_chain(segments: Sequence[bytes], combined: bytes) -> bytes:
    """From each segment's second joint, and the aggregate of their proofs."""
    return b"".join([MAGIC, *segments[:-1], combined])


def read_chain(statement: Statement, proof: bytes) -> tuple[list[Statement], bytes]:
    """The segments' statements, and the aggregate that must show them."""
    count = statement.constants.get(LENGTH, 0)
    require(1 <= count <= MOST_SEGMENTS, f"a chain has from 1 to {MOST_SEGMENTS:,} segments")
    require(ENDS.name not in statement.outputs, "the statement is that of one segment of a chain")
    end = len(MAGIC) + JOINT_BYTES * (count - 1)
    require(proof.startswith(MAGIC) and len(proof) > end, "this is not the proof of a chain")
    zeros = bytes(JOINT_BYTES)
    joints = np.frombuffer(zeros + proof[len(MAGIC) : end] + zeros, np.uint8)
    ends = (np.stack(pair) for pair in pairwise(joints.reshape(-1, JOINT_BYTES)))
    outputs = ({**statement.outputs, ENDS.name: each} for each in ends)
    return [replace(statement, outputs=each) for each in outputs], proof[end:]
