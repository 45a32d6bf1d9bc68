"""`prove` and `run`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy.typing as npt

from binius_py.api.job import Inputs, Job
from binius_py.api.resources import backend_for_proving, backend_for_running, proving_bytes
from binius_py.api.verifying import statement_bytes
from binius_py.backends import get_backend, get_hardware
from binius_py.core.backend import Array
from binius_py.core.errors import InputError
from binius_py.core.system import System
from binius_py.core.values import as_bytes
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit
from binius_py.protocol import prover
from binius_py.protocol.blinding import SEED_BYTES

PHASES = ("compile", "evaluate", *prover.PHASES)


def prove(
    circuit: Circuit,
    inputs: Inputs,
    *,
    backend: str = "auto",
    context: bytes = b"",
    seed: bytes | None = None,
    show_values: bool = False,
    on_phase: prover.OnPhase = lambda _: None,
) -> tuple[Statement, bytes]:
    """Runs the circuit, and proves in zero knowledge that it gave its outputs.

    `backend` is "auto", "cpu" or "gpu". `context` binds the proof to one use: the verifier must
    supply the same bytes. `seed`, 32 bytes, makes the proof repeatable, for tests: whoever knows
    it can test guesses of the private inputs. `on_phase` is called as each phase starts.

    Raises Unsatisfied, before any proving, if an assertion fails. Its message has the private
    values only with `show_values`.
    """
    context = as_bytes("context", context)
    if seed is not None and len(seed := as_bytes("seed", seed)) != SEED_BYTES:
        raise InputError(f"the seed must have {SEED_BYTES} bytes, not {len(seed)}")
    on_phase("compile")
    job = Job.of(circuit, inputs)
    return prove_job(job, Settings(backend, context), seed, show_values, on_phase)


def run(
    circuit: Circuit, inputs: Inputs, *, backend: str = "auto", show_values: bool = False
) -> dict[str, npt.NDArray[Any]]:
    """The circuit's outputs, with no proof. Raises Unsatisfied as `prove` does."""
    job = Job.of(circuit, inputs)
    statement, _ = job.evaluate(get_backend(backend_for_running(backend, job)), show_values)
    return dict(statement.outputs)


@dataclass(frozen=True)
class Settings:
    """The caller's choices, which go with a job to whichever worker proves it."""

    backend: str
    context: bytes


class Order(NamedTuple):
    """A job that has run. Its proof needs none of the user's code, so any process can make it."""

    system: System
    statement: bytes
    records: Sequence[Array]
    settings: Settings

    @classmethod
    def of(
        cls, job: Job, statement: Statement, records: Sequence[Array], settings: Settings
    ) -> "Order":
        system = job.compiled.system
        return cls(system, statement_bytes(statement, system), records, settings)

    def prove(self, seed: bytes | None = None, on_phase: prover.OnPhase = lambda _: None) -> bytes:
        system, statement, records, settings = self
        backend = get_backend(settings.backend)
        return prover.prove(system, statement, records, backend, settings.context, seed, on_phase)


def prove_job(
    job: Job,
    settings: Settings,
    seed: bytes | None = None,
    show_values: bool = False,
    on_phase: prover.OnPhase = lambda _: None,
) -> tuple[Statement, bytes]:
    name = backend_for_proving(settings.backend, job)
    backend = get_backend(name)
    with get_hardware(name).reserved(proving_bytes(name, job)):
        on_phase("evaluate")
        statement, records = job.evaluate(backend, show_values)
        order = Order.of(job, statement, records, replace(settings, backend=name))
        return statement, order.prove(seed, on_phase)
