import pickle
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn


def padded(text: bn.Private[bn.u8] = b"", size: int = 8, *, show_values):
    if len(text) > size:
        raise bn.Unsatisfied(f"it has {len(text)} bytes" if show_values else "it is too long")
    return {"buffer": np.pad(text, (0, size - len(text)))}


def total(buffer: bn.Private[Annotated[bn.u8, None]]):
    return {"sum": buffer.sum()}


prepared = bn.circuit(prepare=padded)(total)


def test_the_statement_has_what_prepare_returns_and_not_what_it_takes():
    statement, proof = bn.prove(prepared, {"text": b"\1\2\3"})
    assert statement.private_shapes == {"buffer": (8,)} and not statement.constants
    bn.verify(bn.circuit(total), statement, proof, expect={"sum": 6})
    assert bn.run(prepared, {})["sum"] == 0
    assert bn.stats(prepared, {"size": 8}).fingerprint == statement.fingerprint
    with pytest.raises(bn.InputError, match="'buffer' is not an input"):
        bn.run(prepared, {"buffer": bytes(8)})


def test_prepare_learns_whether_it_may_show_values():
    for each in (bn.run, bn.prove):
        with pytest.raises(bn.Unsatisfied, match="too long"):
            each(prepared, {"text": bytes(9)})
        with pytest.raises(bn.Unsatisfied, match="9 bytes"):
            each(prepared, {"text": bytes(9)}, show_values=True)


def test_each_task_is_prepared_alone():
    tasks = [{"text": b"\5"}, {"text": bytes(9)}]
    good, bad = bn.prove_many(pickle.loads(pickle.dumps(prepared)), tasks)
    assert good.statement.outputs["sum"] == 5 and isinstance(bad.error, bn.Unsatisfied)


def test_only_run_simulates():
    circuit = bn.circuit(simulate=lambda buffer: {"sum": -1})(total)
    assert bn.run(circuit, {"buffer": b"\7"}) == {"sum": -1}
    assert bn.prove(circuit, {"buffer": b"\7"})[0].outputs["sum"] == 7


def test_a_batch_cannot_be_prepared():
    with pytest.raises(bn.CircuitError, match="both be a batch"):
        bn.circuit(prepare=padded, batch=True)(total)
