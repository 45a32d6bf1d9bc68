"""The chip IR: a straight-line program on words, and where its words are stored.

Node i defines word i from earlier words. INPUT, AND and ADD each commit one word z, under the
constraint a & b = z. Every other word, and every a and b, is affine over GF(2) in committed bits.

    node    a        b        z         its word
    INPUT   z        z        free      z
    AND     x        y        x & y     z
    ADD     x ^ c    y ^ c    a & b     x ^ y ^ c

In ADD, bit i of c is the carry into position i: the carry-in XOR bits 0 .. i-1 of z.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from blake3 import blake3

from binius_py.core.field import BITS, Indices

WIDTHS = (1, 8, 16, 32, 64)
RECORD_ALIGNMENT = 16


class Op(IntEnum):
    """The numbers are part of the key format and of every fingerprint."""

    INPUT = 0  # the next input word
    CONST = 1  # k
    XOR = 2  # x ^ y
    AND = 3  # x & y
    ADD = 4  # x + y + (the one-bit word numbered k), modulo 2^width
    CARRY = 5  # one bit: the carry out of the ADD node x
    MASK = 6  # x & k
    SHL = 7  # x << k, for 0 < k < width
    SHR = 8  # x >> k, for 0 < k < width
    ROTL = 9  # x rotated left by k, for 0 < k < width
    CAST = 10  # x cut or zero-extended to the width
    SPREAD = 11  # the one-bit word x in every position


COMMITTING = (Op.INPUT, Op.AND, Op.ADD)


class Node(NamedTuple):
    """Fields that the operation does not use are 0."""

    op: Op
    width: int
    x: int = 0
    y: int = 0
    k: int = 0


def byte_size(width: int) -> int:
    """A word's bytes in memory. A one-bit word is a byte that holds 0 or 1."""
    return (width + 7) // 8


@dataclass(frozen=True, eq=False)
class Chip:
    """A row's *record* is its input words, then its output words: little-endian, each aligned to
    its size. Links name bytes of records. The name and the place of definition are for
    messages, and bind nothing.
    """

    nodes: tuple[Node, ...]
    outputs: tuple[int, ...]
    assertions: tuple[int, ...] = ()  # words that must be zero
    name: str = "chip"
    defined_at: tuple[str, int] | None = None  # a file and a line, unless built in or from a key

    @cached_property
    def code(self) -> npt.NDArray[np.uint64]:
        """The nodes, one to a row: op, width, x, y, k."""
        return np.array(self.nodes, np.uint64).reshape(-1, len(Node._fields))

    @cached_property
    def inputs(self) -> tuple[int, ...]:
        return tuple(i for i, node in enumerate(self.nodes) if node.op == Op.INPUT)

    @cached_property
    def record_offsets(self) -> tuple[int, ...]:
        """The first byte of each word of `inputs + outputs`, and last the end of them all."""
        offsets, end = [], 0
        for word in self.inputs + self.outputs:
            size = byte_size(self.nodes[word].width)
            end += -end % size
            offsets.append(end)
            end += size
        return (*offsets, end)

    @cached_property
    def record_size(self) -> int:
        end = self.record_offsets[-1]
        return end + -end % RECORD_ALIGNMENT

    @cached_property
    def bit_offsets(self) -> Indices:
        """Where each node's committed word starts in the row, or -1.

        Bit p of a row is bit p % 128 of its column p // 128. The widest words come first, in
        program order, so none straddles a boundary of its own width. Bits past the last word
        have a = b = z = 0.
        """
        widths = self.code[:, 1].astype(np.int64)
        committed = np.flatnonzero(np.isin(self.code[:, 0], COMMITTING))
        order = committed[np.argsort(-widths[committed], kind="stable")]
        offsets = np.full(len(self.nodes), -1, np.int64)
        offsets[order] = np.cumsum(widths[order]) - widths[order]
        return offsets

    @cached_property
    def committed_bits(self) -> int:
        return int(self.code[self.bit_offsets >= 0, 1].sum())

    @cached_property
    def columns(self) -> int:
        return -(-self.committed_bits // BITS)

    @cached_property
    def digest(self) -> bytes:
        """Part of every version 1 fingerprint."""
        counts = (len(self.nodes), len(self.outputs), len(self.assertions))
        hasher = blake3(np.array(counts, np.uint64).tobytes())
        hasher.update(self.code.tobytes())
        hasher.update(np.array(self.outputs + self.assertions, np.uint64).tobytes())
        return hasher.digest()
