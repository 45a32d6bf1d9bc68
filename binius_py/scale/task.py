"""One proof among many: what goes to a worker, and what comes back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from binius_py.api.job import Inputs
from binius_py.api.proving import prove
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit


@dataclass(frozen=True)
class Task:
    """Inputs with a context of their own."""

    inputs: Inputs = field(repr=False)
    context: bytes


@dataclass(frozen=True)
class Result:
    """The outcome of task number `index`: a statement and a proof, or the error that stopped it.

    Unpacking it, as in `statement, proof = result`, raises that error.
    """

    index: int
    statement: Statement | None = None
    proof: bytes | None = field(default=None, repr=False)
    error: Exception | None = None

    def __iter__(self) -> Iterator[Any]:
        if self.error is not None:
            raise self.error
        return iter((self.statement, self.proof))


def attempt(circuit: Circuit, index: int, task: Task, backend: str) -> Result:
    try:
        return Result(index, *prove(circuit, task.inputs, backend=backend, context=task.context))
    except Exception as error:
        return failure(index, error)


def failure(index: int, error: Exception) -> Result:
    """A traceback's frames would keep the witness alive for as long as the result."""
    return Result(index, error=error.with_traceback(None))
