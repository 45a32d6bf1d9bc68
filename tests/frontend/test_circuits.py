"""Circuits' interfaces, limits and messages."""

import hashlib
import inspect
import pickle
import subprocess
import sys
import tracemalloc
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from binius_py.circuits import blake3, sha256
from binius_py.core.definition import Parameter
from binius_py.core.system import Slot
from tests.frontend.harness import (
    assert_same,
    circuit_of,
    compile_for,
    evaluate,
    in_chip,
    run,
)
from tests.soundness.compiled import assert_links_enforce_copies


@bn.chip
def mix(x: bn.u32, k: bn.u32, turn: int = 7) -> bn.u32:
    return (x + k).rotl(turn) ^ (x & k)


@bn.circuit(demand=("rounds",))
def example(x: bn.Private[Annotated[bn.u32, None, 2]], k: bn.Public[bn.u32], rounds: int = 2):
    """Mixes."""
    return {"y": bn.scan(lambda x, _: (mix(x, k), None), x, length=rounds)[0]}


def test_a_circuit_describes_its_parameters():
    assert (example.name, example.__doc__, example.demands) == ("example", "Mixes.", ("rounds",))
    assert example.parameters == (
        Parameter("x", "private", 32, (None, 2)),
        Parameter("k", "public", 32),
        Parameter("rounds", "constant", default=2),
    )
    compiled = example.compile({"x": (3, 2), "k": ()}, {})
    slots = [(Slot(name, 32, shape),) for name, shape in (("x", (3, 2)), ("k", ()), ("y", (3, 2)))]
    assert compiled.system.interface == (*slots, (("rounds", 2),))
    assert compiled is example.compile({"k": (), "x": (3, 2)}, {"rounds": 2})


@pytest.mark.parametrize(
    ("shapes", "constants", "message"),
    [
        ({"x": (3, 3), "k": ()}, {}, r"x must have shape \(None, 2\)"),
        ({"x": (2,), "k": ()}, {}, "must have shape"),
        ({"x": (-1, 2), "k": ()}, {}, "whole numbers"),
        ({"x": (1.0, 2), "k": ()}, {}, "whole numbers"),
        ({"k": ()}, {}, "x is missing"),
        ({"x": (3, 2), "k": (), "z": ()}, {}, "no input 'z'"),
        ({"x": (3, 2), "k": ()}, {"x": 1}, "no constant 'x'"),
        ({"x": (3, 2), "k": ()}, {"rounds": True}, "must be an int"),
    ],
)
def test_shapes_and_constants_must_fit(shapes, constants, message):
    with pytest.raises(bn.InputError, match=message):
        example.compile(shapes, constants)


def test_outputs_that_no_chip_computes_are_linked_all_the_same(layouts):
    @bn.circuit
    def passes(x: bn.Private[bn.u8], p: bn.Public[bn.u8], c: bn.Private[bn.u1]):
        guess = bn.hint(lambda x: x, x, dtype=bn.u8, shape=3)
        bn.assert_eq(guess, x)
        mixed = bn.concatenate([x + p, x, p, guess, [7]])
        return {"x": x, "again": x, "public": p, "k": bn.u8(9), "hint": guess, "c": c, "all": mixed}

    x, p = np.array([[1, 2, 3], [4, 5, 6]], np.uint8)
    assert_links_enforce_copies(compile_for(passes, x=x, p=p, c=True))
    expected = [x, x, p, np.uint8(9), x, np.True_, np.concatenate([x + p, x, p, x, [np.uint8(7)]])]
    assert_same(run(passes, x=x, p=p, c=True).values(), expected)


def test_chips_broadcast_take_static_arguments_and_call_chips(layouts):
    @bn.chip
    def outer(x: Annotated[bn.u32, None], unused: bn.u64):
        return {"sum": mix(x, x[0], turn=1).sum(dtype=bn.u32), "first": (x[0], bn.u8(5))}

    def function(x, k):
        result = outer(x, 0)
        return mix(x, k), mix(k, k, 0), result["sum"], *result["first"], in_chip(lambda: bn.u8(1))()

    def plain(x, k, turn):
        return ((x + k) << turn | (x + k) >> 32 - turn) ^ (x & k)

    x, k = (
        np.random.default_rng(0).integers(2**32, size=s, dtype="u4") for s in [(4, 3), (2, 1, 3)]
    )
    total = plain(x, x[:, :1], 1).sum(1, dtype="u4")
    expected = [plain(x, k, 7), plain(k, k, 0), total, x[:, 0], np.full(4, 5, "u1"), np.uint8(1)]
    assert_same(evaluate(function, x, k), expected)


