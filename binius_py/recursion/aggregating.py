"""`aggregate` and `aggregate_bundle`: many proofs in one, from public data only."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from binius_py.api.aggregates import Contexts, as_contexts, as_statements, settle, verify_unexamined
from binius_py.api.verifying import statement_bytes, system_for
from binius_py.core import limits
from binius_py.core.definition import Definition
from binius_py.core.errors import InputError, InvalidProof
from binius_py.core.values import as_bytes
from binius_py.files import bundle as bundles
from binius_py.files.aggregate import MAGIC as AGGREGATE_MAGIC
from binius_py.files.aggregate import MAX_JOINTS, Aggregate, is_one_chain
from binius_py.files.chain import require_whole
from binius_py.files.key import VerifyingKey
from binius_py.files.statement import Statement
from binius_py.files.tree import MAX_STATEMENTS, Kind
from binius_py.protocol.formats import base
from binius_py.protocol.transcript import require
from binius_py.recursion.children import Child, Unverified, verified
from binius_py.recursion.keys import leaf_key, require_inner
from binius_py.recursion.tree import prove_tree
from binius_py.scale.processes import as_workers

Pair = tuple[Statement | Sequence[Statement], bytes]

_MISPLACED = {
    AGGREGATE_MAGIC: "this is an aggregate: pair it with the list of its statements",
    bundles.MAGIC: "this is a bundle: aggregate it alone, with `aggregate_bundle`",
}


class InvalidInput(InvalidProof):
    """Pair number `index` cannot be aggregated, for that `reason`."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(index, reason)
        self.index, self.reason = index, reason

    def __str__(self) -> str:
        return f"proof {self.index}: {self.reason}"


def aggregate(
    key: Definition | VerifyingKey,
    pairs: Iterable[Pair],
    *,
    context: Contexts = b"",
    small: bool = False,
    resume: str | os.PathLike[str] | None = None,
    backend: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    tls: Any = None,
) -> bytes:
    """One proof of all the statements, for `verify_aggregate`. It has the security of the weakest.

    A pair is a statement and its proof, or an aggregate's statements and that aggregate. `context`
    is that of every proof, or a list with one for each statement. An invalid proof raises
    InvalidProof, which gives its number, before any proving.

    `small` takes one more step, for a much shorter proof. `resume` names a folder that keeps each
    finished part, so that a second call does only the rest. The others are as for `prove_many`.
    """
    require_inner(key)
    workers = as_workers(workers)
    given = [_pair(*pair) for pair in islice(pairs, MAX_STATEMENTS + 1)]
    count = sum(len(statements) for statements, _, _ in given)
    if not given:
        raise InputError("there are no proofs to aggregate")
    limits.check(count, MAX_STATEMENTS, "statements in one aggregate")
    contexts, kinds, leaves = iter(as_contexts(context, count)), {}, []
    joints: list[bytes] = []
    for index, (statements, proof, single) in enumerate(given):
        own = [next(contexts) for _ in statements]
        try:
            for each in statements:
                require_whole(each)
            if single and not is_one_chain(proof):
                (statement,) = statements
                for magic, advice in _MISPLACED.items():
                    require(not proof.startswith(magic), advice)
                if statement.fingerprint not in kinds:
                    kinds[statement.fingerprint] = Kind(leaf_key(key, statement))
                kind = kinds[statement.fingerprint]
                stated = statement_bytes(statement, system_for(kind.key, statement)[0])
                leaves.append(Unverified(kind, stated, proof, *own))
            else:
                require(
                    not proof.startswith(base.MAGIC),
                    "this is a single proof: pair it with its statement, not with a list",
                )
                found = Aggregate.from_bytes(proof)
                top = verify_unexamined(key, statements, found, own).top
                top = kinds.setdefault(top.key.fingerprint, top)
                leaves.append(Unverified(top, found.statement, found.proof))
                joints += found.joints
        except InvalidProof as error:
            raise InvalidInput(index, str(error)) from None
    limits.check(len(joints), MAX_JOINTS, "joints between segments in one aggregate")
    limits.check(count + len(joints), MAX_STATEMENTS, "statements and joints in one aggregate")

    folder = None if resume is None else Path(resume)
    if folder and folder.exists() and not folder.is_dir():
        raise InputError(f"cannot keep the finished parts in {folder}: it is not a directory")
    children: list[Child] = []
    try:
        for child, _ in verified(leaves, len(leaves), workers):
            children.append(child)
    except InvalidProof as error:
        raise InvalidInput(len(children), str(error)) from None
    options = {"backend": backend, "workers": workers, "scheduler": scheduler, "tls": tls}
    top, made = prove_tree(children, small, folder, options)
    settle(top, made.statement)
    return made._replace(joints=tuple(joints)).to_bytes()


def aggregate_bundle(
    key: Definition | VerifyingKey,
    statement: Statement,
    bundle: bytes,
    *,
    context: bytes = b"",
    **options: Any,
) -> bytes:
    """The same bundle with one proof for all its parts, which `verify_bundle` takes as any other.

    `options` are those of `aggregate`.
    """
    (statement,), bundle = as_statements([statement]), as_bytes("bundle", bundle)
    parts = bundles.parts_of(statement, bundle, as_bytes("context", context))
    if bundles.aggregate_in(parts):
        raise InputError("this bundle is aggregated already")
    pairs, contexts = [part[:2] for part in parts], [part.context for part in parts]
    try:
        return bundles.with_aggregate(bundle, aggregate(key, pairs, context=contexts, **options))
    except InvalidInput as error:
        raise InvalidProof(f"part {parts[error.index].number}: {error.reason}") from None


def _pair(
    stated: Statement | Sequence[Statement], proof: bytes
) -> tuple[list[Statement], bytes, bool]:
    listed = as_statements([stated] if isinstance(stated, Statement) else stated)
    return listed, as_bytes("proof", proof), isinstance(stated, Statement)
