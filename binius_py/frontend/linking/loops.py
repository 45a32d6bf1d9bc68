"""Wires all the steps of a scan, in a time that does not grow with their number.

The body is traced once, as the first step. Each later step appends as much again to each buffer,
so its wires are the first step's, moved along. The body reads its carry and its slices from alias
buffers, which are told what they stand for once the body is known.
"""

from typing import NamedTuple

from binius_py.core.schedule import Loop
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses, map_of, view
from binius_py.frontend.linking.carries import Chains, Passed
from binius_py.frontend.linking.maps import Strided, Whole
from binius_py.frontend.linking.repetition import Growth, Repeated
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.trace import Trace


class Carry(NamedTuple):
    """An array before the first step, and after it. None stands for one that the body keeps."""

    before: Addresses
    after: Addresses | None


def replicate(
    scope: CircuitScope,
    outer: CircuitScope,
    length: int,
    buffers: list[int],
    carries: list[Carry],
    inputs: list[Addresses],
    ys: list[Addresses],
) -> tuple[list[Addresses | None], list[Addresses]]:
    """The carries after the last of one or more steps, and the stacked `ys`.

    The body was traced in `scope`, and read its carries and then its slices from `buffers`.
    """
    trace, growth = outer.trace, repeat(scope, outer, length)

    def every_step(data: Addresses) -> Addresses:
        return view(Repeated(map_of(data), length, growth), 0, (length, *data.shape))

    histories: list[Addresses] = []
    results: list[Addresses | None] = []
    for before, after in carries:
        if after is None:
            histories.append(addresses.broadcast(before, (length, *before.shape)))
            results.append(None)
            continue
        steps = every_step(after)
        parts = [addresses.index(before, (None,)), addresses.index(steps, (slice(-1),))]
        histories.append(addresses.concatenate(parts, 0))
        results.append(addresses.index(steps, (-1,)))
    for buffer, data in zip(buffers, histories + inputs, strict=True):
        trace.stores[buffer].alias = map_of(data)
    outer.recording.aliases += buffers
    _shorten(
        trace, dict(zip(buffers, carries, strict=False)), scope.recording.aliases, length, growth
    )
    return results, [every_step(y) for y in ys]


def repeat(scope: CircuitScope, outer: CircuitScope, length: int) -> Growth:
    """Adds `length` rounds of what the body recorded to the outer scope."""
    trace, body = scope.trace, scope.recording
    spans = {b: (first, trace.stores[b].size) for b, first in body.first_sizes.items()}
    for buffer, (first, stop) in spans.items():
        outer.recording.first_sizes.setdefault(buffer, first)
        trace.grow(buffer, (length - 1) * (stop - first))
    growth = Growth.of(spans)
    if length:
        for wire in body.all_wires():
            targets, source = (Repeated(x, length, growth) for x in (wire.targets, wire.source))
            outer.recording.wires.append(wire._replace(targets=targets, source=source))
        for buffer in body.aliases:
            store = trace.stores[buffer]
            assert store.alias is not None
            store.alias = Repeated(store.alias, length, growth)
        outer.recording.aliases += body.aliases
        for key in body.notes:
            noted = scope.noted(key)
            shape = length * noted.shape[0], *noted.shape[1:]
            outer.recording.note(key, view(Repeated(map_of(noted), length, growth), 0, shape))
        rows = {b: (stop - first) // trace.stores[b].stride for b, (first, stop) in spans.items()}
        outer.recording.steps.append(Loop(body.steps, length, rows))
    return growth


def _shorten(
    trace: Trace, carries: dict[int, Carry], inner: list[int], length: int, growth: Growth
) -> None:
    """Resolves carries that pass on bytes of carries, as a shift register does.

    Following such an alias could take as many hops as the scan has steps.
    """
    aliases = {b: alias for b in (*carries, *inner) if (alias := trace.stores[b].alias) is not None}
    passed = {b: under for b in carries if (under := trace.buffers_under(aliases[b]) & {*carries})}
    if not passed:
        return
    ends = {}
    for buffer in sorted(set(passed).union(*passed.values())):
        before, after = carries[buffer]
        own = Strided(Whole(buffer), 0, (before.size,), (1,))
        ends[buffer] = map_of(before), own if after is None else map_of(after)
    chains = Chains(ends, {b: aliases[b] for b in inner}, length, growth)
    for buffer in passed:
        trace.stores[buffer].alias = Passed(chains, buffer)