def test_irregular_wiring_needs_few_links():
    order = np.random.default_rng(0).permutation(40_000)
    circuit = circuit_of(lambda x: (y := ~x)[order] + y, x=bn.u32)
    compiled = circuit.compile({"x": (40_000,)}, {})
    assert_links_enforce_copies(compiled)
    assert len(compiled.system.links) < 50


def test_the_fingerprint_is_the_same_in_another_process():
    script = (
        "from tests.frontend.test_circuits import hashes;"
        "import binius_py as bn; print(bn.VerifyingKey.of(hashes, {'m': (3, 2500)}).fingerprint)"
    )
    root = __file__.removesuffix("tests/frontend/test_circuits.py")
    found = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True)
    assert found.strip() == bn.VerifyingKey.of(hashes, {"m": (3, 2500)}).fingerprint


def test_a_circuit_survives_pickling_with_its_chips_and_constants():
    cloudpickle = pytest.importorskip("cloudpickle")
    keys = bn.u32([1, 2, 3])

    @bn.circuit(demand="turn")
    def keyed(x: bn.Private[bn.u32], turn: int):
        return {"y": mix(x, keys, turn)}

    copy, size = pickle.loads(cloudpickle.dumps(keyed)), ({"x": ()}, {"turn": 3})
    assert copy.demands == ("turn",)
    assert bn.VerifyingKey.of(copy, *size).identity == bn.VerifyingKey.of(keyed, *size).identity


@bn.circuit
def hashes(m: bn.Private[bn.u8]):
    return {"sha256": sha256(m), "blake3": blake3(m)}


def test_a_message_that_two_hashes_read_is_tied_to_itself():
    message = np.random.default_rng(0).integers(256, size=(3, 2500), dtype=np.uint8)
    assert_links_enforce_copies(compile_for(hashes, m=message))
    assert bytes(run(hashes, m=message)["sha256"][2]) == hashlib.sha256(message[2]).digest()


@bn.circuit
def loops(x: bn.Private[bn.u8], outside: int = 0, inside: int = 0):
    def repeat(x, count):
        for _ in range(count):
            x = x ^ x.rotl(1)
        return x

    return {"y": in_chip(lambda x: repeat(x, inside))(repeat(x, outside))}


