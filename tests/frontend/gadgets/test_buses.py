from typing import Annotated

import numpy as np
import pytest

import binius_py as bn

Words = bn.Private[Annotated[bn.u32, None]]


@bn.chip
def hop(place: bn.u32, by: bn.u32) -> tuple[bn.u32, bn.u32]:
    return bn.stack([place, by]), bn.stack([place + by, by])


def hops(precheck):
    @bn.circuit
    def circuit(places: Words, ends: bn.Public[Annotated[bn.u32, 2, 2]]):
        bus = bn.Bus("a hop is missing", precheck=precheck)
        before, after = hop(places, 3)
        bus.give(ends[:1])
        bus.take(before)
        bus.give(after[::-1])
        bus.take(ends[1:])

    return circuit


def inputs(count):
    places = 3 * np.random.default_rng(0).permutation(count)
    return {"places": places, "ends": [[0, 3], [3 * count, 3]]}


@pytest.mark.parametrize("count", [1, 5, 3000])
@pytest.mark.parametrize("precheck", [True, False])
def test_rows_are_handed_on_in_any_order(count, precheck, backend_name):
    circuit = hops(precheck)
    bn.verify(circuit, *bn.prove(circuit, inputs(count), backend=backend_name))


@pytest.mark.parametrize("count", [5, 3000])
def test_a_row_with_no_partner_has_no_valid_proof(count):
    wrong = inputs(count)
    wrong["places"][2] += 1
    with pytest.raises(bn.Unsatisfied, match=r"a hop is missing.*no partner"):
        bn.run(hops(True), wrong)
    with pytest.raises(bn.InvalidProof):
        bn.verify(hops(False), *bn.prove(hops(False), wrong))


@pytest.mark.parametrize("count", [5, 3000])
def test_a_chips_results_are_not_committed_again(count):
    @bn.circuit
    def still(places: Words):
        bus = bn.Bus()
        before, after = hop(places, 0)
        bus.take(before)
        bus.give(after)

    found = bn.stats(still, {"places": np.arange(count)})
    assert [chip.name for chip in found.chips] == ["hop", "blinding"]
    assert found.shuffled_rows == count


@pytest.mark.parametrize("count", [4, 3000])
def test_rows_that_span_records_are_held_as_they_are(count):
    @bn.circuit
    def pairs(places: Words, others: Words):
        bus = bn.Bus(precheck=False)
        bus.give((places + 1).reshape(-1, 2))
        bus.take(hop(others, 0)[0][:, 0].reshape(-1, 2))

    places = np.arange(count)
    others = (places + 1).reshape(-1, 2)[::-1].ravel()
    bn.verify(pairs, *bn.prove(pairs, {"places": places, "others": others}))
    others[-1] += 1
    with pytest.raises(bn.InvalidProof):
        bn.verify(pairs, *bn.prove(pairs, {"places": places, "others": others}))


def test_rows_that_overlap_and_private_bytes_are_held_too():
    @bn.circuit
    def windows(x: Words, pairs: bn.Private[Annotated[bn.u32, 3, 2]], y: bn.Private[bn.u8]):
        of_pairs, of_bytes = bn.Bus(precheck=False), bn.Bus(precheck=False)
        after = hop(x, 1)[1][:, 0]
        of_pairs.give(bn.stack([after[:-1], after[1:]], axis=1))
        of_pairs.take(pairs)
        of_bytes.give(y)
        of_bytes.take(bn.u8([1, 2]))

    given = {"x": [0, 1, 2, 3], "pairs": [[3, 4], [1, 2], [2, 3]], "y": b"\2\1"}
    key = bn.VerifyingKey.of(windows, {"x": (4,), "y": (2,)})
    bn.verify(key, *bn.prove(windows, given))
    for change in ({"pairs": [[3, 4], [1, 3], [2, 2]]}, {"y": b"\2\2"}):
        with pytest.raises(bn.InvalidProof):
            bn.verify(key, *bn.prove(windows, given | change))


def in_a_scan(bus, x):
    bn.scan(lambda _, row: (None, bus.give(row[None])), None, x)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda bus, x: (bus.give(x), bus.take(x[1:])), "3 rows are given, and 2 are taken"),
        (lambda bus, x: (bus.give(x), bus.take(x.astype(bn.u8))), "not u8 rows"),
        (lambda bus, x: bus.give(x[0]), "needs an axis"),
        (lambda bus, x: bus.give(x[:0]), "a Bus"),
        (in_a_scan, "does not work in a scan"),
    ],
)
def test_a_misused_bus_is_refused(use, message):
    @bn.circuit
    def misused(x: Words):
        use(bn.Bus(), x)

    with pytest.raises(bn.CircuitError, match=message):
        bn.run(misused, {"x": [1, 2, 3]})
