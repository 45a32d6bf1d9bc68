"""The body of a version 1 key, as release 0.1.0 wrote it. Nothing here may change."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.core import limits
from binius_py.core.chip import Chip, Node
from binius_py.core.errors import InputError
from binius_py.core.rows import RowList
from binius_py.core.span_format import Take
from binius_py.core.system import Interface, Link, Slot, Span, System
from binius_py.files.documents import load_json, read_shape, typed
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.v1 import interface_document

_COUNT = np.dtype("<u4")
_NODE = np.dtype([("op", "u1"), ("width", "u1"), ("x", "<u4"), ("y", "<u4"), ("k", "<u8")])


def write(system: System, terms: Terms) -> Iterator[bytes]:
    if system.shuffles or system.products:  # a key without them would accept false statements
        raise InputError(
            "the circuit has a shuffle or a product, which format version 1 cannot hold, so no "
            "statement of that version is the circuit's: export the key from shapes alone"
        )
    interface = json.dumps([*interface_document(system.interface), terms.demands]).encode()
    yield _counts((len(interface), len(system.constants), len(system.chips), len(system.links)))
    yield from (interface, bytes(system.constants))
    for chip, rows in zip(system.chips, system.rows, strict=True):
        yield _counts((rows, len(chip.nodes), len(chip.outputs), len(chip.assertions)))
        yield np.array([tuple(node) for node in chip.nodes], _NODE).tobytes()
        yield _counts(chip.outputs + chip.assertions)
    for link in system.links:
        yield _counts((len(link.left.rows), len(link.left.offsets)))
        for span in (link.left, link.right):
            yield _counts((span.buffer,))
            yield from map(_counts, (*span.rows.chunks(), span.offsets))


def _counts(values: npt.ArrayLike) -> bytes:
    return np.asarray(values, _COUNT).tobytes()


def read(take: Take) -> tuple[System, Terms]:
    def array(dtype: np.dtype[Any], count: int) -> npt.NDArray[Any]:
        return np.frombuffer(take(dtype.itemsize * count), dtype)

    def counts(count: int) -> tuple[int, ...]:
        return tuple(array(_COUNT, count).tolist())

    interface_size, constants_size, chip_count, link_count = counts(4)
    document = load_json(bytes(take(interface_size)), "the key's interface")
    interface, demands = _read_interface(document)
    constants = bytes(take(constants_size))
    chips, rows, links = [], [], []
    for _ in range(chip_count):
        height, nodes, outputs, assertions = counts(4)
        limits.check(nodes, limits.NODES, "operations in a chip")
        code = tuple(Node(*node) for node in array(_NODE, nodes).tolist())
        chips.append(Chip(code, counts(outputs), counts(assertions)))
        rows.append(height)
    for _ in range(link_count):
        shape, spans = counts(2), []
        for _ in range(2):
            (buffer,) = counts(1)
            numbers, offsets = (array(_COUNT, n) for n in shape)
            spans.append(Span(buffer, RowList(numbers), offsets.astype(np.int64)))
        links.append(Link(*spans))
    system = System(interface, tuple(chips), tuple(rows), tuple(links), constants)
    return system, Terms(1, demands=demands)


def _read_interface(document: Any) -> tuple[Interface, tuple[str, ...]]:
    def items(value: Any, count: int) -> list[Any]:
        if len(typed(value, list, "each part of the key's interface")) != count:
            raise InputError("the key's interface is malformed")
        return value

    def slot(entry: Any) -> Slot:
        name, width, shape = items(entry, 3)
        name, width = typed(name, str, "a name"), typed(width, int, "a width")
        return Slot(name, width, read_shape(shape, "a shape in the key"))

    def constant(entry: Any) -> tuple[str, int]:
        name, value = items(entry, 2)
        return typed(name, str, "a name"), typed(value, int, "a constant")

    *groups, numbers, demanded = (
        typed(part, list, "each part of the key's interface") for part in items(document, 5)
    )
    private, public, outputs = (tuple(map(slot, group)) for group in groups)
    demands = tuple(typed(name, str, "a name") for name in demanded)
    return Interface(private, public, outputs, tuple(map(constant, numbers))), demands
