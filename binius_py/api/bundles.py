"""`verify_bundle`: the parts of a batch, each with its proof or all with one."""

from binius_py.api import aggregates
from binius_py.api.expecting import Expected, check_expected
from binius_py.api.verifying import blaming_the_statement, verify_unexamined
from binius_py.core.definition import Definition
from binius_py.core.values import as_bytes
from binius_py.files.aggregate import AggregateKey
from binius_py.files.bundle import aggregate_in, parts_of
from binius_py.files.key import VerifyingKey
from binius_py.files.shapes import Shapes
from binius_py.files.statement import Statement
from binius_py.protocol.formats.base import LEAST_SECURITY
from binius_py.protocol.transcript import require


def verify_bundle(
    circuit: aggregates.AnyKey,
    statement: Statement,
    bundle: bytes,
    *,
    expect: Expected | None = None,
    shapes: Shapes | None = None,
    context: bytes = b"",
    security: int = LEAST_SECURITY,
) -> None:
    """As `verify`, for a batch that was proved in parts. `shapes` are of the whole arrays."""
    bundle, context = as_bytes("bundle", bundle), as_bytes("context", context)
    for each in circuit.inner if isinstance(circuit, AggregateKey) else [circuit]:
        check_expected(each, statement, expect, shapes, security)
        require(
            not isinstance(each, VerifyingKey) or each.batch,
            "the key does not say that its rows are independent, and no key file of format "
            "version 1 can: verify the bundle against the circuit's source",
        )
    parts = parts_of(statement, bundle, context)
    if found := aggregate_in(parts):
        statements, contexts = [part.statement for part in parts], [part.context for part in parts]
        aggregates.verify_unexamined(circuit, statements, found, contexts, security)
    else:
        require(
            not isinstance(circuit, AggregateKey),
            "the key is an aggregate's, and this bundle is not aggregated: use the circuit's key",
        )
        for part in parts:
            verify_unexamined(circuit, part.statement, part.proof, part.context)  # type: ignore[arg-type]
    # This takes time and memory for all of a row, so it waits for proofs of rows that large.
    if isinstance(circuit, Definition):
        with blaming_the_statement(circuit):
            circuit.check_batch(statement.shapes, statement.constants)
            for part in parts:
                circuit.check_batch(part.statement.shapes, part.statement.constants)
