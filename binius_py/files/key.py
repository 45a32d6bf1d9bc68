"""A compiled circuit as plain data, so that a verifier needs none of the prover's code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
from blake3 import blake3

from binius_py.core import limits
from binius_py.core.chip import WIDTHS, Chip, Node
from binius_py.core.definition import Definition, Parameter, require_circuit
from binius_py.core.errors import CircuitError, InputError, InvalidProof
from binius_py.core.rows import RowList
from binius_py.core.system import Interface, Link, Slot, Span, System
from binius_py.core.validation import validate
from binius_py.core.values import as_bytes, as_mapping
from binius_py.files.documents import load_json, read_shape, typed
from binius_py.files.shapes import Shapes, as_shapes, check_shapes, single_words
from binius_py.files.statement import Statement
from binius_py.protocol.plan import plan_of

MAGIC = b"BNVKEY\0\n"
FORMAT_VERSION = 1
MAX_BYTES = 1 << 30

_COUNT = np.dtype("<u4")
_NODE = np.dtype([("op", "u1"), ("width", "u1"), ("x", "<u4"), ("y", "<u4"), ("k", "<u8")])


@dataclass(frozen=True, eq=False)
class VerifyingKey:
    """One circuit at one set of shapes and constants. `verify` takes it in place of the circuit.

    A key decides which statements are true, so get it, or its `identity`, from a source that you
    trust as much as you would the circuit's code.
    """

    system: System
    demands: tuple[str, ...] = ()
    """The public inputs and outputs that the circuit demands. A key fixes its constants."""
    batch: bool = False
    """Whether the first axis is independent rows, so that the key may verify a bundle's parts."""

    @classmethod
    def of(
        cls,
        circuit: Definition,
        statement: Statement | Shapes | None = None,
        constants: Mapping[str, int] | None = None,
        *,
        shapes: Shapes | None = None,
    ) -> "VerifyingKey":
        """For these shapes of the inputs and these constants. A statement supplies the rest, but no
        shape that `verify` would refuse and no demanded constant. Shapes may stand in its place.
        """
        require_circuit(circuit)
        parameters = circuit.parameters
        shapes = as_shapes(shapes, parameters)
        constants = as_mapping("constants", {} if constants is None else constants)
        for p in parameters:
            if p.kind == "constant" and p.name in circuit.demands and p.name not in constants:
                raise InputError(
                    f"what the circuit proves depends on {p.name!r}: give the value that you "
                    f"expect, as constants={{{p.name!r}: ...}} ({p.name}=... on the command line)"
                )
        if isinstance(statement, Statement):
            try:
                check_shapes(parameters, statement, shapes)
            except InvalidProof as error:
                raise InputError(str(error)) from None
            shapes, constants = statement.shapes, {**statement.constants, **constants}
        else:
            shapes = {**single_words(parameters), **as_shapes(statement, parameters), **shapes}
        system = circuit.system(shapes, constants)
        stated = system.interface.public + system.interface.outputs
        demands = tuple(slot.name for slot in stated if slot.name in circuit.demands)
        return cls(system, demands, _is_batch(circuit, shapes, constants))

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """As a circuit's, with every shape fixed."""
        interface = self.system.interface
        return (
            *(Parameter(s.name, "private", s.width, s.shape) for s in interface.private),
            *(Parameter(s.name, "public", s.width, s.shape) for s in interface.public),
            *(Parameter(name, "constant", default=value) for name, value in interface.constants),
        )

    @property
    def fingerprint(self) -> str:
        """As in the statements that the key verifies. It covers neither `demands` nor `batch`."""
        return self.system.digest.hex()

    @property
    def identity(self) -> str:
        """A hash of all of the key. Keys with one identity accept just the same proofs."""
        terms = json.dumps([sorted(set(self.demands)), self.batch]).encode()
        hasher = blake3(self.system.digest + terms, derive_key_context="binius-py key identity")
        return hasher.hexdigest()

    def __repr__(self) -> str:
        return f"<VerifyingKey {self.identity}>"

    def to_bytes(self) -> bytes:
        """Format version 1 has no room for `batch`, so the key that is read back lacks it."""
        system = self.system
        interface = json.dumps([*system.interface, self.demands]).encode()
        sizes = (len(interface), len(system.constants), len(system.chips), len(system.links))
        parts = [MAGIC, _counts((FORMAT_VERSION, *sizes)), interface, bytes(system.constants)]
        for chip, rows in zip(system.chips, system.rows, strict=True):
            parts += [
                _counts((rows, len(chip.nodes), len(chip.outputs), len(chip.assertions))),
                np.array([tuple(node) for node in chip.nodes], _NODE).tobytes(),
                _counts(chip.outputs + chip.assertions),
            ]
        for link in system.links:
            parts.append(_counts((len(link.left.rows), len(link.left.offsets))))
            for span in (link.left, link.right):
                parts += [
                    _counts((span.buffer,)),
                    _counts(span.rows.listed()),
                    _counts(span.offsets),
                ]
        limits.check(sum(map(len, parts)) + len(system.digest), MAX_BYTES, "bytes in the key")
        return b"".join([*parts, system.digest])

    @classmethod
    def from_bytes(cls, data: bytes) -> "VerifyingKey":
        """Raises InputError if it is malformed or damaged."""
        data = as_bytes("key", data)
        limits.check(len(data), MAX_BYTES, "bytes in the key")
        if not data.startswith(MAGIC):
            raise InputError("this is not a binius-py key")
        reader = _Reader(data, len(MAGIC))
        (version,) = reader.counts(1)
        if version != FORMAT_VERSION:
            raise InputError(
                f"the key has format version {version}, and this release reads {FORMAT_VERSION}"
            )
        system, demands = _read_system(reader)
        validate(system)
        if data[reader.position :] != system.digest:
            raise InputError("the key is damaged: it does not end with its own fingerprint")
        plan_of(system)  # refuses a witness that is too large
        return cls(system, demands)


