"""`scan` against a Python loop on NumPy arrays."""

import random
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import binius_py as bn
from tests.frontend.harness import assert_same, circuit_of, evaluate, in_chip


def loop(function, carry, xs):
    ys = []
    for x in xs:
        carry, y = function(carry, x)
        ys.append(y)
    return carry, np.stack(ys)


def words(seed, *shape):
    return np.random.default_rng(seed).integers(2**16, size=shape, dtype=np.uint16)


def random_body(seed, xp, outer, depth):
    """Carries pass through, swap, shift, and come from slices, outer words and inner scans."""

    def body(carry, x):
        rng, values = random.Random(seed), [*carry, x, outer]
        for _ in range(5):
            a, b, c = rng.choices(values, k=3)
            kind = rng.randrange(5 + bool(depth))
            if kind == 5:
                inner = random_body(rng.random(), xp, c, depth - 1)
                last, ys = (loop if xp is np else bn.scan)(inner, (a, b), xp.stack([c, a, b]))
                values += [*last, ys[rng.randrange(3)]]
            elif kind >= 3:
                values.append(xp.concatenate([a[1:], b[:1]]))
            else:
                values.append(
                    [lambda a, b: a + b, lambda a, b: a ^ b[::-1], lambda a, b: a - 3][kind](a, b)
                )
        first, second, y = rng.choices(values, k=3)
        return (first, second), y

    return body


def program(seed, xp, init, xs):
    body = random_body(seed, xp, init[0] + init[1], depth=2)
    (a, b), ys = (loop if xp is np else bn.scan)(body, (init[0], init[1] + xs[0]), xs)
    return a, b, ys, ys.ravel()[1:] + ys.ravel()[:-1]


@given(st.integers(0, 2**32), st.sampled_from([1, 2, 3, 7]))
def test_random_scans_equal_a_loop_and_are_fully_linked(layouts, seed, length):
    inputs = words(seed, 2, 3), words(seed + 1, length, 3)
    assert_same(evaluate(lambda *x: program(seed, bn, *x), *inputs), program(seed, np, *inputs))


@pytest.mark.parametrize("seed", range(3))
def test_a_scan_unrolls_inside_a_chip(seed):
    inputs = words(seed, 2, 3), words(seed + 1, 4, 3)
    found = evaluate(in_chip(lambda *x: program(seed, bn, *x)), *inputs)
    assert_same(found, program(seed, np, *inputs))


def test_a_row_may_straddle_the_start_of_a_scan(layouts):
    """The last row before the scan and the first row in it are neighbours in memory."""

    def function(xp, scan, x, xs):
        before = x ^ x[::-1]
        return scan(lambda c, x: (c, xp.concatenate([before[-1:], x[:1] ^ c[:1]])), x, xs)

    inputs = words(0, 1), words(1, 3000, 1)
    expected = function(np, loop, *inputs)
    assert_same(evaluate(lambda *x: function(bn, bn.scan, *x), *inputs), expected)


def test_carries_that_only_rotate_resolve_in_a_long_scan():
    def function(scan, x, xs):
        carry, ys = scan(lambda c, x: ((c[1], c[2], c[0]), c[0] + x), tuple(x), xs)
        return [*carry, ys]

    inputs = words(0, 3, 1), words(1, 20_000, 1)
    assert_same(evaluate(lambda *x: function(bn.scan, *x), *inputs), function(loop, *inputs))


@pytest.mark.parametrize("place", [lambda f: f, in_chip])
def test_a_scan_of_no_steps_does_nothing(place):
    def step(carry, x):
        bn.assert_eq(carry + x, 0)
        return bn.hint(lambda c: c, carry, dtype=bn.u16, shape=2), bn.stack([x, x, x])

    def function(x):
        carry, ys = bn.scan(step, x + 1, words(0, 0, 2))
        return carry + 1, ys

    x = words(0, 2)
    assert_same(evaluate(place(function), x), [x + 2, np.empty((0, 3, 2), "u2")])


def test_carries_slices_and_results_are_trees():
    def step(carry, x):
        total = carry["total"] + x[0] * x[1]["weight"]
        return {"count": carry["count"] + 1, "total": total}, {"so far": [total]}

    def function(x):
        init, weights = {"total": bn.u16(0), "count": bn.u8(0)}, np.arange(5, dtype=np.uint16)
        carry, ys = bn.scan(step, init, (x, {"weight": weights}))
        return carry["count"], ys["so far"][0]

    x = words(0, 5)
    expected = np.cumsum(x * np.arange(5, dtype="u2"), dtype="u2")
    assert_same(evaluate(function, x), [np.uint8(5), expected])


def test_links_and_ports_do_not_grow_with_the_length():
    @bn.chip
    def step(a: Annotated[bn.u32, 4], b: bn.u32, k: bn.u32):
        return a + k, a[0] & b

    def function(a, b, ks):
        return bn.scan(lambda carry, k: (step(*carry, k), None), (a, b), ks)[0]

    circuit = circuit_of(function, a=bn.u32, b=bn.u32, ks=bn.u32)
    system = circuit.compile({"a": (7, 4), "b": (7,), "ks": (10_000, 7)}, {}).system
    assert system.rows == (70_000,)
    assert [len(link.left.offsets) for link in system.links] == [20, 16, 4]
