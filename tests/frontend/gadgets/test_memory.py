import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import binius_py as bn
from binius_py.api.job import Job
from tests.frontend.gadgets.checking import at, bits_of, of_arrays, random, refusal, results
from tests.frontend.harness import assert_same
from tests.model.backend import ModelBackend

LENGTH = 8

ACCESS = st.tuples(st.sampled_from(["read", "write", "array"]), st.sampled_from([(), (3,), (2, 3)]))
PROGRAMS = st.lists(
    st.recursive(
        ACCESS,
        lambda inner: st.tuples(
            st.just("scan"), st.tuples(st.integers(0, 3), st.lists(inner, min_size=1, max_size=3))
        ),
        max_leaves=4,
    ),
    min_size=1,
    max_size=4,
)


class PlainMemory:
    def __init__(self, words):
        self.words = words.copy()

    def read(self, address):
        return self.words[address]

    def write(self, address, value):
        for place in np.ndindex(np.shape(address)):
            self.words[address[place]] = value[place]

    def array(self):
        return self.words.copy()


def plain_scan(function, carry, length):
    for _ in range(length):
        carry, _ = function(carry, None)
    return carry, None


def interpret(program, memory, state, scan):
    """The state is six words. Addresses and values depend on all that was read before."""
    for kind, detail in program:
        if kind == "scan":
            length, body = detail
            state, _ = scan(
                lambda s, _, b=body: (interpret(b, memory, s, scan), None), state, length=length
            )
            continue
        count = int(np.prod(detail))
        words = state[:count].reshape(detail)
        if kind == "write":
            memory.write(words & LENGTH - 1, words >> 3)
        else:
            found = memory.read(words & LENGTH - 1) if kind == "read" else memory.array()[2:]
            state = state ^ found.reshape(-1)[np.arange(6) % found.size]
        state = state[::-1] + (state >> 5)
    return state


@given(PROGRAMS)
def test_random_programs_match_numpy(program):
    def traced(words, state):
        memory = bn.Memory(words)
        return interpret(program, memory, state, bn.scan), memory.array()

    words, state = random(LENGTH), random(6)
    plain = PlainMemory(words)
    expected = interpret(program, plain, state, plain_scan), plain.words
    assert_same(results(traced, words, state), expected)


@pytest.mark.parametrize(("entry", "dtype"), [((), bool), ((3,), np.uint8), ((5,), np.int64)])
def test_a_batch_of_writes_takes_effect_in_order(entry, dtype, layouts):
    words, values = random((5, *entry), dtype), random((70, *entry), dtype)
    address = random(70, np.uint8, below=4)

    def scatter(first, places, new):
        memory = bn.Memory(first)
        before = memory.array()
        memory.write(places, new)
        memory.write(1, 0)
        return before, memory.array()

    plain = PlainMemory(words)
    plain.write(address, values)
    plain.words[1] = 0
    assert_same(results(scatter, words, address, values), [words, plain.words])


def steps_with_own_memories(rows, places):
    def step(_, x):
        memory = bn.Memory(x[0])
        bn.scan(lambda _, i: (memory.write(i, memory.read(i) + 1), None), None, x[1])
        return None, memory.array()

    return bn.scan(step, None, (rows, places))[1]


def test_each_step_may_have_a_memory_of_its_own(layouts):
    rows, places = random((3, 5), below=99), random((3, 7), below=5)
    counts = np.array([np.bincount(each, minlength=5) for each in places], np.uint32)
    assert_same(results(steps_with_own_memories, rows, places), rows + counts)


def test_the_model_backend_runs_every_operation_alike():
    def everything(rows, places, x):
        signed = rows.view(bn.i16)
        bn.assert_permutation(rows, rows[::-1])
        sums = bn.bincount(places[0], places[1], length=5)
        return steps_with_own_memories(rows, places), bn.argsort(signed), sums, bn.field_mul(x, x)

    arrays = random((3, 5)), random((3, 7), below=5), random((2, 2), np.uint64)
    statement, _ = Job.of(*of_arrays(everything, *arrays)).evaluate(ModelBackend(), False)
    assert_same(statement.outputs.values(), results(everything, *arrays))


def test_an_address_out_of_range_is_named_by_line_and_step():
    def fill(words, places):
        memory = bn.Memory(words)
        bn.scan(lambda _, i: (memory.write(i, 7), None), None, places)

    text = refusal(fill, random(5), np.array([[0, 1], [2, 3], [4, 123456]], np.uint32))
    assert f"length of 5 at {at(fill, 2)}" in text
    assert text.endswith("row 1, step 2 of the scan") and "123456" not in text