def _is_batch(circuit: Definition, shapes: Shapes, constants: Mapping[str, int]) -> bool:
    """A circuit that is declared a batch may still be none at some shapes, as one message is."""
    try:
        circuit.check_batch(shapes, constants)
    except (CircuitError, InputError):
        return False
    return True


def _counts(values: npt.ArrayLike) -> bytes:
    return np.asarray(values, _COUNT).tobytes()


class _Reader:
    def __init__(self, data: bytes, position: int) -> None:
        self.data, self.position = data, position

    def array(self, dtype: np.dtype[Any], count: int) -> npt.NDArray[Any]:
        start, self.position = self.position, self.position + dtype.itemsize * count
        if self.position > len(self.data):
            raise InputError("the key ends before all that it claims to hold")
        return np.frombuffer(self.data, dtype, count, start)

    def counts(self, count: int) -> tuple[int, ...]:
        return tuple(self.array(_COUNT, count).tolist())

    def bytes(self, count: int) -> bytes:
        return self.array(np.dtype("u1"), count).tobytes()


def _read_system(reader: _Reader) -> tuple[System, tuple[str, ...]]:
    interface_size, constants_size, chip_count, link_count = reader.counts(4)
    interface, demands = _read_interface(
        load_json(reader.bytes(interface_size), "the key's interface")
    )
    constants = reader.bytes(constants_size)
    chips, rows, links = [], [], []
    for _ in range(chip_count):
        height, nodes, outputs, assertions = reader.counts(4)
        limits.check(nodes, limits.NODES, "operations in a chip")
        code = tuple(Node(*node) for node in reader.array(_NODE, nodes).tolist())
        chips.append(Chip(code, reader.counts(outputs), reader.counts(assertions)))
        rows.append(height)
    for _ in range(link_count):
        shape, spans = reader.counts(2), []
        for _ in range(2):
            (buffer,) = reader.counts(1)
            numbers, offsets = (reader.array(_COUNT, n) for n in shape)
            spans.append(Span(buffer, RowList(numbers), offsets.astype(np.int64)))
        links.append(Link(*spans))
    return System(interface, tuple(chips), tuple(rows), tuple(links), constants), demands


def _read_interface(document: Any) -> tuple[Interface, tuple[str, ...]]:
    def items(value: Any, count: int) -> list[Any]:
        if len(typed(value, list, "each part of the key's interface")) != count:
            raise InputError("the key's interface is malformed")
        return value

    def slot(entry: Any) -> Slot:
        name, width, shape = items(entry, 3)
        if typed(width, int, "a width") not in WIDTHS:
            raise InputError("the key's interface has an unknown width")
        return Slot(typed(name, str, "a name"), width, read_shape(shape, "a shape in the key"))

    def constant(entry: Any) -> tuple[str, int]:
        name, value = items(entry, 2)
        return typed(name, str, "a name"), typed(value, int, "a constant")

    *groups, numbers, demanded = (
        typed(part, list, "each part of the key's interface") for part in items(document, 5)
    )
    private, public, outputs = (tuple(map(slot, group)) for group in groups)
    constants = tuple(map(constant, numbers))
    for group in (private + public + constants, outputs):
        if len({entry[0] for entry in group}) != len(group):
            raise InputError("the key's interface has a name twice")
    demands = tuple(typed(name, str, "a name") for name in demanded)
    if not {slot.name for slot in public + outputs}.issuperset(demands):
        raise InputError("the key demands a value that is not a public input or an output")
    return Interface(private, public, outputs, constants), demands
