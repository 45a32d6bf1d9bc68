import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.cli.literals import parse_words
from binius_py.core.word_types import WordType
from tests.api.circuits import mixed


@pytest.mark.parametrize(
    "value, width, shape, expected",
    [
        ("42", 32, None, 42),
        (" 0X2A ", 32, None, 42),
        ("0x0000000100000002", 32, None, [1, 2]),
        ("18446744073709551615", 64, (), 2**64 - 1),
        (2**64 - 1, 64, (), 2**64 - 1),
        ("1, 2,0x10", 32, None, [1, 2, 16]),
        ("0x61,0x62", 8, None, [97, 98]),
        ("7,", 32, None, [7]),
        ("[[1, 2], [3, 4]]", 8, None, [[1, 2], [3, 4]]),
        ("0x61", 8, None, [97]),
        ("0x61", 8, (), 97),
        ("AB cd", 8, None, [171, 205]),
        ("0xAB 0xCD", 8, (2,), [171, 205]),
        ("", 8, None, []),
        ("10" * 32, 8, (32,), [16] * 32),
        ("0a0b0c0d", 8, (None, 2), [[10, 11], [12, 13]]),
        (["0a0b", "0x0C0D"], 8, (None, 2), [[10, 11], [12, 13]]),
        (["10", "0x10"], 64, (2,), [10, 16]),
        ("[100,200]", 32, None, [100, 200]),
        ("100,200", 32, (2,), [100, 200]),
        ("104,105", 8, None, [104, 105]),
        ("0x00001234 0x00005678", 32, None, [0x1234, 0x5678]),
        ([True, False], 1, (2,), [True, False]),
    ],
)
def test_words_are_read_as_people_write_them(value, width, shape, expected):
    assert parse_words("v", value, WordType(width), shape).tolist() == expected


@pytest.mark.parametrize(
    "value, width, shape, reason",
    [
        ("616263", 8, None, "decimal or hex"),
        ("1234", 8, (2,), "decimal or hex"),
        ("10 20", 8, None, "decimal or hex"),
        ("00000010", 32, (), "decimal or hex"),
        ("0b101100", 32, None, "binary"),
        ("1e3", 32, None, "float"),
        ("notes.txt", 8, None, "put @"),
        ("[" * 400 + "]" * 400, 8, None, "limit"),
        ("1,000", 32, None, "thousands"),
        ("1,234,567", 32, None, "thousands"),
        ("1,234", 64, (None,), "thousands"),
        ("0x1234 0x5678", 32, None, "ambiguous"),
        ("0x12 0x34 0x56 0x78", 32, (None,), "ambiguous"),
        ("1,234", 32, (), "one word"),
        ("ff", 32, (), "after 0x"),
        ("1.0", 32, None, "float"),
        (1.0, 32, (), "float"),
        ([1, 2.5], 32, None, "float"),
        (True, 32, (), "one integer"),
        (None, 32, (), "one integer"),
        ("4294967296", 32, None, "range"),
        ("-1", 32, None, "range"),
        ("0x1ffffffff", 32, (), "range"),
        ("0xabc", 8, None, "two digits"),
        ("hello", 8, None, "not hex"),
        ("0xabcd", 8, (32,), "has 2 words, and must have 32"),
        ("0xabcdef", 8, (None, 2), "multiple of 2"),
        ([[1], [2, 3]], 8, None, "different lengths"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_by_name(value, width, shape, reason):
    with pytest.raises(bn.InputError, match=f"'v'.*{reason}"):
        parse_words("v", value, WordType(width), shape)


@settings(max_examples=400)
@given(
    st.integers(1, 10).flatmap(
        lambda n: st.lists(st.text("019abeF", min_size=n, max_size=n), min_size=1, max_size=3)
    ),
    st.sampled_from(["", "0x", "0X"]),
    st.sampled_from([1, 8, 16, 32]),
    st.sampled_from([None, (None,), (None, 2), (None, None), (..., 2)]),
)
def test_a_list_read_at_once_is_what_its_items_are_one_by_one(items, prefix, width, shape):
    def read(items):
        try:
            return parse_words("v", items, WordType(width), shape).tolist()
        except bn.InputError:
            return "refused"

    items = [prefix + item for item in items]
    assert read(items) == read([f" {item}" for item in items])


def output(result, name):
    return json.loads(result.stdout)["outputs"][name]["hex"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_saved_on_windows_reads_the_same(binius, encoding):
    Path("in.json").write_bytes('{\r\n"x": 7,\r\n"k": "0x10"\r\n}\r\n'.encode(encoding))
    assert int(output(binius("run", "c.py:rows", "-i", "in.json", "--json"), "y"), 16) == mixed(
        7, 16
    )


def test_secrets_come_from_standard_input(binius):
    result = binius("run", "c.py:rows", "k=2", "-i", "-", "--json", stdin='{"x": 7}')
    assert int(output(result, "y"), 16) == mixed(7, 2)
    result = binius("run", "sha256", "message=@-", "--json", stdin=b"\xff\r\n")
    assert output(result, "digest") == hashlib.sha256(b"\xff\r\n").hexdigest()


def test_paths_in_json_start_from_its_own_directory(binius):
    Path("d").mkdir()
    Path("d/m").write_bytes(b"abc")
    Path("d/in.json").write_text('{"message": "@m"}')
    result = binius("run", "sha256", "-i", "d/in.json", "--json")
    assert output(result, "digest") == hashlib.sha256(b"abc").hexdigest()


def test_npy_files_are_read_by_value_and_never_unpickled(binius):
    np.save("x.npy", np.asfortranarray([[1, 2], [3, 4]], ">i8"))
    expected = "".join(f"{mixed(x, 9):08x}" for x in (1, 2, 3, 4))
    assert output(binius("run", "c.py:rows", "x=x.npy", "k=9", "--json"), "y") == expected
    np.save("x.npy", np.array([1, None]))
    assert ".npy" in binius("run", "c.py:rows", "x=x.npy", "k=9", status=2).stderr


@pytest.mark.parametrize(
    "text, reason",
    [
        ('{"x": 1, "x": 2}', "key 'x' twice"),
        ('{"x": 1, "k": 2}', "'k' is given twice"),
        ('{"x": 1, "q": 2}', "'q' is not an input"),
        ('{"x": 1e3}', "'x' must be an integer, not a float"),
        ('{"x": 987654321,}', "line 1, column"),
        ("[1]", "must be an object"),
    ],
)
def test_bad_json_names_its_cause(binius, text, reason):
    Path("in.json").write_text(text)
    printed = binius("run", "c.py:rows", "k=1", "-i", "in.json", status=2).stderr
    assert reason in printed and "987654321" not in printed
