"""A node accepts the true proofs of any system, whatever its counts and spans."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.rows import Lattice
from binius_py.core.system import CONSTANTS, COUNTER, FIRST_CHIP, STATEMENT, Link, Slot, Span
from binius_py.files.tree import Kind
from binius_py.protocol.formats.base import Terms
from tests.core.lattices import any_rows
from tests.model import spans
from tests.model.field import random_elements
from tests.protocol.test_span_sums import offsets
from tests.soundness.cheating import BY_MASKS, Cheater, Forger
from tests.soundness.programs import TYPES, circuit_of, expected, programs
from tests.soundness.related import RELATED, related, shuffle, single_rows
from tests.soundness.systems import (
    CHAIN,
    REORDERED_CHAIN,
    TERMS,
    Witness,
    bare,
    chain,
    span,
    with_levels,
)
from tests.soundness.test_degenerate_systems import CASES
from tests.soundness.test_random_circuits import random_inputs
from tests.soundness.through_circuit import judge, unchecked_child

BUFFERS = {n: random_elements(n, 6).tobytes() for n in (CONSTANTS, STATEMENT)}
ASSERTIONS = Chip((Node(Op.INPUT, 8),) * 300, (), tuple(range(300)))


def judge_twice(witness, terms=TERMS):
    """As a group of two proofs, which have no challenge in common."""
    kind = Kind(bn.VerifyingKey(witness.system, terms))
    proofs = {
        each: Cheater(Forger(witness), context=each, terms=terms).run() for each in (b"", b"x")
    }
    judge(*(unchecked_child(kind, witness.statement, proofs[each], each) for each in proofs))


def copying(public, buffers=BUFFERS):
    """Each of the public spans is linked to rows of its own, which hold what it names."""
    strings, links = [], []
    for each in public:
        rows = spans.listed(each.rows)
        own = range(len(strings), len(strings) + len(rows))
        links.append(Link(span(FIRST_CHIP, own, range(len(each.offsets))), each))
        for row in rows:
            data = (
                row.to_bytes(8, "little") if each.buffer == COUNTER else buffers[each.buffer][row:]
            )
            strings.append(int.from_bytes(bytes(data[i] for i in each.offsets), "little"))
    chip = Chip((Node(Op.INPUT, 64),) * max(-(-len(each.offsets) // 8) for each in public), ())
    system = bare([chip], [len(strings)], links, [Slot("data", 8, (len(buffers[STATEMENT]),))])
    system = replace(system, constants=buffers[CONSTANTS])
    return Witness(system, (strings + strings[-1:] * len(strings),), buffers[STATEMENT])


WIDE = {CONSTANTS: b"", STATEMENT: random_elements(5, 300).tobytes()}
WITNESSES = {
    "no chip": Witness(bare([], []), ()),
    "no port": CASES["one bit and no link"][0],
    "one place": CASES["one AND"][0],
    "one lane": CASES["one lane"][0],
    "a shuffle and a product of one row": single_rows(),
    "only a shuffle": related(
        system=replace(RELATED, links=(), products=(), shuffles=(shuffle(range(18)),))
    ),
    "only products": related(system=replace(RELATED, links=(), shuffles=())),
    "first tables": chain(system=REORDERED_CHAIN),
    "the Johnson regime": chain(system=with_levels(CHAIN, (8, 4, 12, 70, 16), (5, 5, 12, 40, 8))),
    "300 assertions": Witness(bare([ASSERTIONS], [3]), ([0] * 4,)),
    "a port of 300 elements": copying([span(STATEMENT, [0], range(4800))], WIDE),
    "one row of the statement, again and again": copying(
        [Span(STATEMENT, Lattice(5, ((3, 1), (21, 0))), np.arange(17))]
    ),
}


@pytest.mark.parametrize("name", WITNESSES)
def test_a_degenerate_system_passes(name):
    judge_twice(WITNESSES[name])


def test_a_system_with_no_port_passes_at_128_bits():
    judge_twice(WITNESSES["no port"], Terms(2, 128))


stored = st.builds(
    Span, st.sampled_from([STATEMENT, STATEMENT, CONSTANTS]), any_rows(60), offsets(36, 36)
)
counted = st.builds(Span, st.just(COUNTER), any_rows(5000), offsets(8, 20))


@settings(max_examples=8)
@given(st.lists(stored | counted, min_size=1, max_size=4), st.data())
def test_links_to_any_public_rows_pass_just_if_they_hold(public, data):
    witness = copying(public)
    judge_twice(witness)
    rows = witness.rows[0].copy()
    rows[data.draw(st.integers(0, witness.system.rows[0] - 1))] ^= 1
    with pytest.raises(bn.InvalidProof, match=BY_MASKS):
        judge_twice(replace(witness, rows=(rows,)))


@pytest.mark.parametrize("row", [0, 1, 150, 298, 299])
def test_each_row_of_a_long_statement_counts(row):
    """Row 0 is a short run. All the rest is zeros, so a sum that left the row out would pass."""
    public = [
        span(STATEMENT, [0], range(3)),
        Span(STATEMENT, Lattice(16, ((299, 16),)), np.arange(12)),
    ]
    witness = copying(public, {CONSTANTS: b"", STATEMENT: bytes(4800)})
    judge_twice(witness)
    statement = bytearray(4800)
    statement[16 * row + 2] = 1
    with pytest.raises(bn.InvalidProof, match=BY_MASKS):
        judge_twice(replace(witness, statement=bytes(statement)))


@settings(max_examples=5)
@given(programs, st.sampled_from(list(TYPES)), st.sampled_from([1, 5, 19]))
def test_proofs_of_a_random_circuit_can_be_aggregated(program, width, length):
    circuit = circuit_of(program, width)
    inputs = [random_inputs(width, length, seed) for seed in range(2)]
    pairs = [bn.prove(circuit, each, backend="cpu") for each in inputs]
    combined = bn.aggregate(circuit, pairs, backend="cpu")
    statements, key = [each for each, _ in pairs], bn.VerifyingKey.of(circuit, pairs[0][0])
    outputs = [expected(program, width, **each) for each in inputs]
    bn.verify_aggregate(key, statements, combined, expect=outputs)
