"""`verify`: ties a statement to a circuit or a key, and to what the caller expects."""

from collections.abc import Iterator
from contextlib import contextmanager

from binius_py.api.expecting import Expected, check_expected
from binius_py.backends import get_arithmetic, get_hardware
from binius_py.core import field
from binius_py.core.definition import Definition
from binius_py.core.errors import InputError, InvalidProof
from binius_py.core.system import System
from binius_py.core.values import as_bytes
from binius_py.files import aggregate, chain
from binius_py.files.key import VerifyingKey
from binius_py.files.shapes import Shapes
from binius_py.files.statement import Statement
from binius_py.protocol import verifier
from binius_py.protocol.formats.base import LEAST_SECURITY, Terms
from binius_py.protocol.formats.versions import fingerprint
from binius_py.protocol.plan import Plan, plan_of
from binius_py.protocol.transcript import require

_MIGRATION = (
    ". If binius-py 0.1.0 proved it from this source, a gadget has changed since: "
    "export the key with 0.1.0 (`binius key`), and verify with that key"
)


def verify(
    circuit: Definition | VerifyingKey,
    statement: Statement,
    proof: bytes,
    *,
    expect: Expected | None = None,
    shapes: Shapes | None = None,
    context: bytes = b"",
    security: int = LEAST_SECURITY,
) -> None:
    """Returns None if the proof shows the statement, and raises InvalidProof if not.

    The statement comes from the prover, so check that it is the one you need: `expect` maps the
    names of outputs, public inputs and constants to the values that they must have, and
    `shapes` maps the names of inputs to their shapes. An input whose annotation gives no shape is
    one word, or one axis of bytes, and a constant has its default, unless one of those names it.
    `context` must be the prover's. `security` is the fewest bits of soundness to accept.
    """
    proof, context = as_bytes("proof", proof), as_bytes("context", context)
    require(
        not proof.startswith(aggregate.MAGIC) or aggregate.is_one_chain(proof),
        "this is an aggregate: check it with `verify_aggregate`, and the list of its statements",
    )
    if isinstance(circuit, aggregate.AggregateKey):
        raise InputError(
            "this is an aggregate's key, which is for `verify_aggregate`: a single proof needs its "
            "circuit, or that circuit's key"
        )
    check_expected(circuit, statement, expect, shapes, security)
    verify_unexamined(circuit, statement, proof, context)


def verify_unexamined(
    circuit: Definition | VerifyingKey, statement: Statement, proof: bytes, context: bytes
) -> None:
    """For a caller that has checked what the statement says."""
    if not (joined := proof.startswith(aggregate.MAGIC)):
        verifier.require_version(proof, statement.version)  # before the work of compiling
    system, terms = system_for(circuit, statement)
    if joined and chain.is_chain(system.interface):
        from binius_py.api import aggregates  # which is built on this module

        key = circuit.tree if isinstance(circuit, aggregate.ChainKey) else circuit
        found = aggregate.Aggregate.from_bytes(proof)
        aggregates.verify_unexamined(key, [statement], found, [context])
    else:
        verify_bytes(system, terms, statement_bytes(statement, system), proof, context)


def verify_bytes(
    system: System, terms: Terms, statement: bytes, proof: bytes, context: bytes
) -> None:
    with get_hardware("cpu").reserved(verifying_bytes(plan_of(system))):
        verifier.verify(system, statement, proof, get_arithmetic(), context, terms)


def verifying_bytes(plan: Plan) -> int:
    """A few tables with an entry for each committed bit."""
    elements = 3 * field.BITS * plan.layout.columns
    return field.BYTES * elements


@contextmanager
def blaming_the_statement(circuit: Definition, advice: str = "") -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # the circuit's own code may raise anything at a bad shape
        raise InvalidProof(f"the statement does not fit {circuit.name}: {error}{advice}") from error


def system_for(circuit: Definition | VerifyingKey, statement: Statement) -> tuple[System, Terms]:
    """The system that the statement says it is about."""
    version, security = statement.version, statement.security
    if isinstance(circuit, VerifyingKey):
        system, terms = circuit.system, circuit.terms
        require(
            (version, security) == (terms.version, terms.security),
            f"the statement has format version {version} and {security} bits of security, and the "
            f"key is for version {terms.version} and {terms.security} bits: export a key for the "
            "statement (`binius key CIRCUIT STATEMENT`), or ask for a proof that fits the key",
        )
        advice = "the key is for another circuit, or for other sizes"
    else:
        migration = _MIGRATION if version == 1 else ""
        with blaming_the_statement(circuit, migration):
            system = circuit.system(statement.shapes, statement.constants, version)
        terms = Terms.of(circuit, system.interface, version, security)
        advice = "it was proved with another circuit, or another version of this one" + migration
    ours, theirs = fingerprint(system, terms).hex(), statement.fingerprint
    require(
        ours == theirs,
        f"the statement's fingerprint, {theirs}, is not the circuit's, {ours}: {advice}",
    )
    return system, terms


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
        declared = {slot.name: (slot.word.dtype, slot.shape) for slot in slots}
        stated = {name: (array.dtype, array.shape) for name, array in arrays.items()}
        require(stated == declared, "the public names, types or shapes are not the circuit's")
        parts += [arrays[slot.name].tobytes() for slot in slots]
    return b"".join(parts)
