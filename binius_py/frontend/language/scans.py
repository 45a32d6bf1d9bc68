"""`scan`: a loop whose body is traced once outside a chip, and unrolled inside one."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from binius_py.core import limits
from binius_py.core.chip import byte_size
from binius_py.core.errors import CircuitError
from binius_py.frontend.language import trees
from binius_py.frontend.language.arrays import marks_of
from binius_py.frontend.language.emptiness import no_words
from binius_py.frontend.language.functions import concatenate, stack
from binius_py.frontend.language.memory import Memory
from binius_py.frontend.language.state import Snapshot
from binius_py.frontend.language.words import Words, as_words
from binius_py.frontend.linking import loops
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.marks import NOT_CONSTANT
from binius_py.frontend.tracing.scopes import current, entered
from binius_py.frontend.tracing.symbols import MOST_ROWS, Symbols, Tally, digest_of, repeated
from binius_py.frontend.tracing.trace import Kind

_FIRST_STEPS = 16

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
    if any(isinstance(x, Memory) for x in carry):
        raise CircuitError("a Memory is no carry; let the scan's function use it by its name")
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
    if not length and marks_of(inputs):
        raise no_words("a scan", *(x.shape for x in inputs))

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
    if isinstance(scope, Symbols):
        carry, ys, outline = _abridge(scope, body, carry, inputs, length)
    elif isinstance(scope, Tally):
        carry, ys, outline = _count(scope, body, carry, inputs, length)
    elif isinstance(scope, CircuitScope):
        state = Snapshot(function)
        carry, ys, outline = _trace_once(scope, body, carry, inputs, length)
        if length > 1 and (name := state.changed()):
            raise CircuitError(
                f"a scan's function is traced once for all steps, so it cannot change the Python "
                f"state in {name} or read an iterator; put what changes in the carry or in xs, "
                "compute it before the scan, or write a Python loop"
            )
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
        return carry, [y._empty((0, *y.shape), NOT_CONSTANT) for y in ys], outline
    rows = []
    for step in range(length):
        carry, ys, outline = body(carry, [x[step] for x in inputs])
        rows.append(ys)
    return carry, [stack(column) for column in zip(*rows, strict=True)], outline


def _trace_once(
    outer: CircuitScope,
    body: Body,
    init: list[Words],
    inputs: list[Words],
    length: int,
    fixed: Sequence[int] = (),
) -> tuple[list[Words], list[Words], Any]:
    """The body reads the `fixed` carries, which it is known to keep, as words from outside."""
    trace, scope = outer.trace, CircuitScope(outer.trace, outer, length)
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
    for i in fixed:
        aliases[i] = init[i]
    with entered(scope):
        carry, ys, outline = body(aliases[: len(init)], aliases[len(init) :])
    kept = [i for i, after in enumerate(carry) if after is aliases[i]]
    # A table that is only carried along would be paid for at every step.
    again = scope.has_tables and length > 1 and kept and not fixed
    if again or not length:
        trace.marks.forget(first_mark, checked)
        loops.repeat(scope, outer, 0)
        if again:
            return _trace_once(outer, body, init, inputs, length, kept)
        return init, [y._empty((0, *y.shape), NOT_CONSTANT) for y in ys], outline
    carries = []
    for i, (before, after) in enumerate(zip(init, carry, strict=True)):
        trace.marks.origins[first_mark + i] = before._marks | after._marks
        first = before._in(outer)
        carries.append(loops.Carry(first, None if i in kept else after._in(scope)))
    sliced, yielded = [x._in(outer) for x in inputs], [y._in(scope) for y in ys]
    last, stacked = loops.replicate(scope, outer, length, buffers, carries, sliced, yielded)
    results = [
        before if data is None else after._wrap(data, outer, after._marks)
        for before, after, data in zip(init, carry, last, strict=True)
    ]
    ys = [y._wrap(data, outer, y._marks) for y, data in zip(ys, stacked, strict=True)]
    return results, ys, outline


def _count(
    scope: Tally, body: Body, carry: list[Words], inputs: list[Words], length: int
) -> tuple[list[Words], list[Words], Any]:
    """One step stands for all, where only their work is counted."""
    if not length:
        return _unroll(body, carry, inputs, 0)
    for x in carry + inputs:
        x._in(scope)
    repeats, scope.repeats = scope.repeats, scope.repeats * length
    carry, ys, outline = body(carry, [x[0] for x in inputs])
    scope.repeats = repeats
    return carry, [y._broadcast((length, *y.shape)) for y in ys], outline


def _abridge(
    scope: Symbols, body: Body, carry: list[Words], inputs: list[Words], length: int
) -> tuple[list[Words], list[Words], Any]:
    """Unrolls as many steps as a scan over the rows can have. If there are more, the first few
    show which rows meet, and one more step depends on all the remaining slices.
    """
    steps = length if length <= MOST_ROWS else _FIRST_STEPS
    carry, ys, outline = _unroll(body, carry, [x[:steps] for x in inputs], steps)
    if steps < length:
        rest = [x._wrap(digest_of(x[steps:]._in(scope), 0), scope, x._marks) for x in inputs]
        carry, last, _ = body(carry, rest)
        tails = [y._wrap(repeated(y._in(scope), length - steps), scope, y._marks) for y in last]
        ys = [concatenate(pair) for pair in zip(ys, tails, strict=True)]
    return carry, ys, outline
