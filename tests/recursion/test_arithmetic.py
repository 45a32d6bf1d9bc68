"""The verifier's operations give on a circuit's words what the model gives on numbers."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import binius_py as bn
from binius_py.core.field import ceil_log2, to_array, to_ints
from binius_py.core.ports import Ports, end_to_end
from binius_py.core.rows import Lattice
from binius_py.core.system import STATEMENT, Span
from binius_py.recursion import statements, tensors
from binius_py.recursion.arithmetic import WordArithmetic
from binius_py.recursion.wires import Wires, for_proofs
from tests.core.lattices import any_rows
from tests.model import field, spans
from tests.model.field import array, ints, random_elements, total
from tests.model.host import ModelHost
from tests.protocol.test_span_sums import LAYOUT, offsets

MODEL, PROOFS = ModelHost(), 2


def check(on_words, on_numbers, *shapes):
    """Each function gets a host and random elements of these shapes, other ones for each proof."""
    sizes = [int(np.prod(shape)) for shape in shapes]
    data, starts = random_elements(0, sum(sizes) + 1, PROOFS), np.cumsum([0, *sizes])

    def cut(elements):
        pieces = zip(starts, sizes, shapes, strict=False)
        return [elements[start : start + size].reshape(*shape, 2) for start, size, shape in pieces]

    @bn.circuit
    def operation(words: bn.Private[bn.u64]):
        result = for_proofs(on_words(WordArithmetic(PROOFS), *cut(Wires(words))), PROOFS)
        return {"result": result, "first": words[0]} if result.size else {"first": words[0]}

    outputs = bn.run(operation, {"words": data}, backend="cpu")
    found = outputs.get("result", np.zeros((0, PROOFS, 2), np.uint64))
    for proof in range(PROOFS):
        expected = on_numbers(MODEL, *cut(data[:, proof]))
        assert ints(found[..., proof, :]) == (
            [expected] if type(expected) is int else ints(expected)
        )


def same(function, *shapes):
    check(function, function, *shapes)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (3, 2), (2, 9), (2, 67)])
def test_products_of_arrays(rows, columns):
    matrix = rows, columns
    same(lambda host, a, b: host.dot(a, b), matrix, (columns,))
    same(lambda host, a, b: host.multiply(a, b), matrix, (columns,))
    same(lambda host, a, b: host.outer(a, b), (rows,), (columns,))
    same(lambda host, a: host.running_products(a), matrix)


@pytest.mark.parametrize("name", ["eq", "monomials"])
@pytest.mark.parametrize(("variables", "length"), [(0, 1), (1, 0), (1, 2), (3, 1), (5, 3), (5, 27)])
def test_tables_of_a_point(name, variables, length):
    same(lambda host, r: getattr(host, name)(to_ints(r), length), (variables,))


@given(st.data(), st.integers(0, 5))
def test_entries_and_sums_of_eq(data, variables):
    pairs = st.tuples(st.integers(0, 2**variables - 1), st.integers(0, variables))
    starts, heights = np.array(data.draw(st.lists(pairs, min_size=1, max_size=6))).T
    same(lambda host, r: host.eq_at(to_ints(r), starts, heights), (variables,))
    bounds = np.array([0, *sorted(starts), 2**variables])
    same(lambda host, r: host.eq_below(to_ints(r), bounds), (variables,))


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30))
def test_sums_by_place(places):
    def added(host, target, values):
        target = target ^ 0
        host.add_at(target, np.array(places), values)
        return target

    same(added, (7,), (len(places),))


@pytest.mark.parametrize("rounds", [0, 1, 2, 5])
def test_a_sumchecks_weights_and_points(rounds):
    point = (rounds,)
    same(lambda host, r: host.round_weights(to_ints(r)), point)
    same(lambda host, r, t: host.round_weights(to_ints(r), to_ints(t)), point, point)
    same(lambda host, bases, r: host.monomials_at(bases, to_ints(r)), (rounds, 3), point)

    def quotients(host, r):
        t, scale = host.as_monomials(to_ints(r))
        return to_array([*t, scale])

    same(quotients, point)


def test_conjugates_and_the_transposition():
    same(lambda host, a: host.conjugates(a), (3,))
    same(lambda host, a: host.transposed(a), (128,))


@pytest.mark.parametrize(("log_length", "count"), [(1, 1), (6, 4), (32, 13)])
def test_subspace_values_ignore_the_bits_above_a_position(log_length, count):
    check(
        lambda host, a: host.subspace_values(a.words.view(bn.u32)[..., 0], log_length, count),
        lambda _, a: array(
            field.subspace(j, 2**log_length + y % 2**log_length)
            for j in range(count)
            for y in ints(a)
        ),
        (3,),
    )


def check_statement_sum(each, elements):
    """Over a statement of so many elements."""
    (ends,) = Ports.of(LAYOUT, (), [end_to_end(each)]).others

    def on_words(host, u, kappa, statement):
        data = statement.words.swapaxes(0, 1).view(bn.u8).reshape(PROOFS, -1)
        return host.sum_public(ends, u, {STATEMENT: data}, kappa)

    def on_numbers(_, u, kappa, statement):
        entries, buffers = field.tensor(map(ints, u)), {STATEMENT: statement.tobytes()}
        return spans.public_sum(end_to_end(each), entries, buffers, kappa)

    check(on_words, on_numbers, (ceil_log2(ends.count), 2), (3,), (elements,))


gapless = st.builds(
    lambda first, size: first + np.arange(size), st.integers(0, 16), st.integers(1, 20)
)


@pytest.mark.parametrize("long", [1, 256], ids=["sliced", "listed"])
@given(
    st.lists(
        st.builds(Span, st.just(STATEMENT), any_rows(60), offsets(36, 36) | gapless),
        min_size=1,
        max_size=3,
    )
)
@example([Span(STATEMENT, Lattice(0, ((n, 1),)), np.arange(1)) for n in (3, 96)])
@example([Span(STATEMENT, Lattice(1, ((5, 19),)), np.arange(2, 19))])
@example([Span(STATEMENT, Lattice(77, ((5, -19),)), np.arange(2, 19))])
def test_the_sum_over_the_statement(long, each):
    with mock.patch.object(statements, "_LONG", long):
        check_statement_sum(each, 6)


@pytest.mark.parametrize(
    ("counts", "sliced"),
    [([255, 256, 4096], {256, 4096}), ([256] * 16, {256}), ([256] * 16 + [4096], {4096})],
)
def test_of_many_runs_only_the_very_long_are_sliced(counts, sliced):
    each = [Span(STATEMENT, Lattice(0, ((count, 1),)), np.arange(1)) for count in counts]
    with mock.patch.object(statements, "_of_run", wraps=statements._of_run) as of_run:
        check_statement_sum(each, 256)
    assert {len(call.args[2]) for call in of_run.call_args_list} == sliced


@pytest.mark.parametrize(("given", "wanted"), [(0, 1), (2, 2), (2, 4), (5, 1), (5, 3)])
def test_a_fitted_tensor_has_the_same_first_entries(given, wanted):
    def extension(_, tensor, point):
        entries = field.tensor(map(ints, tensor))
        return total(map(field.mul, entries, field.eq(ints(point))))

    check(
        lambda _, tensor, point: tensors.extension(tensors.fitted(tensor, wanted), point),
        extension,
        (given, 2),
        (wanted,),
    )
