"""Which shapes and constants a verifier lets a statement choose.

A shape changes what a circuit's code means: a slice can come out empty, and one key can become a
key for each row. So a shape is the prover's to choose only where the circuit's author says so.
A constant changes it too, as when a loop has no rounds.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from binius_py.core.definition import Parameter
from binius_py.core.errors import InputError
from binius_py.core.values import as_mapping, check_names
from binius_py.core.word_types import BYTE
from binius_py.files.statement import Statement
from binius_py.protocol.transcript import require

Shapes = Mapping[str, tuple[int, ...]]


def as_shapes(shapes: Any, parameters: Iterable[Parameter]) -> Shapes:
    """Checks the shapes that a caller gives for some of these inputs."""
    shapes = as_mapping("shapes", {} if shapes is None else shapes)
    check_names(shapes, (p.name for p in parameters if p.kind != "constant"), "an input of words")
    for name, shape in shapes.items():
        if not isinstance(shape, tuple | list):
            raise InputError(f"the shape of {name!r} must be a tuple, not {type(shape).__name__}")
        if not all(isinstance(n, int | np.integer) and n >= 0 for n in shape):
            raise InputError(f"the shape of {name!r} must be whole numbers of 0 or more")
    return {name: tuple(map(int, shape)) for name, shape in shapes.items()}


def check_shapes(parameters: Sequence[Parameter], statement: Statement, pinned: Shapes) -> None:
    """Raises InvalidProof, unless every pinned input has its shape, and every other bare one is one
    word or one axis of bytes. An annotation's own shape is checked when the circuit is compiled.
    """
    stated = statement.shapes
    for p in parameters:
        if p.kind == "constant":
            continue
        name = p.name
        require(name in stated, f"the statement lacks the input {name!r}")
        shape = stated[name]
        if name in pinned:
            require(
                shape == pinned[name],
                f"the statement's {name!r} has shape {shape}, not {pinned[name]}",
            )
        elif p.shape is None:
            require(len(shape) <= (1 if p.word == BYTE else 0), _not_bare(p, shape))


def _not_bare(parameter: Parameter, shape: tuple[int, ...]) -> str:
    name, word = parameter.name, parameter.word
    mark, lengths = parameter.kind.capitalize(), ",".join(map(str, shape))
    allowed = "one word or one axis of bytes" if word == BYTE else "one word"
    return (
        f"the statement gives {name!r} the shape {shape}, and a bare {mark}[{word.name}] is "
        f"{allowed}. If you mean that shape, pass shapes={{{name!r}: {shape}}} (--shape "
        f"{name}={lengths}), or annotate it as {mark}[Annotated[{word.name}, {lengths}]], with "
        "None for an axis of any length and ... for any leading axes"
    )


def check_defaults(
    parameters: Iterable[Parameter], statement: Statement, given: Container[str], argument: str
) -> None:
    """Raises InvalidProof, unless each constant with a default has it, or the verifier has given
    its value. The verifier does that in the `argument` of this name.
    """
    for p in parameters:
        stated = statement.constants.get(p.name, p.default)
        require(
            p.default is None or stated == p.default or p.name in given,
            f"the statement's {p.name!r} is {stated}, and its default is {p.default}. If you mean "
            f"that value, pass {argument}={{{p.name!r}: {stated}}} ({p.name}={stated} on the "
            "command line), or remove the default to let provers choose",
        )


def check_layouts(parameters: Iterable[Parameter], statement: Statement, pinned: Shapes) -> None:
    """Raises InvalidProof if the statement alone says how a public input is cut into rows.

    A key's shape is filled with the flat bytes that a verifier expects, so a key that took this
    shape would let two halves of a message pass for the whole.
    """
    for p in parameters:
        if p.kind == "public" and p.shape is not None and p.name not in pinned:
            shape = statement.shapes[p.name]
            require(
                len(shape) - sum(type(n) is int for n in p.shape) <= 1,
                f"the statement cuts {p.name!r} into rows of its own choice, with shape {shape}. "
                f"If you mean that shape, pass shapes={{{p.name!r}: {shape}}} (--shape "
                f"{p.name}={','.join(map(str, shape))})",
            )
