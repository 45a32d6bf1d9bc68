"""False shuffles and products, under the real prover."""

import pytest

from binius_py.protocol.formats.base import Terms
from tests.soundness.cheating import BY_MASKS, Cheater, Forger, verify
from tests.soundness.related import FIRST_ROWS, RELATED, SHUFFLED, related


@pytest.mark.parametrize("security", [100, 128])
def test_the_true_witness_is_accepted(security):
    terms = Terms(2, security)
    verify(RELATED, b"", Cheater(Forger(related()), terms=terms).run(), terms=terms)


FALSE = {
    "a row changed": related({3: SHUFFLED[3] ^ 1}),
    "a row doubled and another dropped": related({3: SHUFFLED[4]}),
    "two equal rows for two others": related({14: 9, 15: 9}),
    "rows moved between shuffles": related({0: SHUFFLED[FIRST_ROWS], FIRST_ROWS: SHUFFLED[0]}),
    "a wrong product": related(products={1: 1}),
    "two products wrong alike": related(products={0: 1, 1: 1}),
}


@pytest.mark.parametrize("wrong", FALSE)
def test_a_false_witness_is_rejected(wrong):
    Cheater(Forger(FALSE[wrong])).assert_caught(BY_MASKS)
