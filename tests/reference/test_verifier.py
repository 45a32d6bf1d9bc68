"""The second verifier agrees with the real one, so docs/protocol.md describes the real protocol."""

import subprocess
import sys
from pathlib import Path

import pytest

from binius_py.backends import get_host
from binius_py.protocol import prover
from binius_py.protocol.formats import v1_levels
from binius_py.protocol.plan import plan_of
from tests.reference import verifier
from tests.soundness.cheating import Cheater, Forger
from tests.soundness.lies import STRATEGIES
from tests.soundness.systems import CHAIN, DEEP_CHAIN, Witness, bare, chain, with_levels

pytestmark = pytest.mark.soundness


def levels_of(system):
    return [v1_levels.numbers(level) for level in plan_of(system).parameters.levels]


def verify(witness, proof, context=b""):
    system = witness.system
    verifier.verify(system, witness.statement, context, levels_of(system), proof)


@pytest.mark.parametrize(
    "witness",
    [chain(), chain(system=DEEP_CHAIN), Witness(bare([], []), ())],
    ids=["one level", "three levels", "empty"],
)
def test_it_accepts_the_real_provers_proof(witness):
    records = Forger(witness).records()
    proof = prover.prove(witness.system, witness.statement, records, get_host(), b"here", bytes(32))
    verify(witness, proof, b"here")


@pytest.mark.parametrize("strategy", ["no lie", "a, s, e, y", "tail, leaves"])
def test_it_rejects_a_cheating_prover(strategy):
    witness = chain(states={1: 1})
    with pytest.raises(verifier.Rejected):
        verify(witness, Cheater(Forger(witness), STRATEGIES[strategy][0]).run())


def test_it_rejects_a_valid_proof_under_weak_levels():
    witness = chain(system=with_levels(CHAIN, (8, 4, 12, 90)))
    with pytest.raises(verifier.Rejected):
        verify(witness, Cheater(Forger(witness)).run())


@pytest.mark.parametrize("system", [CHAIN, DEEP_CHAIN, bare([], [])])
def test_it_computes_the_same_soundness_error(system):
    levels = [verifier.Level(*level) for level in levels_of(system)]
    error = verifier.soundness_error(system, bytes(system.interface.statement_size), levels)
    assert error == sum(plan_of(system).parameters.errors.values())


def test_it_shares_no_code_with_the_package():
    script = "import sys, tests.reference.verifier; sys.exit('binius_py' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
