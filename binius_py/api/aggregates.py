"""`verify_aggregate`: one proof, a digest of the statements, and a few readings of each key."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from blake3 import blake3

from binius_py.api.expecting import Expected, check_expected
from binius_py.api.verifying import statement_bytes, system_for, verify_bytes
from binius_py.backends import get_arithmetic
from binius_py.core import field
from binius_py.core.definition import Definition
from binius_py.core.errors import InputError, InvalidProof
from binius_py.core.values import as_bytes
from binius_py.files.aggregate import Aggregate, AggregateKey, ChainKey
from binius_py.files.chain import expand
from binius_py.files.key import VerifyingKey
from binius_py.files.shapes import Shapes
from binius_py.files.statement import Statement
from binius_py.files.tree import Kind, readings_beneath
from binius_py.protocol.formats.base import LEAST_SECURITY, as_security
from binius_py.protocol.transcript import DIGEST_BYTES, require

AnyKey: TypeAlias = Definition | VerifyingKey | AggregateKey
Contexts: TypeAlias = bytes | Sequence[bytes]


def verify_aggregate(
    key: AnyKey,
    statements: Iterable[Statement],
    combined: bytes,
    *,
    expect: Expected | Sequence[Expected] | None = None,
    shapes: Shapes | None = None,
    context: Contexts = b"",
    security: int = LEAST_SECURITY,
) -> None:
    """Returns None if the aggregate shows just these statements in this order, and raises
    InvalidProof if not.

    `key` is the aggregate's own, or else the circuit or the key of its proofs, from which the
    aggregate's is compiled. The rest is as for `verify`. `expect` and `context` hold for every
    statement, or are lists with an entry for each.
    """
    found, listed = Aggregate.from_bytes(as_bytes("combined", combined)), as_statements(statements)
    require_count(found, listed)
    contexts, security = as_contexts(context, len(listed)), as_security(security)
    expected = for_each("expect", expect, len(listed))
    for index, (circuit, statement) in enumerate(zip(keys_for(key, found), listed, strict=True)):
        with _naming(index, found):
            check_expected(circuit, statement, expected[index], shapes, security)
    verify_unexamined(key, listed, found, contexts, security)


def keys_for(key: AnyKey, found: Aggregate) -> Sequence[Definition | VerifyingKey]:
    """That of each statement."""
    if not isinstance(key, AggregateKey):
        return [key] * found.statements
    key.require_fits(found)
    return key.keys


def verify_unexamined(
    key: AnyKey,
    statements: Sequence[Statement],
    found: Aggregate,
    contexts: Sequence[bytes],
    security: int = LEAST_SECURITY,
) -> AggregateKey:
    """For a caller that has checked what the statements say."""
    require_count(found, statements)
    if isinstance(key, ChainKey) and key.tree.top.outline == found.outline:
        key = key.tree
    if not isinstance(key, AggregateKey):
        from binius_py.recursion.keys import key_of_outline

        key = key_of_outline(key, statements, found.outline)
    key.require_fits(found)
    require(
        security <= key.security,
        f"the aggregate has {key.security} bits of security, and you asked for {security}",
    )
    require(
        not found.is_one_chain or statements[0].security <= key.security,
        f"the segments are joined with only {key.security} bits of security",
    )
    top, digest = key.top, found.statement[:DIGEST_BYTES]
    names = _leaf_names(key, statements, found, contexts)
    require(
        _name(top, names) == digest,
        "the aggregate is of other statements or contexts, or of another order",
    )
    verify_bytes(top.key.system, top.key.terms, found.statement, found.proof, b"")
    settle(top, found.statement)
    return key


def settle(kind: Kind, statement: bytes) -> None:
    """Checks the claims that a node's circuit has left open."""
    readings = readings_beneath(kind.groups)
    stated = field.to_ints(field.from_bytes(statement[DIGEST_BYTES:]))
    point, values = stated[: -len(readings)], stated[-len(readings) :]
    for reading, value in zip(readings, values, strict=True):
        require(
            reading.extension(get_arithmetic(), point) == value,
            "a proof in the aggregate does not fit its key",
        )


def leaf_name(statement: bytes, context: bytes) -> bytes:
    """What a node hashes for a leaf. For a child that is a node, it hashes that one's digest."""
    return blake3(statement).digest() + blake3(context).digest()


def node_name(children: Iterable[bytes]) -> bytes:
    return blake3(b"".join(children)).digest()


def _name(kind: Kind, leaves: Iterator[bytes]) -> bytes:
    if not kind.groups:
        return next(leaves)
    return node_name(
        [_name(group.kind, leaves) for group in kind.groups for _ in range(group.proofs)]
    )


def _leaf_names(
    key: AggregateKey, statements: Sequence[Statement], found: Aggregate, contexts: Sequence[bytes]
) -> Iterator[bytes]:
    joints = iter(found.joints)
    for index, (own, statement) in enumerate(zip(key.keys, statements, strict=True)):
        with _naming(index, found):
            system = system_for(own, statement)[0]
            for leaf in expand(own, statement, joints):
                yield leaf_name(statement_bytes(leaf, system), contexts[index])


@contextmanager
def _naming(index: int, found: Aggregate) -> Iterator[None]:
    try:
        yield
    except InvalidProof as error:
        place = "" if found.is_one_chain else f"statement {index}: "
        raise InvalidProof(f"{place}{error}") from None


def require_count(found: Aggregate, statements: Sequence[Statement]) -> None:
    count = found.statements
    require(
        count == len(statements),
        f"the aggregate is of {count:,} statements, not {len(statements):,}",
    )


def as_statements(statements: Iterable[Statement] | Statement) -> list[Statement]:
    if isinstance(statements, Statement):
        raise TypeError("expected the statements of all the proofs: put a single one in a list")
    listed = list(statements)
    for each in listed:
        if not isinstance(each, Statement):
            raise TypeError(f"expected a Statement, not a {type(each).__name__}")
    return listed


def as_contexts(context: Contexts, count: int) -> list[bytes]:
    return [as_bytes("context", each) for each in for_each("context", context, count)]


def for_each(name: str, values: Any, count: int) -> Sequence[Any]:
    """An option's value for each statement, from a list of them or from one for all."""
    if not isinstance(values, list | tuple):
        return [values] * count
    if len(values) != count:
        raise InputError(
            f"`{name}` has {len(values):,} entries, and there are {count:,} statements"
        )
    return values
