"""Loops whose cost to trace does not grow with their length.

Outside a chip, the body is traced once, as the first step. Each later step appends as much again
to each buffer, so its wires are the first step's, moved along. The body reads its carry and its
slices from alias buffers, which are told what they stand for once the body is known.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from binius_py.core import limits
from binius_py.core.chip import byte_size
from binius_py.core.errors import CircuitError
from binius_py.frontend.language import trees
from binius_py.frontend.language.functions import stack
from binius_py.frontend.language.words import Words, as_words
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses, map_of, view
from binius_py.frontend.linking.maps import BUFFER_SHIFT, POSITION_MASK, Growth, Listed, Repeated
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.scopes import current, entered
from binius_py.frontend.tracing.trace import Kind, Loop, Trace

Body = Callable[[list[Words], list[Words]], tuple[list[Words], list[Words], Any]]
"""Leaves of a carry and a slice in; those of the next carry and of y, and y's outline, out."""


def scan(
    function: Callable[[Any, Any], tuple[Any, Any]],
    init: Any,
    xs: Any = None,
    length: int | None = None,
) -> tuple[Any, Any]:
    """As in JAX: `carry, y = function(carry, x)` for each x along the first axis of `xs`.

    Returns the last carry and the stacked y. Each of `init`, `xs` and y is words, None, or tuples,
    lists and dicts of them.
    """
    (carry, carry_outline), (inputs, input_outline) = trees.flatten(init), trees.flatten(xs)
    carry, inputs = [as_words(x) for x in carry], [as_words(x) for x in inputs]
    lengths = {x.shape[0] if x.ndim else -1 for x in inputs}
    lengths |= set() if length is None else {operator.index(length)}
    if len(lengths) != 1 or min(lengths) < 0:
        raise CircuitError(
            "scan needs a length of 0 or more, or xs with one length on their first axes; it has "
            f"length={length} and xs of shapes {[x.shape for x in inputs]}"
        )
    (length,) = lengths
    limits.check(length, limits.ROWS, "steps in a scan")

    def body(old: list[Words], x: list[Words]) -> tuple[list[Words], list[Words], Any]:
        result = function(
            trees.unflatten(carry_outline, iter(old)), trees.unflatten(input_outline, iter(x))
        )
        if not isinstance(result, tuple) or len(result) != 2:
            raise CircuitError("a scan's function must return (carry, y); y may be None")
        leaves = trees.matching(result[0], carry_outline)
        if leaves is None:
            raise CircuitError(f"a scan's function must return a carry of the form {carry_outline}")
        new = [before._coerce(leaf) for before, leaf in zip(old, leaves, strict=True)]
        for before, after in zip(old, new, strict=True):
            if before.shape != after.shape:
                raise CircuitError(
                    f"a scan's carry changes shape from {before.shape} to {after.shape}; "
                    "use broadcast_to on the initial carry"
                )
        ys, outline = trees.flatten(result[1])
        return new, [as_words(y) for y in ys], outline

    scope = current()
    if isinstance(scope, CircuitScope):
        carry, ys, outline = _replicate(scope, body, carry, inputs, length)
    else:
        carry, ys, outline = _unroll(body, carry, inputs, length)
    return trees.unflatten(carry_outline, iter(carry)), trees.unflatten(outline, iter(ys))


def _unroll(
    body: Body, carry: list[Words], inputs: list[Words], length: int
) -> tuple[list[Words], list[Words], Any]:
    limits.check(length, current().node_limit, "steps in a scan inside a chip")
    if not length:
        with current().discarding():
            _, ys, outline = body(carry, [x.dtype(0)._broadcast(x.shape[1:]) for x in inputs])
        return carry, [y._empty((0, *y.shape)) for y in ys], outline
    rows = []
    for step in range(length):
        carry, ys, outline = body(carry, [x[step] for x in inputs])
        rows.append(ys)
    return carry, [stack(column) for column in zip(*rows, strict=True)], outline


