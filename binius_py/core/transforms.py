"""What `binius_py.ntt`, `field` and `blocks` ask of hardware. The models are in tests/.

Conventions:

- Arrays are the backend's own, C-contiguous, aligned, not empty, and of the field's dtype. Shapes
  leave out `Field.element_shape`. A source may be read-only.
- A target either is its source's very memory or does not overlap it.
- `forward` and `inverse` take elements in the field's own basis, and convert as they go. The other
  operations take them in its polynomial basis, and use only `Field.bits`.
"""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from binius_py.core.backend import Array
from binius_py.core.domains import Field


class Division(NamedTuple):
    """Each run of 2^(high+1) coefficients is divided by x^(2^high) + x^(2^low), for low < high, and
    replaced by the remainder and then the quotient. That is, a[i - 2^high + 2^low] ^= a[i] for i
    from 2^(high+1) - 1 down to 2^high. It mixes only entries whose indexes differ in `bits`.
    """

    high: int
    low: int
    scale: int = 1
    """Multiplies the quotient: after the division, or before it is undone. It is 1 unless low is
    high - 1.
    """

    @property
    def bits(self) -> int:
        return (2 << self.high) - (1 << self.low)


FactorRounds: TypeAlias = Generator[list[int], int, Sequence[Array]]
"""The prover's side of a sumcheck of Σ_i Π_k f_k[i], for d factors, highest variable first.

For each round's polynomial g, it yields g(1) .. g(m - 1) and the coefficient of X^d, where m is
max(d, 2), and is sent the challenge. The first round has g(0) in front. It returns the factors with
all but the last variable bound, which have two entries each.
"""


class Transforms(Protocol):
    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array: ...

    def upload(self, array: Any) -> Array:
        """A C-contiguous NumPy array as the backend's own, which may share its memory."""

    def download(self, array: Array) -> Any:
        """The array as NumPy's, which may share its memory."""

    def forward(self, field: Field, source: Array, target: Array, start: int) -> None:
        """target[r, p] = Σ_i source[r, i]·X_i(start + p), for shapes (rows, n) and (rows, N).

        n ≤ N are powers of two, N divides `start`, and `start` may have all of the field's bits:
        `Field.subspace_values` gives its share of the twiddles.
        """

    def inverse(self, field: Field, source: Array, target: Array, start: int) -> None:
        """Undoes `forward`, for n = N."""

    def linear_map(
        self, field: Field, images: tuple[int, ...], source: Array, target: Array
    ) -> None:
        """Each element becomes the sum of images[b] over its set bits b. The arrays are flat."""

    def multiply(self, field: Field, a: Array, b: Array, target: Array) -> None:
        """target[i] = a[i]·b[i mod len(b)], for flat arrays. len(b) divides len(a)."""

    def power(self, field: Field, source: Array, exponent: int, target: Array) -> None:
        """Raises flat elements to an exponent in 0 .. 2^bits - 1, with 0^0 = 1."""

    def invert(self, field: Field, source: Array, target: Array) -> None:
        """The reciprocals of flat elements, none of them zero."""

    def divide(self, field: Field, array: Array, steps: tuple[Division, ...], undo: bool) -> None:
        """Makes the divisions in order, in place in an array shaped (rows, n); or undoes them, last
        first. n is a power of two, above every 2^high.
        """

    def factor_rounds(self, factors: Sequence[Array]) -> FactorRounds:
        """For flat arrays of ghash128, of one length 2^n with n ≥ 1. They are not changed."""
