"""Proves the segments of a chain through `prove_many`, and joins their proofs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from binius_py.api.job import Chain, Inputs, Job
from binius_py.files.chain import ENDS, write_chain
from binius_py.files.key import VerifyingKey
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit
from binius_py.scale.many import prove_many


@dataclass(frozen=True, eq=False, repr=False)
class Segments(Chain):
    circuit: Circuit
    tasks: Callable[[], Iterable[Inputs]]

    def prove(self, job: Job, scheduler: str | None, tls: Any) -> bytes:
        settings, joints = job.settings, list[bytes]()

        def pairs() -> Iterator[tuple[Statement, bytes]]:
            for statement, proof in prove_many(
                self.circuit,
                self.tasks(),
                backend=settings.backend,
                context=settings.context,
                security=settings.security,
                scheduler=scheduler,
                tls=tls,
            ):
                joints.append(statement.outputs[ENDS.name][1].tobytes())
                yield statement, proof

        key = VerifyingKey(job.compiled.system, job.terms)
        combined = aggregate(key, pairs(), settings)
        return write_chain(joints, combined)
