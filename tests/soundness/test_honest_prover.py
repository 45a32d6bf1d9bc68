"""The control for every attack: with nothing false, the cheating prover's proof is accepted."""

import pytest

from binius_py.backends import get_host
from binius_py.protocol import verifier
from tests.soundness.cheating import Cheater, Forger
from tests.soundness.systems import CHAIN, DEEP_CHAIN, chain


@pytest.mark.parametrize("system", [CHAIN, DEEP_CHAIN], ids=["one level", "three levels"])
def test_the_true_witness_is_accepted(system):
    witness = chain(system=system)
    verifier.verify(system, witness.statement, Cheater(Forger(witness)).run(), get_host())
