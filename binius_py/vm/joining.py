"""Proves the segments of a chain through `prove_many`, and aggregates their proofs.

The aggregate is always a small one. That adds little to a long run, and so one key fits them all.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from binius_py.api.job import Chain, Inputs, Job
from binius_py.files.aggregate import Aggregate, AggregateKey
from binius_py.files.chain import ENDS, LENGTH, ChainKey, ChainProof
from binius_py.files.key import VerifyingKey
from binius_py.files.tree import MAX_CHILDREN, Group, Kind
from binius_py.frontend import Circuit
from binius_py.protocol.plan import plan_of
from binius_py.protocol.prover import choose_levels
from binius_py.recursion.aggregating import Pair, aggregate
from binius_py.recursion.tree import plan_tree
from binius_py.scale.many import prove_many


@dataclass(frozen=True, eq=False, repr=False)
class Segments(Chain):
    circuit: Circuit
    tasks: Callable[[], Iterable[Inputs]]

    def prove(self, job: Job, options: dict[str, Any]) -> bytes:
        settings, key = job.settings, VerifyingKey(job.compiled.system, job.terms)
        options = {**options, "backend": settings.backend, "context": settings.context}
        joints, full, rest = [], list[Pair](), list[Any]()
        for statement, proof in prove_many(
            self.circuit, self.tasks(), security=settings.security, **options
        ):
            joints.append(statement.outputs[ENDS.name][1].tobytes())
            rest.append((statement, proof))
            if len(rest) == MAX_CHILDREN:
                full.append(([each for each, _ in rest], aggregate(key, rest, **options)))
                rest = []
        combined = Aggregate.from_bytes(aggregate(key, full + rest, small=True, **options))
        return ChainProof(joints[:-1], combined).to_bytes()


def chain_key(segment: VerifyingKey) -> ChainKey:
    levels = choose_levels(plan_of(segment.system), segment.terms)
    count = dict(segment.system.interface.constants)[LENGTH]
    heights = plan_tree([Group(Kind(segment), 1, tuple(levels))] * count, small=True)
    return ChainKey.around(AggregateKey(heights[-1][0].kind))
