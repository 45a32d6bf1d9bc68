"""What the prover asks of hardware. Every operation has a model in Python ints in tests/.

The conventions are those of `arithmetic`, and one more:

- An `Array` is C-contiguous, and is the backend's own or NumPy's: an operation takes either, and
  may return either. The protocol only slices it on the first axis, reshapes it and passes it on.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from binius_py.core.arithmetic import Arithmetic
from binius_py.core.chip import Chip
from binius_py.core.field import Array, Bytes, Elements, Indices, Point
from binius_py.core.layout import Layout
from binius_py.core.ports import Ends, Ports
from binius_py.core.program import Program
from binius_py.core.tails import LaterRounds

Result = TypeVar("Result")
Rounds: TypeAlias = Generator[tuple[int, int] | LaterRounds, int, Result]
"""The prover's side of a sumcheck of Σ_i monomials(t)[i]·a[i]·b[i], lowest variable first.

With the variables before j bound, round j's polynomial is
g(X) = Σ_i monomials(t[j+1:])[i]·a(X, i)·b(X, i). The generator yields g(1) and g's coefficient of
X², is sent the challenge, and after the last one returns its result. A plain sum has t = 1.
A device may start on the first round before its message is asked for. A message may offer the
rest, as `LaterRounds`.
"""

Allocate: TypeAlias = Callable[[int], Bytes]
"""Gives so many bytes of host memory, aligned to 64."""

LaneSums: TypeAlias = Callable[[], Elements]
"""Gives each lane's inner product with the first monomials of a point. A device finds them with the
zerocheck's first rounds, and this waits for it.
"""

LaneRounds: TypeAlias = Callable[[Elements, Elements], Rounds[tuple[Array, Array]]]
"""From `columns` and `images`, the `product_rounds` over the lanes of the ring switch's weights and
of z, which may be overwritten. A row of a column weighs φ(columns[column]·eq(point)[row]), with the
point cut to the column's height, where φ is linear over GF(2) and φ(x^v) = images[v].
"""


def with_challenges(rounds: Rounds[Result]) -> Rounds[tuple[list[int], Result]]:
    challenges: list[int] = []
    try:
        message = next(rounds)
        while True:
            challenges.append((yield message))
            message = rounds.send(challenges[-1])
    except StopIteration as stop:
        return challenges, stop.value


class Tree(Protocol):
    """A Merkle tree over a codeword of N positions. Node 1 is the root, and node n has children
    2n and 2n + 1. Node N + i is the digest of position i of every lane, in lane order.
    """

    @property
    def root(self) -> bytes: ...

    def open(self, positions: Indices, nodes: Indices) -> tuple[Elements, Bytes]:
        """The leaves, shaped (positions, lanes), and the nodes' digests, shaped (nodes, 32)."""


