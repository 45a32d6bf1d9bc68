import dataclasses

import numpy as np
import pytest

import binius_py as bn
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.rows import RowList
from binius_py.core.system import Interface, Link, Slot, Span, System
from tests.api.circuits import demanding, rows


@pytest.fixture(scope="module")
def proved():
    return bn.prove(rows, {"x": [1, 2], "k": [3, 4], "rounds": 2})


@pytest.fixture(scope="module")
def data(proved):
    return bn.VerifyingKey.of(rows, proved[0]).to_bytes()


def test_a_key_verifies_in_place_of_the_circuit(proved, data):
    key = bn.VerifyingKey.from_bytes(data)
    assert key.fingerprint == proved[0].fingerprint
    assert key.to_bytes() == data
    bn.verify(key, *proved, expect={"rounds": 2})


def test_a_key_demands_the_circuits_public_inputs():
    circuit = bn.circuit(demand=("k", "rounds"))(rows.function)
    statement, proof = bn.prove(circuit, {"x": 1, "k": 2})
    key = bn.VerifyingKey.from_bytes(
        bn.VerifyingKey.of(circuit, statement, {"rounds": 1}).to_bytes()
    )
    with pytest.raises(bn.InputError, match="'k'"):
        bn.verify(key, statement, proof)
    bn.verify(key, statement, proof, expect={"k": 2})
    with pytest.raises(bn.InputError, match="not a public input"):
        bn.VerifyingKey.from_bytes(bn.VerifyingKey(key.system, ("x",)).to_bytes())


def test_a_key_is_for_one_size(proved):
    key = bn.VerifyingKey.of(rows, {"x": (3,), "k": (3,)}, {"rounds": 2})
    with pytest.raises(bn.InvalidProof, match="other sizes"):
        bn.verify(key, *proved)


@pytest.mark.parametrize("change", [{"constants": {"rounds": 9}}, {"private_shapes": {"x": (9,)}}])
def test_a_statement_cannot_say_more_than_its_key(proved, data, change):
    statement = dataclasses.replace(proved[0], **change)
    with pytest.raises(bn.InvalidProof, match="not the circuit's"):
        bn.verify(bn.VerifyingKey.from_bytes(data), statement, proved[1])


def test_every_cut_and_flipped_bit_is_refused(data):
    flips = [data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :] for i in range(len(data))]
    for damaged in (*flips, *(data[:i] for i in range(len(data))), data + b"\0"):
        with pytest.raises(bn.InputError):
            bn.VerifyingKey.from_bytes(damaged)


def key_bytes(*nodes, outputs=(), height=1, link=None, shape=(4,)):
    chip = Chip((Node(Op.INPUT, 32), Node(Op.INPUT, 1), *nodes), outputs)
    spans = [
        Span(buffer, RowList(np.array(at)), np.array(offsets)) for buffer, at, offsets in link or ()
    ]
    interface = Interface((), (), (Slot("y", 8, shape),), ())
    system = System(interface, (chip,), (height,), (Link(*spans),) if link else (), b"")
    return bn.VerifyingKey(system).to_bytes()


@pytest.mark.parametrize(
    "data, reason",
    [
        (key_bytes(Node(12, 32)), "unknown operation"),
        (key_bytes(Node(Op.INPUT, 24)), "unknown width"),
        (key_bytes(Node(Op.XOR, 32, 0, 2)), "not before"),
        (key_bytes(Node(Op.ADD, 32, 0, 0, 2**40)), "not before"),
        (key_bytes(Node(Op.XOR, 32, 0, 1)), "mixes widths"),
        (key_bytes(Node(Op.MASK, 64, 0, k=1)), "mixes widths"),
        (key_bytes(Node(Op.ADD, 32, 0, 0, 0)), "carry-in"),
        (key_bytes(Node(Op.CARRY, 1, 0)), "adder"),
        (key_bytes(Node(Op.SPREAD, 32, 0)), "spread"),
        (key_bytes(Node(Op.SHL, 32, 0, k=32)), "shift"),
        (key_bytes(Node(Op.CONST, 8, k=256)), "does not fit"),
        (key_bytes(Node(Op.CONST, 8, x=1)), "does not use"),
        (key_bytes(outputs=(2,)), "does not exist"),
        (key_bytes(height=0), "no rows"),
        (key_bytes(height=2**31), "limit"),
        (key_bytes(shape=(2**60,)), "limit"),
        (key_bytes(link=[(1, [0], [0]), (2, [0], [0])]), "on its left"),
        (key_bytes(link=[(2, [1], [0]), (1, [0], [0])]), "out of range"),
        (key_bytes(link=[(2, [0], [16]), (1, [0], [0])]), "out of range"),
        (key_bytes(link=[(2, [0], [0]), (1, [2], [2])]), "out of range"),
        (key_bytes(link=[(2, [0], [0]), (3, [0], [0])]), "no buffer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_circuit_is_refused_though_its_fingerprint_is_right(data, reason):
    bn.VerifyingKey.from_bytes(key_bytes(link=[(2, [0], [15]), (1, [1], [2])]))
    with pytest.raises(bn.InputError, match=reason):
        bn.VerifyingKey.from_bytes(data)


def test_a_key_takes_shapes_as_tuples_and_loads_from_any_bytes():
    with pytest.raises(bn.InputError, match="must be a tuple, not int"):
        bn.VerifyingKey.of(rows, {"x": 3, "k": ()})
    key = bn.VerifyingKey.of(rows, {"x": (3,), "k": ()})
    assert bn.VerifyingKey.from_bytes(memoryview(key.to_bytes())).fingerprint == key.fingerprint


def test_the_identity_covers_all_of_a_key_and_survives_its_file():
    key = bn.VerifyingKey.of(bn.circuit(demand=("k", "y"))(rows.function), {"x": (), "k": ()})
    assert bn.VerifyingKey.from_bytes(key.to_bytes()).identity == key.identity
    blanked = bn.VerifyingKey.from_bytes(key.to_bytes().replace(b'["k", "y"]', b"[        ]"))
    assert blanked.fingerprint == key.fingerprint
    other = bn.VerifyingKey.of(rows, {"x": (2,), "k": ()})
    changes = ({"demands": ("k",)}, {"batch": True}, {"system": other.system})
    keys = [key, blanked, *(dataclasses.replace(key, **change) for change in changes)]
    assert len({key.identity for key in keys}) == 5


def test_a_key_keeps_a_demanded_output():
    circuit = bn.circuit(demand="y")(demanding.function)
    key = bn.VerifyingKey.from_bytes(bn.VerifyingKey.of(circuit, {}, {"rounds": 2}).to_bytes())
    proved = bn.prove(circuit, {"x": 1, "rounds": 2})
    bn.verify(key, *proved, expect={"y": 3})
    with pytest.raises(bn.InputError, match="depends on 'y'"):
        bn.verify(key, *proved)


def test_a_key_takes_no_demanded_constant_from_a_statement():
    statement, proof = bn.prove(demanding, {"x": 1, "rounds": 0})
    with pytest.raises(bn.InputError, match=r"constants=\{'rounds'"):
        bn.VerifyingKey.of(demanding, statement)
    with pytest.raises(bn.InvalidProof):
        bn.verify(bn.VerifyingKey.of(demanding, statement, {"rounds": 9}), statement, proof)
