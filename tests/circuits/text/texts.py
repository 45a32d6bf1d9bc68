"""Batches of bytes in and out of circuits on `Text`."""

from typing import Annotated

import numpy as np
from hypothesis import strategies as st

import binius_py as bn
from binius_py.circuits import Text
from tests.frontend.harness import annotated


def arrays(texts, capacity):
    data = np.array([list(text.ljust(capacity, b"\0")) for text in texts], np.uint8)
    return data, np.array([len(text) for text in texts], np.uint32)


def circuit_on_texts(function, texts, numbers):
    """A text's data and length are outputs whose names start with "data" and "length"."""

    def body(**inputs):
        words = list(inputs.values())
        given = map(Text, words[: 2 * texts : 2], words[1 : 2 * texts : 2])
        results, outputs = function(*given, *words[2 * texts :]), {}
        for i, x in enumerate(results if isinstance(results, tuple | list) else [results]):
            is_text = isinstance(x, Text)
            outputs |= {f"data{i}": x.data, f"length{i}": x.length} if is_text else {f"words{i}": x}
        return outputs

    types = [Annotated[bn.u8, None, None], Annotated[bn.u32, None]] * texts
    types += [Annotated[bn.u32, None]] * numbers
    return bn.circuit(annotated(body, {f"x{i}": bn.Private[x] for i, x in enumerate(types)}))


class OnTexts:
    """A circuit that takes a list for each argument: bytes for each capacity, and then ints. It
    gives a list for each result.
    """

    def __init__(self, function, *capacities, numbers=0):
        self.circuit = circuit_on_texts(function, len(capacities), numbers)
        self.capacities = capacities

    def inputs(self, *columns):
        found = [x for pair in zip(columns, self.capacities, strict=False) for x in arrays(*pair)]
        return {f"x{i}": x for i, x in enumerate([*found, *columns[len(self.capacities) :]])}

    def __call__(self, *columns):
        outputs = bn.run(self.circuit, self.inputs(*columns))
        return [
            as_bytes(x, outputs["length" + name[4:]]) if name.startswith("data") else x.tolist()
            for name, x in outputs.items()
            if not name.startswith("length")
        ]

    def prove_and_verify(self, *columns):
        statement, proof = bn.prove(self.circuit, self.inputs(*columns), backend="cpu")
        bn.verify(self.circuit, statement, proof, shapes=statement.private_shapes)


def as_bytes(data, lengths):
    assert not any(row[length:].any() for row, length in zip(data, lengths, strict=True))
    return [row[:length].tobytes() for row, length in zip(data, lengths, strict=True)]


def batches(strategy, size=8):
    return st.lists(strategy, min_size=size, max_size=size)
