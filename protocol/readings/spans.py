"""The sums over numbered spans, in time that does not follow regular rows.

A tensor u weighs each row of an end by its number, and has enough variables for all the numbers.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Elements
from binius_py.core.ports import Ends, Ports, PublicRuns
from binius_py.core.rows import CHUNK
from binius_py.core.runs import LISTED, Runs
from binius_py.core.system import CONSTANTS, STATEMENT, LazyBytes
from binius_py.protocol.readings.reading import Axis, Reading, unit


class Places(Reading):
    """Σ v[place]·u[number]·w[list], over the rows in chips of each list of ends."""

    def __init__(self, *lists: Ends) -> None:
        self.lists, numbers = lists, max(ends.count for ends in lists)
        self.axes = Axis(lists[0].size, True), Axis(numbers, True), Axis(len(lists))

    def only(self, ends: Ends) -> Elements:
        """The w that picks one list."""
        return unit(self.lists.index(ends), len(self.lists))

    def at(self, host: Arithmetic, *vectors: Elements) -> int:
        (v, u, w), total = vectors, 0
        for ends, weight in zip(self.lists, field.to_ints(w), strict=True):
            if weight:
                total ^= host.mul(weight, host.sum_places(ends, u, v))
        return total


class Constants(Reading):
    """Σ u[number]·value over the links' rows in the constants and the counter, where κ combines a
    row's elements into its value.
    """

    def __init__(self, ports: Ports, constants: bytes | LazyBytes) -> None:
        self._ends, self._constants = ports.links, constants
        self.axes = Axis(ports.links.count, True), Axis(ports.longest)

    def at(self, host: Arithmetic, *vectors: Elements) -> int:
        (u, kappa), constants = vectors, self._constants
        batches = (batch for batch in self._ends.public if batch.buffer != STATEMENT)
        if not isinstance(constants, LazyBytes):
            return host.sum_public(
                replace(self._ends, public=batches), u, {CONSTANTS: constants}, kappa
            )
        total = 0
        for batch in batches:
            for part, made in _made(batch, constants):
                total ^= host.sum_public(
                    replace(self._ends, public=[part]), u, {CONSTANTS: made}, kappa
                )
        return total


def statement_sum(
    host: Arithmetic, ends: Ends, u: Elements, kappa: Elements, statement: bytes
) -> int:
    """As `Constants`, over the rows in the statement."""
    batches = (batch for batch in ends.public if batch.buffer == STATEMENT)
    return host.sum_public(replace(ends, public=batches), u, {STATEMENT: statement}, kappa)


def _made(batch: PublicRuns, constants: LazyBytes) -> Iterator[tuple[PublicRuns, bytes]]:
    """The batch in parts, each with constants of its own that hold just its rows."""
    buffer, offsets, (table, listed) = batch
    if buffer != CONSTANTS:
        yield batch, b""
        return
    for first, count, start, stride in table.tolist():
        for skipped in range(0, count, CHUNK):
            indexes = np.arange(skipped, min(skipped + CHUNK, count))
            rows = listed[start + indexes] if stride == LISTED else start + stride * indexes
            run = Runs(np.array([[first + skipped, len(rows), 0, len(offsets)]]))
            lines = constants.take(rows[:, None] + offsets)
            yield PublicRuns(CONSTANTS, np.arange(len(offsets)), run), lines.tobytes()
