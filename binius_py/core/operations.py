"""What the prover can run on a buffer's records besides a chip. None of it is proved.

These are the steps that a chip cannot be: a chip sees one record, and has no field product.
A record is an operation's arguments and then its results. Numbers are little-endian.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

from binius_py.core.chip import RECORD_ALIGNMENT
from binius_py.core.field import BYTES

ORDER_BYTES = 4


class Mode(IntEnum):
    """What an access leaves in its cell."""

    LOAD = 0  # what was there
    SWAP = 1  # its operand
    ADD = 2  # the sum of both, which wraps


@dataclass(frozen=True)
class Access:
    """Takes an address and an operand, and gives what the cell at that address held.

    The rows take effect in order. Buffer `cells` is `memories` runs of `length` records, and each
    run serves an equal share of the rows. An address past the length fails assertion 0.
    """

    mode: Mode
    cells: int
    length: int
    memories: int
    sizes: tuple[int, int, int]

    @property
    def sorts(self) -> int:
        return int(self.mode is not Mode.LOAD)


@dataclass(frozen=True)
class Sort:
    """Takes a key, which is a number of any size. In each run of `length` rows, row i gives the
    ith least key and the row of the run that has it. Equal keys keep their order.
    """

    length: int
    key_bytes: int
    signed: bool = False

    @property
    def sizes(self) -> tuple[int, int, int]:
        return self.key_bytes, self.key_bytes, ORDER_BYTES

    @property
    def sorts(self) -> int:
        return -(-self.key_bytes // 4) + 1


@dataclass(frozen=True)
class Multiply:
    """Takes two field elements, and gives their product."""

    sizes = BYTES, BYTES, BYTES
    sorts = 0


Operation: TypeAlias = Access | Sort | Multiply
"""Each has the `sizes` of its three fields. To run all its rows at once takes up to `sorts` sorts
of them, by 32 bits each.
"""


def record_offsets(sizes: Sequence[int]) -> tuple[int, ...]:
    """Where each field starts, and last the stride. A field is as aligned as its size allows."""
    units = [math.gcd(size, RECORD_ALIGNMENT) if size else 1 for size in sizes]
    offsets, end = [], 0
    for size, unit in zip([*sizes, 0], [*units, max(units)], strict=True):
        offsets.append(end + -end % unit)
        end = offsets[-1] + size
    return tuple(offsets)
