"""Steps that find a gadget's values as the circuit runs. They prove nothing."""

import math
from typing import NamedTuple

import numpy as np

from binius_py.core import limits
from binius_py.core.operations import Access, Mode, Operation, Sort, record_offsets
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing.calls import CircuitScope, field_of
from binius_py.frontend.tracing.routines import plain_feed
from binius_py.frontend.tracing.sites import locate
from binius_py.frontend.tracing.trace import Call, Kind


def run(
    scope: CircuitScope, op: Operation, *arguments: Addresses, call: int = -1
) -> list[Addresses]:
    """The operation's results. Each array has the same rows, and a last axis of bytes."""
    *offsets, stride = record_offsets(op.sizes)
    buffer, batch = scope.trace.buffer_for(op, Kind.UNPROVED), arguments[0].shape[:-1]
    start = _fill(scope, buffer, batch, dict(zip(offsets, arguments, strict=False)), call)
    results = [(at, size) for at, size in zip(offsets, op.sizes, strict=True) if size]
    return [
        field_of(buffer, start + at, batch, stride, (size,))
        for at, size in results[len(arguments) :]
    ]


def _fill(
    scope: CircuitScope, buffer: int, batch: Shape, fields: dict[int, Addresses], call: int = -1
) -> int:
    limits.check(
        max(x.shape[-1] for x in fields.values()), limits.ENTRY_BYTES, "bytes in one entry"
    )
    feeds = [(scope.trace.kept(plain_feed, at, x.shape[-1]), x) for at, x in fields.items()]
    return scope.append(buffer, math.prod(batch), feeds, call)


def sort(scope: CircuitScope, keys: Addresses, signed: bool = False) -> list[Addresses]:
    """Along the last axis of rows: the keys in order, and where each was."""
    return run(scope, Sort(keys.shape[-2], keys.shape[-1], signed), keys)


class Cells(NamedTuple):
    """Memories of `length` cells, whose `contents` are always as the last access left them.

    In a scan, each step has memories of its own.
    """

    buffer: int
    length: int
    memories: int
    contents: Addresses

    @classmethod
    def of(cls, scope: CircuitScope, entries: Addresses) -> "Cells":
        """From shape (memories, length, bytes)."""
        memories, length, width = entries.shape
        buffer = scope.trace.new_buffer(Kind.UNPROVED, width)
        start = _fill(scope, buffer, (memories, length), {0: entries})
        contents = field_of(buffer, start, (memories, length), width, (width,))
        return cls(buffer, length, memories * scope.repeats, contents)

    def access(
        self, scope: CircuitScope, mode: Mode, index: Addresses, *operand: Addresses
    ) -> Addresses:
        """What the cells held. With several memories, the first rows are the first memory's."""
        sizes = index.shape[-1], sum(x.shape[-1] for x in operand), self.contents.shape[-1]
        op = Access(mode, self.buffer, self.length, self.memories, sizes)
        site = locate(f"an index is out of range for a length of {self.length}")
        call = scope.trace.add_call(Call(None, site, index.shape[:-1], 1))
        return run(scope, op, index, *operand, call=call)[0]


def full(scope: CircuitScope, shape: Shape, value: int, size: int) -> Addresses:
    word = np.frombuffer(value.to_bytes(size, "little"), np.uint8)
    return addresses.broadcast(scope.constant(word, 8), (*shape, size))


def counting(scope: CircuitScope, start: int, count: int, size: int) -> Addresses:
    limits.check(count * size, limits.PUBLIC_BYTES, "bytes that number rows and accesses")
    numbers = np.arange(start, start + count, dtype=f"<u{size}")
    return scope.constant(numbers[:, None].view(np.uint8), 8 * size)
