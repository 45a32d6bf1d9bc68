"""Statements, bundles and keys that are well formed enough to get past the first look."""

from dataclasses import replace
from functools import cache
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.system import FIRST_CHIP, Link
from binius_py.core.validation import validate
from tests.soundness.systems import BLOCK, bare, span


@bn.circuit(batch=True)
def successor(x: bn.Private[Annotated[bn.u16, None]]):
    return {"y": x + 1}


@cache
def proved():
    return bn.prove(successor, {"x": [4, 4]}, backend="cpu")


@cache
def bundled():
    return bn.prove_bundle(successor, {"x": [4, 4]}, 2, backend="cpu")


def test_an_expected_word_does_not_match_an_array_of_it():
    with pytest.raises(bn.InvalidProof, match="has shape"):
        bn.verify(successor, *proved(), expect={"y": 5})


@pytest.mark.parametrize("dtype", [">u2", "i2", "f2"])
def test_the_proved_bytes_cannot_be_shown_as_other_numbers(dtype):
    statement, proof = proved()
    other = replace(statement, outputs={"y": statement.outputs["y"].view(dtype)})
    for expect in ({}, {"y": np.array([1280, 1280])}):
        with pytest.raises(bn.InvalidProof):
            bn.verify(successor, other, proof, expect=expect)


def test_a_bundles_statement_has_only_its_own_fingerprint():
    statement, bundle = bundled()
    with pytest.raises(bn.InvalidProof, match="another statement's"):
        bn.verify_bundle(successor, replace(statement, fingerprint=proved()[0].fingerprint), bundle)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda data: data[:47], "not a bundle"),
        (lambda data: b"b" + data[1:], "not a bundle"),
        (lambda data: data[:8] + b"\2" + data[9:], "format version 2"),
        (lambda data: data[:12] + bytes(4) + data[16:48], "parts, not 0"),
        (lambda data: data[:12] + b"\xff" * 4 + data[16:], "parts, not 4294967295"),
    ],
    ids=["cut", "magic", "version", "no parts", "too many parts"],
)
def test_a_bundle_with_another_header_is_rejected(change, reason):
    statement, bundle = bundled()
    with pytest.raises(bn.InvalidProof, match=reason):
        bn.verify_bundle(successor, statement, change(bundle))


def linked(left, right):
    return bare([BLOCK], [2], [Link(span(FIRST_CHIP, *left), span(FIRST_CHIP, *right))])


@pytest.mark.parametrize(
    ("system", "reason"),
    [
        (bare([Chip((Node(Op.CONST, 8),), (0,))], [1]), "no input"),
        (bare([Chip((), ())], [1]), "no input"),
        (linked(([], [0]), ([], [0])), "empty"),
        (linked(([0], []), ([1], [])), "empty"),
        (linked(([0, 1], [0]), ([1], [0])), "differ in size"),
        (linked(([0], [0, 1]), ([1], [0])), "differ in size"),
        (linked(([0], [0]), ([-1], [0])), "out of range"),
        (linked(([0], [-1]), ([1], [0])), "out of range"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_system_that_the_protocol_would_misread_is_refused(system, reason):
    validate(linked(([0], [0]), ([1], [0])))
    with pytest.raises(bn.InputError, match=reason):
        validate(system)
