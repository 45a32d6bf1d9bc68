"""Provers that do too little work before a challenge, or send another nonce."""

import itertools
from dataclasses import replace

import pytest
from blake3 import blake3

from binius_py.backends import get_host
from binius_py.core.errors import TooLarge
from binius_py.core.rows import Lattice
from binius_py.core.system import FIRST_CHIP, Shuffle
from binius_py.protocol.commitment.levels import encode
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.v2 import FORMAT
from binius_py.protocol.sending import ProverChannel
from tests.soundness.cheating import BY_NONCE, Cheater, Forger, assert_rejected
from tests.soundness.related import LEFT, PAIR, related
from tests.soundness.systems import DEEP_CHAIN, bare, chain, levels_of, span

STRONGEST = Terms(2, 128)
WITNESSES = pytest.mark.parametrize(
    "witness", [chain(system=DEEP_CHAIN), related()], ids=["three levels", "shuffles and products"]
)


def idle(cheater, _):
    """A nonce with one bit too little work."""
    for nonce in itertools.count():
        nonce = nonce.to_bytes(8, "little")
        work = int.from_bytes(blake3(cheater.seed + nonce).digest(), "little")
        if work % 2**cheater.bits == 2 ** (cheater.bits - 1):
            return nonce


def honest(witness):
    cheater = Cheater(Forger(witness), terms=STRONGEST)
    return cheater, cheater.run()


@WITNESSES
def test_at_128_bits_every_challenge_with_an_error_above_one_unit_is_ground(witness):
    """That leaves only a point of one variable, and these systems have none."""
    cheater, _ = honest(witness)
    for name, drawn in cheater.drawn.items():
        assert all(f"nonce {i} after {name}" in cheater.sent for i in range(len(drawn))), name


@WITNESSES
def test_a_nonce_with_one_bit_too_little_work_is_rejected_before_any_challenge(witness):
    for name in honest(witness)[0].sent:
        if name.startswith("nonce"):
            Cheater(Forger(witness), {name: idle}, terms=STRONGEST).assert_caught(BY_NONCE)


@WITNESSES
def test_a_prover_that_grinds_only_for_100_bits_is_rejected_at_128(witness):
    cheater = Cheater(Forger(witness), terms=STRONGEST)
    cheater.security = 100
    cheater.assert_caught(BY_NONCE)


def test_no_bit_of_the_last_nonce_can_change():
    """Half of all nonces show its one bit of work, and an honest proof passes at any challenge."""
    cheater, proof = honest(related())
    assert list(cheater.sent)[-1].startswith("nonce")
    nonce = int.from_bytes(proof[-8:], "little")
    for bit in range(0, 64, 3):
        changed = proof[:-8] + (nonce ^ 1 << bit).to_bytes(8, "little")
        assert_rejected(cheater.system, b"", changed, BY_NONCE, terms=STRONGEST)


def test_the_prover_refuses_more_grinding_than_its_kernels_can_do():
    channel = ProverChannel(FORMAT, FORMAT.transcript(), get_host(), 128)
    with pytest.raises(TooLarge, match="needs 33 bits of grinding"):
        channel.challenge(2**32 + 1)


@pytest.mark.parametrize(("rows", "reason"), [(2**32, BY_NONCE), (2**32 + 1, "no proof this")])
def test_the_verifier_credits_no_challenge_with_more_than_32_bits(rows, reason):
    side = (replace(span(FIRST_CHIP, [0], LEFT), rows=Lattice(0, ((rows, 0),))),)
    system = replace(bare([PAIR], [1 << 12]), shuffles=(Shuffle(side, side),))
    levels = levels_of(system, STRONGEST)
    channel = Cheater(Forger(replace(related(), system=system)), terms=STRONGEST)
    channel._committed(levels[0])
    channel.send_bytes(bytes(32))
    channel.point(13), channel.point(0)
    proof = channel.proof(FORMAT.header + encode(levels)) + bytes(8)
    assert_rejected(system, b"", proof, reason, terms=STRONGEST)
