"""The second verifier agrees with the real one, so docs/protocol.md describes the real protocol."""

import subprocess
import sys
from pathlib import Path

import pytest

from binius_py.protocol.formats import v2_key
from binius_py.protocol.formats.base import Terms
from tests.reference import verifier
from tests.reference.channel import Rejected
from tests.soundness.cheating import Cheater, Forger
from tests.soundness.lies import STRATEGIES
from tests.soundness.related import RELATED, SHUFFLED, related, single_rows
from tests.soundness.systems import CHAIN, REORDERED_CHAIN, TERMS, Witness, bare, chain, with_levels

pytestmark = pytest.mark.soundness

STRONG_CHAIN = with_levels(CHAIN, (8, 4, 12, 145), (6, 4, 12, 130), (4, 5, 12, 130))
JOHNSON_CHAIN = with_levels(CHAIN, (8, 4, 12, 70, 16), (5, 5, 12, 40, 8))


def verify(witness, proof, context=b"", terms=TERMS):
    key_body = b"".join(v2_key.write(witness.system, terms))
    verifier.verify(key_body, witness.statement, context, proof)


PROVED = {
    "one level": (chain(), TERMS),
    "first tables": (chain(system=REORDERED_CHAIN), TERMS),
    "three levels at 128 bits": (chain(system=STRONG_CHAIN), Terms(2, 128)),
    "the Johnson regime": (chain(system=JOHNSON_CHAIN), TERMS),
    "a list at 121 bits": (related(system=with_levels(RELATED, (9, 3, 12, 125, 3))), Terms(2, 121)),
    "relations at 128 bits": (related(), Terms(2, 128)),
    "relations of one row": (single_rows(), TERMS),
    "empty": (Witness(bare([], []), ()), TERMS),
}


@pytest.mark.parametrize("name", PROVED)
def test_it_accepts_the_real_provers_proof(name):
    witness, terms = PROVED[name]
    verify(witness, Cheater(Forger(witness), context=b"here", terms=terms).run(), b"here", terms)


@pytest.mark.parametrize(
    "witness", [related({3: SHUFFLED[4]}), related(products={1: 1})], ids=["shuffle", "product"]
)
def test_it_rejects_a_false_relation(witness):
    with pytest.raises(Rejected):
        verify(witness, Cheater(Forger(witness)).run())


@pytest.mark.parametrize("strategy", ["no lie", "a, s, e, y", "tail, leaves"])
def test_it_rejects_a_cheating_prover(strategy):
    witness = chain(states={1: 1})
    with pytest.raises(Rejected):
        verify(witness, Cheater(Forger(witness), STRATEGIES[strategy][0]).run())


def test_it_rejects_a_valid_proof_under_weak_levels():
    witness = chain(system=with_levels(CHAIN, (8, 4, 12, 90)))
    with pytest.raises(Rejected):
        verify(witness, Cheater(Forger(witness)).run())


def test_it_shares_no_code_with_the_package():
    script = "import sys, tests.reference.verifier; sys.exit('binius_py' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
