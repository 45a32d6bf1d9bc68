"""Negative numbers on the command line."""

from pathlib import Path

import numpy as np
import pytest

import binius_py as bn
from binius_py.cli.literals import parse_words
from binius_py.core.word_types import TYPE_OF_NAME

SOURCE = """
from typing import Annotated
import binius_py as bn

@bn.circuit
def scaled(x: bn.Private[Annotated[bn.i8, None]], k: bn.Public[bn.i16]):
    return {"y": x.astype(bn.i32) * k.astype(bn.i32), "low": bn.minimum(x, 0)}
"""
FILES = ("p.statement.json", "p.proof")


@pytest.mark.parametrize(
    ("value", "kind", "shape", "expected"),
    [
        ("-128", "i8", (), -128),
        (" -5 ", "i8", None, -5),
        ("-0x10", "i32", None, -16),
        ("0xff", "i8", None, -1),
        ("0xff", "i16", (), 255),
        ("-1, 2,-3", "i8", None, [-1, 2, -3]),
        ("0x80,0x7f", "i8", (2,), [-128, 127]),
        ("0x807f", "i8", (2,), [-128, 127]),
        ("fffffffd00000002", "i32", (2,), [-3, 2]),
        ("-9223372036854775808,+1", "i64", None, [-(2**63), 1]),
        ("[[-1, 2], [3, -4]]", "i16", (2, None), [[-1, 2], [3, -4]]),
    ],
)
def test_signed_words_are_read_as_people_write_them(value, kind, shape, expected):
    words = parse_words("v", value, TYPE_OF_NAME[kind], shape)
    assert (words.tolist(), words.dtype) == (expected, TYPE_OF_NAME[kind].dtype)


@pytest.mark.parametrize(
    ("value", "kind", "shape", "reason"),
    [
        ("128", "i8", (), "outside i8's range"),
        ("1,255", "i8", (2,), "outside i8's range"),
        ("-0x81", "i8", (), "outside i8's range"),
        ("0x1ff", "i8", (), "outside i8's range"),
        ("-1,1", "u8", (2,), "outside u8's range"),
        ("-1,234", "i32", None, "ambiguous"),
        ("-1.0", "i32", None, "not a float"),
    ],
)
def test_what_does_not_fit_is_refused(value, kind, shape, reason):
    with pytest.raises(bn.InputError, match=reason):
        parse_words("v", value, TYPE_OF_NAME[kind], shape)


@pytest.mark.parametrize("x", ["-128,3", "x.npy", "@x.bin"])
def test_values_go_in_and_are_shown_with_their_signs(binius, x):
    Path("f.py").write_text(SOURCE)
    Path("x.bin").write_bytes(b"\x80\x03")
    np.save("x.npy", [-128, 3])
    binius("prove", "f.py:scaled", f"x={x}", "k=-2", "-o", "p.proof")
    binius("key", "f.py:scaled", FILES[0], "-o", "p.key")
    assert "k: i16" in binius("inspect", "p.key").stdout
    for verifier in ("f.py:scaled", "p.key"):
        shown = binius("verify", verifier, *FILES, "k=-2", "y=256,-6").stdout
        for line in ("k: i16 = -2", "y: i32[2] = 256,-6", "low: i8[2] = -128,0"):
            assert line in shown
        binius("verify", verifier, *FILES, "y=256,6", status=1)
