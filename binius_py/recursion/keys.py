"""Compiles the keys of an aggregate's nodes, from the circuit or the key of its leaves."""

from collections.abc import Iterable, Sequence

from binius_py.api.aggregates import as_statements, require_count
from binius_py.api.verifying import system_for
from binius_py.core.definition import Definition
from binius_py.core.values import as_bytes
from binius_py.files import bundle
from binius_py.files.aggregate import Aggregate, AggregateKey
from binius_py.files.key import VerifyingKey, is_batch
from binius_py.files.statement import Statement
from binius_py.files.tree import Entry, Group, Outline
from binius_py.protocol.commitment import bounds
from binius_py.protocol.plan import plan_of
from binius_py.protocol.transcript import require
from binius_py.recursion.node import node_for

ONLY_VERSION_2 = "only proofs of format version 2 can be aggregated: prove it again"


def aggregate_key(
    key: Definition | VerifyingKey, statements: Iterable[Statement] | Statement, combined: bytes
) -> AggregateKey:
    """The key of an aggregate, or of an aggregated bundle and its one statement. It is compiled
    from the circuit or the key of the proofs, and verifies nothing yet.

    With a circuit, the statements choose the shapes and the constants of the inner keys.
    """
    combined = as_bytes("combined", combined)
    if isinstance(statements, Statement) and combined.startswith(bundle.MAGIC):
        parts = bundle.parts_of(statements, combined, b"")
        listed, found = [part.statement for part in parts], bundle.aggregate_in(parts)
        require(found is not None, "this bundle is not aggregated")
    else:
        listed, found = as_statements(statements), Aggregate.from_bytes(combined)
    assert found is not None
    require_count(found, listed)
    return key_of_outline(key, listed, found.outline)


def key_of_outline(
    circuit: Definition | VerifyingKey, statements: Sequence[Statement], outline: Outline
) -> AggregateKey:
    examples = {statement.fingerprint: statement for statement in statements}

    def key_for(entry: Entry, groups: tuple[Group, ...]) -> VerifyingKey:
        if not groups:
            require(entry.fingerprint in examples, "the aggregate is of proofs for another key")
            return leaf_key(circuit, examples[entry.fingerprint])
        for kind, _, levels in groups:
            plan = plan_of(kind.key.system)
            bounds.check(levels, plan.layout.size, plan.masks, kind.key.security)
        key = node_for(groups).key
        require(
            key.fingerprint == entry.fingerprint,
            "the aggregate was not made by this release's circuits: verify it with its own key",
        )
        return key

    return AggregateKey(outline.filled(key_for))


def leaf_key(circuit: Definition | VerifyingKey, statement: Statement) -> VerifyingKey:
    if not isinstance(circuit, Definition | VerifyingKey):
        kind = type(circuit).__name__
        raise TypeError(f"expected a function under @bn.circuit or a VerifyingKey, not a {kind}")
    require(statement.version == 2, ONLY_VERSION_2)
    system, terms = system_for(circuit, statement)
    if isinstance(circuit, VerifyingKey):
        return circuit
    return VerifyingKey(system, terms, is_batch(circuit, statement.shapes, statement.constants))
