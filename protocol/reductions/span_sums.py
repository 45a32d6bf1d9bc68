"""The sums over numbered spans that a verifier needs, in time that does not follow regular rows.

A *tensor* has a factor for 0 and a factor for 1 at each variable, and is shaped (variables, 2). Its
entry i is the product of the factors that the bits of i choose. A tensor u weighs each row of an
end by its number, and must have enough variables for `ends.count` numbers.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Elements, Point
from binius_py.core.ports import Ends, PublicRuns
from binius_py.core.rows import CHUNK
from binius_py.core.runs import LISTED, Runs
from binius_py.core.system import CONSTANTS, STATEMENT, LazyBytes, System


def monomials(point: Point) -> Elements:
    """monomials(point), as a tensor."""
    return field.to_array([factor for t in point for factor in (1, t)]).reshape(-1, 2, 2)


def eq(point: Point) -> Elements:
    """eq(point), as a tensor."""
    return field.to_array([factor for r in point for factor in (1 ^ r, r)]).reshape(-1, 2, 2)


def scaled(u: Elements, scale: int) -> Elements:
    """scale·u, by one more variable, which is 0 in every number."""
    return np.concatenate([u, field.to_array([scale, 0])[None]])


def weight_at(host: Arithmetic, ends: Ends, u: Elements, point: Point) -> int:
    """Σ u[number]·eq(point)[place] over the ends in chips, which `port_rounds` returns."""
    return host.sum_places(ends, u, eq(point))


def public_sum(
    host: Arithmetic,
    ends: Ends,
    u: Elements,
    coefficients: Elements,
    system: System,
    statement: bytes,
) -> int:
    """Σ u[number]·value over the public ends, whose bytes are combined as those of ports are."""
    if not isinstance(system.constants, LazyBytes):
        buffers = {CONSTANTS: system.constants, STATEMENT: statement}
        return host.sum_public(ends, u, buffers, coefficients)
    total = 0
    for batch in ends.public:
        for part, constants in _made(batch, system.constants):
            buffers = {CONSTANTS: constants, STATEMENT: statement}
            total ^= host.sum_public(replace(ends, public=[part]), u, buffers, coefficients)
    return total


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
