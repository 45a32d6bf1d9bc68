"""The sumcheck of a product: several rounds a trip to the device, and the last on the host. Or, if
the prover takes the offer of a tail, all that are left in one trip.
"""

from collections.abc import Iterator

from binius_py.core.backend import Array, Host, Point, Rounds
from binius_py.core.tails import LaterRounds
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.memory import Mailbox
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import pack, start_sums, suits_host
from binius_py.gpu.sumcheck import tails

MODULE = Module.from_file("sumcheck/products.cu")

_GRID_THREADS = 288
_BIND_THREADS = 256
_TILE_CUBES = 32
# A grid of three variables keeps pace with memory. Larger ones save trips, for smaller arrays.
_STREAMING_ELEMENTS = 1 << 21
_WIDE_GRID_ELEMENTS = 1 << 19


def product_rounds(
    host: Host, a: Array, b: Array, rounds: int, point: Point | None = None
) -> Rounds[tuple[Array, Array]]:
    if memory.on_host(a) and memory.on_host(b) and suits_host(a.size // 2):
        return host.product_rounds(a, b, rounds, point)
    return DeviceRounds(host, a, b, rounds, point).to_the_end()


def bind_rows(a: Array, challenges: Point) -> Array:
    """Σ_i eq(challenges)[i]·a[i], for at most six challenges and a shaped (n, inner)."""
    rows, inner = a.shape[:2]
    out, source = memory.elements(inner), (a, None, rows * inner, inner.bit_length() - 1)
    blocks, r = blocks_for(inner, _BIND_THREADS), pack(challenges)
    MODULE["bind_rows"](blocks, _BIND_THREADS, out, inner, *source, len(challenges), r)
    return out


class DeviceRounds:
    """The rounds before the arrays suit the host.

    With a point, column k also weighs monomials(inner_point)[k]. `rounds` and `point` are always
    those that are left.
    """

    def __init__(
        self,
        host: Host,
        a: Array,
        b: Array,
        rounds: int,
        point: Point | None,
        inner_point: Point = (),
    ) -> None:
        self._host, self.rounds, self.point, self._inner_point = host, rounds, point, inner_point
        self._a, self._b, (self._rows, self._inner) = a, b, a.shape[:2]
        self._log_inner = self._inner.bit_length() - 1
        self._grid: Mailbox | None = None

    def start(self) -> "DeviceRounds":
        """Launches the first grid at once, for rounds that will not run alone."""
        if self._on_device:
            self._grid = self._start_grid()
        return self

    def to_the_end(self) -> Rounds[tuple[Array, Array]]:
        a, b = yield from self.run()
        if not self.rounds:
            return a[0], b[0]
        a, b = memory.download(a), memory.download(b)
        return (yield from self._host.product_rounds(a, b, self.rounds, self.point))

    def run(self) -> Rounds[tuple[Array, Array]]:
        while self._on_device:
            offers = not self._grid and self._rows * self._inner <= tails.LONGEST
            yield from self._offer(self._trip()) if offers else self._trip()
        return self._a, self._b

    @property
    def _on_device(self) -> bool:
        return self.rounds > 0 and not suits_host(self._rows * self._inner)

    def _offer(self, trip: Rounds[None]) -> Rounds[None]:
        def first_message() -> Iterator[int]:
            yield from next(trip)

        tail = LaterRounds(first_message(), self.rounds, self._run_tail, tails.MOST_BITS)
        challenge = yield tail
        if tail.taken:
            for _ in range(tail.rounds - 1):
                yield 0, 0
            return
        try:
            while True:
                challenge = yield trip.send(challenge)
        except StopIteration:
            return

    def _run_tail(self, sent: bytearray, state: bytearray, bits: int) -> list[int]:
        t = None if self.point is None else [*self._inner_point, *self.point]
        challenges, both = tails.run(self._a, self._b, self.rounds, t, sent, state, bits)
        self._a, self._b, self.rounds, self.point = both[0], both[1], 0, self.point and []
        return challenges

    def _trip(self) -> Rounds[None]:
        grid, self._grid = self._grid or self._start_grid(), None
        step, point = self._step, self.point
        own = point and point[:step]
        self._bind((yield from self._host.grid_rounds(grid.read()[: 3**step], step, own)))
        self.rounds, self.point = self.rounds - step, point and point[step:]

    def _start_grid(self) -> Mailbox:
        size = self._rows * self._inner
        self._a, self._b = memory.upload(self._a), memory.upload(self._b)
        most = 3 if size > _STREAMING_ELEMENTS else 4 if size > _WIDE_GRID_ELEMENTS else 6
        self._step = step = min(most, self.rounds)
        digits = 3 if step < 4 else 4
        outer = max(step - digits, 0)
        tiles = blocks_for(blocks_for(self._rows, 1 << step) * self._inner, _TILE_CUBES)
        kernel = MODULE[f"product_grid{digits}"]
        blocks = 3**outer * min(tiles, kernel.resident_blocks(_GRID_THREADS) // 3**outer or 1)
        weighted = self.point is not None
        t = b"" if self.point is None else pack([*self._inner_point, *self.point[step:]])
        arguments = self._a, self._b, size, self._log_inner, tiles, outer, int(weighted), t
        return start_sums(kernel, blocks, _GRID_THREADS, 3 ** (digits + outer), *arguments)

    def _bind(self, challenges: Point) -> None:
        source = self._a, self._b, self._rows * self._inner, self._log_inner
        self._rows = blocks_for(self._rows, 1 << self._step)
        size, shape = self._rows * self._inner, (2, self._rows, self._inner, 2)
        out = Mailbox(shape) if suits_host(size) else memory.empty(shape)
        grid = blocks_for(size, _BIND_THREADS), 2
        MODULE["bind_rows"](grid, _BIND_THREADS, out, size, *source, self._step, pack(challenges))
        both = out.read() if isinstance(out, Mailbox) else out
        self._a, self._b = both[0], both[1]
