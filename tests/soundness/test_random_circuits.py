"""Random circuits compute what plain Python does, prove it, and prove nothing else."""

import random
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.api.job import Job
from binius_py.api.verifying import statement_bytes
from binius_py.backends import get_host
from binius_py.core.system import FIRST_CHIP
from binius_py.frontend.linking import addresses
from binius_py.frontend.tracing import calls
from binius_py.protocol import prover
from tests.soundness.cheating import BY_MASKS, assert_rejected
from tests.soundness.compiled import assert_links_enforce_copies, evaluate_unchecked, input_bytes
from tests.soundness.programs import TYPES, circuit_of, expected, programs
from tests.soundness.systems import TERMS

widths, seeds = st.sampled_from(list(TYPES)), st.integers(0, 2**32)


def random_inputs(width, length, seed):
    draw = random.Random(seed)

    def word():
        return draw.choice([0, 1, 2**width - 1, *(draw.getrandbits(width) for _ in range(5))])

    return {name: [word() for _ in range(length)] for name in ("x", "y", "shown")}


@settings(max_examples=300)
@given(programs, widths, st.integers(1, 12), seeds, st.booleans())
def test_outputs_are_plain_pythons_and_links_force_them(program, width, length, seed, lazy):
    """`lazy` sends small arrays down the paths that the frontend keeps for large ones."""
    circuit, inputs = circuit_of(program, width), random_inputs(width, length, seed)
    with (
        mock.patch.object(addresses, "SMALL", 2 if lazy else addresses.SMALL),
        mock.patch.object(calls, "WIDE", 3 if lazy else calls.WIDE),
    ):
        outputs = bn.run(circuit, inputs, backend="cpu")
    assert {name: words.tolist() for name, words in outputs.items()} == expected(
        program, width, **inputs
    )
    assert_links_enforce_copies(Job.of(circuit, inputs).compiled)


@settings(max_examples=80)
@given(programs, widths, st.sampled_from([1, 2, 5, 19]), seeds)
def test_a_proof_verifies_and_no_tampered_one_does(program, width, length, seed):
    circuit, inputs = circuit_of(program, width), random_inputs(width, length, seed)
    draw = random.Random(seed)
    statement, proof = bn.prove(circuit, inputs, backend="cpu", seed=bytes(32))
    key = bn.VerifyingKey.from_bytes(bn.VerifyingKey.of(circuit, statement).to_bytes())
    bn.verify(key, statement, proof, expect=expected(program, width, **inputs))

    damaged = bytearray(proof)
    damaged[draw.randrange(len(proof))] ^= 1 << draw.randrange(8)
    with pytest.raises(bn.InvalidProof):
        bn.verify(circuit, statement, damaged)

    def assert_unprovable(statement, records):
        data = statement_bytes(statement, system)
        forged = prover.prove(system, data, records, get_host(), seed=bytes(32), terms=TERMS)
        assert_rejected(system, data, forged, BY_MASKS)

    system, _, records = evaluate_unchecked(circuit, inputs)
    name = draw.choice(list(statement.outputs))
    words = statement.outputs[name].copy()
    words[draw.randrange(length)] ^= words.dtype.type(1 << draw.randrange(width))
    assert_unprovable(replace(statement, outputs={**statement.outputs, name: words}), records)

    linked_inputs = [
        (span, offset)
        for link in system.links
        for span in (link.left, link.right)
        if span.buffer >= FIRST_CHIP
        for offset in np.intersect1d(
            span.offsets, input_bytes(system.chips[span.buffer - FIRST_CHIP])
        )
    ]
    if linked_inputs:
        span, offset = draw.choice(linked_inputs)
        chip, records = span.buffer - FIRST_CHIP, [each.copy() for each in records]
        records[chip][
            draw.choice(span.rows.listed()) * system.chips[chip].record_size + offset
        ] ^= 1
        assert_unprovable(statement, records)
