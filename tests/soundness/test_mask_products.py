"""Provers whose masks p_j are not the products of their layers' masks.

A wrong p_j shifts its layer's check, which helps only a prover that foresees that layer's error. So
these provers are told the challenges, and do not use those that test the masks.
"""

import pytest

from binius_py.protocol.formats.v2 import FORMAT
from tests.model.field import array
from tests.soundness import lies
from tests.soundness.cheating import Cheater, Forger
from tests.soundness.related import LAYERS, related
from tests.soundness.simulator import FixedChallenges

W = -1
CASES = pytest.mark.parametrize(
    ("witness", "name", "j"),
    [(related({3: 1}), "layer 0", 0), (related(products={1: 1}), "product", LAYERS)],
    ids=["shuffle", "product"],
)


@pytest.fixture(autouse=True)
def _fixed_challenges(monkeypatch):
    monkeypatch.setattr(type(FORMAT), "transcript", lambda *_: FixedChallenges(0))


def p(j):
    return W - 4 * (LAYERS + 1 - j) + 2


def shifted(error, *numbers):
    def lie(_, masks):
        masks[list(numbers)] ^= array([error])

    return {"masks": lie, "mu and sigma": lies.sigma}


def error_of(witness, name):
    cheater = Cheater(Forger(witness))
    cheater.run()
    return cheater.probe(b"").checks[name]


@CASES
def test_a_product_mask_that_cancels_its_layers_error_is_rejected(witness, name, j):
    Cheater(Forger(witness), shifted(error_of(witness, name), p(j))).assert_caught_by("w")


@CASES
def test_w_cannot_be_fitted_before_its_coefficients_are_drawn(witness, name, j):
    Cheater(Forger(witness), shifted(error_of(witness, name), p(j), W)).assert_caught_by("w")


@CASES
def test_an_epsilon_that_fits_w_is_rejected(witness, name, j):
    told = {**shifted(error_of(witness, name), p(j)), "epsilons": lies.solve("w", *[0] * j, 1)}
    Cheater(Forger(witness), told).assert_caught_by(f"epsilon of {name}")


def test_errors_in_two_product_masks_do_not_cancel():
    Cheater(Forger(related()), shifted(1, p(1), p(2))).assert_caught_by("layer 1", "layer 2", "w")


def test_a_wrong_w_alone_is_rejected():
    Cheater(Forger(related()), shifted(1, W)).assert_caught_by("w")
