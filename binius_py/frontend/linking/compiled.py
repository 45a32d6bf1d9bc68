"""A traced circuit as the protocol and the backends take it."""

from dataclasses import dataclass

import numpy as np

from binius_py.core.chip import Chip, byte_size
from binius_py.core.errors import Unsatisfied
from binius_py.core.field import Indices
from binius_py.core.program import Buffer, Copy, FailedAssertion, Program
from binius_py.core.rows import RowList
from binius_py.core.system import CONSTANTS, STATEMENT, Interface, Link, Span, System
from binius_py.frontend.linking import wiring
from binius_py.frontend.tracing.host import decode
from binius_py.frontend.tracing.routines import Routine
from binius_py.frontend.tracing.sites import describe
from binius_py.frontend.tracing.trace import Call, Kind, Recording, Trace, unroll


@dataclass(frozen=True, eq=False)
class Compiled:
    system: System
    program: Program
    private_buffers: dict[str, int]
    _calls: list[Call]
    _call_of_step: Indices

    @classmethod
    def of(
        cls, trace: Trace, recording: Recording, interface: Interface, private: dict[str, int]
    ) -> "Compiled":
        copies = wiring.copies_of(trace, recording.all_wires())
        links = wiring.links_of(trace, copies)
        used = [b for b, store in enumerate(trace.stores) if store.size or b in private.values()]
        proved = [b for b in used if trace.stores[b].kind is Kind.PROVED]
        others = [b for b in used if trace.stores[b].kind in (Kind.SECRET, Kind.UNPROVED)]
        order = [CONSTANTS, STATEMENT, *proved, *others]
        numbers = np.full(len(trace.stores), -1)
        numbers[order] = range(len(order))

        def spans(t: wiring.Transfer) -> tuple[Span, Span]:
            target, source = numbers[[t.target, t.source]].tolist()
            rows, starts = RowList(t.rows), RowList(t.starts)
            return Span(target, rows, t.columns), Span(source, starts, t.offsets)

        stores = [trace.stores[b] for b in order]
        buffers = tuple(Buffer(s.size // s.stride, s.stride, s.op) for s in stores)
        tables = buffers[2 : 2 + len(proved)]
        constants, steps = bytes(trace.constants), unroll(recording.steps)
        steps[:, 0] = numbers[steps[:, 0]]
        system = System(
            interface,
            tuple(table.op for table in tables if isinstance(table.op, Chip)),
            tuple(table.rows for table in tables),
            tuple(Link(*spans(link)) for link in links),
            constants,
        )
        schedule = np.ascontiguousarray(steps[:, :3])
        program = Program(buffers, tuple(Copy(*spans(c)) for c in copies), schedule, constants)
        inputs = {name: int(numbers[buffer]) for name, buffer in private.items()}
        return cls(system, program, inputs, trace.calls, steps[:, 3].copy())

    def explain(self, failure: FailedAssertion, show_values: bool = False) -> Unsatisfied:
        """Where the assertion is in the user's code. The row's values are shown only on request."""
        buffers, starts, stops = self.program.schedule.T
        hit = (buffers == failure.buffer) & (starts <= failure.row) & (failure.row < stops)
        step = int(hit.argmax())
        routine, site, batch, lanes = self._calls[self._call_of_step[step]]
        rounds = np.flatnonzero(self._call_of_step == self._call_of_step[step])
        assertion = routine.sites[failure.assertion]
        lane = failure.assertion * lanes // len(routine.sites)

        text = f"{assertion.message} at {describe(assertion.lines + site.lines)}"
        if assertion.lines:
            text += f", in chip {routine.pinout.chip.name}"
        if batch:
            row = np.unravel_index((failure.row - starts[step]) * lanes + lane, batch)
            text += f", row {int(row[0]) if len(row) == 1 else tuple(map(int, row))}"
        if len(rounds) > 1:
            text += f", step {int(rounds.searchsorted(step))} of the scan"
        if show_values:
            text += "".join(_values(routine, failure.record, lane if lanes > 1 else None))
        return Unsatisfied(text)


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
