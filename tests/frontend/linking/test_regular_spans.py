"""What is regular in a circuit costs its linker and its verifier nothing for each row."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

import binius_py as bn
from binius_py import u8, u32
from binius_py.circuits.builtins import BUILTINS
from binius_py.core.rows import RowList
from binius_py.core.system import COUNTER
from binius_py.core.validation import validate
from binius_py.frontend.linking import blocks, patchwork
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.versions import fingerprint
from tests.frontend.harness import circuit_of, run
from tests.frontend.linking.arrangements import blend
from tests.soundness.compiled import assert_links_enforce_copies


def listed_rows(system):
    return sum(len(link.left.rows) for link in system.links if isinstance(link.left.rows, RowList))


def peak_megabytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "name, shapes",
    [
        ("sha256", {"message": (2**26,)}),
        ("blake3", {"message": (2**26,)}),
        ("blake3", {"message": (3, 5, 7, 500_001)}),
        ("blake2s", {"message": (2**24 + 1,)}),
        ("blake2s", {"message": (420, 2**18 - 1)}),
        ("chacha20", {"message": (2**24 + 1,)}),
        ("sha256_prefix", {"message": (2**24,), "length": ()}),
        ("blake2s_prefix", {"message": (2**24,), "length": ()}),
        ("hmac_sha256", {"key": (9,), "message": (100_003, 70)}),
    ],
)
def test_a_large_built_in_has_few_links_listed_rows_and_constants(name, shapes):
    system = BUILTINS[name].system(shapes, {}, 2)
    validate(system)
    assert len(system.links) < 150
    assert listed_rows(system) < 2000
    assert len(system.constants) < 1000


def test_a_sum_has_two_links_for_each_level():
    circuit = circuit_of(lambda x, y: (x + y).sum(dtype=u32), x=u32, y=u32)
    system = circuit.system({"x": (2**22,), "y": (2**22,)}, {}, 2)
    assert len(system.links) <= 2 * 22
    assert listed_rows(system) < 1000


@pytest.mark.parametrize(
    ("shape", "last"),
    [((3001, 1001), (1000, 1)), ((1001, 3001), (3000, 1)), ((90_001, 5), (90_001, 5))],
)
def test_a_lattice_ends_with_the_axis_that_is_quickest_to_sum(shape, last):
    def neighbours(x):
        y = blend(x[..., None], 1)[..., 0]
        return blend(y[:, 1:, None], 1)[0, 0]

    system = circuit_of(neighbours, x=u32).system({"x": shape}, {}, 2)
    longest = max(system.links, key=lambda link: len(link.left.rows) * (link.right.buffer > 1))
    assert longest.right.rows.axes[-1] == last


@pytest.mark.parametrize(
    "values, counts",
    [
        (np.arange(3000), True),
        (9000 - 3 * np.arange(3000), True),
        (np.minimum(64 * np.arange(3000), 100_001), True),
        (np.full(3000, 77), False),
        (np.arange(3000) // 1000, False),
    ],
)
def test_constants_that_count_or_repeat_are_not_stored(values, counts):
    circuit = circuit_of(lambda x: (blend(x, u32(values)), x[:, 0] + u32(values)), x=u32)
    compiled = circuit.compile({"x": (3000, 2)}, {})
    system = compiled.system_in(2)
    assert len(system.constants) < 100
    assert any(link.right.buffer == COUNTER for link in system.links) == counts
    assert_links_enforce_copies(compiled, system)


@pytest.mark.parametrize(
    "values", [np.arange(5000) ** 2, np.arange(5000) - 99, 99 - np.arange(5000)]
)
def test_constants_that_wrap_or_do_not_count_keep_their_values(values):
    circuit = circuit_of(lambda x: blend(x, u32(values % 2**32)), x=u32)
    compiled = circuit.compile({"x": (5000, 2)}, {})
    validate(compiled.system_in(2))
    assert_links_enforce_copies(compiled, compiled.system_in(2))


def shift_register(state, steps):
    def step(state, _):
        return bn.concatenate([state[1:], (state[0] + state[5])[None]]), None

    return bn.scan(step, state, length=steps)[0]


def turning_ring(state, steps):
    def step(carry, _):
        ring, total = carry
        return (bn.roll(ring, 3), total + ring[0]), None

    return bn.scan(step, (state, state[0]), length=steps)[0]


@pytest.mark.parametrize("function", [shift_register, turning_ring])
def test_a_scan_that_passes_its_carry_on_takes_no_memory_for_its_steps(function):
    circuit = circuit_of(lambda x: function(x, 500_000), x=u32)

    def compile_all():
        compiled = circuit.compile({"x": (16,)}, {})
        return compiled.system_in(2), compiled.program

    assert peak_megabytes(compile_all) < 2


@pytest.mark.parametrize("cycles", [(2, 3, 5), (4, 6, 1), (7, 11, 13), (300,), (16, 17, 19)])
def test_a_carry_that_is_permuted_in_several_cycles_gives_the_right_words(cycles):
    starts = np.cumsum((0, *cycles))
    order = np.concatenate([np.roll(np.arange(a, b), 1) for a, b in pairwise(starts)])

    def permuted(x):
        def step(words, _):
            return words[order], blend(words[starts[:-1]], 0)

        return bn.scan(step, x, length=2500)[1]

    circuit, words, expected = circuit_of(permuted, x=u32), np.arange(len(order)), []
    for _ in range(2500):
        expected.append(words[starts[:-1]])
        words = words[order]
    assert np.array_equal(run(circuit, x=np.arange(len(order)))["0"], expected)
    assert_links_enforce_copies(circuit.compile({"x": order.shape}, {}))


def test_a_long_shift_register_gives_the_right_words():
    words = list(range(16))
    for _ in range(1000):
        words.append((words[-16] + words[-11]) % 2**32)
    outputs = run(circuit_of(lambda x: shift_register(x, 1000), x=u32), x=words[:16])
    assert outputs["0"].tolist() == words[-16:]


def test_a_version_1_fingerprint_takes_no_memory_for_its_rows(monkeypatch):
    """Its links and constants would take 60 MB. Smaller chunks let a smaller circuit show it."""
    monkeypatch.setattr(blocks, "_CHUNK", 2**18)
    circuit = bn.circuit(BUILTINS["blake3"].function)
    circuit.system({"message": (5000,)}, {}, 1)
    shapes = {"message": (2**25,)}
    assert peak_megabytes(lambda: fingerprint(circuit.system(shapes, {}, 1), Terms(1))) < 25


@pytest.mark.parametrize("axis", [0, 1])
def test_updates_by_concatenate_list_only_what_they_change(axis, monkeypatch):
    def update(x, join=bn.concatenate):
        for step in range(200):
            at, lead = step * 7919 % x.shape[axis], (slice(None),) * axis
            parts = (
                x[(*lead, slice(at))],
                x[(*lead, slice(at, at + 1))],
                x[(*lead, slice(at + 1, None))],
            )
            x = join([parts[0], ~parts[1], parts[2]], axis)
        return x

    made, columns = {}, patchwork.Patchwork.__init__

    def watched(self, patches, lines):
        owners = (patch if patch.base is None else patch.base for patch in patches)
        made.update((id(owner), owner) for owner in owners)
        columns(self, patches, lines)

    monkeypatch.setattr(patchwork.Patchwork, "__init__", watched)
    x = np.random.default_rng(0).integers(256, size=(2, 2**17) if axis else (2**17, 2), dtype="u1")
    assert np.array_equal(run(circuit_of(update, x=u8), x=x)["0"], update(x, np.concatenate))
    assert x.size <= sum(patch.size for patch in made.values()) < 5 * x.size
