"""Runs circuits without proving them, and checks their links on the way."""

import inspect
from typing import Annotated

import numpy as np

import binius_py as bn
from binius_py.backends import get_host
from binius_py.core.program import FailedAssertion
from binius_py.core.system import STATEMENT
from tests.soundness.compiled import assert_links_enforce_copies, constant_bytes


def numpy_type(width):
    return np.dtype(bool if width == 1 else f"<u{width // 8}")


def compile_for(circuit, **inputs):
    constants = {p.name for p in circuit.parameters if p.kind == "constant"}
    shapes = {name: np.shape(value) for name, value in inputs.items() if name not in constants}
    return circuit.compile(shapes, {name: inputs[name] for name in constants & inputs.keys()})


def places(program, span):
    return span.rows.listed()[:, None] * program.buffers[span.buffer].stride + span.offsets


def run(circuit, show_values=False, **inputs):
    """The outputs, as NumPy arrays."""
    inputs = {k: np.frombuffer(v, np.uint8) if type(v) is bytes else v for k, v in inputs.items()}
    compiled = compile_for(circuit, **inputs)
    interface, program = compiled.system.interface, compiled.program

    def data(slot):
        return np.array(inputs[slot.name], slot.word.dtype).tobytes()

    public = b"".join(map(data, interface.public))
    given = {compiled.private_buffers[slot.name]: data(slot) for slot in interface.private}
    given[STATEMENT] = public.ljust(interface.statement_size, b"\0")
    try:
        memory = get_host().evaluate(
            program, {number: np.frombuffer(value, np.uint8) for number, value in given.items()}
        )
    except FailedAssertion as failure:
        raise compiled.explain(failure, show_values) from None
    for link in compiled.system.links:
        left, right = (
            memory[span.buffer][places(program, span)]
            if span.buffer >= STATEMENT
            else constant_bytes(span, compiled.system.constants)
            for span in (link.left, link.right)
        )
        assert np.array_equal(left, right)
    outputs, at = {}, len(public)
    for slot in interface.outputs:
        words = memory[STATEMENT][at : at + slot.nbytes].copy().view(slot.word.dtype)
        outputs[slot.name], at = words.reshape(slot.shape), at + slot.nbytes
    return outputs


def circuit_of(function, **types):
    """A circuit whose private inputs have the given types, with the function's results named
    "0", "1", ...
    """

    def body(**inputs):
        results = function(*inputs.values())
        results = results if isinstance(results, tuple | list) else [results]
        return {str(i): result for i, result in enumerate(results) if result is not None}

    return bn.circuit(annotated(body, {k: bn.Private[v] for k, v in types.items()}))


def annotated(function, annotations):
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter(k, keyword, annotation=v) for k, v in annotations.items()]
    function.__signature__ = inspect.Signature(parameters)
    return function


def in_chip(function):
    """The function as a chip whose row is its whole arguments."""

    def call(*arrays):
        named = {f"x{i}": array for i, array in enumerate(arrays)}
        types = {name: Annotated[x.dtype, x.shape] for name, x in named.items()}
        return bn.chip(annotated(lambda **inputs: function(*inputs.values()), types))(**named)

    return call


def word_type(array):
    return bn.u1 if array.dtype == bool else getattr(bn, f"{array.dtype.kind}{8 * array.itemsize}")


def evaluate(function, *arrays):
    """The function's results on private arrays, once its links are known to be complete."""
    inputs = {f"x{i}": np.asarray(array) for i, array in enumerate(arrays)}
    circuit = circuit_of(function, **{name: word_type(x) for name, x in inputs.items()})
    assert_links_enforce_copies(compile_for(circuit, **inputs))
    return list(run(circuit, **inputs).values())


def committed_bits(function, **inputs):
    """Of a circuit on private inputs, each given as its type and its shape."""
    circuit = circuit_of(function, **{name: dtype for name, (dtype, _) in inputs.items()})
    system = circuit.system({name: shape for name, (_, shape) in inputs.items()}, {})
    return sum(n * chip.columns * 128 for chip, n in zip(system.chips, system.rows, strict=True))


def assert_same(found, expected):
    expected = expected if isinstance(expected, tuple | list) else [expected]
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
