"""The second verifier agrees with the real one, so docs/protocol.md describes the real protocol."""

import subprocess
import sys
from pathlib import Path

import pytest

from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.versions import fingerprint
from tests.reference import verifier
from tests.soundness.cheating import Cheater, Forger
from tests.soundness.lies import STRATEGIES
from tests.soundness.systems import CHAIN, DEEP_CHAIN, TERMS, Witness, bare, chain, with_levels

pytestmark = pytest.mark.soundness

JOHNSON_CHAIN = with_levels(CHAIN, (8, 4, 12, 70, 16), (5, 5, 12, 40, 8))


def verify(witness, proof, context=b"", terms=TERMS):
    system = witness.system
    claim = fingerprint(system, terms), terms.security, witness.statement, context
    verifier.verify(system, *claim, proof)


@pytest.mark.parametrize(
    ("witness", "terms"),
    [
        (chain(), TERMS),
        (chain(), Terms(2, 128)),
        (chain(system=DEEP_CHAIN), TERMS),
        (chain(system=JOHNSON_CHAIN), TERMS),
        (Witness(bare([], []), ()), TERMS),
    ],
    ids=["one level", "128 bits", "three levels", "the Johnson regime", "empty"],
)
def test_it_accepts_the_real_provers_proof(witness, terms):
    verify(witness, Cheater(Forger(witness), context=b"here", terms=terms).run(), b"here", terms)


@pytest.mark.parametrize("strategy", ["no lie", "a, s, e, y", "tail, leaves"])
def test_it_rejects_a_cheating_prover(strategy):
    witness = chain(states={1: 1})
    with pytest.raises(verifier.Rejected):
        verify(witness, Cheater(Forger(witness), STRATEGIES[strategy][0]).run())


def test_it_rejects_a_valid_proof_under_weak_levels():
    witness = chain(system=with_levels(CHAIN, (8, 4, 12, 90)))
    with pytest.raises(verifier.Rejected):
        verify(witness, Cheater(Forger(witness)).run())


def test_it_shares_no_code_with_the_package():
    script = "import sys, tests.reference.verifier; sys.exit('binius_py' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
