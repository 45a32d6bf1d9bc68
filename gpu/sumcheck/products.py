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
# A grid of three variables keeps pace with memory. One of four saves trips, for smaller arrays.
_STREAMING_ELEMENTS = 1 << 21


def product_rounds(
    host: Host, a: Array, b: Array, rounds: int, point: Point | None = None
) -> Rounds[tuple[Array, Array]]:
    return _to_the_end(host, DeviceRounds(a, b, rounds, point))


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
        digits = 3 if size > _STREAMING_ELEMENTS or self.rounds < 4 else 4
        self._step = step = min(digits, self.rounds)
        tiles = blocks_for(blocks_for(self._rows, 1 << step) * self._inner, _TILE_CUBES)
        kernel = MODULE[f"product_grid{digits}"]
        blocks = min(tiles, kernel.resident_blocks(_GRID_THREADS))
        t = b"" if self.point is None else pack([*self._inner_point, *self.point[step:]])
        arguments = self._a, self._b, size, self._log_inner, tiles, int(self.point is not None), t
        return start_sums(kernel, blocks, _GRID_THREADS, 3**digits, *arguments)

    def _bind(self, challenges: Point) -> None:
        source = self._a, self._b, self._rows * self._inner, self._log_inner
        self._rows = blocks_for(self._rows, 1 << self._step)
        size, shape = self._rows * self._inner, (2, self._rows, self._inner, 2)
        out = Mailbox(shape) if suits_host(size) else memory.empty(shape)
        grid = blocks_for(size, _BIND_THREADS), 2
        MODULE["bind_rows"](grid, _BIND_THREADS, out, size, *source, self._step, pack(challenges))
        both = out.read() if isinstance(out, Mailbox) else out
        self._a, self._b = both[0], both[1]
