"""How the prover fills the buffers of a system from the inputs. The verifier never needs it."""

from collections.abc import Callable
from dataclasses import dataclass

from binius_py.core.chip import Chip
from binius_py.core.field import Bytes
from binius_py.core.operations import Operation
from binius_py.core.schedule import Schedule
from binius_py.core.system import Span

RowFunction = Callable[[Bytes], None]
"""Given some rows' records on the host, shaped (rows, stride), writes their results in place."""


@dataclass(frozen=True, eq=False)
class Buffer:
    """`rows` records of `stride` bytes, and what completes each. Plain bytes have stride 1."""

    rows: int
    stride: int = 1
    op: Chip | Operation | RowFunction | None = None


@dataclass(frozen=True, eq=False)
class Copy:
    """Moves bytes between spans of one shape. The source may be COUNTER."""

    target: Span
    source: Span


@dataclass(frozen=True, eq=False)
class Program:
    """The system's buffers come first. Private inputs, hints, and chips that only serve hints
    and so are not proved, follow them.

    A step makes the part of every copy whose target is in its rows, and then applies the buffer's
    op to those rows.
    A step reads only what inputs and earlier steps wrote, so its copies are independent. No
    two steps of a buffer share a row. Only an `Access` changes bytes that are already written.
    Bytes that nothing writes are unspecified.
    """

    buffers: tuple[Buffer, ...]
    copies: tuple[Copy, ...]
    schedule: Schedule
    constants: bytes


class FailedAssertion(Exception):
    """The first assertion to fail: in the earliest step, its lowest row, the lowest index.

    The record is secret, so it stays out of the exception's arguments and text.
    """

    def __init__(self, buffer: int, row: int, assertion: int, record: bytes) -> None:
        super().__init__(buffer, row, assertion)
        self.buffer, self.row, self.assertion, self.record = buffer, row, assertion, record
