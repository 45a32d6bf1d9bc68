"""A circuit with its inputs: checked, compiled, and ready to run on a backend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from binius_py.backends import get_card
from binius_py.core.backend import Array, Backend
from binius_py.core.definition import require_circuit
from binius_py.core.errors import InputError
from binius_py.core.program import FailedAssertion
from binius_py.core.system import FIRST_CHIP, STATEMENT
from binius_py.core.values import (
    DTYPES,
    as_constant,
    as_host_words,
    as_mapping,
    as_words,
    check_names,
    on_device,
    written,
)
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit, Compiled
from binius_py.frontend.tracing.hiding import hints_may_show_values

Inputs = Mapping[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Job:
    compiled: Compiled
    arrays: Mapping[str, Array]

    @classmethod
    def of(cls, circuit: Circuit, inputs: Inputs) -> "Job":
        return cls.of_words(circuit, *convert_inputs(circuit, inputs))

    @classmethod
    def of_words(
        cls, circuit: Circuit, arrays: Mapping[str, Array], constants: Mapping[str, int]
    ) -> "Job":
        """From what `convert_inputs` gives."""
        shapes = {name: array.shape for name, array in arrays.items()}
        return cls(circuit.compile(shapes, constants), arrays)

    @property
    def on_device(self) -> bool:
        return not all(isinstance(array, np.ndarray) for array in self.arrays.values())

    def evaluate(self, backend: Backend, show_values: bool) -> tuple[Statement, Sequence[Array]]:
        """The statement and each chip's records. Raises Unsatisfied if an assertion fails."""
        system, interface = self.compiled.system, self.compiled.system.interface
        public = {slot.name: self.arrays[slot.name] for slot in interface.public}
        known = b"".join(array.tobytes() for array in public.values())
        inputs = {STATEMENT: np.frombuffer(known.ljust(interface.statement_size, b"\0"), np.uint8)}
        for name, buffer in self.compiled.private_buffers.items():
            array = self.arrays[name]
            if backend is backend.host and not isinstance(array, np.ndarray):
                array = array.get()
            inputs[buffer] = array.reshape(-1).view(np.uint8)

        try:
            with hints_may_show_values(show_values):
                memory = backend.evaluate(self.compiled.program, inputs)
        except FailedAssertion as failure:
            error = self.compiled.explain(failure, show_values)
        else:
            data, start, outputs = backend.download(memory[STATEMENT]), len(known), {}
            for slot in interface.outputs:
                words = data[start : start + slot.nbytes].copy().view(DTYPES[slot.width])
                outputs[slot.name], start = words.reshape(slot.shape), start + slot.nbytes
            private = {slot.name: slot.shape for slot in interface.private}
            constants = dict(interface.constants)
            statement = Statement(system.digest.hex(), constants, private, public, outputs)
            return statement, memory[FIRST_CHIP : FIRST_CHIP + len(system.chips)]
        # Raised outside the handler: the failure holds secrets, and must not be chained.
        raise error


def convert_inputs(circuit: Circuit, inputs: Inputs) -> tuple[dict[str, Array], dict[str, int]]:
    """The word arrays and the constants, defaults included."""
    require_circuit(circuit)
    inputs = as_mapping("inputs", inputs)
    check_names(inputs, (p.name for p in circuit.parameters), f"an input of {circuit.name}")
    arrays, constants = {}, {}
    for parameter in circuit.parameters:
        name, value = parameter.name, inputs.get(parameter.name, parameter.default)
        if value is None:
            raise InputError(f"{circuit.name} needs the input {name!r}")
        if parameter.kind == "constant":
            constants[name] = as_constant(name, value)
        else:
            arrays[name] = _words(name, value, parameter.width, parameter.kind == "private")
    return arrays, constants


def _words(name: str, value: Any, width: int, private: bool) -> Array:
    """A private array on the GPU stays there, if kernels can read it as it is."""
    if on_device(value):
        card, value = get_card(), written(value)
        card.require_local(repr(name), value)
        if private and value.dtype == DTYPES[width] and value.flags.c_contiguous:
            return value
    return (as_words if private else as_host_words)(name, value, width)
