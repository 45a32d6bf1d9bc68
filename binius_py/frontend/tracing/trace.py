"""What tracing a circuit records: buffers, the wires that feed them, and the order of steps.

Nothing here is as large as the circuit's data. Wires are lazy arrays of addresses, so a circuit
that is past a limit is refused before anything is allocated for it.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

import numpy as np

from binius_py.core import limits
from binius_py.core.chip import Chip
from binius_py.core.field import BITS, Indices
from binius_py.core.operations import Operation, record_offsets
from binius_py.core.schedule import Loop, Step
from binius_py.core.system import Product, Shuffle
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.linking.maps import BUFFER_SHIFT, AddressMap, Listed, Shape
from binius_py.frontend.tracing.host import HostFunction
from binius_py.frontend.tracing.marks import Marks
from binius_py.frontend.tracing.pool import Pool
from binius_py.frontend.tracing.routines import Feed, Routine
from binius_py.frontend.tracing.sites import Site

T = TypeVar("T")
Filler = Chip | Operation | HostFunction


class Kind(Enum):
    PUBLIC = auto()  # the constants and the statement
    PROVED = auto()  # a chip of the system
    SECRET = auto()  # a private input or a hint, whose bytes are whatever the prover says
    UNPROVED = auto()  # records that only the prover has, whose bytes are as free as secret ones
    ALIAS = auto()  # a scan's carry or slice, which stands for bytes of other buffers


@dataclass(eq=False)
class Store:
    """A buffer while it grows."""

    kind: Kind
    stride: int = 1
    op: Filler | None = None
    size: int = 0
    alias: AddressMap | None = None


class Wire(NamedTuple):
    """Byte columns[j] after address targets[i] comes from source[i·size + picks[j]]."""

    buffer: int
    targets: AddressMap
    columns: Indices
    source: AddressMap
    size: int
    picks: Indices


class Call(NamedTuple):
    """A call that can fail. Each row holds `lanes` of the entries of an array shaped `batch`.

    An operation has no routine, and its site has the message. With `rows_at`, the row to blame for
    each assertion is a number at that place in the record.
    """

    routine: Routine | None
    site: Site
    batch: Shape
    lanes: int
    rows_at: tuple[int, ...] = ()


@dataclass(eq=False)
class Recording:
    """What the circuit, or the body of one scan, has done so far."""

    wires: list[Wire] = field(default_factory=list)
    steps: list[Step | Loop] = field(default_factory=list)
    aliases: list[int] = field(default_factory=list)
    first_sizes: dict[int, int] = field(default_factory=dict)  # of the buffers that it grew
    # Small calls are wired all at once, since NumPy's overhead would be most of their cost.
    batches: dict[tuple[int, Feed], tuple[list[int], list[np.ndarray]]] = field(
        default_factory=dict
    )

    # The rows that gadgets are to prove, in the order of time.
    notes: dict[Hashable, list[Addresses]] = field(default_factory=dict)

    def note(self, key: Hashable, rows: Addresses) -> None:
        self.notes.setdefault(key, []).append(rows)

    def all_wires(self) -> Iterator[Wire]:
        yield from self.wires
        for (buffer, feed), (targets, sources) in self.batches.items():
            source = Listed(np.concatenate(sources, axis=None))
            yield Wire(
                buffer, Listed(np.array(targets)), feed.columns, source, feed.size, feed.picks
            )


class Trace:
    def __init__(self, limit_shift: int) -> None:
        self.stores = [Store(Kind.PUBLIC), Store(Kind.PUBLIC)]
        self.constants = Pool()
        self.calls: list[Call] = []
        self.node_limit = limits.NODES >> limit_shift
        self.marks = Marks()
        self.chips: dict[Hashable, Any] = {}  # the latest trace of each chip that was called
        self.tables: dict[Hashable, Any] = {}  # what is known of each array that was looked up in
        self.conclusions: dict[Hashable, Callable[[Any], None]] = {}  # for the circuit's scope
        self.shuffles: list[Shuffle] = []
        self.products: list[Product] = []
        self._call_limit = limits.CALLS >> limit_shift
        self._numbers: dict[Hashable, int] = {}
        self._kept: dict[Hashable, Any] = {}
        self._calls = self._rows = self._bits = self._secret_bytes = 0

    def kept(self, cached: Callable[..., T], *key: Hashable) -> T:
        """`cached(*key)`, as one object throughout the trace.

        Wires are grouped by their routine's identity, so the fingerprint would otherwise depend
        on what a shared cache evicts, and on races between threads.
        """
        found = self._kept.get((cached, key))
        if found is None:
            found = self._kept[cached, key] = cached(*key)
        return found

    def new_buffer(self, kind: Kind, stride: int = 1, op: Filler | None = None) -> int:
        self.stores.append(Store(kind, stride, op))
        return len(self.stores) - 1

    def buffer_for(self, op: Filler, kind: Kind) -> int:
        key = (op.digest, kind) if isinstance(op, Chip) else op
        if key not in self._numbers:
            self._numbers[key] = self.new_buffer(kind, _stride(op), op)
        return self._numbers[key]

    def add_call(self, call: Call) -> int:
        self.calls.append(call)
        return len(self.calls) - 1

    def count_call(self) -> None:
        self._calls += 1
        limits.check(self._calls, self._call_limit, "calls and operations outside chips and scans")

    def grow(self, buffer: int, size: int) -> None:
        store = self.stores[buffer]
        store.size += size
        if isinstance(store.op, Chip):
            rows = size // store.stride
            self._rows += rows
            if store.kind is Kind.PROVED:
                self._bits += rows * store.op.columns * BITS
            limits.check(self._bits, limits.WITNESS_BITS, "committed bits")
            limits.check(self._rows, limits.ROWS, "rows")
        elif store.kind in (Kind.SECRET, Kind.UNPROVED):
            self._secret_bytes += size
            self._rows += size // store.op.size if isinstance(store.op, HostFunction) else 0
            limits.check(self._rows, limits.ROWS, "rows")
            limits.check(self._secret_bytes, limits.PRIVATE_BYTES, "private bytes")
        elif store.kind is Kind.PUBLIC:
            limits.check(store.size, limits.PUBLIC_BYTES, "public bytes")
        else:
            limits.check(store.size, limits.ARRAY_BYTES, "bytes in all the steps of a scan")

    def buffers_under(self, places: AddressMap) -> set[int]:
        """`places.buffers()`, and those that its aliases stand for."""
        found: set[int] = set()
        waiting = [places]
        while waiting:
            new = waiting.pop().buffers() - found
            found |= new
            waiting += [alias for b in new if (alias := self.stores[b].alias) is not None]
        return found


def _stride(op: Filler) -> int:
    if isinstance(op, Operation):
        return record_offsets(op.sizes)[-1]
    return op.record_size if isinstance(op, Chip) else 1


def address(buffer: int, position: int) -> int:
    return (buffer << BUFFER_SHIFT) + position
