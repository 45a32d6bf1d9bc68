"""A chain: one system, proved once for each segment of a long computation, as one proof.

A system is a chain's if it has the output ENDS, which is two *joints* of 32 bytes. Each segment's
second joint is the next one's first, and the chain starts and ends with zeros. The chain's
statement is its segments', without that output.
"""

from binius_py.core.system import Interface

ENDS = "chain ends"
LENGTH = "segments"
"""The constant that counts them."""


def is_chain(interface: Interface) -> bool:
    return any(slot.name == ENDS for slot in interface.outputs)
