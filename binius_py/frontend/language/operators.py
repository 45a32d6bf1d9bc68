"""Python's operators on arrays of words."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from binius_py.core.errors import CircuitError
from binius_py.core.word_types import BIT, WordType
from binius_py.frontend.language import matrices, slices
from binius_py.frontend.language.arrays import CLASSES, Array, apply
from binius_py.frontend.tracing import gates, products, signs
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.routines import Gate

if TYPE_CHECKING:
    from binius_py.frontend.language.words import u1


class Operators(Array):
    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    def _gate(self, gate: Gate) -> Gate:
        """The gate for words of this type, from the one for unsigned words."""
        return signs.SIGNED.get(gate, gate) if self.signed else gate

    def _pair(self, gate: Gate, other: Any, swap: bool = False) -> Self:
        other = self._coerce(other)
        return apply(self._gate(gate), (other, self) if swap else (self, other), (type(self),))[0]

    def _number(self) -> Self:
        if self.width == 1:
            raise CircuitError("conditions have no arithmetic; use & | ^ ~, or .astype(u32) first")
        return self

    def _compare(self, gate: Gate, other: Any, swap: bool = False) -> "u1":
        other = self._coerce(other)
        operands = (other, self) if swap else (self, other)
        return apply(self._gate(gate), operands, (CLASSES[BIT],))[0]

    def _shift(self, kind: str, amount: Any) -> Self:
        if not isinstance(amount, int | np.integer):
            amount = amount if isinstance(amount, Array) else CLASSES[WordType(64)](amount)
            return apply(gates.shift_by_word, (self, amount), (type(self),), kind)[0]
        if kind.startswith("rot"):
            amount = int(amount) % self.width
        elif amount < 0:
            raise CircuitError(f"cannot shift by {amount}; shift the other way")
        return apply(gates.shift, (self,), (type(self),), kind, min(int(amount), self.width))[0]

    def __xor__(self, other: Any) -> Self:
        return self._pair(Graph.xor, other)

    def __and__(self, other: Any) -> Self:
        return self._pair(Graph.and_, other)

    def __or__(self, other: Any) -> Self:
        return self._pair(gates.or_, other)

    def __add__(self, other: Any) -> Self:
        other = self._number()._coerce(other)
        (total,) = apply(gates.add, (self, other), (type(self),))
        if total.ndim:
            total._counts_up = slices.counts_up(self, other) or slices.counts_up(other, self)
        return total

    def __mul__(self, other: Any) -> Self:
        other = self._number()._coerce(other)
        if self._extends or other._extends:
            return matrices.multiply(self, other)
        return self._pair(products.multiply, other)

    __rxor__, __rand__, __ror__, __radd__, __rmul__ = __xor__, __and__, __or__, __add__, __mul__

    def __matmul__(self, other: Any) -> Self:
        return matrices.matmul(self._number(), self._coerce(other))

    def __rmatmul__(self, other: Any) -> Self:
        return self._coerce(other) @ self

    def __invert__(self) -> Self:
        return apply(Graph.invert, (self,), (type(self),))[0]

    def __sub__(self, other: Any) -> Self:
        other = self._number()._coerce(other)
        difference = self._pair(gates.sub, other)
        difference._counts_up = slices.counts_up(self, other)
        return difference

    def __rsub__(self, other: Any) -> Self:
        return self._number()._pair(gates.sub, other, swap=True)

    def __neg__(self) -> Self:
        return 0 - self

    def __abs__(self) -> Self:
        return apply(signs.absolute, (self,), (type(self),))[0] if self.signed else self

    def __divmod__(self, other: Any) -> tuple[Self, Self]:
        """Rounds down, as NumPy does. A divisor of zero is unsatisfiable."""
        operands = (self._number(), self._coerce(other))
        quotient, rest = apply(self._gate(products.divide), operands, (type(self),) * 2)
        return quotient, rest

    def __rdivmod__(self, other: Any) -> tuple[Self, Self]:
        return divmod(self._coerce(other), self)

    def __floordiv__(self, other: Any) -> Self:
        return divmod(self, other)[0]

    def __rfloordiv__(self, other: Any) -> Self:
        return self._coerce(other) // self

    def __mod__(self, other: Any) -> Self:
        return divmod(self, other)[1]

    def __rmod__(self, other: Any) -> Self:
        return self._coerce(other) % self

    def __lshift__(self, amount: Any) -> Self:
        return self._shift("shl", amount)

    def __rshift__(self, amount: Any) -> Self:
        return self._shift("sar" if self.signed else "shr", amount)

    def __rlshift__(self, other: Any) -> Self:
        return self._coerce(other) << self

    def __rrshift__(self, other: Any) -> Self:
        return self._coerce(other) >> self

    def rotl(self, amount: Any) -> Self:
        return self._shift("rotl", amount)

    def rotr(self, amount: Any) -> Self:
        return self._shift("rotr", amount)

    def __eq__(self, other: Any) -> "u1":  # type: ignore[override]
        return self._compare(gates.equal, other)

    def __ne__(self, other: Any) -> "u1":  # type: ignore[override]
        return self._compare(gates.unequal, other)

    def __lt__(self, other: Any) -> "u1":
        return self._compare(gates.less, other)

    def __gt__(self, other: Any) -> "u1":
        return self._compare(gates.less, other, swap=True)

    def __ge__(self, other: Any) -> "u1":
        return self._compare(gates.at_least, other)

    def __le__(self, other: Any) -> "u1":
        return self._compare(gates.at_least, other, swap=True)
