"""The verifier's operations on the words of a circuit."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np

from binius_py import frontend as bn
from binius_py.backends import get_host
from binius_py.core import basis, field
from binius_py.core.field import BITS, ONE, Indices, Point, ceil_log2, to_ints
from binius_py.core.ports import Ends
from binius_py.frontend import u8, u32, u64
from binius_py.protocol.readings.reading import Reading
from binius_py.protocol.tensors import eq, monomials
from binius_py.recursion import tensors
from binius_py.recursion.claims import Claim, ReadingClaim, TensorSum
from binius_py.recursion.statements import statement_sums
from binius_py.recursion.wires import Wires, assert_zero, computed, concatenate, for_proofs, zeros

of = Wires.of


class WordArithmetic:
    """Stands for `core.arithmetic.Arithmetic`, but for what only readings and openings use.

    A long sum is not computed. Its value is a hint, and `claims` notes what must be true of it.
    """

    def __init__(self, proofs: int) -> None:
        self.proofs = proofs
        self.claims: list[Claim] = []

    zeros = staticmethod(zeros)

    def mul(self, a: Any, b: Any) -> Any:
        return field.mul(a, b) if isinstance(a, int) and isinstance(b, int) else a * b

    def multiply(self, a: Any, b: Any) -> Wires:
        return of(a) * b

    def outer(self, a: Any, b: Any) -> Wires:
        return of(a)[:, None] * b

    def dot(self, matrix: Any, vector: Any) -> Wires:
        return (of(matrix).swapaxes(0, 1) * of(vector)[:, None]).sum()

    def add_at(self, target: Wires, places: Indices, values: Wires) -> None:
        target[:] = target ^ tensors.sums_by_place(places, values, len(target))

    running_products = staticmethod(tensors.running_products)

    def monomials(self, point: Point, length: int) -> Wires:
        return tensors.table(of(monomials(point)), length)

    def eq(self, point: Point, length: int) -> Wires:
        return tensors.table(of(eq(point)), length)

    def eq_at(self, point: Point, starts: Indices, log_heights: Indices) -> Wires:
        return tensors.entries(of(eq(point)), starts, log_heights)

    def eq_below(self, point: Point, bounds: Indices) -> Wires:
        return tensors.range_sums(of(eq(point)), 0 * bounds, bounds)

    def monomials_at(self, bases: Wires, point: Point) -> Wires:
        r = _array(point)[:, None]
        return (r ^ 1 ^ r * bases).product()

    def as_monomials(self, point: Point) -> tuple[list[Any], Any]:
        """A point with a 1 has no t, so it fails. That happens as often as a guess of a key."""
        if not point:
            return [], 1
        r = _array(point)
        t = computed(_as_monomials, r, shape=(len(r),))
        assert_zero(t * (r ^ 1) ^ r, "a quotient is wrong")
        return to_ints(t), (t ^ 1).product()

    def round_weights(self, challenges: Point, point: Point | None = None) -> Wires:
        r = _array(challenges)
        later = tensors.running_products((r ^ 1)[::-1])[::-1]
        before, after = later[:-1], later[1:]
        on_one = after if point is None else after ^ before ^ before * _array(point[: len(r)])
        pairs = concatenate([on_one[:, None], (before * r)[:, None]], 1)
        return concatenate([later[:1], pairs.reshape(-1, 2)])

    def conjugates(self, elements: Any) -> Any:
        if not isinstance(elements, Wires):
            return get_host().conjugates(elements)
        powers = bn.scan(_square, elements.words, length=BITS - 1)[1]
        return concatenate([elements[None], Wires(powers)]).swapaxes(0, 1)

    def transposed(self, elements: Wires) -> Wires:
        """As four blocks of 64 by 64 bits."""
        blocks = elements.words.reshape(2, 64, self.proofs, 2).transpose(3, 0, 2, 1)
        return Wires(_transpose(blocks).transpose(0, 3, 2, 1).reshape(BITS, self.proofs, 2))

    def subspace_values(self, positions: u32, log_length: int, count: int) -> Wires:
        return Wires(bn.moveaxis(_subspace_values(positions, log_length, count), -2, 0))

    def sum_public(self, ends: Ends, u: Any, buffers: Mapping[int, u8], coefficients: Wires) -> Any:
        total: Any = 0
        for batch in ends.public:
            for sums in statement_sums(batch, of(u), buffers[batch.buffer]):
                total ^= (sums * coefficients[: len(sums)]).sum()
        return total

    def read(self, reading: Reading, *vectors: Any) -> Wires:
        given = [
            tensors.fitted(of(vector), axis.variables) if axis.tensor else of(vector)
            for axis, vector in zip(reading.axes, vectors, strict=True)
        ]
        value = self._hint(lambda *known: reading.at(get_host(), *known), *given)
        self.claims.append(ReadingClaim(value, given, reading))
        return value

    def sum_monomials(self, coefficients: Wires, bases: Any, values: Wires) -> Wires:
        bases = of(bases)[: max(ceil_log2(len(values)), 1), None]
        family = concatenate([np.broadcast_to(ONE, bases.shape), bases], 1)
        value = self._hint(get_host().sum_monomials, coefficients, bases[:, 0], values)
        self.claims.append(TensorSum(value, [coefficients[None], family, values], [0, len(values)]))
        return value

    def sum_mapped(self, maps: Wires, bounds: Sequence[int], point: Point, values: Wires) -> Wires:
        """eq(point)^(2^k) is eq of the point squared k times."""

        def native(maps: Any, point: Any, values: Any) -> int:
            return get_host().sum_mapped(maps, bounds, to_ints(point), values)

        value = self._hint(native, maps, r := _array(point), values)
        powers = self.conjugates(r)[:, None]
        self.claims.append(
            TensorSum(value, [maps, concatenate([powers ^ 1, powers], 1), values], bounds)
        )
        return value

    def _hint(self, function: Any, *arrays: Wires) -> Wires:
        return Wires(for_proofs(computed(function, *arrays), self.proofs))


def _array(point: Point) -> Wires:
    return of(field.to_array(point))


def _as_monomials(point: Any) -> Any:
    return field.to_array(get_host().as_monomials(to_ints(point))[0])


def _square(x: u64, _: None) -> tuple[u64, u64]:
    return (square := bn.field_mul(x, x)), square


@bn.chip
def _transpose(rows: Annotated[u64, 64]) -> u64:
    """Swaps the off-diagonal quarters of ever smaller squares."""
    for half in (32, 16, 8, 4, 2, 1):
        upper, lower = rows.reshape(-1, 2, half).swapaxes(0, 1)
        moved = (upper >> half ^ lower) & ((1 << 64) - 1) // ((1 << half) + 1)
        rows = bn.stack([upper ^ moved << half, lower ^ moved], 1).ravel()
    return rows


@bn.chip
def _subspace_values(position: u32, log_length: int, count: int) -> u64:
    """They are linear in the position's bits. Those from `log_length` on do not count."""
    of_bits = basis.subspace_values(1 << np.arange(log_length + 1), count).swapaxes(0, 1)
    values = u64(of_bits[-1])
    for bit in range(log_length):
        values ^= bn.where(position.bit(bit), u64(of_bits[bit]), 0)
    return values
