"""Runs circuits without proving them, and checks their links on the way."""

import inspect
from typing import Annotated

import numpy as np

import binius_py as bn
from binius_py.backends import get_host
from binius_py.core.chip import byte_size
from binius_py.core.program import FailedAssertion
from binius_py.core.system import FIRST_CHIP, STATEMENT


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
        return np.array(inputs[slot.name], numpy_type(slot.width)).tobytes()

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
        left, right = (memory[s.buffer][places(program, s)] for s in (link.left, link.right))
        assert np.array_equal(left, right)
    outputs, at = {}, len(public)
    for slot in interface.outputs:
        words = memory[STATEMENT][at : at + slot.nbytes].copy().view(numpy_type(slot.width))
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
    return bn.u1 if array.dtype == bool else getattr(bn, f"u{8 * array.itemsize}")


def evaluate(function, *arrays):
    """The function's results on private arrays, once its links are known to be complete."""
    inputs = {f"x{i}": np.asarray(array) for i, array in enumerate(arrays)}
    circuit = circuit_of(function, **{name: word_type(x) for name, x in inputs.items()})
    check_links(compile_for(circuit, **inputs))
    return list(run(circuit, **inputs).values())


def assert_same(found, expected):
    expected = expected if isinstance(expected, tuple | list) else [expected]
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def check_links(compiled):
    """Two bytes that the verifier knows are tied by links just if copies make them equal."""
    system, program = compiled.system, compiled.program
    starts = np.cumsum([0] + [buffer.rows * buffer.stride for buffer in program.buffers])
    known = starts[FIRST_CHIP + len(system.chips)]

    def pairs(spans):
        ends = [[(starts[s.buffer] + places(program, s)).ravel() for s in pair] for pair in spans]
        return np.concatenate([np.empty((2, 0), int), *ends], axis=1)

    copies = pairs((copy.target, copy.source) for copy in program.copies)
    links = pairs((link.left, link.right) for link in system.links)
    assert all(link.left.buffer >= FIRST_CHIP for link in system.links)
    assert (links < known).all()
    assert np.array_equal(components(copies, starts[-1])[:known], components(links, known))

    # Every output of the circuit, and every input word of a chip, is copied to exactly once.
    fed = np.zeros(known, int)
    fed[starts[2] - sum(slot.nbytes for slot in system.interface.outputs) : starts[2]] = 1
    for number, chip in enumerate(system.chips, FIRST_CHIP):
        records = fed[starts[number] : starts[number + 1]].reshape(-1, chip.record_size)
        for word, at in zip(chip.inputs, chip.record_offsets, strict=False):
            records[:, at : at + byte_size(chip.nodes[word].width)] = 1
    assert np.array_equal(np.bincount(copies[0], minlength=known)[:known], fed)


def components(pairs, size):
    """The least member of each point's component."""
    labels = np.arange(size)
    while not np.array_equal(*labels[pairs]):
        ends = labels[pairs]
        np.minimum.at(labels, ends.max(axis=0), ends.min(axis=0))
        while not np.array_equal(labels[labels], labels):
            labels = labels[labels]
    return labels
