import hashlib
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from binius_py.backends import get_backend, get_host
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.errors import InvalidProof
from binius_py.core.system import FIRST_CHIP, STATEMENT, Link, Slot
from binius_py.protocol import prover, verifier
from binius_py.protocol.commitment.levels import proof_bytes
from binius_py.protocol.formats.base import MAGIC, Terms
from binius_py.protocol.plan import plan_of
from tests.model.host import ModelHost
from tests.soundness.cheating import Forger
from tests.soundness.systems import CHAIN, TERMS, bare, chain, levels_of, span, with_levels

SEED = bytes(range(32))

WORD = Node(Op.INPUT, 64)
PRODUCT = Chip(
    nodes=(WORD, WORD, Node(Op.CONST, 1), Node(Op.ADD, 64, 0, 1, 2), Node(Op.AND, 64, 0, 3)),
    outputs=(4,),
)


@cache
def products(rows):
    """x & (x + y) in each row, where y is the x of the row before; the last result is public."""
    x = np.random.default_rng(rows).integers(0, 2**64, rows, np.uint64)
    y = np.roll(x, 1)
    records = np.stack([x, y, x & x + y, np.zeros_like(x)], axis=1)
    links = [
        Link(
            span(FIRST_CHIP, range(1, rows), range(8, 16)),
            span(FIRST_CHIP, range(rows - 1), range(8)),
        ),
        Link(span(FIRST_CHIP, [rows - 1], range(16, 24)), span(STATEMENT, [0], range(8))),
    ]
    system = bare([PRODUCT], [rows], links, [Slot("last", 64, ())])
    return system, records[-1, 2].tobytes(), [records.view(np.uint8).ravel()]


def digest_of_proof(rows, backend="cpu"):
    proof = prover.prove(*products(rows), get_backend(backend), seed=SEED)
    return hashlib.sha256(proof).hexdigest()


@pytest.mark.parametrize("small", [False, True], ids=["default", "small"])
@pytest.mark.parametrize("security", [100, 128])
@pytest.mark.parametrize("rows", [2, 1000, 33_333, 300_001])
def test_proofs_verify_and_have_about_the_estimated_size(backend, rows, security, small):
    system, statement, records = products(rows)
    terms = TERMS._replace(security=security)
    levels = prover.choose_levels(plan_of(system), terms, small)
    proof = prover.prove(system, statement, records, backend, seed=SEED, terms=terms, levels=levels)
    verifier.verify(system, statement, proof, get_host(), terms=terms)
    assert len(proof) == pytest.approx(proof_bytes(levels), rel=0.1)


def test_one_wrong_row_among_many_is_rejected(backend):
    system, statement, (records,) = products(33_333)
    records = records.copy()
    records[32 * 32_768 + 8] ^= 1
    proof = prover.prove(system, statement, [records], backend, seed=SEED)
    with pytest.raises(InvalidProof):
        verifier.verify(system, statement, proof, get_host())


@pytest.mark.parametrize("threads", [1, 3])
def test_a_seed_gives_the_same_bytes_at_any_thread_count(threads):
    script = "from tests.protocol.test_prover import digest_of_proof as d; print(d(100_000))"
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "BINIUS_THREADS": str(threads)},
        text=True,
    )
    assert printed.strip() == digest_of_proof(100_000)


@pytest.mark.gpu
@pytest.mark.parametrize("rows", [2, 1000, 33_333, 700_001])
def test_a_seed_gives_the_same_bytes_on_both_backends(rows):
    assert digest_of_proof(rows, "gpu") == digest_of_proof(rows, "cpu")


def test_a_seed_gives_the_same_bytes_on_the_model(backend):
    witness = chain()
    system = with_levels(CHAIN, (7, 2, 4, 5), (4, 1, 4, 5))
    records = Forger(witness).records()
    options = {"seed": SEED, "terms": Terms(2, 110), "levels": levels_of(system)}
    proofs = [
        prover.prove(system, witness.statement, records, each, **options)
        for each in (backend, ModelHost())
    ]
    assert proofs[0] == proofs[1]


def blinding_of(system, statement, records, context=b"", seed=SEED):
    """The blinding table's rows, which the prover hands to `trace` after the system's."""

    class Spy:
        def __getattr__(self, name):
            return getattr(get_host(), name)

        def trace(self, layout, records, length):
            self.table = records[-1].tobytes()
            return get_host().trace(layout, records, length)

    spy = Spy()
    prover.prove(system, statement, records, spy, context, seed)
    return spy.table


def test_a_callers_seed_gives_other_blinding_when_anything_else_changes():
    system, statement, (records,) = products(2)
    other_witness = records.copy()
    other_witness[8] ^= 1  # the first row's y, which nothing public depends on
    tables = [
        blinding_of(system, statement, [records]),
        blinding_of(system, statement, [other_witness]),
        blinding_of(system, bytes(8), [records]),
        blinding_of(system, statement, [records], context=b"x"),
        blinding_of(system, statement, [records], seed=bytes(32)),
        blinding_of(bare([PRODUCT], [2], public=system.interface.public), statement, [records]),
    ]
    assert len(set(tables)) == len(tables)


def test_bytes_of_a_record_that_hold_no_word_change_nothing():
    system, statement, (records,) = products(2)
    littered = records.copy()
    littered[24:32] = 255
    proofs = {
        prover.prove(system, statement, [r], get_host(), seed=SEED) for r in (records, littered)
    }
    assert len(proofs) == 1


def test_each_phase_is_announced_once_and_in_order():
    phases = []
    assert prover.prove(*products(2), get_host(), on_phase=phases.append).startswith(MAGIC)
    assert tuple(phases) == prover.PHASES
