"""The verifier in web/ was written from docs/protocol.md, so that describes the real protocol."""

import pytest

import binius_py as bn
from binius_py.protocol.formats.base import Terms
from tests.soundness.cheating import Cheater, Forger, verify
from tests.soundness.related import RELATED, related, single_rows
from tests.soundness.systems import CHAIN, REORDERED_CHAIN, TERMS, Witness, bare, chain, with_levels
from tests.web.node import javascript, needs_node

pytestmark = needs_node

STRONG_CHAIN = with_levels(CHAIN, (8, 4, 12, 145), (6, 4, 12, 130), (4, 5, 12, 130))
JOHNSON_CHAIN = with_levels(CHAIN, (8, 4, 12, 70, 16), (5, 5, 12, 40, 8))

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
    proof = Cheater(Forger(witness), context=b"here", terms=terms).run()
    verify(witness.system, witness.statement, proof, b"here", terms)
    key = bn.VerifyingKey(witness.system, terms).to_bytes()
    assert javascript("proof", key, witness.statement, proof, b"here", False) == ("ok", None)
