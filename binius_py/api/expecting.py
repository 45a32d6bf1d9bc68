"""Checks that a statement is the one that the verifier means, before anything is compiled."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from binius_py.core.definition import Definition
from binius_py.core.errors import InputError
from binius_py.core.values import as_constant, as_host_words, as_mapping
from binius_py.core.word_types import TYPE_OF_DTYPE, WordType
from binius_py.files.chain import require_whole
from binius_py.files.key import VerifyingKey
from binius_py.files.shapes import Shapes, as_shapes, check_defaults, check_shapes
from binius_py.files.statement import Statement
from binius_py.protocol.formats.base import as_security
from binius_py.protocol.transcript import require

Expected = Mapping[str, Any]


def check_expected(
    circuit: Definition | VerifyingKey,
    statement: Statement,
    expect: Expected | None,
    shapes: Shapes | None,
    security: int,
) -> None:
    if not isinstance(circuit, Definition | VerifyingKey):
        kind = type(circuit).__name__
        raise TypeError(f"expected a function under @bn.circuit or a VerifyingKey, not a {kind}")
    if not isinstance(statement, Statement):
        raise TypeError(f"expected a Statement, not a {type(statement).__name__}")
    require_whole(statement)
    security = as_security(security)
    expect = as_mapping("expect", {} if expect is None else expect)
    pinned = dict(as_shapes(shapes, circuit.parameters))
    if missing := [name for name in circuit.demands if name not in expect]:
        raise InputError(
            f"what the circuit proves depends on {' and '.join(map(repr, missing))}: give the "
            f"value that you expect, as expect={{{missing[0]!r}: ...}} ({missing[0]}=... on the "
            "command line)"
        )
    require(
        security <= as_security(statement.security),
        f"the proof has {statement.security} bits of security, and you asked for {security}",
    )
    sections: tuple[Mapping[str, Any], ...] = (
        statement.outputs,
        statement.public,
        statement.constants,
    )
    names = ", ".join(repr(name) for section in sections for name in section) or "nothing"
    types = known_types(circuit)
    for name, value in expect.items():
        stated = [section[name] for section in sections if name in section]
        require(bool(stated), f"the statement has no value {name!r}; it has {names}")
        for actual in stated:
            require(
                _equal(name, value, actual, types),
                f"the statement's {name!r} is not the expected one",
            )
    for p in circuit.parameters:  # an output may share a private input's name, and pins nothing
        if p.kind == "public" and p.name in expect and p.name in statement.public:
            pinned.setdefault(p.name, statement.public[p.name].shape)
    check_shapes(circuit.parameters, statement, pinned)
    if isinstance(circuit, Definition):  # a key's constants are compared with its fingerprint
        check_defaults(circuit.parameters, statement, expect, "expect")


def known_types(circuit: Definition | VerifyingKey) -> dict[str, WordType]:
    """Of the values that a statement shows. A constant has width 0. A circuit knows its outputs'
    only once it is compiled, and the statement's are checked against them then.
    """
    outputs = circuit.system.interface.outputs if isinstance(circuit, VerifyingKey) else ()
    types = {p.name: p.word for p in circuit.parameters if p.kind != "private"}
    return types | {slot.name: slot.word for slot in outputs}


def _equal(name: str, value: Any, actual: Any, types: Mapping[str, WordType]) -> bool:
    word = TYPE_OF_DTYPE.get(actual.dtype) if isinstance(actual, np.ndarray) else WordType(0)
    right_type = word is not None and word == types.get(name, word)
    require(right_type, f"the statement's {name!r} is not of the circuit's type")
    if not word or not word.width:
        return bool(as_constant(name, value) == actual)
    words = as_host_words(name, value, word)
    require(
        words.shape == actual.shape,
        f"the statement's {name!r} has shape {actual.shape}, not {words.shape}; if you mean its "
        "shape, write the value that you expect as nested lists",
    )
    return np.array_equal(words, actual)
