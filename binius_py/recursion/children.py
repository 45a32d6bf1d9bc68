"""Verifies proofs, and turns each into what its parent in the tree reads."""

from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial
from itertools import tee
from typing import NamedTuple

from blake3 import blake3

from binius_py.api.aggregates import leaf_name
from binius_py.api.verifying import verifying_bytes
from binius_py.core.errors import InvalidProof
from binius_py.files.key import VerifyingKey
from binius_py.files.tree import Group, Kind
from binius_py.protocol.commitment import levels as codec
from binius_py.protocol.formats.base import HEADER_BYTES
from binius_py.protocol.plan import plan_of
from binius_py.protocol.transcript import DIGEST_BYTES, Reader
from binius_py.recursion.node import child_bytes
from binius_py.recursion.unfolding import unfold
from binius_py.scale.processes import Topic, spread
from binius_py.scale.worker import Call

SHORT_RUN = 128
"""So few leaves are verified before workers could start."""

_TOGETHER = 8
"""The most proofs that a worker is given at a time."""


class Unverified(NamedTuple):
    kind: Kind
    statement: bytes
    proof: bytes
    context: bytes = b""


class Child(NamedTuple):
    """A valid proof, as a group of one. `name` is what its parent hashes for it, and `row` what the
    parent's circuit reads.
    """

    group: Group
    name: bytes
    row: bytes

    @classmethod
    def of(cls, kind: Kind, statement: bytes, proof: bytes, context: bytes = b"") -> "Child":
        given = Unverified(kind, statement, proof, context)
        return _child(given, unfold(kind.key, statement, proof, context))


def verified(
    given: Iterable[Unverified], count: int, workers: int | None
) -> Generator[tuple[Child, Unverified], None, None]:
    """`Child.of` each of so many, in worker processes where that pays."""
    sent, kept = tee(given)
    together, most = min(1 + count // 64, _TOGETHER), at_most(workers, count // 2)
    with closing(spread(map(_unfolding, sent), together, most)) as results:
        for unfolded, each in zip(results, kept, strict=True):
            if isinstance(unfolded, InvalidProof):
                raise unfolded
            yield _child(each, unfolded), each


def at_most(workers: int | None, useful: int) -> int:
    return max(min(workers or useful, useful), 1)


def _unfolding(given: Unverified) -> tuple[Topic, Call]:
    key, short_run = given.kind.key, None if given.kind.groups else SHORT_RUN
    topic = Topic(key.fingerprint, "cpu", verifying_bytes(plan_of(key.system)), short_run)
    return topic, partial(_unfold_or_refuse, key, *given[1:])


def _unfold_or_refuse(key: VerifyingKey, *parts: bytes) -> bytes | InvalidProof:
    """What a worker raises counts as its own failure."""
    try:
        return unfold(key, *parts)
    except InvalidProof as error:
        return error


def _child(given: Unverified, unfolded: bytes) -> Child:
    kind, statement, proof, context = given
    group = Group(kind, 1, codec.decode(Reader(proof, HEADER_BYTES).read))
    name = statement[:DIGEST_BYTES] if kind.groups else leaf_name(statement, context)
    row = (blake3(context).digest() + statement + unfolded).ljust(child_bytes(group), b"\0")
    return Child(group, name, row)
