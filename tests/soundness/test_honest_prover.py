"""The control for every attack: with nothing false, the cheating prover's proof is accepted."""

import pytest

from binius_py.protocol.formats.base import Terms
from tests.soundness.cheating import Cheater, Forger, verify
from tests.soundness.related import related, single_rows
from tests.soundness.systems import CHAIN, DEEP_CHAIN, chain


@pytest.mark.parametrize("system", [CHAIN, DEEP_CHAIN], ids=["one level", "three levels"])
@pytest.mark.parametrize("terms", [Terms(1), Terms(2), Terms(2, 128)], ids=str)
def test_the_true_witness_is_accepted(system, terms):
    witness = chain(system=system)
    verify(system, witness.statement, Cheater(Forger(witness), terms=terms).run(), terms=terms)


@pytest.mark.parametrize("witness", [related(), single_rows()], ids=["many rows", "one row"])
@pytest.mark.parametrize("terms", [Terms(2), Terms(2, 128)], ids=str)
def test_true_shuffles_and_products_are_accepted(witness, terms):
    verify(witness.system, b"", Cheater(Forger(witness), terms=terms).run(), terms=terms)
