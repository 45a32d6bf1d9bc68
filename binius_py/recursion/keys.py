"""Compiles the keys of an aggregate's nodes, from the circuit or the key of its leaves."""

from collections.abc import Iterable, Mapping, Sequence

from binius_py.api.aggregates import as_statements, for_each, require_count
from binius_py.api.verifying import system_for
from binius_py.core.definition import Definition
from binius_py.core.errors import InputError, InvalidProof
from binius_py.core.values import as_bytes, as_mapping
from binius_py.files import bundle
from binius_py.files.aggregate import Aggregate, AggregateKey, ChainKey
from binius_py.files.key import VerifyingKey, is_batch
from binius_py.files.shapes import Shapes, as_shapes, check_shapes
from binius_py.files.statement import Statement
from binius_py.files.tree import Entry, Group, Outline
from binius_py.protocol.commitment import bounds
from binius_py.protocol.plan import plan_of
from binius_py.protocol.transcript import require
from binius_py.recursion.node import node_for

ONLY_VERSION_2 = "only proofs of format version 2 can be aggregated: prove it again"


def aggregate_key(
    key: Definition | VerifyingKey,
    statements: Iterable[Statement] | Statement,
    combined: bytes,
    constants: Mapping[str, int] | Sequence[Mapping[str, int]] | None = None,
    *,
    shapes: Shapes | None = None,
) -> AggregateKey:
    """The key of an aggregate, or of an aggregated bundle and its one statement. It is compiled
    from the circuit or the key of the proofs, and verifies nothing yet.

    The statements supply what they would to `VerifyingKey.of`, and `constants` and `shapes` the
    rest. `constants` holds for every statement, or is a list with an entry for each.
    """
    key, combined = require_inner(key), as_bytes("combined", combined)
    if isinstance(statements, Statement) and combined.startswith(bundle.MAGIC):
        parts = bundle.parts_of(statements, combined, b"")
        found = bundle.aggregate_in(parts)
        if found is None:
            raise InvalidProof("this bundle is not aggregated")
        require_agreed(key, statements, for_each("constants", constants, 1)[0], shapes, combined)
        listed = [part.statement for part in parts]
        require_count(found, listed)
    else:
        found, listed = Aggregate.from_bytes(combined), as_statements(statements)
        require_count(found, listed)
        each = zip(listed, for_each("constants", constants, len(listed)), strict=True)
        for statement, own in {(s.fingerprint, repr(c)): (s, c) for s, c in each}.values():
            require_agreed(key, statement, own, shapes)
    made = key_of_outline(key, listed, found.outline)
    made.require_fits(found)
    return made


def require_agreed(
    circuit: Definition | VerifyingKey,
    statement: Statement,
    constants: Mapping[str, int] | None,
    shapes: Shapes | None,
    its_bundle: bytes | None = None,
) -> None:
    """Whoever verifies with a key is not asked for its shapes and constants again, so the prover
    must not be the one to choose them.
    """
    for name, value in as_mapping("constants", {} if constants is None else constants).items():
        stated = statement.constants.get(name)
        require(stated == value, f"the statement's {name!r} is {stated}, not {value}")
    pinned = as_shapes(shapes, circuit.parameters)
    leaves = [statement]
    if its_bundle:
        leaves = [part.statement for part in bundle.parts_of(statement, its_bundle, b"")]
    for leaf in {leaf.fingerprint: leaf for leaf in leaves}.values():
        leaf_key(circuit, leaf)
        check_shapes(circuit.parameters, statement, pinned)
        if isinstance(circuit, Definition):
            VerifyingKey.of(circuit, leaf, constants, shapes={n: leaf.shapes[n] for n in pinned})


def require_inner(key: object) -> Definition | VerifyingKey:
    if isinstance(key, AggregateKey):
        raise InputError(
            "this is an aggregate's key, which can only verify: give the circuit of the proofs, "
            "or that circuit's key"
        )
    if not isinstance(key, Definition | VerifyingKey):
        kind = type(key).__name__
        raise TypeError(f"expected a function under @bn.circuit or a VerifyingKey, not a {kind}")
    return key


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
    require(statement.version == 2, ONLY_VERSION_2)
    system, terms = system_for(circuit, statement)
    if isinstance(circuit, VerifyingKey):
        return circuit.tree.keys[0] if isinstance(circuit, ChainKey) else circuit
    return VerifyingKey(system, terms, is_batch(circuit, statement.shapes, statement.constants))
