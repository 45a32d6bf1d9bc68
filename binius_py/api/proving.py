"""`prove` and `run`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy.typing as npt

from binius_py.api.job import Inputs, Job, Settings, call_on_host, convert_inputs
from binius_py.api.resources import backend_for_proving, backend_for_running, proving_bytes
from binius_py.api.verifying import statement_bytes
from binius_py.backends import get_backend, get_hardware, get_host
from binius_py.core.backend import Array
from binius_py.core.errors import InputError
from binius_py.core.system import System
from binius_py.core.values import as_bytes
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit
from binius_py.protocol import prover
from binius_py.protocol.blinding import SEED_BYTES
from binius_py.protocol.formats.base import LEAST_SECURITY, Terms
from binius_py.protocol.plan import plan_of

PHASES = ("compile", "evaluate", *prover.PHASES)


def prove(
    circuit: Circuit,
    inputs: Inputs,
    *,
    backend: str = "auto",
    context: bytes = b"",
    security: int = LEAST_SECURITY,
    small: bool = False,
    seed: bytes | None = None,
    show_values: bool = False,
    on_phase: prover.OnPhase = lambda _: None,
    workers: int | None = None,
    scheduler: str | None = None,
    tls: Any = None,
) -> tuple[Statement, bytes]:
    """Runs the circuit, and proves in zero knowledge that it gave its outputs.

    `backend` is "auto", "cpu" or "gpu". `context` binds the proof to one use: the verifier must
    supply the same bytes. `security` is the bits of soundness, from 100 to 128. `small` trades
    proving time for a shorter proof. `seed`, 32 bytes, makes the proof repeatable, for tests:
    whoever knows it can test guesses of the private inputs. `on_phase` is called as each phase
    starts. `workers`, `scheduler` and `tls` are as in `prove_many`, and serve only a program's run
    that is cut into segments.

    Raises Unsatisfied, before any proving, if an assertion fails. Its message has the private
    values only with `show_values`.
    """
    settings = Settings.of(backend, context, security, small)
    if seed is not None and len(seed := as_bytes("seed", seed)) != SEED_BYTES:
        raise InputError(f"the seed must have {SEED_BYTES} bytes, not {len(seed)}")
    on_phase("compile")
    job = Job.of(circuit, inputs, settings, show_values)
    return prove_job(
        job, seed, show_values, on_phase, workers=workers, scheduler=scheduler, tls=tls
    )


def run(
    circuit: Circuit, inputs: Inputs, *, backend: str = "auto", show_values: bool = False
) -> dict[str, npt.NDArray[Any]]:
    """The circuit's outputs, with no proof. Raises Unsatisfied as `prove` does."""
    arrays, constants = convert_inputs(circuit, inputs)
    if circuit.simulate:
        return dict(call_on_host(circuit.simulate, arrays, constants, show_values))
    job = Job.of_words(circuit, arrays, constants, Settings(), show_values)
    statement, _ = job.evaluate(get_backend(backend_for_running(backend, job)), show_values)
    return dict(statement.outputs)


class Order(NamedTuple):
    """A job that has run. Its proof needs none of the user's code, so any process can make it."""

    system: System
    statement: bytes
    records: Sequence[Array]
    terms: Terms
    settings: Settings

    @classmethod
    def of(cls, job: Job, statement: Statement, records: Sequence[Array], backend: str) -> "Order":
        system, settings = job.compiled.system, replace(job.settings, backend=backend)
        return cls(system, statement_bytes(statement, system), records, job.terms, settings)

    def prove(self, seed: bytes | None = None, on_phase: prover.OnPhase = lambda _: None) -> bytes:
        system, statement, records, terms, settings = self
        backend, context = get_backend(settings.backend), settings.context
        levels = prover.choose_levels(plan_of(system), terms, settings.small)
        return prover.prove(
            system, statement, records, backend, context, seed, on_phase, terms, levels
        )


def prove_job(
    job: Job,
    seed: bytes | None = None,
    show_values: bool = False,
    on_phase: prover.OnPhase = lambda _: None,
    **where: Any,
) -> tuple[Statement, bytes]:
    if job.chain:
        if seed is not None:
            raise InputError("a seed cannot fix a proof that is made in segments")
        on_phase("evaluate")
        return job.evaluate(get_host(), show_values)[0], job.chain.prove(job, where)
    name = backend_for_proving(job.settings.backend, job)
    backend = get_backend(name)
    with get_hardware(name).reserved(proving_bytes(name, job)):
        on_phase("evaluate")
        statement, records = job.evaluate(backend, show_values)
        order = Order.of(job, statement, records, name)
        return statement, order.prove(seed, on_phase)
