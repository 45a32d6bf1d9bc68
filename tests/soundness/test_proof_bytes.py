"""A valid proof, cut, extended, encoded another way, or shown for another claim."""

import itertools
from dataclasses import replace
from functools import cache

import pytest
from blake3 import blake3

from binius_py.protocol.formats.base import MAGIC, Terms
from binius_py.protocol.formats.v2 import FORMAT
from tests.soundness.cheating import BY_MERKLE_ROOT, FOR_ANOTHER, Cheater, Forger, assert_rejected
from tests.soundness.systems import CHAIN, ROWS, chain, with_levels
from tests.soundness.test_transcript import OTHER_SYSTEMS

STATEMENT, HEADER = chain().statement, FORMAT.header


@cache
def messages(system=CHAIN):
    cheater = Cheater(Forger(chain(system=system)))
    cheater.run()
    return {"header": cheater.header, **cheater.sent}


def proof_with(changes=(), system=CHAIN):
    return b"".join({**messages(system), **dict(changes)}.values())


@pytest.mark.parametrize("changed", OTHER_SYSTEMS)
def test_a_proof_for_another_circuit_is_rejected(changed):
    assert_rejected(OTHER_SYSTEMS[changed], STATEMENT, proof_with(), FOR_ANOTHER)


@pytest.mark.parametrize("rows", [32, 1000, 100_000])
def test_a_proof_for_another_size_is_rejected(rows):
    assert_rejected(replace(CHAIN, rows=(ROWS, rows)), STATEMENT, proof_with())


def test_a_proof_for_another_true_statement_is_rejected():
    assert_rejected(CHAIN, chain(keys={3: 1}).statement, proof_with(), FOR_ANOTHER)


def test_a_proof_for_another_context_is_rejected():
    assert_rejected(CHAIN, STATEMENT, proof_with(), FOR_ANOTHER, context=b"\0")


@pytest.mark.parametrize("statement", [STATEMENT + b"\0", STATEMENT[:-1], b""], ids=len)
def test_a_statement_of_another_length_is_rejected_even_if_proved(statement):
    Cheater(Forger(replace(chain(), statement=statement))).assert_caught("the statement has")


def test_every_truncation_is_rejected():
    """Few queries keep the proof short, with every kind of message still in it."""
    system = with_levels(CHAIN, (7, 2, 4, 2), (4, 1, 4, 2), (2, 1, 4, 2))
    proof = proof_with(system=system)
    for length in range(len(HEADER), len(proof)):
        assert_rejected(system, STATEMENT, proof[:length], "the proof ends too early")


def test_a_cut_header_is_rejected():
    for length in range(len(HEADER)):
        assert_rejected(CHAIN, STATEMENT, HEADER[:length], "this is not a binius-py proof")


@pytest.mark.parametrize("extra", [b"\0", b"\n", bytes(16), bytes(1 << 20)], ids=len)
def test_trailing_bytes_are_rejected(extra):
    assert_rejected(CHAIN, STATEMENT, proof_with() + extra, "the proof has bytes after")


def test_no_other_header_is_accepted():
    body = proof_with()[len(HEADER) :]
    for bit in range(8 * len(HEADER)):
        header = (int.from_bytes(HEADER, "little") ^ 1 << bit).to_bytes(len(HEADER), "little")
        reason = "this is not a" if bit < 8 * len(MAGIC) else "the proof has format version"
        assert_rejected(CHAIN, STATEMENT, header + body, reason)


def test_a_later_version_is_named_as_such():
    later = MAGIC + (3).to_bytes(4, "little")
    assert_rejected(CHAIN, STATEMENT, later, "the proof has format version 3, and this release")


def test_a_version_1_proof_does_not_pass_for_version_2_or_for_more_bits():
    proof = Cheater(Forger(chain()), terms=Terms(1)).run()
    assert_rejected(CHAIN, STATEMENT, proof, "the proof has format version 1, not 2")
    assert_rejected(CHAIN, STATEMENT, proof, "a version 1 proof has 100", terms=Terms(1, 101))


@pytest.mark.parametrize(("name", "size"), [("leaves 0", 16), ("siblings 0", 32)])
def test_an_opening_in_another_order_is_rejected(name, size):
    data = messages()[name]
    swapped = data[size : 2 * size] + data[:size] + data[2 * size :]
    assert_rejected(CHAIN, STATEMENT, proof_with({name: swapped}), BY_MERKLE_ROOT)


def test_an_opening_with_a_spare_sibling_is_rejected():
    siblings = messages()["siblings 0"]
    assert_rejected(CHAIN, STATEMENT, proof_with({"siblings 0": siblings + siblings[-32:]}))


def test_another_nonce_that_shows_enough_work_does_not_fit_the_same_opening():
    class Second(Forger):
        host = property(lambda self: self)

        def grind(self, seed, bits):
            valid = (
                nonce
                for nonce in itertools.count()
                if int.from_bytes(blake3(seed + nonce.to_bytes(8, "little")).digest(), "little")
                % 2**bits
                == 0
            )
            return next(itertools.islice(valid, 1, None))

    cheater = Cheater(Second(chain()))
    cheater.run()
    assert cheater.sent["nonce 0"] != messages()["nonce 0"]
    assert_rejected(CHAIN, STATEMENT, proof_with({"nonce 0": cheater.sent["nonce 0"]}))
