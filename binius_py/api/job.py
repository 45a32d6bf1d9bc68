"""A circuit with its inputs: checked, compiled, and ready to run on a backend."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.backends import get_card
from binius_py.core.backend import Array, Backend
from binius_py.core.definition import Parameter, require_circuit
from binius_py.core.errors import InputError
from binius_py.core.program import FailedAssertion
from binius_py.core.system import FIRST_CHIP, NEWEST_VERSION, STATEMENT
from binius_py.core.values import (
    as_bytes,
    as_constant,
    as_host_words,
    as_mapping,
    check_names,
    input_words,
    on_device,
    written,
)
from binius_py.core.word_types import WordType
from binius_py.files.shapes import Shapes
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit, Compiled
from binius_py.frontend.language.circuits import SHOW_VALUES
from binius_py.frontend.tracing.hiding import hints_may_show_values
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.base import LEAST_SECURITY, Terms, as_security
from binius_py.protocol.formats.versions import fingerprint
from binius_py.protocol.plan import plan_of
from binius_py.protocol.prover import choose_levels

Inputs = Mapping[str, Any]


@dataclass(frozen=True)
class Settings:
    """The caller's choices, which go with a job to whichever worker proves it."""

    backend: str = "auto"
    context: bytes = b""
    security: int = LEAST_SECURITY
    small: bool = False

    @classmethod
    def of(cls, backend: str, context: bytes, security: int, small: bool) -> "Settings":
        return cls(backend, as_bytes("context", context), as_security(security), bool(small))


_DEFAULTS = Settings()


@dataclass(frozen=True, eq=False, repr=False)
class Chain(ABC):
    """What `prepare` gives for work that takes many proofs, each at these shapes and constants."""

    shapes: Shapes
    constants: Mapping[str, int]
    outputs: Mapping[str, npt.NDArray[Any]]

    @abstractmethod
    def prove(self, job: "Job", options: dict[str, Any]) -> bytes:
        """`options` say where, as in `prove_many`."""


@dataclass(frozen=True, eq=False, repr=False)
class Job:
    """With a `chain`, `compiled` is each of its segments, and there are no arrays."""

    compiled: Compiled
    arrays: Mapping[str, Array]
    terms: Terms
    settings: Settings
    chain: Chain | None = None

    @classmethod
    def of(
        cls,
        circuit: Circuit,
        inputs: Inputs,
        settings: Settings = _DEFAULTS,
        show_values: bool = False,
    ) -> "Job":
        return cls.of_words(circuit, *convert_inputs(circuit, inputs), settings, show_values)

    @classmethod
    def of_words(
        cls,
        circuit: Circuit,
        arrays: Mapping[str, Array],
        constants: Mapping[str, int],
        settings: Settings,
        show_values: bool = False,
    ) -> "Job":
        """From what `convert_inputs` gives."""
        chain = None
        if circuit.prepare:
            prepared = call_on_host(circuit.prepare, arrays, constants, show_values)
            if isinstance(prepared, Chain):
                chain, arrays, constants = prepared, {}, prepared.constants
            else:
                arrays, constants = _converted(circuit.name, circuit.parameters, prepared)
        shapes = chain.shapes if chain else {name: array.shape for name, array in arrays.items()}
        compiled = circuit.compile(shapes, constants)
        terms = Terms.of(circuit, compiled.interface, NEWEST_VERSION, settings.security)
        return cls(compiled, arrays, terms, settings, chain)

    @property
    def levels(self) -> Sequence[Level]:
        return choose_levels(plan_of(self.compiled.system), self.terms, self.settings.small)

    @property
    def on_device(self) -> bool:
        return not all(isinstance(array, np.ndarray) for array in self.arrays.values())

    def evaluate(self, backend: Backend, show_values: bool) -> tuple[Statement, Sequence[Array]]:
        """The statement and each chip's records. Raises Unsatisfied if an assertion fails."""
        if self.chain:
            return self._statement(self.chain.outputs), ()
        system, interface = self.compiled.system, self.compiled.system.interface
        known = b"".join(self.arrays[slot.name].tobytes() for slot in interface.public)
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
                words = data[start : start + slot.nbytes].copy().view(slot.word.dtype)
                outputs[slot.name], start = words.reshape(slot.shape), start + slot.nbytes
            return self._statement(outputs), memory[FIRST_CHIP : FIRST_CHIP + len(system.chips)]
        # Raised outside the handler: the failure holds secrets, and must not be chained.
        raise error

    def _statement(self, outputs: Mapping[str, npt.NDArray[Any]]) -> Statement:
        system, (version, security, _) = self.compiled.system, self.terms
        private = {slot.name: slot.shape for slot in system.interface.private}
        public = {slot.name: self.arrays[slot.name] for slot in system.interface.public}
        digest, constants = fingerprint(system, self.terms).hex(), dict(system.interface.constants)
        return Statement(digest, constants, private, public, outputs, version, security)


def convert_inputs(circuit: Circuit, inputs: Inputs) -> tuple[dict[str, Array], dict[str, int]]:
    """The word arrays and the constants, defaults included."""
    require_circuit(circuit)
    return _converted(circuit.name, circuit.arguments, inputs)


def call_on_host(
    function: Callable[..., Any],
    arrays: Mapping[str, Array],
    constants: Mapping[str, int],
    show_values: bool,
) -> Any:
    """A circuit's `prepare` or `simulate`."""
    given = {name: x if isinstance(x, np.ndarray) else x.get() for name, x in arrays.items()}
    if SHOW_VALUES in inspect.signature(function).parameters:
        return function(**given, **constants, show_values=show_values)
    return function(**given, **constants)


def _converted(
    circuit: str, parameters: Sequence[Parameter], inputs: Inputs
) -> tuple[dict[str, Array], dict[str, int]]:
    inputs = as_mapping("inputs", inputs)
    check_names(inputs, (p.name for p in parameters), f"an input of {circuit}")
    arrays, constants = {}, {}
    for parameter in parameters:
        name, value = parameter.name, inputs.get(parameter.name, parameter.default)
        if value is None:
            raise InputError(f"{circuit} needs the input {name!r}")
        if parameter.kind == "constant":
            constants[name] = as_constant(name, value)
        else:
            arrays[name] = _words(name, value, parameter.word, parameter.kind == "private")
    return arrays, constants


def _words(name: str, value: Any, word: WordType, private: bool) -> Array:
    """A private array on the GPU stays there, if kernels can read it as it is."""
    if on_device(value):
        card, value = get_card(), written(value)
        card.require_local(repr(name), value)
        if private and value.dtype == word.dtype and value.flags.c_contiguous:
            return value
    return (input_words if private else as_host_words)(name, value, word)
