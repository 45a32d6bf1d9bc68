"""What the verifier computes with: arrays of field elements, on the host.

Every operation has a model in Python ints in tests/. Conventions:

- Shapes leave out the last axis of two that every array of elements has. Arrays may be strided and
  read-only.
- Variable j of a multilinear is bit j of its index. Entries past an array's end are zero.
- eq(r)[i] is the product of r_j over the set bits j of i, and of 1 + r_j over the clear ones.
- monomials(t)[i] is the product of t_j over the set bits j of i.
- A tensor is contiguous and shaped (variables, 2). Its entry i is the product over j of
  tensor[j, bit j of i]. It has enough variables for every index at which it is read.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

from binius_py.core.chip import Chip
from binius_py.core.field import Bytes, Elements, Indices, Point
from binius_py.core.ports import Ends

NODE_KEY = b"binius-py 1 Merkle tree node key"
"""A leaf's digest is plain BLAKE3. An inner node's is keyed BLAKE3 of its two children's."""


class Arithmetic(Protocol):
    def empty(self, *shape: int) -> Elements:
        """Elements with unspecified values."""

    def zeros(self, count: int) -> Elements: ...

    def mul(self, a: int, b: int) -> int:
        """The product of two scalars."""

    def multiply(self, a: Elements, b: Elements) -> Elements:
        """Elementwise products, with NumPy's broadcasting."""

    def outer(self, a: Elements, b: Elements) -> Elements:
        """a[i]·b[j] at [i, j], for flat arrays."""

    def dot(self, matrix: Elements, vector: Elements) -> Elements:
        """The inner product of each row of an (n, k) matrix with k elements."""

    def combine(self, matrix: Elements, vector: Elements) -> Elements:
        """The sum of the rows of an (n, k) matrix, weighted by n elements."""

    def add_at(self, target: Elements, places: Indices, values: Elements) -> None:
        """Adds values[i] to target[places[i]], in place. Places may repeat."""

    def transposed(self, elements: Elements) -> Elements:
        """Of 128 elements: bit v of element w is bit w of elements[v]."""

    def sum_mapped(
        self, maps: Elements, bounds: Sequence[int], point: Point, values: Elements
    ) -> int:
        """Σ φ(eq(point)[i])·values[i], where φ(y) = Σ_k maps[h, k]·y^(2^k), with k under 128, for
        the i from bounds[h] up to bounds[h + 1].
        """

    def running_products(self, factors: Elements) -> Elements:
        """From shape (n, k), shape (n + 1, k): row i is the product of the rows before i."""

    def monomials(self, point: Point, length: int) -> Elements:
        """The first `length` entries of monomials(point)."""

    def monomials_at(self, bases: Elements, point: Point) -> Elements:
        """The extension of monomials(bases[:, i]) at the point, for each i."""

    def sum_monomials(self, coefficients: Elements, bases: Elements, values: Elements) -> int:
        """Σ coefficients[i]·⟨monomials(bases[:, i]), values⟩, for at least one value."""

    def subspace_values(self, positions: Indices, log_length: int, count: int) -> Elements:
        """W_j(2^log_length + positions[i]) at [j, i], for j under `count`."""

    def eq(self, point: Point, length: int) -> Elements:
        """The first `length` entries of eq(point)."""

    def eq_at(self, point: Point, starts: Indices, log_heights: Indices) -> Elements:
        """eq(point[h:])[start >> h] for each start and its log height h."""

    def eq_below(self, point: Point, bounds: Indices) -> Elements:
        """The sum of the first `bound` entries of eq(point), for each bound up to their number."""

    def as_monomials(self, point: Point) -> tuple[Point, int]:
        """t and c, for which monomials(t) = c·eq(point). All are 0 if the point has a 1."""

    def conjugates(self, elements: Elements) -> Elements:
        """elements[i]^(2^k) at [i, k], for k under 128."""

    def round_weights(self, challenges: Point, point: Point | None = None) -> Elements:
        """A sumcheck's claim out, as weights on its claim in and then on each round's messages."""

    def sum_places(self, ends: Ends, u: Elements, v: Elements) -> int:
        """Σ u[number]·v[place] over the rows of the ends in chips, for two tensors."""

    def sum_public(
        self, ends: Ends, u: Elements, buffers: Mapping[int, bytes], coefficients: Elements
    ) -> int:
        """Σ u[number]·(the row's bytes, cut into elements and combined) over the public ends."""

    def pull_back(
        self,
        chip: Chip,
        columns: Elements,
        a_bits: Elements,
        b_bits: Elements,
        record: Elements,
        assertions: Elements,
        out: Elements,
    ) -> int:
        """Writes a combination of a row's bits as weights on its committed bits, plus a constant.

        Bit v of column c weighs columns[c]·a_bits[v] in a, and columns[c]·b_bits[v] in b. Bit v of
        byte i of the record weighs record[i]·x^v, and bit v of asserted word i assertions[i]·x^v.
        The weights go to `out`, which is contiguous and shaped (columns, 128).
        """

    def distinct(self, draws: bytes, mask: int) -> tuple[Indices, Indices]:
        """Each draw has 4 bytes, whose bits under the mask are a position. Gives the distinct
        positions in increasing order, and each draw's place among them.
        """

    def sibling_nodes(self, positions: Indices, depth: int) -> Indices:
        """The nodes that the paths from leaves at increasing positions need and do not pass
        through, from the leaves' level up, and from left to right in a level.
        """

    def merkle_root(
        self, leaves: Elements, positions: Indices, siblings: Bytes, depth: int
    ) -> bytes:
        """The root that leaves at increasing positions lead to.

        `siblings` has the digests of `sibling_nodes`.
        """