def _replicate(
    outer: CircuitScope, body: Body, init: list[Words], inputs: list[Words], length: int
) -> tuple[list[Words], list[Words], Any]:
    trace, scope = outer.trace, CircuitScope(outer.trace, outer)
    trace.count_call()
    first_mark, checked = len(trace.marks.origins), trace.marks.checked
    carry_marks = [trace.marks.new(x._marks) for x in init]
    buffers = [trace.new_buffer(Kind.ALIAS) for _ in (*init, *inputs)]
    specs = [(x, x.shape, mark) for x, mark in zip(init, carry_marks, strict=True)]
    specs += [(x, x.shape[1:], x._marks) for x in inputs]
    aliases = [
        x._wrap(scope.fresh(buffer, (*shape, byte_size(x.width))), scope, mark)
        for buffer, (x, shape, mark) in zip(buffers, specs, strict=True)
    ]
    with entered(scope):
        carry, ys, outline = body(aliases[: len(init)], aliases[len(init) :])
    growth = _repeat(scope, outer, length)
    if not length:
        trace.marks.checked = checked
        trace.marks.origins[first_mark:] = [0] * (len(trace.marks.origins) - first_mark)
        return init, [y._empty((0, *y.shape)) for y in ys], outline

    def every_step(words: Words) -> Addresses:
        data = words._in(scope)
        return view(Repeated(map_of(data), length, growth), 0, (length, *data.shape))

    histories, results = [], []
    for i, (before, after) in enumerate(zip(init, carry, strict=True)):
        trace.marks.origins[first_mark + i] = before._marks | after._marks
        first = before._in(outer)
        if after is aliases[i]:
            histories.append(addresses.broadcast(first, (length, *first.shape)))
            results.append(before)
            continue
        steps = every_step(after)
        parts = [addresses.index(first, (None,)), addresses.index(steps, (slice(-1),))]
        histories.append(addresses.concatenate(parts, 0))
        results.append(after._wrap(addresses.index(steps, (-1,)), outer, after._marks))
    for buffer, data in zip(buffers, histories + [x._in(outer) for x in inputs], strict=True):
        trace.stores[buffer].alias = map_of(data)
    outer.recording.aliases += buffers
    _shorten(trace, buffers[: len(init)], scope.recording.aliases)
    return results, [y._wrap(every_step(y), outer, y._marks) for y in ys], outline


def _repeat(scope: CircuitScope, outer: CircuitScope, length: int) -> Growth:
    """Adds `length` rounds of what the body recorded to the outer scope."""
    trace, body = scope.trace, scope.recording
    spans = {b: (first, trace.stores[b].size) for b, first in body.first_sizes.items()}
    for buffer, (first, stop) in spans.items():
        outer.recording.first_sizes.setdefault(buffer, first)
        trace.grow(buffer, (length - 1) * (stop - first))
    growth = Growth(spans)
    if length:
        for wire in body.all_wires():
            targets, source = (Repeated(x, length, growth) for x in (wire.targets, wire.source))
            outer.recording.wires.append(wire._replace(targets=targets, source=source))
        for buffer in body.aliases:
            store = trace.stores[buffer]
            assert store.alias is not None
            store.alias = Repeated(store.alias, length, growth)
        outer.recording.aliases += body.aliases
        rows = {b: (stop - first) // trace.stores[b].stride for b, (first, stop) in spans.items()}
        outer.recording.steps.append(Loop(body.steps, length, rows))
    return growth


def _shorten(trace: Trace, carries: list[int], inner: list[int]) -> None:
    """Resolves carries that pass on bytes of carries, as a shift register does.

    Following such an alias could take as many hops as the scan has steps. Each round here halves
    the hops that are left.
    """
    local = {*carries, *inner}
    aliases = {b: alias for b in local if (alias := trace.stores[b].alias) is not None}
    tables = {
        buffer: aliases[buffer].listed()
        for buffer in carries
        if not trace.buffers_under(aliases[buffer]).isdisjoint(carries)
    }
    aliases |= {buffer: Listed(table) for buffer, table in tables.items()}
    waiting = list(tables)
    while waiting:
        buffer = waiting.pop(0)
        table, hops = tables[buffer], sorted(aliases[buffer].buffers() & local)
        for hop in hops:
            chosen = np.flatnonzero(table >> BUFFER_SHIFT == hop)
            table[chosen] = aliases[hop].at(table[chosen] & POSITION_MASK)
        trace.stores[buffer].alias = aliases[buffer]
        waiting += [buffer] * bool(hops)
