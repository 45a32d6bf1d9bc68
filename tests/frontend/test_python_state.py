"""A chip, a circuit or a scan that reads Python state gives plain Python's answer, or an error."""

import collections
import contextvars
import ctypes
import functools
import itertools
import logging
import os
import random
import threading
import types

import numpy as np
import pytest

import binius_py as bn
from tests.frontend.harness import circuit_of, evaluate, in_chip, run

GLOBAL = 0


class Box:
    shared = 0

    def __init__(self):
        self.k = 0

    def get(self):
        return self.k


class Slotted:
    __slots__ = ("k",)


def closure():
    k = 0

    def write(value):
        nonlocal k
        k = value

    return lambda: k, write


def global_variable():
    return lambda: GLOBAL, lambda value: globals().update(GLOBAL=value)


def item_of(container):
    return lambda: int(container[0]), functools.partial(container.__setitem__, 0)


def attribute_of(thing):
    return lambda: thing.k, functools.partial(setattr, thing, "k")


def nested():
    table = ({"rows": [np.zeros(2, int)]},)
    return lambda: int(table[0]["rows"][0][1]), lambda value: table[0]["rows"][0].fill(value)


def keys_of(container, entry):
    return lambda: int(min(container)), lambda k: (container.clear(), container.update(entry(k)))


def method():
    box = Box()
    return box.get, functools.partial(setattr, box, "k")


def default_argument():
    values = [0]
    return lambda values=values: values[0], functools.partial(values.__setitem__, 0)


def context_variable():
    variable = contextvars.ContextVar("k")
    return variable.get, variable.set


def module_with_a_standard_name():
    variables = {"__name__": "token", "__file__": "token.py"}
    return eval("lambda: k", variables), functools.partial(variables.__setitem__, "k")


STATES = {
    "context": context_variable,
    "token.py": module_with_a_standard_name,
    "thread": lambda: attribute_of(threading.local()),
    "ctypes": lambda: item_of((ctypes.c_int * 2)()),
    "closure": closure,
    "global": global_variable,
    "list": lambda: item_of([0]),
    "dict": lambda: item_of({}),
    "deque": lambda: item_of(collections.deque([0])),
    "array": lambda: item_of(np.zeros(3, np.uint8)),
    "objects": lambda: item_of(np.zeros(3, object)),
    "bytearray": lambda: item_of(bytearray(3)),
    "instance": lambda: attribute_of(Box()),
    "slots": lambda: attribute_of(Slotted()),
    "namespace": lambda: attribute_of(types.SimpleNamespace()),
    "module": lambda: attribute_of(types.ModuleType("settings")),
    "function": lambda: attribute_of(lambda: None),
    "class": lambda: (lambda box=Box(): box.shared, functools.partial(setattr, Box, "shared")),  # noqa: B008
    "set": lambda: keys_of(set(), lambda k: {k}),
    "keys": lambda: keys_of({}, lambda k: {str(k): None}),
    "nested": nested,
    "method": method,
    "default": default_argument,
}
every_state = pytest.mark.parametrize("state", STATES.values(), ids=STATES)


def adder(read):
    @bn.chip
    def add(x: bn.u32):
        return x + read()

    return add


@every_state
@pytest.mark.parametrize("place", [lambda f: f, in_chip])
def test_a_chip_sees_the_state_at_each_call(state, place):
    read, write = state()
    add = adder(read)

    def function(x):
        for k in (1, 2, 3):
            write(k)
            x = add(x)
        return x

    assert evaluate(place(function), np.uint32(10)) == [16]


@every_state
def test_a_circuit_is_traced_again_just_if_its_state_changes(state):
    read, write = state()
    add = adder(read)
    circuit = circuit_of(lambda x: add(x) + read(), x=bn.u32)
    for k in (1, 2):
        write(k)
        assert run(circuit, x=10)["0"] == 10 + 2 * k
        assert circuit.compile({"x": ()}, {}) is circuit.compile({"x": ()}, {})


@every_state
def test_a_scan_cannot_change_its_state(state):
    read, write = state()
    write(1)

    def step(x, _):
        write(read() + 1)
        return x + read(), None

    with pytest.raises(bn.CircuitError, match="cannot change the Python state"):
        evaluate(lambda x: bn.scan(step, x, length=3)[0], np.uint32(10))


