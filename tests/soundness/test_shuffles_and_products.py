"""False shuffles and products, with lies that push the false claim on to each later check."""

import pytest

from binius_py.backends import get_host
from tests.model.field import array, ints, inverse, mul, total
from tests.soundness import lies
from tests.soundness.cheating import Cheater, Forger, message_names
from tests.soundness.related import (
    FIRST_ROWS,
    LAYERS,
    RELATED,
    SHUFFLED,
    related,
    single_rows,
)

FALSE_SHUFFLES = {
    "a row changed": related({3: SHUFFLED[3] ^ 1}),
    "the last row changed": related(wide=[2 << 128 | 3, 4]),
    "a row dropped for a zero": related({3: 0}),
    "a row doubled and another dropped": related({3: SHUFFLED[4]}),
    "two equal rows for two others": related({14: 9, 15: 9}),
    "two rows with the same sum": related({3: SHUFFLED[3] ^ 1, 4: SHUFFLED[4] ^ 1}),
    "rows moved between shuffles": related({0: SHUFFLED[FIRST_ROWS], FIRST_ROWS: SHUFFLED[0]}),
    "rows moved between two widths": related({0: 5}, wide=[2 << 128 | 3, SHUFFLED[0]]),
    "the elements of a row exchanged": related(wide=[3 << 128 | 2, 5]),
    "the second elements of two rows exchanged": related(wide=[3, 2 << 128 | 5]),
}
FALSE_PRODUCTS = {
    "the first": related(products={0: 1}),
    "the last": related(products={2: 1 << 127}),
    "two neighbours alike": related(products={0: 1, 1: 1}),
    "two that differ in both variables": related(products={1: 1, 2: 1}),
}
SHUFFLE, PRODUCT = FALSE_SHUFFLES["a row changed"], FALSE_PRODUCTS["the last"]
TREE = [f"layer {j}" for j in range(LAYERS)]
FACTORS = pytest.mark.parametrize("direction", [(1,), (0, 1)], ids=["left", "right"])


def fitted(layers, direction=(1,)):
    """Lies in one factor of each of these layers, which make their checks pass."""
    told = {f"{name} factors": lies.solve(name, *direction) for name in layers}
    return {**told, "mu and sigma": lies.sigma}


def plus_one(index=0):
    return lambda _, data: lies.add(data, index, 1)


@pytest.mark.parametrize("wrong", FALSE_SHUFFLES)
def test_a_false_shuffle_fails_at_the_top(wrong):
    Cheater(Forger(FALSE_SHUFFLES[wrong])).assert_caught_by("layer 0")


@pytest.mark.parametrize("wrong", FALSE_PRODUCTS)
def test_a_false_product_fails_in_its_layer(wrong):
    Cheater(Forger(FALSE_PRODUCTS[wrong])).assert_caught_by("product")


def test_false_relations_of_one_row_are_rejected():
    Cheater(Forger(single_rows({19: 1}))).assert_caught_by("lincheck")
    Cheater(Forger(single_rows(products={0: 1}))).assert_caught_by("product")


@FACTORS
@pytest.mark.parametrize("passed", range(1, LAYERS + 1))
def test_a_lie_that_passes_one_layer_fails_in_the_next(passed, direction):
    cheater = Cheater(Forger(SHUFFLE), fitted(TREE[:passed], direction))
    cheater.assert_caught_by([*TREE, "lincheck"][passed])


@FACTORS
def test_a_factor_that_fits_a_false_product_is_not_the_ports(direction):
    Cheater(Forger(PRODUCT), fitted(["product"], direction)).assert_caught_by("lincheck")


def test_a_result_that_fits_the_factors_is_not_the_ports():
    def of_true_products(cheater, data):
        """The error is in row 2, whose weight is eq(point)[2]."""
        (kappa, _), point = ints(cheater.drawn["root 0"][2]), cheater.drawn[f"{TREE[-1]} factors"]
        low, high = ints(point[-1])
        return lies.add(data, 0, mul(mul(kappa, 1 << 127), mul(1 ^ low, high)))

    Cheater(Forger(PRODUCT), {"product claim": of_true_products}).assert_caught_by("lincheck")


@pytest.mark.parametrize("strategy", ["a, s", "a, s, e", "a, s, e, y", "a, s, e, y, leaves"])
@pytest.mark.parametrize(
    ("witness", "layers"), [(SHUFFLE, TREE), (PRODUCT, ["product"])], ids=["shuffle", "product"]
)
def test_a_lie_that_passes_every_layer_is_caught_later(witness, layers, strategy):
    told, reason = lies.STRATEGIES[strategy]
    Cheater(Forger(witness), {**told, **fitted(layers)}).assert_caught(reason)


def test_the_right_sides_product_is_no_better_a_top():
    class Watched(Forger):
        def next_layer(self, below):
            self.top = get_host().next_layer(below)
            return self.top

    def of_the_right(cheater, data):
        return lies.add(data, 0, total(ints(cheater.backend.top[0])))

    Cheater(Watched(SHUFFLE), {"top": of_the_right}).assert_caught_by("layer 0")


def test_a_false_top_of_a_true_shuffle_is_rejected():
    Cheater(Forger(related()), {"top": plus_one()}).assert_caught_by("layer 0")


@pytest.mark.parametrize("index", [0, 1])
@pytest.mark.parametrize(
    "name", [n for n in message_names(RELATED) if n.startswith(("layer", "prod")) and "round" in n]
)
def test_a_lie_in_any_round_fails_its_own_layer(name, index):
    Cheater(Forger(related()), {name: plus_one(index)}).assert_caught_by(name.split(" round")[0])


@pytest.mark.parametrize("side", [0, 1])
def test_leaves_that_are_not_the_port_values_are_rejected(side):
    class OneSided(Forger):
        def leaves(self, left, right, *shifts):
            both = (left, right)[side]
            return get_host().leaves(both, both, *shifts)

    Cheater(OneSided(SHUFFLE)).assert_caught_by("lincheck")


def test_a_filler_that_evens_the_products_is_rejected():
    class Filled(Forger):
        def leaves(self, *arguments):
            layer, products = get_host().leaves(*arguments), [1, 1]
            for i, leaf in enumerate(ints(layer)):
                products[i % 2] = mul(products[i % 2], leaf)
            layer[1, -1] = array([mul(products[0], inverse(products[1]))])[0]
            return layer

    Cheater(Filled(SHUFFLE)).assert_caught_by("lincheck")


@pytest.mark.parametrize("witness", [SHUFFLE, PRODUCT], ids=["shuffle", "product"])
def test_port_values_from_a_true_witness_are_rejected(witness):
    Cheater(Forger(witness, linked=related())).assert_caught_by("lincheck")


def test_errors_in_two_port_claims_do_not_cancel():
    """With the factors exchanged, the product holds and both claims are off by as much."""

    class Exchanged(Forger):
        def gather(self, ends, values):
            a, b, _ = cheater.plan.relations[-1]
            return get_host().gather({a: b, b: a}.get(ends, ends), values)

    cheater = Cheater(Exchanged(related()))
    cheater.assert_caught_by("lincheck")
