"""The sums over numbered spans that a verifier needs, in time that does not follow regular rows.

A *tensor* has a factor for 0 and a factor for 1 at each variable, and is shaped (variables, 2). Its
entry i is the product of the factors that the bits of i choose. A tensor u weighs each row of an
end by its number, and must have enough variables for `ends.count` numbers.
"""

import numpy as np

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Elements, Point
from binius_py.core.ports import Ends
from binius_py.core.system import CONSTANTS, STATEMENT, System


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
    buffers = {CONSTANTS: system.constants, STATEMENT: statement}
    return host.sum_public(ends, u, buffers, coefficients)
