"""The values at the ends of links, and their weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from binius_py.core.backend import Array, Host, Rounds
from binius_py.core.caching import weak_cache
from binius_py.core.field import Elements, Indices, ceil_log2, to_int
from binius_py.core.ports import Ends, Ports
from binius_py.core.runs import Runs
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import suits_host
from binius_py.gpu.sumcheck.products import DeviceRounds

MODULE = Module.from_file("sumcheck/ports.cu")
_THREADS = 256


class _DevicePorts(NamedTuple):
    """A system's ports on the device, as ports.cu reads them."""

    chips: list[int]  # those with ports
    ports: Array
    offsets: Array


def port_values(
    host: Host, ports: Ports, records: Sequence[Array], coefficients: Elements
) -> Array:
    if not ports.size:
        return np.empty((0, 2), np.uint64)
    resident = _on_device(ports)
    if suits_host(ports.size) and all(memory.on_host(records[chip]) for chip in resident.chips):
        return host.port_values(ports, records, coefficients)
    out, buffers = memory.elements(ports.size), [memory.upload(records[c]) for c in resident.chips]
    addresses = np.array([buffer.data.ptr for buffer in buffers], np.uint64)
    given = np.concatenate([coefficients.ravel(), addresses])
    described = resident.ports, len(ports.ports), resident.offsets
    blocks = blocks_for(ports.size, _THREADS)
    MODULE["port_values"](blocks, _THREADS, out, ports.size, *described, given, len(coefficients))
    return out


def port_rounds(host: Host, terms: Sequence[tuple[Ends, Elements]], values: Array) -> Rounds[int]:
    size = len(values)
    if suits_host(max(size, *(ends.count for ends, _ in terms))):
        return host.port_rounds(terms, memory.download(values))
    weights = _port_weights(terms, size)
    rounds = DeviceRounds(host, weights[:, None], values[:, None], ceil_log2(size), None)
    return _first_factor(rounds.start().to_the_end())


def _first_factor(rounds: Rounds[tuple[Array, Array]]) -> Rounds[int]:
    factor, _ = yield from rounds
    return to_int(memory.download(factor))


def _port_weights(terms: Sequence[tuple[Ends, Elements]], size: int) -> Array:
    out = memory.zeros((size, 2))
    for ends, u in terms:
        low = (len(u) + 1) // 2
        halves = memory.elements(2 << low)
        MODULE["tensor_halves"](blocks_for(2 << low, _THREADS), _THREADS, halves, u, len(u), low)
        _for_each_row("port_weights", ends, out, halves, low)
    return out


def gather(host: Host, ends: Ends, values: Array) -> Array:
    if memory.on_host(values):
        return host.gather(ends, values)
    out = memory.elements(ends.count)
    _for_each_row("gather", ends, out, values)
    return out


def _for_each_row(name: str, ends: Ends, *arguments: object) -> None:
    runs, listed, rows_before, rows = _runs_on_device(ends)
    described = runs, len(runs), listed, rows_before, rows
    MODULE[name](blocks_for(rows, _THREADS), _THREADS, *described, *arguments)


@weak_cache
def _runs_on_device(ends: Ends) -> tuple[Array, Array, Array, int]:
    """The runs, their listed places, how many rows come before each run, and all the rows."""
    table, listed = Runs.joined(list(ends.places))
    counts = table[:, 1]
    runs, places, rows_before = map(memory.resident, (table, listed, counts.cumsum() - counts))
    return runs, places, rows_before, int(counts.sum())


@weak_cache
def _on_device(ports: Ports) -> _DevicePorts:
    described, runs, first = [], [], 0
    chips: dict[int, int] = {}
    for port in ports.ports:
        table, unit = ports.layout.tables[port.table], _widest_unit(port.offsets)
        runs.append(port.offsets[::unit])
        size = ports.layout.chips[table.chip].record_size
        rows = table.first_row, table.last_row
        rank = chips.setdefault(table.chip, len(chips))
        described.append((port.start, rank, size, *rows, first, len(runs[-1]), unit))
        first += len(runs[-1])
    offsets = np.concatenate(runs).astype(np.uint32)
    arrays = np.array(described, np.uint64), offsets
    return _DevicePorts(list(chips), *map(memory.resident, arrays))


def _widest_unit(offsets: Indices) -> int:
    """The most bytes that the kernel can load at a time."""
    for unit in (16, 4):
        if len(offsets) % unit == 0:
            runs = offsets.reshape(-1, unit)
            if (runs == (runs[:, :1] & -unit) + np.arange(unit)).all():
                return unit
    return 1
