"""Words as elements of the proof's own field, whose products need no gates."""

from typing import Any

from binius_py.core.errors import CircuitError
from binius_py.core.field import BYTES
from binius_py.frontend.gadgets.field_products import multiply
from binius_py.frontend.language.arrays import marks_of
from binius_py.frontend.language.shapes import common_shape
from binius_py.frontend.language.words import u64
from binius_py.frontend.linking import addresses
from binius_py.frontend.tracing.calls import circuit_scope
from binius_py.frontend.tracing.marks import NOT_CONSTANT
from binius_py.frontend.tracing.symbols import Tally


def field_mul(x: Any, y: Any) -> u64:
    """The product in ghash128: modulo X^128 + X^7 + X^2 + X + 1, with bit i for X^i.

    An element is a last axis of two u64, the low one first. The other axes broadcast.
    """
    scope, x, y = circuit_scope("field_mul"), u64._coerce(x), u64._coerce(y)
    if x.shape[-1:] != (2,) or y.shape[-1:] != (2,):
        raise CircuitError(
            f"field_mul needs a last axis of two u64, not the shapes {x.shape} and {y.shape}"
        )
    shape, marks = common_shape(x.shape, y.shape), marks_of([x, y])
    if 0 in shape:
        return u64._empty(shape, marks)
    a, b = (each._spread(scope, shape) for each in (x, y))
    a, b = (addresses.reshape(data, (data.size // BYTES, BYTES)) for data in (a, b))
    if isinstance(scope, Tally):
        c = scope.gadget("field product", a.shape[:1], [a, b], (BYTES,), False)
    else:
        c = multiply(scope, a, b)
    return u64._wrap(addresses.reshape(c, (*shape, 8)), scope, marks | NOT_CONSTANT)
