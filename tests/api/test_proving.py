import dataclasses
import hashlib
import multiprocessing
import traceback
from concurrent.futures import ThreadPoolExecutor

import blake3
import numpy as np
import pytest

import binius_py as bn
from binius_py import backends
from binius_py.circuits.builtins import BUILTINS
from binius_py.cpu.runtime import room
from tests.api.circuits import Words, demanding, mixed, rows

INPUTS = {"x": [1, 2**32 - 1, 77], "k": [5, 6, 7]}


@pytest.fixture(scope="module")
def proved():
    return bn.prove(rows, INPUTS, context=b"once")


@pytest.mark.parametrize("length", [0, 3, 2500])
@pytest.mark.parametrize("name, reference", [("sha256", hashlib.sha256), ("blake3", blake3.blake3)])
def test_a_preimage_is_proved_and_verified(backend_name, name, reference, length):
    message = np.random.default_rng(length).bytes(length)
    statement, proof = bn.prove(BUILTINS[name], {"message": message}, backend=backend_name)
    assert bytes(statement.outputs["digest"]) == reference(message).digest()
    assert statement.shapes == {"message": (length,)}
    bn.verify(BUILTINS[name], statement, proof, expect={"digest": reference(message).digest()})


def test_outputs_are_what_plain_python_gives(proved):
    expected = list(map(mixed, INPUTS["x"], INPUTS["k"]))
    assert proved[0].outputs["y"].tolist() == bn.run(rows, INPUTS)["y"].tolist() == expected


@pytest.mark.parametrize("expect", [{"k": [5, 6, 8]}, {"k": 5}, {"rounds": 2}, {"x": [1, 2, 3]}])
def test_an_unexpected_statement_is_refused(proved, expect):
    bn.verify(rows, *proved, expect={"k": [5, 6, 7], "rounds": 1}, context=b"once")
    with pytest.raises(bn.InvalidProof, match=repr(*expect)):
        bn.verify(rows, *proved, expect=expect, context=b"once")


def test_a_proof_serves_one_context(proved):
    with pytest.raises(bn.InvalidProof):
        bn.verify(rows, *proved)


@pytest.mark.parametrize(
    "change, reason",
    [
        ({"outputs": {"y": np.zeros(3, np.uint32)}}, "another statement"),
        ({"outputs": {"y": np.zeros(12, np.uint8)}}, "types or shapes"),
        ({"outputs": {}}, "types or shapes"),
        ({"constants": {}}, "constants"),
        ({"constants": {"rounds": 2}}, "its default is 1"),
        ({"private_shapes": {"x": (2**60,)}}, "limit"),
        ({"private_shapes": {"x": (2,)}}, "does not fit"),
        ({"private_shapes": {"x": (3,), "k": (3,)}, "public": {}}, "private inputs"),
        ({"fingerprint": "0" * 64}, "another circuit"),
    ],
)
def test_a_changed_statement_is_invalid(proved, change, reason):
    statement, proof = proved
    with pytest.raises(bn.InvalidProof, match=reason):
        bn.verify(rows, dataclasses.replace(statement, **change), proof, context=b"once")


def test_a_demanded_value_must_come_from_the_verifier():
    statement, proof = bn.prove(demanding, {"x": 1, "rounds": 0})
    with pytest.raises(bn.InputError, match="'rounds'"):
        bn.verify(demanding, statement, proof)
    bn.verify(demanding, statement, proof, expect={"rounds": 0})


def test_a_false_statement_stops_before_proving_and_keeps_its_secret(backend_name):
    phases, inputs = [], {"x": [987654321, 13], "k": [0, 0]}
    with pytest.raises(bn.Unsatisfied, match=r"circuits\.py") as caught:
        bn.prove(rows, inputs, backend=backend_name, on_phase=phases.append)
    assert phases == ["compile", "evaluate"]
    assert caught.value.__context__ is None
    assert "987654321" not in "".join(traceback.format_exception(caught.value))


def test_proofs_differ_unless_seeded():
    assert bn.prove(rows, INPUTS)[1] != bn.prove(rows, INPUTS)[1]
    assert bn.prove(rows, INPUTS, seed=bytes(32)) == bn.prove(rows, INPUTS, seed=bytes(32))
    with pytest.raises(bn.InputError, match="32 bytes"):
        bn.prove(rows, INPUTS, seed=b"short")