@pytest.mark.parametrize(
    ("circuit", "shapes", "constants"),
    [
        *((hashes, {"m": shape}, {}) for shape in [(2**60,), (2**33,), (2**28,), (2**31, 0)]),
        *((hashes, {"m": shape}, {}) for shape in [(0, 2**60), (0, 2**33), (1,) * 99, (2**23, 9)]),
        (circuit_of(blake3, m=bn.u8), {"m": (2**33,)}, {}),
        (circuit_of(blake3, m=bn.u8), {"m": (360_000_000,)}, {}),
        (circuit_of(lambda m: m, m=bn.u8), {"m": (2**30,)}, {}),
        (circuit_of(lambda m: bn.stack(m), m=bn.u8), {"m": (2**30,)}, {}),
        (example, {"x": (1, 2), "k": (2**30, 1, 1)}, {}),
        *((example, {"x": (9, 2), "k": ()}, {"rounds": n}) for n in (2**25, 2**60, 2**9999)),
        (loops, {"x": (2**30,)}, {}),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_circuit_past_a_limit_is_refused_in_little_memory(circuit, shapes, constants):
    tracemalloc.start()
    try:
        with pytest.raises(bn.TooLarge):
            circuit.compile(shapes, constants)
        assert tracemalloc.get_traced_memory()[1] < 300 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("constant", ["outside", "inside"])
def test_a_python_loop_that_cannot_finish_is_refused(constant):
    with pytest.raises(bn.TooLarge, match=f"operations.*1/32 .* constant {constant} is over"):
        loops.compile({"x": ()}, {constant: 2**60})


def line_of(function, text):
    lines, first = inspect.getsourcelines(function)
    return f"{__file__}:{first + next(i for i, line in enumerate(lines) if text in line)}"


def test_unsatisfied_names_the_line_row_and_step_and_hides_values():
    @bn.chip
    def small(x: Annotated[bn.u32, 2], limit: bn.u32):
        bn.assert_true(x[1] < limit, "too big")

    @bn.circuit
    def bounded(x: bn.Private[bn.u32]):
        bn.scan(lambda _, row: (small(row, 100), None), None, x)

    x = np.zeros((4, 2, 3, 2), np.uint32)
    x[2, 1, 0, 1] = 0xABCDE
    where = f"{line_of(small.function, 'too big')}, called from {line_of(bounded.function, 'scan')}"
    for show in (False, True):
        with pytest.raises(bn.Unsatisfied) as caught:
            run(bounded, show_values=show, x=x)
        text, *values = str(caught.value).splitlines()
        assert text == f"too big at {where}, in chip small, row (1, 0), step 2 of the scan"
        assert values == ["  x = [_, 0xabcde]", "  limit = 0x64"] * show


@pytest.mark.parametrize("row", [0, 517, 1000])
def test_unsatisfied_names_the_word_among_several_to_a_row(row):
    x = np.full(1001, 7, np.uint8)
    x[row] = 9
    with pytest.raises(bn.Unsatisfied, match=rf"row {row}\n.* = 0x9\n.* = 0x7$"):
        run(circuit_of(lambda x: bn.assert_eq(x, 7), x=bn.u8), show_values=True, x=x)


def leak_from_scan(x):
    leaked = []
    bn.scan(lambda c, _: (c, leaked.append(c + 1)), x, length=1)
    return leaked[0]


def assign(x):
    x[0] = 1


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x if x[0] == 1 else ~x, r"where\(condition, x, y\)"),
        (lambda x: x + x.astype(bn.u8), r"\.astype\(u32\)"),
        (lambda x: x + 2**32, "does not fit u32"),
        (lambda x: x & -1, "does not fit u32"),
        (lambda x: x + 0.5, "must be integers"),
        (lambda x: x / 2, "//"),
        (lambda x: x << -1, "other way"),
        (lambda x: (x > 1) + (x > 2), "no arithmetic"),
        (lambda x: x + x[:2], "do not broadcast"),
        (lambda x: x[3], "bad index"),
        (lambda x: x[None][:, x], "first axis"),
        (lambda x: [1, 2][x[0]], r"u8\(table\)"),
        (lambda x: np.arange(4)[x], r"u8\(table\)"),
        (lambda x: np.concatenate([x, x]), "write bn.concatenate"),
        (lambda x: x.reshape(2, -1), "cannot reshape"),
        (lambda x: x.view(bn.u64), "no whole number"),
        (lambda x: x.astype(np.uint8), "must be u1, u8"),
        (lambda x: x.sum(1), "no axis 1"),
        (lambda x: bn.stack([x, x[:2]]), "cannot stack"),
        (lambda x: bn.concatenate([x, x[None]]), "cannot join"),
        (lambda x: bn.where(x, x, x), "!= 0"),
        (lambda x: bn.where(x > 1, 1, 2), r"u32\(value\)"),
        (lambda x: x**2, r"x \* x"),
        (lambda x: 1 / x, "//"),
        (lambda x: bn.u8[32], "Annotated"),
        (assign, r"list\(array\)"),
        (lambda x: mix(x), "missing a required argument"),
        (lambda x: mix(x, x, [1]), "hashable"),
        (lambda x: bn.chip(lambda x: x), "needs an annotation"),
        (lambda x: in_chip(lambda y: x + y)(x), "another circuit, chip or scan body"),
        (leak_from_scan, "another circuit, chip or scan body"),
        (lambda x: bn.scan(lambda c, _: (x, None), x[0], length=2), "broadcast_to"),
        (lambda x: bn.scan(lambda c, _: (c, None), 0, length=2), r"u32\(value\)"),
        (lambda x: bn.scan(lambda c, _: c, x, length=2), r"return \(carry, y\)"),
        (lambda x: bn.scan(lambda c, _: (c[0], None), (x, x), length=2), "carry of the form"),
        (lambda x: bn.scan(lambda c, _: (c, None), x, x, length=2), "one length"),
    ],
)
def test_mistakes_say_what_to_write(function, message):
    with pytest.raises(bn.CircuitError, match=message):
        evaluate(function, np.arange(3, dtype=np.uint32))


def test_a_wrong_trailing_shape_is_a_tracing_error():
    @bn.chip
    def block(x: Annotated[bn.u32, 16]):
        return x

    with pytest.raises(bn.CircuitError, match=r"shape \(16, 1\), which must end in \(16,\)"):
        evaluate(block, np.zeros((16, 1), np.uint32))


def test_an_input_must_say_whether_it_is_private():
    with pytest.raises(bn.CircuitError, match=r"Private\[u8\]"):

        @bn.circuit
        def vague(x: bn.u8):
            return {"y": x}