STREAMS = {
    "iterator": lambda: iter(range(1, 99)).__next__,
    "generator": lambda: functools.partial(next, (k * k for k in itertools.count())),
    "random": lambda: functools.partial(random.Random(0).randrange, 99),
    "numpy": lambda: functools.partial(np.random.default_rng(0).integers, 99),
    "legacy numpy": lambda: functools.partial(np.random.RandomState(0).randint, 99),
    "pop": lambda: list(range(99)).pop,
}


@pytest.mark.parametrize("stream", STREAMS.values(), ids=STREAMS)
def test_a_stream_moves_on_with_each_call(stream):
    add, plain = adder(stream()), stream()
    assert (
        run(circuit_of(lambda x: add(add(add(x))), x=bn.u32), x=0)["0"]
        == plain() + plain() + plain()
    )
    with pytest.raises(bn.CircuitError, match="traced once for all rows"):
        evaluate(add, np.zeros(2, np.uint32))
    with pytest.raises(bn.CircuitError, match="traced once for all steps"):
        evaluate(lambda x: bn.scan(lambda x, _: (add(x), None), x, length=2)[0], np.uint32(0))


@pytest.mark.parametrize("size", [None, 8])
def test_what_an_lru_cache_holds_may_change(size):
    settings = functools.lru_cache(size)(lambda: {"k": 1})
    circuit = circuit_of(lambda x: x + settings()["k"], x=bn.u32)
    assert circuit.compile({"x": ()}, {}) is circuit.compile({"x": ()}, {})
    settings()["k"] = 2
    assert run(circuit, x=10)["0"] == 12


def test_the_environment_may_change(monkeypatch):
    circuit = circuit_of(lambda x: x + int(os.getenv("STEP")), x=bn.u32)
    for k in (1, 2):
        monkeypatch.setenv("STEP", str(k))
        assert run(circuit, x=10)["0"] == 10 + k


def test_a_static_argument_may_change():
    @bn.chip
    def add(x: bn.u32, box: Box):
        return x + box.k

    def function(x):
        box = Box()
        for box.k in (1, 2, 3):
            x = add(x, box)
        return x

    assert evaluate(function, np.uint32(10)) == [16]


def test_a_change_that_makes_no_difference_leaves_the_fingerprint():
    def fingerprint(note):
        add = adder(lambda: note(1) or 5)
        circuit = circuit_of(lambda x, y: add(add(x) ^ add(y)[::-1]) ^ add(y), x=bn.u32, y=bn.u32)
        return bn.VerifyingKey.of(circuit, {"x": (3,), "y": (3,)}).fingerprint

    assert fingerprint([].append) == fingerprint(lambda _: None)


def test_state_that_only_hints_read_needs_no_new_trace():
    answers = [0]

    def named():
        return answers[0]

    def function(x):
        def inner():
            return answers[0]

        bn.assert_eq(x, bn.hint(named, dtype=bn.u32))
        bn.assert_eq(x, bn.hint(inner, dtype=bn.u32))
        bn.assert_eq(x, bn.hint(lambda: answers[0], dtype=bn.u32))

    circuit = circuit_of(function, x=bn.u32)
    compiled = circuit.compile({"x": ()}, {})
    answers[0] = 7
    assert run(circuit, x=7) == {}
    assert circuit.compile({"x": ()}, {}) is compiled


def test_state_that_makes_a_hints_function_is_watched():
    answers = [1]

    def constant():
        return functools.partial(int, answers[0])

    circuit = circuit_of(lambda x: bn.assert_eq(x, bn.hint(constant(), dtype=bn.u32)), x=bn.u32)
    for answers[0] in (1, 2):
        assert run(circuit, x=answers[0]) == {}


def test_a_scan_may_log_and_use_an_lru_cache():
    log, square = logging.getLogger(__name__), functools.cache(lambda k: k * k)

    def step(x, _):
        log.debug("tracing")
        return x + square(3) + random.Random(0).randrange(1), None

    assert evaluate(lambda x: bn.scan(step, x, length=3)[0], np.uint32(0)) == [27]