def test_a_read_and_a_write_cost_under_300_bits_each():
    def chain(words, start):
        memory = bn.Memory(words)
        mix = bn.chip(_mix)

        def step(address, _):
            following, value = mix(address, memory.read(address))
            memory.write(following, value)
            return following, None

        return bn.scan(step, start, length=1 << 20)[0]

    assert bits_of(chain, random(1 << 16), np.uint32(0)) < 300 * 2 << 20


def _mix(address: bn.u32, value: bn.u32):
    return (address + value) & 0xFFFF, value ^ address


@pytest.mark.parametrize("weights", [None, np.uint8, np.uint64, np.int32, bool])
def test_bincount_adds_up_as_a_loop_does(weights, layouts):
    index, terms = random(50, np.uint16, below=6), random(50, weights or bool) | (weights is None)
    expected = np.zeros(7, np.int64 if weights is np.int32 else np.uint64)
    np.add.at(expected, index, terms.astype(expected.dtype))

    def sums(places, words):
        count = lambda _, x: (None, bn.bincount(x[0], weights and x[1], length=7))  # noqa: E731
        halves = bn.scan(count, None, (places.reshape(2, -1), words.reshape(2, -1)))[1]
        return count(None, (places, words))[1], halves[0] + halves[1]

    assert_same(results(sums, index, terms), [expected, expected])


def test_a_group_out_of_range_is_unsatisfiable():
    text = refusal(lambda i: bn.bincount(i, length=3), np.array([0, 2, 3], np.uint8))
    assert "out of range for a length of 3" in text and text.endswith("row 2")


def test_sums_by_group_cost_two_columns_a_row_and_counts_under_one():
    rows = np.zeros(1 << 20, np.uint32)
    assert bits_of(lambda i, w: bn.bincount(i, w, length=1000), rows, rows) < 257 << 20
    assert bits_of(lambda i: bn.bincount(i, length=1000), rows) < 97 << 20


def escaping(words):
    made = []
    bn.scan(lambda c, _: (made.append(bn.Memory(words)) or c, None), words, length=1)
    return made[0].read(0)


def in_a_chip(words):
    memory = bn.Memory(words)

    @bn.chip
    def read(address: bn.u32):
        return memory.read(address)

    return read(words[0])


def unchecked_write(words):
    memory = bn.Memory(words)
    memory.write(0, bn.hint(lambda: 1, dtype=bn.u32))
    return memory.read(0)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (escaping, "belong to another circuit, chip or scan body"),
        (in_a_chip, "outside chips"),
        (unchecked_write, "no assertion depends on the hint"),
        (lambda x: bn.scan(lambda m, _: (m, None), bn.Memory(x), length=2), "is no carry"),
        (lambda x: bn.Memory(x[0]), "needs an axis of words"),
        (lambda x: bn.Memory(x).read(x[0] == 1), "conditions cannot index"),
        (lambda x: bn.Memory(x).write(x[0], x), "cannot broadcast"),
        (lambda x: bn.bincount(x[None], length=4), "one axis of words"),
        (lambda x: bn.bincount(x, length=0), "a length of 1 or more"),
        (lambda x: bn.take_along_axis(x, x[None], 0), "the same number of axes"),
        (lambda x: np.bincount(x), "write bn.bincount"),
    ],
)
def test_misuse_says_what_to_write(function, message):
    with pytest.raises(bn.CircuitError, match=message):
        results(function, np.arange(4, dtype=np.uint32))


def test_a_hint_is_checked_through_a_later_read():
    def stored(words):
        memory = bn.Memory(words)

        def step(*_):
            bn.assert_eq(memory.read(0), 1)
            memory.write(0, bn.hint(lambda: 1, dtype=bn.u32))
            return None, None

        bn.scan(step, None, length=3)
        return words

    assert_same(results(stored, np.ones(2, np.uint32)), np.ones(2, np.uint32))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: bn.sort(bn.broadcast_to(x[0], 1 << 30)),
        lambda x: bn.Memory(bn.broadcast_to(x[0], 1 << 30)).read(x),
        lambda x: bn.Memory(x).write(bn.broadcast_to(x[0], 1 << 27), 0),
        lambda x: bn.bincount(x, length=1 << 40),
        lambda x: bn.Memory(bn.broadcast_to(x[0], (2, 1 << 24))).write(0, 0),
    ],
)
def test_a_huge_gadget_is_refused_before_it_takes_memory(function):
    with pytest.raises(bn.TooLarge):
        bn.stats(*of_arrays(function, random(4)))
