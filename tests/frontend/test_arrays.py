"""Random rearrangements against NumPy's, with the links that they need."""

import math
import random
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from tests.frontend.harness import assert_same, evaluate, in_chip, numpy_type, word_type


@bn.chip
def mix(x: Annotated[bn.u8, None], y: Annotated[bn.u8, None]) -> bn.u8:
    return x[::-1] + y


def random_slice(rng, length):
    start, stop = sorted(rng.choices(range(length + 1), k=2))
    steps = [slice(None, None, step) for step in (1, -1, 2, -3)]
    return rng.choice([slice(start, stop + 1), slice(1, None), slice(-1), *steps])


def random_key(rng, shape):
    def item(n):
        picks = [rng.randrange(-n, n) for _ in range(3)] if n else None
        fancy = [picks[0], picks, np.array(picks)[:, None]] if n else []
        return rng.choice([random_slice(rng, n)] * 6 + fancy)

    key = [item(n) for n in shape]
    cut = rng.randint(0, len(key))
    key = rng.choice([key[:cut], [..., *key[cut:]], key])
    if rng.random() < 0.2:
        key.insert(rng.randint(0, len(key)), None)
    return tuple(key)


def regroup(x, width, order):
    """What `view` means, in NumPy."""
    sign = "<" if order == "little" else ">"
    wide = np.ascontiguousarray(x, f"{sign}u{x.itemsize}").view(f"{sign}u{width // 8}")
    return wide.astype(numpy_type(width))


def rearrange(rng, xp, x, other):
    """One random operation, written once for NumPy and for us. Both arrays hold bytes."""
    axis, n = rng.randrange(x.ndim), math.prod(x.shape)
    match rng.randrange(10):
        case 0 | 1:
            return x[random_key(rng, x.shape)]
        case 2:
            first = rng.choice([d for d in range(1, n + 1) if n % d == 0] or [0])
            return x.reshape(first, n // max(first, 1))
        case 3:
            return x.transpose(rng.sample(range(x.ndim), x.ndim))
        case 4:
            return xp.broadcast_to(x, (rng.randint(1, 3), *x.shape))
        case 5:
            constant = np.arange(n).astype(np.uint8).reshape(x.shape)
            parts = rng.choices([x, x[::-1], constant, ~x], k=2)
            return rng.choice([xp.concatenate, xp.stack])([x, *parts], axis)
        case 6:
            return xp.concatenate([other.ravel()[rng.randrange(3) :], x.ravel()])
        case 7:
            return xp.roll(x, rng.randint(-5, 5), rng.choice([axis, None]))
        case 8:
            y = rng.choice([x, x[:1], x[::-1]])
            return mix(x, y) if xp is bn and x.size else x[..., ::-1] + y
    width, first, second = rng.choice([16, 32, 64]), *rng.choices(["little", "big"], k=2)
    x = x[..., : x.shape[-1] // (width // 8) * (width // 8)]
    if xp is np:
        return regroup(regroup(x, width, first) + 1, 8, second) if x.size else x
    return (x.view(getattr(bn, f"u{width}"), first) + 1).view(bn.u8, second)


def program(seed, xp, *inputs):
    rng, arrays = random.Random(seed), list(inputs)
    for _ in range(8):
        result = rearrange(rng, xp, rng.choice(arrays[-2:]), rng.choice(arrays))
        if result.ndim and result.size < 1500:
            arrays.append(result)
    return arrays[-4:]


def random_bytes(seed, *shape):
    return np.random.default_rng(seed).integers(256, size=shape, dtype=np.uint8)


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_rearrangements_equal_numpys_and_are_fully_linked(layouts, seed):
    inputs = random_bytes(seed, 5, 8), random_bytes(seed, 2, 3, 16)
    assert_same(evaluate(lambda *x: program(seed, bn, *x), *inputs), program(seed, np, *inputs))


@given(st.integers(0, 2**32))
def test_rearrangements_equal_numpys_inside_a_chip(seed):
    inputs = random_bytes(seed, 3, 8), random_bytes(seed, 2, 2, 4)
    found = evaluate(in_chip(lambda *x: program(seed, bn, *x)), *inputs)
    assert_same(found, program(seed, np, *inputs))


@pytest.mark.parametrize("place", [lambda f: f, in_chip])
@pytest.mark.parametrize("order", ["little", "big"])
def test_views_between_any_widths(place, order, layouts):
    x = random_bytes(0, 2, 16)
    words = [np.unpackbits(x, -1, bitorder=order).astype(bool)]
    words += [regroup(x, width, order) for width in (8, 16, 32, 64)]

    def views(*arrays):
        constants = [word_type(w)(w) for w in words[1:]]
        return [a.view(b.dtype, order) for a in (*arrays, *constants) for b in arrays]

    assert_same(evaluate(place(views), *words), words * 9)
    assert_same(evaluate(place(lambda w: w.byteswap()), words[3]), words[3].byteswap())


def test_long_index_arrays_and_masks():
    x, index = random_bytes(0, 3000, 4), np.random.default_rng(0).integers(3000, size=2000)

    def gather(x):
        return [x[index] + x[:2000], x[np.arange(3000) % 3 == 0], x[:, [3, 0, 0]], x[index, 1]]

    assert_same(evaluate(gather, x), gather(x))


def test_a_long_chain_of_large_rearrangements():
    def shuffle(xp, x):
        for _ in range(40):
            x = xp.roll(x.T.reshape(x.shape), 1, 0)
        return x

    x = random_bytes(0, 120, 90)
    assert_same(evaluate(lambda x: shuffle(bn, x), x), shuffle(np, x))


def test_shapes_and_axes_may_be_numpy_arrays():
    def function(x):
        return x.reshape(np.array([2, 3])).transpose(np.array([1, 0]))

    x = np.arange(6, dtype=np.uint8)
    assert_same(evaluate(function, x), function(x))


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (np.sum, r"own \.sum"),
        (lambda x: np.roll(x, 1), r"write bn\.roll"),
        (np.unique, "np.unique cannot read words .* in a hint"),
        (np.asarray, "NumPy cannot read words"),
        (lambda x: b"bc" in x, r"`in` needs values.*\.any\(\)"),
        (lambda x: x[x[0] : x[0] + 2], r"x\[i \+ np.arange\(2\)\]"),
    ],
)
def test_what_needs_values_says_what_to_use_instead(function, advice):
    with pytest.raises(bn.CircuitError, match=advice):
        evaluate(function, np.arange(4, dtype=np.uint8))


def test_the_advice_for_a_slice_at_a_word_works():
    x = np.array([2, 7, 8, 9], np.uint8)
    assert_same(evaluate(lambda x: x[x[0] + np.arange(2)], x), x[2:4])
