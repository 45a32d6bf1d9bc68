"""Which shapes a verifier lets a statement choose.

A shape changes what a circuit's code means: a slice can come out empty, and one key can become a
key for each row. So a shape is the prover's to choose only where the circuit's author says so.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from binius_py.core.definition import Parameter
from binius_py.core.errors import InputError
from binius_py.core.values import as_mapping, check_names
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


def single_words(parameters: Iterable[Parameter]) -> Shapes:
    """The shapes of the bare inputs that can only be one word, unless they are pinned."""
    return {p.name: () for p in parameters if p.shape is None and p.width not in (0, 8)}


def check_shapes(parameters: Sequence[Parameter], statement: Statement, pinned: Shapes) -> None:
    """Raises InvalidProof, unless every pinned input has its shape, and every other bare one is one
    word or one axis of bytes. An annotation's own shape is checked when the circuit is compiled.
    """
    stated = statement.shapes
    for name, kind, width, pattern, _ in parameters:
        if kind == "constant":
            continue
        require(name in stated, f"the statement lacks the input {name!r}")
        shape = stated[name]
        if name in pinned:
            require(
                shape == pinned[name],
                f"the statement's {name!r} has shape {shape}, not {pinned[name]}",
            )
        elif pattern is None:
            require(len(shape) <= (1 if width == 8 else 0), _not_bare(name, kind, width, shape))


def _not_bare(name: str, kind: str, width: int, shape: tuple[int, ...]) -> str:
    mark, lengths = kind.capitalize(), ",".join(map(str, shape))
    allowed = "one word or one axis of bytes" if width == 8 else "one word"
    return (
        f"the statement gives {name!r} the shape {shape}, and a bare {mark}[u{width}] is "
        f"{allowed}. If you mean that shape, pass shapes={{{name!r}: {shape}}} (--shape "
        f"{name}={lengths}), or annotate it as {mark}[Annotated[u{width}, {lengths}]], with None "
        "for an axis of any length and ... for any leading axes"
    )
