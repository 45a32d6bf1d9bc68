from typing import Annotated

import numpy as np
import pytest
from pqcrypto.sign import slh_dsa_sha2_128s as reference

import binius_py as bn
from binius_py.circuits import slh_dsa_verify
from binius_py.circuits.signatures import winternitz
from binius_py.circuits.signatures.winternitz import CHAINS, MOST_STEPS, USUAL_STEPS

Rows = bn.Private[Annotated[bn.u8, None, None]]
FOREST, LAYER = 16 + 14 * 13 * 16, (35 + 9) * 16  # bytes before the first layer, and in each


def circuit(steps=USUAL_STEPS):
    @bn.circuit(batch=True)
    def signed(key: Rows, message: Rows, signature: Rows, context: Rows):
        slh_dsa_verify(key, message, signature, context, steps=steps)

    return signed


SIGNED = circuit()


@pytest.fixture(scope="module")
def fresh():
    key, secret = reference.keygen()
    parts = {"key": key, "message": bytes(range(100)), "context": b"a test"}
    return parts | {"signature": reference.sign(secret, parts["message"], parts["context"])}


@pytest.fixture
def inputs(fresh):
    return {name: np.array([list(bytes(part))], np.uint8) for name, part in fresh.items()}


def test_another_librarys_signature_verifies(inputs):
    assert bn.run(SIGNED, inputs) == {}
    assert bn.run(circuit(MOST_STEPS), inputs) == {}


@pytest.mark.parametrize(
    "name, at",
    [
        *[("key", 0), ("key", 31), ("message", 99), ("context", 0)],
        *[("signature", at) for at in (0, 16, FOREST - 1, FOREST, FOREST + 4 * LAYER - 1, -1)],
    ],
)
def test_a_changed_bit_is_unsatisfiable(inputs, name, at):
    inputs[name][0, at] ^= 1
    with pytest.raises(bn.Unsatisfied, match="not valid"):
        bn.run(SIGNED, inputs)


def test_a_batch_can_be_proved_in_parts(inputs):
    SIGNED.check_batch({name: (1000, x.shape[1]) for name, x in inputs.items()}, {})


def test_a_wrong_size_is_refused(inputs):
    for name, length, reason in [
        ("signature", 17088, "must have 7,856 bytes"),
        ("key", 64, "must have 32 bytes"),
        ("context", 256, "at most 255"),
    ]:
        with pytest.raises(bn.CircuitError, match=reason):
            bn.run(SIGNED, inputs | {name: np.zeros((1, length), np.uint8)})


@pytest.mark.parametrize("start, reason", [("true", "does not start"), ("given", "step is wrong")])
def test_a_hint_cannot_mend_a_forged_chain(inputs, monkeypatch, start, reason):
    """The prover walks the true signature's chains, though it gave another's."""
    true = inputs["signature"][:, FOREST:].reshape(7, 1, -1, 16)[:, :, :CHAINS].copy()
    # The checksum's top digit is 0 or 1, so this chain always has steps.
    inputs["signature"][0, FOREST + 32 * 16] ^= 1
    walk = winternitz.walk

    def mended(state, position, layer, message, signed):
        found = walk(state, position, layer, message, bn.u8(true)[layer])
        if start == "true":
            return found
        early = np.arange(16) <= (found.start & 15)[..., None]
        return found._replace(values=bn.where(early[..., None], signed[..., None, :], found.values))

    monkeypatch.setattr(winternitz, "walk", mended)
    with pytest.raises(bn.Unsatisfied, match=reason):
        bn.run(circuit(), inputs)


def test_no_step_goes_unproved_for_want_of_room(inputs):
    with pytest.raises(bn.Unsatisfied, match="over 1000 steps; steps=3570 fits any"):
        bn.run(circuit(1000), inputs)


def test_the_bounds_on_steps_follow_from_the_digits_distribution():
    def total(chances, count):
        return chances if count == 1 else np.convolve(chances, total(chances, count - 1))

    layer = np.zeros(1000)
    for checksum, chance in enumerate(total(np.full(16, 1 / 16), 32)):
        layer[checksum + sum(15 - int(digit, 16) for digit in f"{checksum:03x}")] += chance
    steps = total(layer, 7)
    assert steps[USUAL_STEPS + 1 :].sum() < 2**-40 < steps[USUAL_STEPS:].sum()
    assert 7 * np.flatnonzero(layer).max() == MOST_STEPS
