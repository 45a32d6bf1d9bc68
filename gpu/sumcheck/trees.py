"""A shuffle's tree of products. Its short layers are the host's."""

from binius_py.core.backend import Host
from binius_py.core.field import Array, Elements, Indices
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import suits_host

MODULE = Module.from_file("sumcheck/trees.cu")
_THREADS = 256


def _launch(name: str, entries: int, *arguments: object) -> Array:
    half = entries + entries % 2
    shape = 2, half, 2
    layer = memory.Mailbox(shape) if suits_host(half) else memory.empty(shape)
    MODULE[name](blocks_for(2 * half, _THREADS), _THREADS, layer, half, entries, *arguments)
    return layer.read() if isinstance(layer, memory.Mailbox) else layer


def leaves(host: Host, left: Array, right: Array, bounds: Indices, shifts: Elements) -> Array:
    if suits_host(len(left)):
        return host.leaves(memory.download(left), memory.download(right), bounds, shifts)
    return _launch("leaves", len(left), left, right, bounds, shifts, len(shifts))


def next_layer(host: Host, below: Array) -> Array:
    entries = below.shape[1] // 2
    if suits_host(2 * entries):
        return host.next_layer(memory.download(below))
    return _launch("next_layer", entries, below)