class Backend(Protocol):
    @property
    def host(self) -> "Host":
        """Does the work that is too small to be worth a trip to a device."""

    def download(self, array: Array) -> Any:
        """The array as NumPy's."""

    def evaluate(self, program: Program, inputs: Mapping[int, Array]) -> list[Array]:
        """Runs the schedule, and returns every buffer as flat bytes, or raises FailedAssertion.

        `inputs` has the flat bytes of each private input's buffer and the initial bytes of
        STATEMENT. They are not changed.
        """

    def trace(
        self, layout: Layout, records: Sequence[Array], length: int
    ) -> tuple[Array, Array, Array]:
        """The stacked z, a and b, from the input words in each chip's records.

        a and b have `layout.size` elements. z has `length`, the extra ones zero.
        """

    def fill_random(self, out: Array, key: bytes) -> None:
        """Overwrites the elements with the output stream of keyed BLAKE3 on the empty message."""

    def commit(self, lanes: Array, log_inv_rate: int, tails: Elements | None = None) -> Tree:
        """Encodes and hashes at most 64 lanes, shaped (lanes, 2^l), which are not changed.

        A lane followed by its row of `tails`, which has at most 2^l elements, is a polynomial in
        the basis X_i. Position i of its codeword is its value at N + i, for N = 2^(l+log_inv_rate).
        """

    def add_queries(
        self, weights: Array, log_inv_rate: int, positions: Indices, coefficients: Elements
    ) -> Array:
        """weights[i] + Σ_q coefficients[q]·X_i(N + positions[q]), for i under 2^l and N as in
        `commit`. Positions increase. `weights` may be overwritten.
        """

    def grind(self, seed: bytes, bits: int) -> int:
        """The least nonce for which BLAKE3(32-byte seed ‖ 8-byte little-endian nonce), read as a
        little-endian number, has `bits` low zero bits.
        """

    def zerocheck(
        self, a: Array, b: Array, lanes: Array, point: Point
    ) -> tuple[LaneSums, Rounds[tuple[int, int]]]:
        """The sums of `lanes`, which is a & b shaped as for `fold_columns`; and the rounds for
        Σ_i monomials(point)[i]·Σ_v x^v·bit_v(a[i])·bit_v(b[i]).

        The len(point) variables of i come first, then the 7 of v, for which t_j = x^(2^j). Returns
        the two multilinears of bits at the challenges. a and b may be overwritten.
        """

    def product_rounds(
        self, a: Array, b: Array, rounds: int, point: Point | None = None
    ) -> Rounds[tuple[Array, Array]]:
        """The rounds over i for Σ_i monomials(point)[i]·Σ_k a[i, k]·b[i, k].

        a and b are shaped (n, inner), with 1 ≤ n ≤ 2^rounds and inner a power of two, and may be
        overwritten. Returns both with i bound, shaped (inner,). `point` is for inner = 1 only.
        """

    def port_values(self, ports: Ports, records: Sequence[Array], coefficients: Elements) -> Array:
        """Each port's bytes in each row, cut into elements (the last filled up with zeros) and
        combined with `coefficients`; stacked to `ports.size` elements.
        """

    def port_rounds(self, terms: Sequence[tuple[Ends, Elements]], values: Array) -> Rounds[int]:
        """The rounds for Σ weights·values, over at least one place. A place's weight is the sum of
        each term's u[number] over its rows there.

        Returns the extension of the weights at the challenges. `values` may be overwritten.
        """

    def gather(self, ends: Ends, values: Array) -> Array:
        """values[place] at each number. Every number under `ends.count` has one row, in a chip."""

    def leaves(self, left: Array, right: Array, bounds: Indices, shifts: Elements) -> Array:
        """The layer whose entry i is left[i] and right[i], each plus the shifts[s] for which
        bounds[s] ≤ i < bounds[s + 1].

        A *layer* is shaped (2, n): its even entries, and its odd ones, each as two elements. If the
        last even entry has no odd one after it, that is 1 and 1.
        """

    def next_layer(self, below: Array) -> Array:
        """The layer whose entry i is the product of entries 2i and 2i + 1, element by element."""

    def fold_columns(self, layout: Layout, lanes: Array, point: Point) -> tuple[Array, LaneRounds]:
        """Σ_row eq(point[:log_height])[row]·bit_v(column[row]), at [column, v].

        `lanes` is z, filled up with zeros and shaped (lanes, 2^l). The lane rounds come with the
        folds, since a backend may get their sums from the same pass.
        """

    def monomials(self, point: Point, length: int) -> Array:
        """The first `length` entries of monomials(point)."""

    def dot(self, matrix: Array, vector: Array) -> Elements:
        """The inner product of each row of an (n, k) matrix with k elements."""

    def add_scaled(self, x: Array, scale: int, y: Array) -> Array:
        """x + scale·y, for flat arrays of one length. x may be overwritten."""


class Host(Backend, Arithmetic, Protocol):
    """A backend on NumPy arrays, which also does the prover's small steps."""

    def evaluate(
        self, program: Program, inputs: Mapping[int, Array], allocate: Allocate | None = None
    ) -> list[Array]:
        """With `allocate`, the buffers that the schedule writes lie in one array from it."""

    def dots(self, a: Elements, b: Elements) -> Elements:
        """The inner product of a[i] and b[j] at [i, j], for matrices with rows of one length."""

    def images(self, coefficients: Elements) -> Elements:
        """Σ_k coefficients[k]·y^(2^k) at y = x^v, for k and v under 128."""

    def sum_places_by(
        self, ends: Ends, u: Elements, v: Elements, of_numbers: bool, start: int, stop: int
    ) -> Elements:
        """As `sum_places`, but row by row, and with a sum for each value of some bits: those from
        `start` up to `stop` of the number, or else of the place.
        """

    def walk_places(self, ends: Ends, u: Elements, v: Elements) -> Elements:
        """`sum_places` for each u[i] and v[i], by closed forms alone. Every run must have one."""

    def push_forward(
        self, chip: Chip, committed: Elements, one: int
    ) -> tuple[Elements, Elements, Elements]:
        """The transpose of `pull_back`, from values for the committed bits and for the constant 1.

        Gives the bits of a and then of b, shaped (columns, 256); and Σ x^v·(bit v), for each byte
        of the record and for each asserted word.
        """

    def merkle_paths(
        self, leaves: Elements, positions: Indices, siblings: Bytes, depth: int
    ) -> Bytes:
        """From what `merkle_root` takes, each leaf's own siblings, shaped (depth, leaves, 32)."""

    def grid_rounds(
        self, grid: Elements, rounds: int, point: Point | None = None
    ) -> Rounds[list[int]]:
        """The first rounds of a sumcheck, from its sums on the grid {0, 1, ∞}^rounds.

        Base-3 digit j of the grid's index is variable j, with 2 for ∞, where a multilinear is the
        sum of its values at 0 and 1. The entry is a·b there, summed with their weights over the
        later variables. `point` has the grid variables' t. Returns the challenges.
        """
