"""`prove` and `run`."""

from typing import Any

import numpy.typing as npt

from binius_py.api.job import Inputs, Job
from binius_py.api.resources import backend_for_proving, backend_for_running, room_for_proving
from binius_py.api.verifying import statement_bytes
from binius_py.core.errors import InputError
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
    chosen = backend_for_proving(backend, job)
    with room_for_proving(chosen, job):
        on_phase("evaluate")
        statement, records = job.evaluate(chosen, show_values)
        system = job.compiled.system
        data = statement_bytes(statement, system)
        return statement, prover.prove(system, data, records, chosen, context, seed, on_phase)


def run(
    circuit: Circuit, inputs: Inputs, *, backend: str = "auto", show_values: bool = False
) -> dict[str, npt.NDArray[Any]]:
    """The circuit's outputs, with no proof. Raises Unsatisfied as `prove` does."""
    job = Job.of(circuit, inputs)
    statement, _ = job.evaluate(backend_for_running(backend, job), show_values)
    return dict(statement.outputs)
