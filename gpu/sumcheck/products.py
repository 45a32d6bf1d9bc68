"""The sumcheck of a product: several rounds a trip to the device, and the tail on the host."""

from binius_py.core.backend import Array, Host, Point, Rounds
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.memory import Mailbox
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import pack, start_sums, suits_host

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
    return _to_the_end(host, DeviceRounds(a, b, rounds, point))


def bind_rows(a: Array, challenges: Point) -> Array:
    """Σ_i eq(challenges)[i]·a[i], for at most six challenges and a shaped (n, inner)."""
    rows, inner = a.shape[:2]
    out, source = memory.elements(inner), (a, None, rows * inner, inner.bit_length() - 1)
    blocks, r = blocks_for(inner, _BIND_THREADS), pack(challenges)
    MODULE["bind_rows"](blocks, _BIND_THREADS, out, inner, *source, len(challenges), r)
    return out


def _to_the_end(host: Host, device: "DeviceRounds") -> Rounds[tuple[Array, Array]]:
    a, b = yield from device.run(host)
    if not device.rounds:
        return a[0], b[0]
    a, b = memory.download(a), memory.download(b)
    return (yield from host.product_rounds(a, b, device.rounds, device.point))


class DeviceRounds:
    """The rounds before the arrays suit the host. The first grid is launched at once.

    With a point, column k also weighs monomials(inner_point)[k]. `rounds` and `point` are always
    those that are left.
    """

    def __init__(
        self, a: Array, b: Array, rounds: int, point: Point | None, inner_point: Point = ()
    ) -> None:
        self.rounds, self.point, self._inner_point = rounds, point, inner_point
        self._a, self._b, (self._rows, self._inner) = a, b, a.shape[:2]
        self._log_inner = self._inner.bit_length() - 1
        self._grid = self._start_grid()

    def run(self, host: Host) -> Rounds[tuple[Array, Array]]:
        while self._grid:
            step, point = self._step, self.point
            grid, own = self._grid.read()[: 3**step], point and point[:step]
            self._bind((yield from host.grid_rounds(grid, step, own)))
            self.rounds, self.point = self.rounds - step, point and point[step:]
            self._grid = self._start_grid()
        return self._a, self._b

    def _start_grid(self) -> Mailbox | None:
        size = self._rows * self._inner
        if not self.rounds or suits_host(size):
            return None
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
