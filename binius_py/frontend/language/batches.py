"""Checks that a circuit's first axis is independent rows, by comparing its traces.

Each output and each assertion of a trace of several rows must be what the trace of one row
computes, moved to one of the rows. That is compared symbol by symbol, for as many rows as are
quick. At the full size, the circuit must use the same constants, and only repeat the same work.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from binius_py.core import limits
from binius_py.core.chip import byte_size
from binius_py.core.errors import CircuitError
from binius_py.core.system import Slot
from binius_py.frontend.language.arrays import CLASSES
from binius_py.frontend.language.words import as_words
from binius_py.frontend.tracing.marks import NOT_CONSTANT
from binius_py.frontend.tracing.scopes import Data, entered
from binius_py.frontend.tracing.symbols import MOST_ROWS, Symbols, Tally, in_each_row
from binius_py.frontend.tracing.trace import Trace

_WORK = 1 << 21  # symbols in one trace
_PRIMES = (251, 61, 13, 5)  # so that few rotations and reshapings of the rows fit by chance
_RELATES = "depends on other rows than its own, on a row's position or on the number of rows"

Run = Callable[[dict[str, Any]], Mapping[str, Any]]
"""Takes the inputs by name, and gives the outputs."""


def why_not_a_batch(
    run: Run, slots: tuple[Slot, ...], new_trace: Callable[[], Trace]
) -> str | None:
    """The reason, if the circuit could compute something else on parts than on the whole."""
    lengths = {slot.shape[:1] for slot in slots}
    if len(lengths) != 1 or () in lengths:
        shown = ", ".join(f"{slot.name} {slot.shape}" for slot in slots)
        return f"its inputs do not share a first axis: {shown}"
    ((rows,),) = lengths
    if not rows:
        return "an empty batch is no statement"
    try:
        _Comparison(run, slots, new_trace).check(rows)
    except _Differs as reason:
        return str(reason)
    return None


class _Differs(Exception):
    """A trace of several rows is not the trace of one, repeated."""


class _Comparison:
    def __init__(self, run: Run, slots: tuple[Slot, ...], new_trace: Callable[[], Trace]) -> None:
        self.run, self.slots, self.new_trace = run, slots, new_trace

    def check(self, rows: int) -> None:
        one, two, whole = (Tally(self.new_trace()) for _ in range(3))
        shapes = self._shapes(one, 1)
        limits.check(one.work, limits.SCATTERED_BYTES, "bytes of work in one row of a batch")
        affordable = min(_WORK // max(one.work, 1), MOST_ROWS)
        prime = next((p for p in _PRIMES if p <= affordable), 3 if one.work < 8 * _WORK else 2)
        self._compare_symbols({prime, rows} if 1 < rows <= affordable else {prime})
        self._shapes(two, 2)
        alike = self._shapes(whole, rows) == shapes and whole.constants == one.constants
        # Work on constants alone is done once, and the rest once for each row.
        expected = {
            chip: one.counts[chip] + (rows - 1) * (two.counts[chip] - one.counts[chip])
            for chip in one.counts | two.counts
        }
        if not alike or whole.counts != Counter(expected):
            raise _Differs(f"what it computes for {rows:,} rows is not what it computes for one")

    def _compare_symbols(self, sizes: set[int]) -> None:
        one = Symbols(self.new_trace(), 1)
        expected = self._trace(one, 1)
        checks = np.unique(np.concatenate(one.asserted))
        for rows in sorted(sizes):
            scope = Symbols(self.new_trace(), rows)
            outputs = self._trace(scope, rows)
            for name in expected | outputs:
                row = expected.get(name, np.empty(1, np.int64))[0]
                if not np.array_equal(outputs.get(name, ()), in_each_row(row, rows)):
                    raise _Differs(f"output {name!r} {_RELATES}")
            found = np.unique(np.concatenate(scope.asserted))
            if not np.array_equal(found, np.unique(in_each_row(checks, rows))):
                raise _Differs(f"an assertion {_RELATES}")

    def _shapes(self, scope: Tally, rows: int) -> dict[str, tuple[int, ...]]:
        return {name: data.shape[1:] for name, data in self._trace(scope, rows).items()}

    def _trace(self, scope: Tally, rows: int) -> dict[str, Data]:
        inputs = {}
        for number, slot in enumerate(self.slots):
            data = scope.input(number, (rows, *slot.shape[1:], byte_size(slot.width)))
            inputs[slot.name] = CLASSES[slot.word]._wrap(data, scope, NOT_CONSTANT)
        try:
            with entered(scope):
                outputs = {name: as_words(value) for name, value in self.run(inputs).items()}
        except CircuitError as error:
            raise _Differs(f"with a first axis of {rows:,}, {error}") from None
        for name, words in outputs.items():
            if words.shape[:1] != (rows,):
                raise _Differs(f"output {name!r} does not have one row for each row of input")
        return {name: words._in(scope) for name, words in outputs.items()}
