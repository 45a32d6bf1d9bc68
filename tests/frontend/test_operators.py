"""Each operator against NumPy or Python ints, outside chips and inside them."""

import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import binius_py as bn
from tests.frontend.harness import assert_same, circuit_of, evaluate, in_chip, numpy_type, run

WIDTHS = [8, 16, 32, 64]
LOGIC = [operator.xor, operator.and_, operator.or_]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.lshift, operator.rshift]

either_level = pytest.mark.parametrize("place", [lambda f: f, in_chip], ids=["circuit", "chip"])


def operands(width):
    """Every pair of bytes; or every pair of edge cases and of words of random lengths."""
    rng, top = np.random.default_rng(width), 2**width - 1
    edges = [0, 1, 2, 3, width - 1, width, top // 2, top // 2 + 1, top - 1, top]
    noise = rng.integers(top, size=40, dtype=np.uint64) >> rng.integers(width, size=40).astype("u8")
    values = range(256) if width == 8 else edges + noise.tolist()
    x, y = np.meshgrid(*[np.array(values, numpy_type(width))] * 2)
    return x.ravel(), y.ravel()


def on_all_pairs(function, *arrays):
    types = {f"x{i}": getattr(bn, f"u{8 * x.itemsize}") for i, x in enumerate(arrays)}
    return run(circuit_of(function, **types), **dict(zip(types, arrays, strict=True))).values()


def signed(x):
    return x.view(f"i{x.itemsize}")


@pytest.mark.parametrize("width", WIDTHS)
def test_operators_equal_numpys(width):
    def everything(x, y):
        results = [op(x, y) for op in LOGIC + COMPARISONS + ARITHMETIC]
        return [*results, ~x, -x, *divmod(x, y | 1), *divmod(x, y | (y == 0).astype(y.dtype))]

    x, y = operands(width)
    assert_same(on_all_pairs(everything, x, y), everything(x, y))


@pytest.mark.parametrize("width", WIDTHS)
def test_wide_and_signed_operations_equal_pythons(width):
    def everything(x, y):
        carry = (x ^ y >> 1).bit(0)
        exact = [*bn.mul_wide(x, y), *bn.add_carry(x, y, carry), *bn.sub_borrow(x, y, carry)]
        exact += [x.rotl(y), x.rotr(y), bn.less_signed(x, y), bn.shift_right_signed(x, y)]
        return [*exact, x.astype(bn.u64, signed=True), bn.minimum(x, y), bn.maximum(x, y)]

    x, y = operands(width)
    a, b, top = x.astype(object), y.astype(object), 2**width
    c, turn = (a ^ b >> 1) & 1, b % width
    exact = [a * b, a * b // top, a + b + c, a + b + c >= top, a - b - c, a < b + c]
    exact += [a << turn | a >> width - turn, a >> turn | a << width - turn]
    expected = [v if v.dtype == bool else (v % top).astype(x.dtype) for v in exact]
    expected += [
        signed(x) < signed(y),
        (signed(x) >> signed(np.minimum(y, width - 1))).view(x.dtype),
    ]
    expected += [signed(x).astype(np.uint64), np.minimum(x, y), np.maximum(x, y)]
    assert_same(on_all_pairs(everything, x, y), expected)


@either_level
def test_conditions_behave_as_booleans(place):
    def everything(x, y):
        return [*(op(x, y) for op in LOGIC + COMPARISONS), ~x, x ^ True]

    x, y = np.array([[0, 0, 1, 1], [0, 1, 0, 1]], bool)
    assert_same(evaluate(place(everything), x, y), everything(x, y))


@st.composite
def expressions(draw):
    """Straight-line programs whose constants, masks and casts give the graph much to fold."""
    width = draw(st.sampled_from(WIDTHS))
    top = 2**width - 1
    constants = st.sampled_from([0, 1, 2, 15, 255, top, top - 1]) | st.integers(0, top)
    kinds = [*LOGIC, *COMPARISONS, *ARITHMETIC, "cast", "where", "divide", "high", "carry"]
    earlier = st.integers(-3, -1)
    step = st.tuples(st.sampled_from(kinds), earlier, earlier, st.none() | constants, st.booleans())
    words = draw(st.lists(constants, min_size=9, max_size=9))
    return np.array(words, numpy_type(width)).reshape(3, 3), draw(
        st.lists(step, min_size=8, max_size=14)
    )


def interpret(steps, values, traced):
    values, dtype = list(values), values[0].dtype
    width = dtype.width if traced else 8 * dtype.itemsize
    for kind, i, j, constant, swap in steps:
        x, y = values[i], values[j]
        if constant is not None:
            constant %= width + 2 if kind in (operator.lshift, operator.rshift) else 2**width
            y = dtype(constant) if traced else np.full(3, constant, dtype)
        x, y = (y, x) if swap and kind != "cast" else (x, y)
        if kind == "cast":
            result = x.astype((bn.u8, bn.u16)[swap] if traced else (np.uint8, np.uint16)[swap])
        elif kind == "where":
            result = (bn if traced else np).where(x < y, values[-1], y)
        elif kind == "divide":
            result = operator.xor(*divmod(x, y | (y == 0).astype(dtype)))
        elif kind == "high":
            result = (
                bn.mul_wide(x, y)[1] if traced else x.astype(object) * y.astype(object) >> width
            )
        elif kind == "carry":
            result = bn.add_carry(x, y)[1] if traced else x + y < x
        else:
            result = kind(x, y)
        values.append(result.astype(dtype))
    return values


@either_level
@given(expressions())
def test_random_expressions_equal_numpys(place, case):
    words, steps = case
    found = evaluate(place(lambda x: interpret(steps, x, traced=True)), words)
    assert_same(found, interpret(steps, words, traced=False))


@either_level
def test_python_ints_work_on_either_side(place, layouts):
    def everything(x):
        ops = [*LOGIC, *COMPARISONS, *ARITHMETIC, operator.floordiv, operator.mod]
        return [result for op in ops for k in (8, 11) for result in (op(x, k), op(k, x))]

    x = np.array([1, 11, 40_000], np.uint16)
    assert_same(evaluate(place(everything), x), everything(x))


@either_level
@pytest.mark.parametrize("shape", [(), (5, 3), (2, 3, 4)])
def test_reductions_equal_numpys(place, shape, layouts):
    axes = [None, *range(-len(shape), 0), *[(0, -1)] * (len(shape) > 1)]

    def everything(x, xor):
        kinds = [x.sum, (x > 90).all, (x > 200).any, (x > 99).sum, xor]
        return [kind(axis) for kind in kinds for axis in axes] + [x.sum(dtype=x.dtype)]

    x = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    expected = everything(x, lambda axis: np.bitwise_xor.reduce(x, axis))
    expected = [v.astype(np.uint64) if v.dtype == np.int64 else v for v in expected]
    assert_same(evaluate(place(lambda x: everything(x, x.xor)), x), expected)


@either_level
@pytest.mark.parametrize("length", [1, 2, 5, 8, 77, 300])
def test_look_up_equals_indexing(place, length):
    rng = np.random.default_rng(length)
    table = rng.integers(2**16, size=(length, 2), dtype=np.uint16)
    index = np.array([[0, min(length, 256) - 1], rng.integers(min(length, 256), size=2)], np.uint8)
    found = evaluate(place(lambda t, i: (t[i], bn.u16(table)[i], t[:, 0][i[0, 1]])), table, index)
    assert_same(found, [table[index], table[index], table[index[0, 1], 0]])


def test_a_table_of_constants_gives_every_entry():
    table, index = (
        np.random.default_rng(0).permutation(256).astype("u1"),
        np.arange(256, dtype="u1"),
    )
    assert_same(evaluate(lambda i: bn.u8(table)[i], index), table)


@either_level
@pytest.mark.parametrize(("length", "index"), [(1, 1), (5, 5), (5, 8), (8, 8), (8, 2**31 + 1)])
@pytest.mark.parametrize("constant", [False, True])
def test_an_index_out_of_range_is_unsatisfiable(place, length, index, constant):
    table = np.arange(length, dtype=np.uint8)
    with pytest.raises(bn.Unsatisfied, match="out of range"):
        evaluate(place(lambda t, i: (bn.u8(table) if constant else t)[i]), table, np.uint32(index))


@either_level
def test_division_by_zero_is_unsatisfiable(place):
    with pytest.raises(bn.Unsatisfied, match="division by zero"):
        evaluate(place(operator.mod), np.uint32(5), np.uint32(0))


def test_a_constant_folds_into_an_operation_on_many_words():
    system = circuit_of(lambda x: x % 8, x=bn.u32).compile({"x": (2**16,)}, {}).system
    assert system.chips[0].committed_bits * system.rows[0] == 32 * 2**16


@pytest.mark.parametrize(
    ("function", "bits"),
    [
        (lambda x, y: (x ^ ~y).rotl(3) >> 2 & 77, 0),
        (operator.sub, 32),
        (operator.lt, 32),
        (operator.eq, 32),
        (bn.mul_wide, 32 * 35),
        (operator.mul, 620),
        (divmod, 32 * 35),
        (lambda x, y: [x + y, y + x, (x & y, x)[1]], 32),
    ],
)
def test_committed_bits_beyond_the_inputs(function, bits):
    circuit = circuit_of(in_chip(function), x=bn.u32, y=bn.u32)
    (chip,) = circuit.compile({"x": (), "y": ()}, {}).system.chips
    assert chip.committed_bits - 64 == bits
