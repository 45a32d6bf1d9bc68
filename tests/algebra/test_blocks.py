from functools import reduce

import pytest

import binius_py as bn
from binius_py import blocks
from tests.model import field as model


def point_of(seed, variables):
    return model.ints(model.random_elements(seed, variables))


@pytest.mark.parametrize("variables", [0, 1, 4, 7])
def test_evaluation_is_the_sum_against_eq(backend_name, variables):
    values, point = model.random_elements(1, 2**variables), point_of(2, variables)
    expected = model.dot(model.ints(values), model.eq(point))
    assert blocks.evaluate(values, point, backend=backend_name) == expected


@pytest.mark.parametrize("variables", [0, 1, 6])
@pytest.mark.parametrize("degree", [1, 2, 3, 5, 9])
def test_a_sumcheck_reduces_the_sum_to_true_values(backend_name, degree, variables):
    factors = model.random_elements(degree, degree, 2**variables)
    before, tables = factors.copy(), [model.ints(factor) for factor in factors]
    total = model.total(reduce(model.mul, column) for column in zip(*tables, strict=True))
    prover = blocks.Prover(b"test")
    proved = blocks.prove_sumcheck(prover, factors, backend=backend_name)
    with blocks.Verifier(b"test", prover.proof()) as verifier:
        assert blocks.verify_sumcheck(verifier, total, degree, variables) == proved
    assert proved.values == [model.dot(table, model.eq(proved.point)) for table in tables]
    assert (factors == before).all()
    with pytest.raises(bn.InvalidProof, match="not the one claimed"):
        blocks.verify_sumcheck(
            blocks.Verifier(b"test", prover.proof()), total ^ 1, degree, variables
        )


def test_a_sumcheck_that_threads_share_reduces_to_true_values():
    factors, prover = model.random_elements(5, 3, 2**16), blocks.Prover(b"")
    total, point, values = blocks.prove_sumcheck(prover, factors, backend="cpu")
    with blocks.Verifier(b"", prover.proof()) as verifier:
        assert blocks.verify_sumcheck(verifier, total, 3, 16) == (total, point, values)
    assert values == [blocks.evaluate(factor, point, backend="cpu") for factor in factors]


@pytest.mark.gpu
@pytest.mark.parametrize("degree", [1, 2, 3, 6])
def test_large_proofs_are_the_same_on_both_backends(degree):
    factors, proofs = model.random_elements(3, degree, 2**19), set()
    for backend in ("cpu", "gpu"):
        prover = blocks.Prover(b"")
        reduction = blocks.prove_sumcheck(prover, factors, backend=backend)
        blocks.prove_evaluation(prover, blocks.commit(factors[0], backend=backend), reduction.point)
        proofs.add(prover.proof())
    assert len(proofs) == 1


@pytest.mark.parametrize("variables", [0, 1, 5, 12, 18])
def test_a_commitment_opens_at_any_points_and_only_to_its_values(backend_name, variables):
    values = model.random_elements(4, 2**variables)
    committed, prover = blocks.commit(values, backend=backend_name), blocks.Prover(b"")
    points = point_of(5, variables), [1] * variables
    opened = [blocks.prove_evaluation(prover, committed, point) for point in points]
    assert opened == [blocks.evaluate(values, points[0]), model.ints(values[-1])[0]]
    with blocks.Verifier(b"", prover.proof()) as verifier:
        for point, value in zip(points, opened, strict=True):
            blocks.verify_evaluation(verifier, committed.root, point, value)
    for root, value in ((committed.root, opened[0] ^ 1), (bytes(32), opened[0])):
        with pytest.raises(bn.InvalidProof):
            blocks.verify_evaluation(blocks.Verifier(b"", prover.proof()), root, points[0], value)


def test_opening_other_values_than_were_committed_fails():
    committed, point = blocks.commit(model.random_elements(6, 2**12)), point_of(7, 12)
    committed.lanes[0, 0, 0] ^= 1
    prover = blocks.Prover(b"")
    value = blocks.prove_evaluation(prover, committed, point)
    with pytest.raises(bn.InvalidProof, match="does not match the commitment"):
        blocks.verify_evaluation(blocks.Verifier(b"", prover.proof()), committed.root, point, value)


@pytest.mark.parametrize(
    "call, reason",
    [
        (lambda: blocks.commit(model.random_elements(0, 3)), "2\\^n"),
        (lambda: blocks.prove_sumcheck(blocks.Prover(b""), []), "2\\^n"),
        (lambda: blocks.evaluate(model.random_elements(0, 4), [1]), "2 coordinates"),
        (lambda: blocks.evaluate(model.random_elements(0, 2), [2**128]), "out of range"),
    ],
)
def test_bad_arguments_are_refused(call, reason):
    with pytest.raises(bn.InputError, match=reason):
        call()
