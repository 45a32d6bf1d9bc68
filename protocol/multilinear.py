"""Multilinear extensions. Variable j is bit j of the index; entries past the end are zero."""

from typing import TYPE_CHECKING

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Array, Elements, Point

if TYPE_CHECKING:
    from binius_py.core.backend import Backend


def inner_product(backend: "Arithmetic | Backend", a: Array, b: Array) -> int:
    return field.to_int(backend.dot(a.reshape(1, -1, 2), b.reshape(-1, 2)))


def evaluate(backend: "Backend", values: Array, point: Point) -> int:
    """Reads the values as a square matrix, so that the eq tables stay small."""
    host, low = backend.host, (len(point) + 1) // 2
    low_eq = host.eq(point[:low], 1 << low)
    whole = len(values) >> low << low
    rows = host.empty(-(-len(values) >> low))
    if whole:
        rows[: whole >> low] = backend.dot(values[:whole].reshape(-1, 1 << low, 2), low_eq)
    if rest := len(values) - whole:
        rows[-1:] = backend.dot(values[whole:].reshape(1, -1, 2), low_eq[:rest])
    return inner_product(host, rows, host.eq(point[low:], len(rows)))


def scale(host: Arithmetic, scalar: int, elements: Elements) -> Elements:
    return host.multiply(elements, field.to_array([scalar]))