def test_the_statement_keeps_its_own_public_inputs():
    k = np.array([5], np.uint32)
    statement, proof = bn.prove(rows, {"x": [1], "k": k})
    k[0] = 6
    bn.verify(rows, statement, proof, expect={"k": [5]})


@pytest.mark.parametrize(
    "inputs, reason",
    [
        ({"x": 1}, "needs the input 'k'"),
        ({"x": 1, "k": 1, "z": 1}, "'z' is not an input of rows; expected 'x', 'k', 'rounds'"),
        ({"x": 2**32, "k": 1}, "'x' has a value outside"),
        ({"x": np.array([-1]), "k": 1}, "'x' has a value outside"),
        ({"x": [1, 2.0], "k": 1}, "'x' must hold integers"),
        ({"x": np.ones(2), "k": 1}, "'x' must hold integers"),
        ({"x": [[1], [2, 3]], "k": 1}, "different lengths"),
        ({"x": b"abcd", "k": 1}, "byte order"),
        ({"x": "1", "k": 1}, "is text"),
        ({"x": 1, "k": 1, "rounds": 1.0}, "'rounds' must be an int"),
    ],
)
def test_a_bad_input_is_named_with_its_cause(inputs, reason):
    with pytest.raises(bn.InputError, match=reason):
        bn.prove(rows, inputs)


def test_strided_big_endian_and_signed_arrays_are_read_by_value():
    x = np.arange(20, 28).reshape(2, 4)
    expected = [[mixed(int(word), 3) for word in row] for row in x.T]
    for array in (x.T, x.astype(">u4").T, x.astype(np.uint8).T, x.T.tolist()):
        assert bn.run(rows, {"x": array, "k": 3})["y"].tolist() == expected


def test_asking_for_a_missing_gpu_is_an_error():
    if backends.gpu_available():
        pytest.skip("there is one")
    with pytest.raises(bn.BackendUnavailable, match="install"):
        bn.prove(rows, INPUTS, backend="gpu")


def test_a_job_that_cannot_fit_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr(room, "_room", lambda: 100 << 20)
    phases, inputs = [], {"message": bytes(2 << 20)}
    with pytest.raises(bn.OutOfMemory, match=r"needs about \d+ MiB .* 100 MiB"):
        bn.prove(BUILTINS["blake3"], inputs, backend="cpu", on_phase=phases.append)
    assert phases == ["compile"]


def prove_and_verify(number):
    inputs = {"x": np.arange(100, 30_100) + number, "k": number}
    statement, proof = bn.prove(rows, inputs, backend="cpu", seed=bytes(32))
    bn.verify(rows, statement, proof)
    return proof


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forked_children_give_the_same_proofs():
    expected = [prove_and_verify(number) for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(prove_and_verify, range(6))) == expected
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(prove_and_verify, range(6)).get(60) == expected


def test_stats_describe_the_proof():
    inputs = {"message": bytes(64 * 1000)}
    found = bn.stats(BUILTINS["sha256"], inputs)
    statement, proof = bn.prove(BUILTINS["sha256"], inputs)
    assert (found.chips[0].rows, found.chips[0].padding_rows) == (1001, 23)
    assert found.fingerprint == statement.fingerprint
    assert found.proof_bytes == pytest.approx(len(proof), rel=0.06)
    assert found.security_bits >= 100


def test_a_verifier_short_of_memory_does_not_call_the_proof_invalid(proved):
    @bn.circuit
    def hungry(x: bn.Private[Words], k: bn.Public[Words], rounds: int):
        raise MemoryError

    with pytest.raises(bn.OutOfMemory):
        bn.verify(hungry, *proved)


def test_a_list_nested_without_end_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(bn.TooLarge, match="axes in 'x'"):
        bn.run(rows, {"x": endless, "k": 1})


def test_expectations_must_be_named(proved):
    with pytest.raises(TypeError, match="map names"):
        bn.verify(rows, *proved, expect=b"", context=b"once")
