"""A chain: one statement that stands for several neighbouring leaves of an aggregate, its segments.

A system is a chain's if it has the output ENDS, which is two *joints*. Each segment's second joint
is the next one's first, and the chain starts and ends with zeros. The chain's statement is its
segments', without that output. Keys alone say which leaves are whose, so a prover cannot.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from binius_py.core.system import Interface, Slot
from binius_py.files.key import VerifyingKey
from binius_py.files.statement import Statement
from binius_py.protocol.transcript import require

JOINT_BYTES = 32
MOST_SEGMENTS = 1 << 12

ENDS = Slot("chain ends", 8, (2, JOINT_BYTES))
LENGTH = "segments"
"""The constant that counts them."""


def is_chain(interface: Interface) -> bool:
    return any(slot.name == ENDS.name for slot in interface.outputs)


def require_whole(statement: Statement) -> None:
    require(ENDS.name not in statement.outputs, "one segment of a run shows nothing on its own")


def length_of(key: VerifyingKey) -> int:
    """The number of leaves that one of its statements stands for."""
    interface = key.system.interface
    if not is_chain(interface):
        return 1
    require(ENDS in interface.outputs, "a chain's ends are not two hashes")
    count = dict(interface.constants).get(LENGTH, 0)
    require(2 <= count <= MOST_SEGMENTS, f"a chain has from 2 to {MOST_SEGMENTS:,} segments")
    return count


def whole_keys(leaves: Iterator[VerifyingKey]) -> Iterable[VerifyingKey]:
    """The key of each statement, from that of each leaf."""
    for key in leaves:
        if more := length_of(key) - 1:
            alike = sum(each.fingerprint == key.fingerprint for each in islice(leaves, more))
            require(alike == more, "a chain has another number of segments than it states")
        yield key


def expand(key: VerifyingKey, whole: Statement, joints: Iterator[bytes]) -> list[Statement]:
    """The statements of its leaves. A chain takes the next of the aggregate's joints."""
    if not is_chain(key.system.interface):
        return [whole]
    zeros = bytes(JOINT_BYTES)
    own = [zeros, *islice(joints, length_of(key) - 1), zeros]
    ends = (np.frombuffer(a + b, np.uint8).reshape(ENDS.shape) for a, b in pairwise(own))
    return [replace(whole, outputs={**whole.outputs, ENDS.name: each}) for each in ends]
