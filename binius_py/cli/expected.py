"""Reads what a verifier expects. No value takes its shape from the statement: the prover could
then cut one message into two, and have the halves pass for the whole.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from binius_py.api.expecting import known_types
from binius_py.cli.files import Files
from binius_py.cli.inputs import NamedValue, ValueType, kinds_of, read_values
from binius_py.core.definition import Definition, single_words
from binius_py.core.errors import CircuitError, InputError
from binius_py.core.system import Slot
from binius_py.core.values import check_names
from binius_py.core.word_types import TYPE_OF_DTYPE
from binius_py.files.key import VerifyingKey
from binius_py.files.shapes import Shapes
from binius_py.files.statement import Statement

_LENGTHS = re.compile(r"((0|[1-9][0-9]{0,17}) *(, *|$))*")


def read_shapes(options: Iterable[str]) -> Shapes:
    shapes = {}
    for option in options:
        name, equals, text = (part.strip() for part in option.partition("="))
        lengths = text.strip("()[] ")
        if not equals or not _LENGTHS.fullmatch(lengths):
            raise InputError("write a shape as --shape name=20,32, or as name= for one word")
        if name in shapes:
            raise InputError(f"the shape of {name!r} is given twice")
        shapes[name] = tuple(map(int, lengths.replace(",", " ").split()))
    return shapes


def read_expected(
    target: Definition | VerifyingKey,
    statement: Statement,
    entries: Sequence[NamedValue],
    shapes: Shapes,
    bundle: bool,
    files: Files,
) -> dict[str, Any]:
    """Flat hex or a file's bytes fill the shape that the verifier's own side gives, if any."""
    declared = kinds_of(target.parameters)
    inputs = {p.name: declared[p.name] for p in target.parameters if p.kind != "private"}
    types = {name: TYPE_OF_DTYPE[a.dtype] for name, a in statement.outputs.items()}
    types |= known_types(target)
    check_names({entry.name: entry for entry in entries}, types, "in the statement")

    def read(kinds: dict[str, ValueType]) -> dict[str, Any]:
        if bundle:  # a key has the rows of one part
            kinds = {name: _any_rows(kind) for name, kind in kinds.items()}
        kinds |= {
            n: ValueType(kinds[n].word, shapes[n]) for n in shapes if n in kinds and n in inputs
        }
        return read_values([e for e in entries if e.name in kinds], kinds, "expected", files)

    values = read(dict(inputs))
    outputs = {name: ValueType(word, None) for name, word in types.items() if name not in inputs}
    if any(entry.name in outputs for entry in entries):
        known = _known_outputs(target, values, shapes)
        values |= read(outputs | {slot.name: ValueType(slot.word, slot.shape) for slot in known})
    return values


def _any_rows(kind: ValueType) -> ValueType:
    if kind.shape and isinstance(kind.shape[0], int):
        return ValueType(kind.word, (None, *kind.shape[1:]))
    return kind


def _known_outputs(
    target: Definition | VerifyingKey, values: dict[str, Any], shapes: Shapes
) -> tuple[Slot, ...]:
    """A circuit knows its outputs only if the verifier leaves it no shape or constant to guess."""
    if isinstance(target, VerifyingKey):
        return target.system.interface.outputs
    names = [p.name for p in target.parameters if p.kind == "constant"]
    constants: dict[str, Any] = {name: values[name] for name in names if name in values}
    given = {name: words.shape for name, words in values.items() if name not in constants}
    with suppress(CircuitError, InputError):
        fixed = {**single_words(target.parameters), **given, **shapes}
        return target.system(fixed, constants).interface.outputs
    return ()
