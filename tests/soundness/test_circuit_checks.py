"""Whatever stops the honest witness generator also stops a prover that skips it."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from binius_py.api.job import Job
from binius_py.api.verifying import statement_bytes
from binius_py.backends import get_host
from binius_py.circuits.builtins import BUILTINS
from binius_py.protocol import prover
from tests.circuits.curve import N, times_generator
from tests.soundness.compiled import assert_links_enforce_copies, evaluate_unchecked


@bn.chip
def small(x: bn.u8):
    bn.assert_true(x < 10)


@bn.chip
def halved(x: bn.u8):
    half = bn.hint(lambda x: x // 2, x, dtype=bn.u8)
    bn.assert_eq(half << 1, x)
    return half


@bn.chip
def unused_quotient(x: bn.u8):
    _ = 1 // x
    return x


def doubles_by_hint(x):
    bn.assert_eq(bn.hint(lambda x: x // 2, x, dtype=bn.u8, shape=x.shape) * 2, x)


def scanned(x):
    def step(total, item):
        bn.assert_true(total + item >= total)
        return total + item, None

    bn.scan(step, bn.u8(0), x)


def many(value, last):
    """Enough words for a built-in chip to take several in a row, with some lanes left over."""
    return [value] * 300 + [last]


# A function of private bytes, bytes that pass it, and bytes that do not.
CHECKS = {
    "assert_eq": (lambda x: bn.assert_eq(x[0], x[1]), [7, 7], [7, 6]),
    "assert_eq on the last of many": (lambda x: bn.assert_eq(x, 3), many(3, 3), many(3, 2)),
    "assert_true": (lambda x: bn.assert_true(x[0] < x[1]), [1, 2], [2, 2]),
    "an assertion in a chip with no result": (small, [9] * 9, [9] * 8 + [10]),
    "an assertion in a scan's last step": (scanned, [100, 100, 55], [100, 100, 56]),
    "an assertion in the branch not taken": (lambda x: bn.where(False, halved(x), x), [2], [3]),
    "a hint": (doubles_by_hint, [2, 4], [2, 5]),
    "a hint in a chip": (halved, [2, 4], [2, 5]),
    "division by zero": (lambda x: x[0] // x[1], [0, 1], [0, 0]),
    "a remainder by zero": (lambda x: x[0] % x[1], [5, 1], [5, 0]),
    "a division whose result is dropped": (unused_quotient, [1], [0]),
    "an index past a table of three": (lambda x: bn.u8([4, 5, 6])[x], [2], [3]),
    "an index that would wrap": (lambda x: bn.u8([4, 5, 6, 7])[x], [3], [128]),
    "an index past a table of one": (lambda x: x[:1][x[1]], [9, 0], [9, 2]),
    "an index past a private table": (lambda x: x[:5][x[5]], [0] * 5 + [4], [0] * 5 + [5]),
}


def prove_unchecked(circuit, inputs, change=lambda statement: statement):
    system, statement, records = evaluate_unchecked(circuit, inputs)
    statement = change(statement)
    data = statement_bytes(statement, system)
    return statement, prover.prove(system, data, records, get_host(), seed=bytes(32))


@pytest.mark.parametrize("check", CHECKS)
def test_the_verifier_makes_every_check_that_the_witness_generator_does(check):
    function, good, bad = CHECKS[check]

    @bn.circuit
    def circuit(x: bn.Private[bn.u8]):
        function(x)

    bn.verify(circuit, *prove_unchecked(circuit, {"x": good}))
    with pytest.raises(bn.Unsatisfied):
        bn.run(circuit, {"x": bad})
    with pytest.raises(bn.InvalidProof):
        bn.verify(circuit, *prove_unchecked(circuit, {"x": bad}))


@bn.circuit
def passed_through(secret: bn.Private[bn.u8], shown: bn.Public[bn.u8], flag: bn.Private[bn.u1]):
    """Outputs that no operation computes."""
    return {"once": secret, "again": secret, "copy": shown, "constant": bn.u8(7), "bit": flag}


@pytest.mark.parametrize("name", ["once", "again", "copy", "constant", "bit"])
@pytest.mark.parametrize("bits", [1, 2])
def test_an_output_that_is_only_passed_through_is_still_bound(name, bits):
    def change(statement):
        words = statement.outputs[name]
        changed = np.asarray(words.view(np.uint8) ^ np.uint8(bits)).view(words.dtype)
        return replace(statement, outputs={**statement.outputs, name: changed})

    inputs = {"secret": 1, "shown": 2, "flag": True}
    with pytest.raises(bn.InvalidProof, match="another statement"):
        bn.verify(passed_through, *prove_unchecked(passed_through, inputs, change))
    assert_links_enforce_copies(Job.of(passed_through, inputs).compiled)


@bn.circuit
def nothing():
    pass


@bn.circuit
def no_words(x: bn.Private[Annotated[bn.u32, 0]]):
    return {"y": x + 1} if len(x) else {}


@bn.circuit
def only_xor(x: bn.Private[bn.u64], y: bn.Public[bn.u64]):
    return {"z": x ^ y}


@bn.circuit
def never(x: bn.Private[bn.u8]):
    bn.assert_eq(bn.u8(1), 2)


@pytest.mark.parametrize(
    ("circuit", "inputs"), [(nothing, {}), (no_words, {"x": []}), (only_xor, {"x": 1, "y": 3})]
)
def test_a_degenerate_circuit_has_a_proof_for_one_context(circuit, inputs):
    statement, proof = bn.prove(circuit, inputs, backend="cpu", seed=bytes(32))
    bn.verify(circuit, statement, proof)
    with pytest.raises(bn.InvalidProof):
        bn.verify(circuit, statement, proof, context=b"x")


def test_a_false_assertion_about_constants_has_no_proof():
    with pytest.raises(bn.InvalidProof):
        bn.verify(never, *prove_unchecked(never, {"x": 0}))


def test_the_bytes_past_a_hashs_length_cannot_be_forged():
    @bn.circuit
    def reads_on(header: bn.Private[bn.u8]):
        return {"digest": bn.circuits.sha256(header, bn.u32(2)), "sender": header[2:]}

    bn.verify(reads_on, *prove_unchecked(reads_on, {"header": b"ok\0"}))
    with pytest.raises(bn.InvalidProof):
        bn.verify(reads_on, *prove_unchecked(reads_on, {"header": b"ok!"}))


def test_a_signature_of_a_digest_that_the_prover_chose_is_refused():
    """For R = G + key, the signature (r, r) of the digest r is valid, and takes no secret key."""
    key = times_generator(77)
    r = (times_generator(78)[0] % N).to_bytes(32)
    public = {"public_key": key[0].to_bytes(32) + key[1].to_bytes(32)}
    forged = bn.prove(BUILTINS["ecdsa"], {**public, "digest": r, "signature": r + r}, backend="cpu")
    with pytest.raises(bn.InputError, match="digest"):
        bn.verify(BUILTINS["ecdsa"], *forged, expect=public)


@pytest.mark.parametrize("length", [0, 55, 64, 1025, 5000, 70_000])
@pytest.mark.parametrize("name", ["sha256", "blake3"])
def test_the_hashes_link_every_byte_that_they_copy(name, length):
    assert_links_enforce_copies(BUILTINS[name].compile({"message": (length,)}, {}))


@pytest.mark.parametrize("name", BUILTINS)
def test_every_built_in_circuit_links_every_byte_that_it_copies(name):
    shapes, constants = {}, {}
    for each in BUILTINS[name].parameters:
        if each.kind == "constant":
            constants[each.name] = 2 if name == "merkle_root" else 4
        elif ... in each.shape:
            shapes[each.name] = () if each.name == "length" else (200,)
        else:
            shapes[each.name] = tuple(4 if length is None else length for length in each.shape)
    assert_links_enforce_copies(BUILTINS[name].compile(shapes, constants))


def test_a_missing_link_is_noticed():
    compiled = BUILTINS["blake3"].compile({"message": (3000,)}, {})
    links = compiled.system.links
    for dropped in links:
        system = replace(
            compiled.system, links=tuple(link for link in links if link is not dropped)
        )
        with pytest.raises(AssertionError):
            assert_links_enforce_copies(compiled, system)
