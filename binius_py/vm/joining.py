"""Proves the segments of a chain through `prove_many`, and aggregates their proofs.

The aggregate is always a small one. That adds little to a long run, and so one key fits them all.
"""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from binius_py.api.aggregates import settle
from binius_py.api.job import Chain, Inputs, Job
from binius_py.api.verifying import statement_bytes
from binius_py.cpu.runtime.threads import in_background
from binius_py.files.aggregate import AggregateKey, ChainKey
from binius_py.files.chain import ENDS, length_of
from binius_py.files.key import VerifyingKey
from binius_py.files.tree import MAX_CHILDREN, Group, Kind
from binius_py.frontend import Circuit
from binius_py.protocol.plan import plan_of
from binius_py.protocol.prover import choose_levels
from binius_py.recursion.children import Child, Unverified, verified
from binius_py.recursion.tree import plan_tree, prove_tree
from binius_py.scale.many import Result, prove_many


@dataclass(frozen=True, eq=False, repr=False)
class Segments(Chain):
    circuit: Circuit
    tasks: Callable[[], Iterable[Inputs]]

    def prove(self, job: Job, options: dict[str, Any]) -> bytes:
        settings, key = job.settings, VerifyingKey(job.compiled.system, job.terms)
        options, context = {**options, "backend": settings.backend}, settings.context
        pairs = prove_many(
            self.circuit, self.tasks(), security=settings.security, context=context, **options
        )
        with closing(pairs):
            return join(key, pairs, context, options)


def join(
    key: VerifyingKey,
    pairs: Iterable[Result],
    context: bytes,
    options: dict[str, Any],
) -> bytes:
    """It proves each node while the next one fills, and so holds few proofs at a time."""
    leaf, joints, full, rest = Kind(key), [], list[Child](), list[Unverified]()
    workers = options.get("workers")

    def children(family: list[Unverified]) -> list[Child]:
        return [child for child, _ in verified(family, len(family), workers)]

    def add_node(family: list[Unverified]) -> None:
        kind, node = prove_tree(children(family), False, None, options)
        full.append(Child.of(full[0].group.kind if full else kind, node.statement, node.proof))

    added: Callable[[], None] = lambda: None  # noqa: E731
    for statement, proof in pairs:
        joints.append(statement.outputs[ENDS.name][1].tobytes())
        rest.append(Unverified(leaf, statement_bytes(statement, key.system), proof, context))
        if len(rest) == MAX_CHILDREN:
            added()
            added, rest = in_background(partial(add_node, rest), inline=workers == 1), []
    last = children(rest)
    added()
    top, made = prove_tree(full + last, True, None, options)
    settle(top, made.statement)
    return made._replace(joints=tuple(joints[:-1])).to_bytes()


def chain_key(segment: VerifyingKey) -> ChainKey:
    levels = choose_levels(plan_of(segment.system), segment.terms)
    count = length_of(segment)
    heights = plan_tree([Group(Kind(segment), 1, tuple(levels))] * count, small=True)
    return ChainKey.around(AggregateKey(heights[-1][0].kind))
