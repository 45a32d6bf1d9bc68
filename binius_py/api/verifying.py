"""`verify`: ties a statement to a circuit or a key, and to what the caller expects."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from binius_py.api import host_memory
from binius_py.backends import get_host
from binius_py.core import field
from binius_py.core.definition import Definition
from binius_py.core.errors import InputError, InvalidProof
from binius_py.core.system import System
from binius_py.core.values import (
    DTYPES,
    WIDTH_OF_DTYPE,
    as_bytes,
    as_constant,
    as_host_words,
    as_mapping,
)
from binius_py.files.bundle import cut_rows, joint_fingerprint, part_context, read_parts
from binius_py.files.key import VerifyingKey
from binius_py.files.statement import Statement
from binius_py.protocol import verifier
from binius_py.protocol.plan import Plan, plan_of
from binius_py.protocol.transcript import require

Expected = Mapping[str, Any]


def verify(
    circuit: Definition | VerifyingKey,
    statement: Statement,
    proof: bytes,
    *,
    expect: Expected | None = None,
    context: bytes = b"",
) -> None:
    """Returns None if the proof shows the statement, and raises InvalidProof if not.

    The statement comes from the prover, so check that it is the one you need: `expect` maps the
    names of outputs, public inputs and constants to the values that they must have. `context`
    must be the prover's.
    """
    proof, context = as_bytes("proof", proof), as_bytes("context", context)
    check_expected(circuit, statement, expect)
    verify_unexamined(circuit, statement, proof, context)


def verify_bundle(
    circuit: Definition | VerifyingKey,
    statement: Statement,
    bundle: bytes,
    *,
    expect: Expected | None = None,
    context: bytes = b"",
) -> None:
    """As `verify`, for a batch that was proved in parts."""
    bundle, context = as_bytes("bundle", bundle), as_bytes("context", context)
    check_expected(circuit, statement, expect)
    fingerprints, proofs = zip(*read_parts(bundle), strict=True)
    require(
        statement.fingerprint == joint_fingerprint(fingerprints),
        "the bundle is another statement's",
    )
    arrays = [*statement.shapes.values(), *(words.shape for words in statement.outputs.values())]
    try:
        pieces = cut_rows(arrays, len(proofs))
    except InputError as error:
        raise InvalidProof(str(error)) from None
    for index, piece in enumerate(pieces):
        rows = piece.stop - piece.start
        part = Statement(
            fingerprints[index],
            statement.constants,
            {name: (rows, *shape[1:]) for name, shape in statement.private_shapes.items()},
            {name: words[piece] for name, words in statement.public.items()},
            {name: words[piece] for name, words in statement.outputs.items()},
        )
        verify_unexamined(circuit, part, proofs[index], part_context(bundle, index, context))


def verify_unexamined(
    circuit: Definition | VerifyingKey, statement: Statement, proof: bytes, context: bytes
) -> None:
    """For a caller that has checked what the statement says."""
    verifier.format_version(proof)  # before the work of compiling
    system = system_for(circuit, statement)
    data = statement_bytes(statement, system)
    with host_memory.reserved(verifying_bytes(plan_of(system))):
        verifier.verify(system, data, proof, get_host(), context)


def verifying_bytes(plan: Plan) -> int:
    """The ports' and the pairs' weights, and a few tables with an entry for each committed bit."""
    elements = plan.ports.size + 2 * len(plan.ports.left) + 3 * field.BITS * plan.layout.columns
    return field.BYTES * elements


def check_expected(
    circuit: Definition | VerifyingKey, statement: Statement, expect: Expected | None
) -> None:
    if not isinstance(circuit, Definition | VerifyingKey):
        kind = type(circuit).__name__
        raise TypeError(f"expected a function under @bn.circuit or a VerifyingKey, not a {kind}")
    if not isinstance(statement, Statement):
        raise TypeError(f"expected a Statement, not a {type(statement).__name__}")
    expect = as_mapping("expect", {} if expect is None else expect)
    for name in circuit.demands:
        if name not in expect:
            raise InputError(
                f"what the circuit proves depends on {name!r}: give the value that you expect"
            )
    sections: tuple[Mapping[str, Any], ...] = (
        statement.outputs,
        statement.public,
        statement.constants,
    )
    for name, value in expect.items():
        stated = [section[name] for section in sections if name in section]
        names = ", ".join(repr(name) for section in sections for name in section) or "nothing"
        require(bool(stated), f"the statement has no value {name!r}; it has {names}")
        for actual in stated:
            require(
                _equal(name, value, actual), f"the statement's {name!r} is not the expected one"
            )


def _equal(name: str, value: Any, actual: Any) -> bool:
    if not isinstance(actual, np.ndarray):
        return as_constant(name, value) == actual
    require(actual.dtype in WIDTH_OF_DTYPE, f"the statement's {name!r} is not an array of words")
    words = as_host_words(name, value, WIDTH_OF_DTYPE[actual.dtype])
    same_shape = words.shape == actual.shape
    require(same_shape, f"the statement's {name!r} has shape {actual.shape}, not {words.shape}")
    return np.array_equal(words, actual)


def system_for(circuit: Definition | VerifyingKey, statement: Statement) -> System:
    """The system that the statement says it is about."""
    if isinstance(circuit, VerifyingKey):
        system, advice = circuit.system, "the key is for another circuit, or for other sizes"
    else:
        try:
            system = circuit.system(statement.shapes, statement.constants)
        except MemoryError:
            raise
        except Exception as error:  # the circuit's own code may raise anything at a bad shape
            raise InvalidProof(f"the statement does not fit {circuit.name}: {error}") from error
        advice = (
            "it was proved with another circuit, or another version of this one. If binius-py "
            "0.1.0 proved it from this source, a gadget has changed since: export the key with "
            "0.1.0 (`binius key`), and verify with that key"
        )
    ours, theirs = system.digest.hex(), statement.fingerprint
    require(
        ours == theirs,
        f"the statement's fingerprint, {theirs}, is not the circuit's, {ours}: {advice}",
    )
    return system


def statement_bytes(statement: Statement, system: System) -> bytes:
    """The STATEMENT buffer. All else that the statement says must be what the system says."""
    interface = system.interface
    private = {slot.name: slot.shape for slot in interface.private}
    require(statement.private_shapes == private, "the private inputs are not the circuit's")
    require(statement.constants == dict(interface.constants), "the constants are not the circuit's")
    parts = []
    for slots, arrays in (
        (interface.public, statement.public),
        (interface.outputs, statement.outputs),
    ):
        declared = {slot.name: (DTYPES[slot.width], slot.shape) for slot in slots}
        stated = {name: (array.dtype, array.shape) for name, array in arrays.items()}
        require(stated == declared, "the public names, types or shapes are not the circuit's")
        parts += [arrays[slot.name].tobytes() for slot in slots]
    return b"".join(parts)
