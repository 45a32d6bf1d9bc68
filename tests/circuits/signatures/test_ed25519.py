import hashlib
from random import Random
from typing import Annotated

import pytest
from Crypto.Signature.eddsa import import_public_key
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import binius_py as bn
from binius_py import circuits
from binius_py.circuits.curves import edwards
from binius_py.circuits.signatures import ed25519
from tests.circuits.integers import lie, limbs

P = 2**255 - 19
L = 2**252 + 27742317777372353535851937790883648493
MESSAGE = b"message"
Bytes = Annotated[bn.u8, ..., None]


@bn.circuit
def check(key: bn.Public[Bytes], message: bn.Public[Bytes], signature: bn.Private[Bytes]):
    circuits.ed25519_verify(key, message, signature)


def signed(seed=0, message=MESSAGE):
    key = Ed25519PrivateKey.from_private_bytes(Random(seed).randbytes(32))
    public = key.public_key().public_bytes_raw()
    return {"key": public, "message": message, "signature": key.sign(message)}


def little(number):
    return number.to_bytes(32, "little")


def decoded(text):
    return import_public_key(bytes.fromhex(text)).pointQ


def encoded(point):
    return little(int(point.y) | int(point.x) % 2 << 255)


BASE = decoded("58" + "66" * 31)
ORDER_8 = decoded("c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a")


def crafted(secret, nonce, key=None, r=None):
    """The signer's arithmetic, with any bytes in place of the key and of R."""
    key, r = key or encoded(BASE * secret), r or encoded(BASE * nonce)
    k = int.from_bytes(hashlib.sha512(r + key + MESSAGE).digest(), "little")
    return {"key": key, "message": MESSAGE, "signature": r + little((nonce + k * secret) % L)}


def refused(inputs, reason, circuit=check):
    with pytest.raises(bn.Unsatisfied, match=reason):
        bn.run(circuit, inputs)


def caught(inputs, reason):
    """A new trace, so that it calls the hints that lie."""
    refused(inputs, reason, bn.circuit(check.function))


def test_a_signature_is_proved(backend_name):
    bn.verify(check, *bn.prove(check, signed(), backend=backend_name))


def test_a_batch_of_signatures_is_valid_only_if_each_is():
    rows = [signed(seed) for seed in range(8)]
    inputs = {name: [row[name] for row in rows] for name in rows[0]} | {"message": MESSAGE}
    bn.run(check, inputs)
    refused(inputs | {"key": [*inputs["key"][:-1], inputs["key"][0]]}, "not valid")


def test_a_message_may_be_a_text():
    @bn.circuit
    def hidden(
        key: bn.Public[bn.u8],
        message: bn.Private[bn.u8],
        length: bn.Private[bn.u32],
        signature: bn.Private[bn.u8],
    ):
        circuits.ed25519_verify(key, circuits.Text(message, length), signature)

    for message in (b"", MESSAGE):
        inputs = signed(1, message) | {"message": message.ljust(100, b"\0")}
        bn.run(hidden, inputs | {"length": len(message)})
        with pytest.raises(bn.Unsatisfied, match="not valid"):
            bn.run(hidden, inputs | {"length": len(message) + 1})


def test_a_changed_key_message_or_signature_is_unsatisfiable():
    inputs = signed()
    r, s = inputs["signature"][:32], int.from_bytes(inputs["signature"][32:], "little")
    refused(inputs | {"key": signed(1)["key"]}, "not valid")
    refused(inputs | {"message": MESSAGE[::-1]}, "not valid")
    refused(inputs | {"signature": r + little(s ^ 1)}, "not valid")
    refused(inputs | {"signature": r[:31] + bytes([r[31] ^ 128]) + little(s)}, "not valid")
    refused(inputs | {"signature": r + little(s + L)}, "group's order")


def test_the_equation_is_the_one_with_the_cofactor():
    for i in range(8):
        bn.run(check, crafted(5, 7, key=encoded(BASE * 5 + ORDER_8 * i)))
        bn.run(check, crafted(5, 0, r=encoded(ORDER_8 * i)))


def test_a_key_of_small_order_is_unsatisfiable():
    for i in range(8):
        refused(crafted(0, 7, key=encoded(ORDER_8 * i)), "small order")


@pytest.mark.parametrize("r", [P + 1, 1 + 2**255, 2], ids=["long y", "minus zero", "no x"])
def test_only_the_canonical_encoding_of_a_point_is_accepted(r):
    """The first two would be the neutral point. No point has y = 2."""
    refused(crafted(5, 0, r=little(r)), "encoding of a point")


@pytest.mark.parametrize("change", [lambda x: P - x, lambda x: 2 * P - x, lambda x: x ^ 2])
def test_a_wrong_x_is_unsatisfiable(change, monkeypatch):
    lie(monkeypatch, edwards, "_roots", lambda r, key: (r, change(key)))
    caught(signed(), "encoding of a point")


@pytest.mark.parametrize(
    "fraction, reason", [((0, 0), "cannot be 0"), ((1, 0), "fraction is wrong")]
)
def test_a_wrong_fraction_cannot_save_a_forgery(fraction, reason, monkeypatch):
    """With these, the equation leaves out the key."""
    monkeypatch.setattr(ed25519, "_fraction", lambda k: limbs(fraction, 4)[None])
    caught(crafted(0, 7, key=signed()["key"]), reason)


@pytest.mark.parametrize("coordinate", [0, 1])
@pytest.mark.parametrize("doubling", [False, True])
def test_a_wrong_total_is_unsatisfiable(doubling, coordinate, monkeypatch):
    """One total is negated or reflected, and the walk goes on from there."""
    honest = edwards.walk

    def lying(steps, start=(0, 1)):
        if len(steps) < 200:
            return honest(steps, start)
        cut = max(i for i, step in enumerate(steps[:100]) if (step is None) == doubling) + 1
        *first, point = honest(steps[:cut], start)
        point = tuple(P - c if i == coordinate else c for i, c in enumerate(point))
        return [*first, point, *honest(steps[cut:], point)]

    monkeypatch.setattr(edwards, "walk", lying)
    caught(signed(), "doubled point is wrong" if doubling else "sum of points is wrong")


@pytest.mark.parametrize("lengths", [(33, 1, 64), (32, 1, 63)])
def test_wrong_lengths_raise_while_tracing(lengths):
    with pytest.raises(bn.CircuitError, match=r"must have (32|64) bytes"):
        bn.run(check, dict(zip(("key", "message", "signature"), map(bytes, lengths), strict=True)))
