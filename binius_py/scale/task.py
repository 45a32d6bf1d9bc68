"""One proof among many: what goes to a worker, and what comes back."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from binius_py.api.job import Inputs, Job, Settings
from binius_py.api.proving import prove_job
from binius_py.core.backend import Array
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit


@dataclass(frozen=True)
class Task:
    """Inputs with a context of their own."""

    inputs: Inputs = field(repr=False)
    context: bytes


@dataclass(frozen=True, eq=False, repr=False)
class CopiedTask:
    """A task as it was read: checked, and out of reach of the caller's later changes."""

    arrays: Mapping[str, Array]
    constants: Mapping[str, int]
    settings: Settings

    def job(self, circuit: Circuit) -> Job:
        return Job.of_words(circuit, self.arrays, self.constants, self.settings)

    def prove(self, circuit: Circuit) -> tuple[Statement, bytes]:
        return prove_job(self.job(circuit))


Outcome: TypeAlias = tuple[Statement, bytes] | Exception
Wait: TypeAlias = Callable[[], Outcome]


def attempt(work: Callable[..., Any], *args: Any) -> Any:
    """What `work` returns or raises. A traceback would keep the witness alive, so it has none."""
    try:
        return work(*args)
    except Exception as error:
        return error.with_traceback(None)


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
