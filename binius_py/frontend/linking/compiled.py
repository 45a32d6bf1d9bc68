"""A traced circuit as the protocol and the backends take it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import numpy as np

from binius_py.core.chip import Chip, byte_size
from binius_py.core.errors import OutOfMemory, Unsatisfied
from binius_py.core.operations import ORDER_BYTES, Access
from binius_py.core.program import Buffer, Copy, FailedAssertion, Program
from binius_py.core.schedule import find_row, renumbered
from binius_py.core.system import (
    CONSTANTS,
    COUNTER,
    NEWEST_VERSION,
    STATEMENT,
    Interface,
    Link,
    Product,
    Shuffle,
    Span,
    System,
)
from binius_py.frontend.linking.first_tables import choose_first_tables
from binius_py.frontend.linking.linker import Linker
from binius_py.frontend.linking.pairs import copied_pairs
from binius_py.frontend.linking.transfers import Pairs
from binius_py.frontend.linking.v1 import FirstLinker
from binius_py.frontend.tracing.host import decode
from binius_py.frontend.tracing.routines import Routine
from binius_py.frontend.tracing.sites import Site, show_lines
from binius_py.frontend.tracing.trace import Filler, Kind, Recording, Trace


class Compiled:
    """Each system, and the program, is linked when it is first asked for."""

    def __init__(
        self, trace: Trace, recording: Recording, interface: Interface, private: dict[str, int]
    ) -> None:
        stores = trace.stores
        used = [b for b, store in enumerate(stores) if store.size or b in private.values()]
        proved = [b for b in used if stores[b].kind is Kind.PROVED]
        others = [b for b in used if stores[b].kind in (Kind.SECRET, Kind.UNPROVED)]
        self._order = [CONSTANTS, STATEMENT, *proved, *others]
        self._numbers = {b: number for number, b in enumerate(self._order)} | {COUNTER: COUNTER}
        self._proved = [stores[b] for b in proved]
        self._traced = stores, list(recording.all_wires()), trace.constants
        self._steps, self._calls = recording.steps, trace.calls
        self._shuffles = tuple(
            Shuffle(self._renumbered(each.left), self._renumbered(each.right))
            for each in trace.shuffles
        )
        self._products = tuple(Product(*self._renumbered(each)) for each in trace.products)
        self._systems: dict[int, System] = {}
        self.interface = interface
        self.private_buffers = {name: self._numbers[buffer] for name, buffer in private.items()}

    @property
    def system(self) -> System:
        return self.system_in(NEWEST_VERSION)

    def system_in(self, version: int) -> System:
        """As that version of the format links it. The trace must have been made for it."""
        if version not in self._systems:
            with _linking():
                linker = FirstLinker(*self._traced) if version == 1 else self._linker
                pairs, constants = linker.links()
            system = System(
                self.interface,
                tuple(store.op for store in self._proved if isinstance(store.op, Chip)),
                tuple(store.size // store.stride for store in self._proved),
                tuple(Link(*self._spans(each)) for each in pairs),
                constants,
                self._shuffles,
                self._products,
            )
            if version > 1:
                system = replace(system, first_tables=choose_first_tables(system))
            self._systems.setdefault(version, system)
        return self._systems[version]

    @cached_property
    def program(self) -> Program:
        with _linking():
            linker = self._linker
            copies = tuple(
                Copy(*self._spans(each)) for t in linker.copies for each in copied_pairs(t)
            )
        stores = (linker.stores[b] for b in self._order[1:])
        buffers = (Buffer(s.size // s.stride, s.stride, self._op(s.op)) for s in stores)
        constants = bytes(linker.pool.data)
        schedule = renumbered(self._steps, self._numbers)
        return Program((Buffer(len(constants)), *buffers), copies, schedule, constants)

    @cached_property
    def _linker(self) -> Linker:
        return Linker(*self._traced)

    def _op(self, op: Filler | None) -> Filler | None:
        return replace(op, cells=self._numbers[op.cells]) if isinstance(op, Access) else op

    def _renumbered(self, spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple(replace(span, buffer=self._numbers[span.buffer]) for span in spans)

    def _spans(self, pairs: Pairs) -> tuple[Span, Span]:
        t, rows, starts = pairs
        target, source = self._numbers[t.target], self._numbers[t.source]
        return Span(target, rows, t.columns), Span(source, starts, t.offsets)

    def explain(self, failure: FailedAssertion, show_values: bool = False) -> Unsatisfied:
        """Where the assertion is in the user's code. The row's values are shown only on request."""
        visit = find_row(self.program.schedule, failure.buffer, failure.row)
        assert visit is not None
        routine, site, batch, lanes, rows_at = self._calls[visit.step.call]
        sites = routine.sites if routine else [Site("", ())]
        assertion, lane = sites[failure.assertion], failure.assertion * lanes // len(sites)

        message = ": ".join(filter(None, (site.message, assertion.message)))
        if rows_at:
            at = rows_at[failure.assertion]
            text = f"{message} at {show_lines(site.lines)}"
            text += f", row {int.from_bytes(failure.record[at : at + ORDER_BYTES], 'little')}"
        else:
            text = f"{message} at {show_lines(assertion.lines + site.lines)}"
            if routine and assertion.lines:
                text += f", in chip {routine.pinout.chip.name}"
            if batch:
                row = np.unravel_index(visit.row * lanes + lane, batch)
                text += f", row {int(row[0]) if len(row) == 1 else tuple(map(int, row))}"
        if visit.rounds > 1:
            text += f", step {visit.round} of the scan"
        if show_values and routine:
            text += "".join(_values(routine, failure.record, lane if lanes > 1 else None))
        elif show_values and isinstance(op := self.program.buffers[failure.buffer].op, Access):
            text += f"\n  index = {int.from_bytes(failure.record[: op.sizes[0]], 'little'):#x}"
        return Unsatisfied(text)


@contextmanager
def _linking() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise OutOfMemory("there is not enough memory to link the circuit at this size") from None


def _values(routine: Routine, record: bytes, lane: int | None) -> list[str]:
    """A line for each input of the row. Words that the chip does not read show as _."""
    lines = []
    for feed in routine.pinout.feeds:
        if feed.source is not None:
            name, width, nodes = routine.sources[feed.source]
            size = byte_size(width)
            data = np.frombuffer(record, np.uint8)[feed.columns].reshape(-1, size)
            words = np.full(nodes.size, "_", object)
            words[feed.picks[::size] // size] = [hex(word) for word in decode(data, width).tolist()]
            shown = words.reshape(nodes.shape)[... if lane is None else slice(lane, lane + 1)]
            text = np.array2string(shown.squeeze(), separator=", ", formatter={"all": str})
            lines.append(f"\n  {name} = {text}")
    return lines
