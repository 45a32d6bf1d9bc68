import dataclasses
import json

import numpy as np
import pytest

import binius_py as bn
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.rows import RowList
from binius_py.core.span_format import write_numbers
from binius_py.core.system import Interface, Link, Slot, Span, System
from binius_py.protocol.formats.base import Terms
from tests.api.circuits import demanding, rows
from tests.soundness.related import RELATED


@pytest.fixture(scope="module")
def proved():
    return bn.prove(rows, {"x": [1, 2], "k": [3, 4], "rounds": 2})


@pytest.fixture(scope="module")
def data(proved):
    return bn.VerifyingKey.of(rows, proved[0], {"rounds": 2}).to_bytes()


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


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
    with pytest.raises(bn.InputError, match="no public input"):
        bn.VerifyingKey.from_bytes(bn.VerifyingKey(key.system, Terms(demands=("x",))).to_bytes())


def test_a_key_is_for_one_size(proved):
    key = bn.VerifyingKey.of(rows, {"x": (3,), "k": (3,)}, {"rounds": 2})
    with pytest.raises(bn.InvalidProof, match="other sizes"):
        bn.verify(key, *proved)


@pytest.mark.parametrize("change", [{"constants": {"rounds": 9}}, {"private_shapes": {"x": (9,)}}])
def test_a_statement_cannot_say_more_than_its_key(proved, data, change):
    statement = dataclasses.replace(proved[0], **change)
    with pytest.raises(bn.InvalidProof, match="not the circuit's"):
        bn.verify(bn.VerifyingKey.from_bytes(data), statement, proved[1])


def test_every_cut_and_flipped_bit_is_refused(proved, version):
    statement = dataclasses.replace(proved[0], version=version)
    data = bn.VerifyingKey.of(rows, statement, {"rounds": 2}).to_bytes()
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
    return {version: bn.VerifyingKey(system, Terms(version)).to_bytes() for version in (1, 2)}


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
def test_a_malformed_circuit_is_refused_though_its_fingerprint_is_right(data, reason, version):
    bn.VerifyingKey.from_bytes(key_bytes(link=[(2, [0], [15]), (1, [1], [2])])[version])
    with pytest.raises(bn.InputError, match=reason):
        bn.VerifyingKey.from_bytes(data[version])


def test_a_key_takes_shapes_as_tuples_and_loads_from_any_bytes():
    with pytest.raises(bn.InputError, match="must be a tuple, not int"):
        bn.VerifyingKey.of(rows, {"x": 3, "k": ()})
    key = bn.VerifyingKey.of(rows, {"x": (3,), "k": ()})
    assert bn.VerifyingKey.from_bytes(memoryview(key.to_bytes())).fingerprint == key.fingerprint


def test_the_identity_covers_all_of_a_key_and_survives_its_file(proved, version):
    circuit = bn.circuit(demand=("k", "y"))(rows.function)
    statement = dataclasses.replace(proved[0], version=version)
    key = bn.VerifyingKey.of(circuit, statement, {"rounds": 2})
    other = bn.VerifyingKey.of(rows, {"x": (2,), "k": ()})
    changes = [{"terms": key.terms._replace(demands=names)} for names in [(), ("k",)]]
    changes += [{"system": other.system}, *[{"batch": not key.batch}] * (version > 1)]
    keys = [key, *(dataclasses.replace(key, **change) for change in changes)]
    assert len({key.identity for key in keys}) == len(keys)
    for key in keys:
        assert bn.VerifyingKey.from_bytes(key.to_bytes()).identity == key.identity


def test_a_key_with_its_demands_blanked_verifies_no_proof_of_the_circuit():
    circuit = bn.circuit(demand="k")(rows.function)
    proved = bn.prove(circuit, {"x": 1, "k": 2})
    blanked = dataclasses.replace(bn.VerifyingKey.of(circuit, proved[0]), terms=Terms())
    with pytest.raises(bn.InvalidProof, match="fingerprint"):
        bn.verify(blanked, *proved)


def test_a_key_cannot_ask_for_too_few_bits(proved):
    weak = dataclasses.replace(
        bn.VerifyingKey.of(rows, proved[0], {"rounds": 2}), terms=Terms(security=99)
    )
    with pytest.raises(bn.InputError, match="security is out of range"):
        bn.VerifyingKey.from_bytes(weak.to_bytes())


def test_shuffles_and_products_are_under_the_fingerprint_and_survive_the_file():
    system = RELATED
    changes = [{}, {"shuffles": system.shuffles[1:]}, {"products": system.products[1:]}]
    keys = [bn.VerifyingKey(dataclasses.replace(system, **change)) for change in changes]
    assert len({key.fingerprint for key in keys}) == 3
    for key in keys:
        assert bn.VerifyingKey.from_bytes(key.to_bytes()).fingerprint == key.fingerprint


@pytest.mark.parametrize("absent", ["shuffles", "products"])
def test_a_version_1_key_is_never_written_without_a_relation_of_its_circuit(absent):
    key = bn.VerifyingKey(dataclasses.replace(RELATED, links=(), **{absent: ()}), Terms(1))
    with pytest.raises(bn.InputError, match="version 1 cannot hold"):
        key.to_bytes()


def test_a_key_reads_its_statement_however_it_is_saved_and_refuses_a_longer_one(proved, data):
    key, text = bn.VerifyingKey.from_bytes(data), json.dumps(proved[0].to_dict(), indent=8)
    assert key.read_statement(text.replace("\n", "\r\n").encode("utf-32")) == proved[0]
    with pytest.raises(bn.TooLarge, match="for this key"):
        key.read_statement(text + " " * key.most_statement_bytes)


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


def test_a_chip_whose_columns_differ_in_length_is_refused():
    no_interface, one_chip = bytes([100]) + bytes(4 * 6), (1).to_bytes(4, "little") * 2
    columns = b"".join(map(write_numbers, [[], [0, 0], [8], [0], [0], [0], [], []]))
    with pytest.raises(bn.InputError, match="columns differ"):
        bn.VerifyingKey.from_bytes(b"BNVKEY\0\n\2\0\0\0" + no_interface + one_chip + columns)
