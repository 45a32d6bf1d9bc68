import io
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from binius_py.core.errors import InputError
from binius_py.core.rows import CHUNK, Lattice, RowList, as_lattice
from binius_py.core.span_format import read_span, write_span
from binius_py.core.system import COUNTER, Span
from tests.core.lattices import any_rows, lattices, row_lists
from tests.model.spans import listed

ONE_OFFSET = struct.pack("<BQB", 1, 1, 0)


def written(rows, offsets=(0,), buffer=2):
    return b"".join(write_span(Span(buffer, rows, np.array(offsets))))


def read(data):
    """The span, and the bytes that were used."""
    stream = io.BytesIO(data)

    def take(count):
        if stream.tell() + count > len(data):
            raise InputError("too short")
        return stream.read(count)

    return read_span(take), data[: stream.tell()]


@given(any_rows(300) | any_rows(1 << 63), row_lists(70_000), st.integers(COUNTER, 9))
def test_a_span_is_read_as_it_was_written(rows, offsets, buffer):
    data = written(rows, offsets.numbers, buffer)
    span, used = read(data)
    assert (span.buffer, listed(span.rows), used) == (buffer, listed(rows), data)
    np.testing.assert_array_equal(span.offsets, offsets.numbers, strict=True)


@given(lattices(5000))
def test_a_lattice_and_its_list_have_the_same_bytes(lattice):
    assert lattice.listed().tolist() == listed(lattice)
    assert written(lattice) == written(RowList(np.array(listed(lattice))))
    assert isinstance(read(written(lattice))[0].rows, Lattice)


def test_a_list_is_a_lattice_only_if_all_its_chunks_fit():
    lattice = Lattice(10**6, ((3, -5), (CHUNK + 1, 7), (2, 0)))
    numbers = lattice.listed()
    assert as_lattice(RowList(numbers)) == lattice
    numbers[-1] += 1
    assert as_lattice(RowList(numbers)) is None


def test_the_bytes_are_as_specified():
    expected = struct.pack("<iBB3q", -1, 0, 1, 7, 6, -1) + struct.pack("<BQ2H", 2, 2, 256, 3)
    assert written(Lattice(7, ((2, -3), (1, 9), (3, -1))), (256, 3), COUNTER) == expected
    assert (
        written(RowList(np.array([1, 2, 4])))
        == struct.pack("<iBQ3B", 2, 1, 3, 1, 2, 4) + ONE_OFFSET
    )


@pytest.mark.parametrize(
    ("rows", "defect"),
    [
        (struct.pack("<BB3q", 0, 1, 0, 1, 5), "more axes"),
        (struct.pack("<BB5q", 0, 2, 0, 2, 3, 3, 1), "more axes"),
        (struct.pack("<BB3q", 0, 1, 0, -2, 1), "empty"),
        (struct.pack("<BQ3B", 1, 3, 1, 2, 3), "regular rows"),
        (struct.pack("<BQ3H", 2, 3, 1, 2, 4), "wrong size"),
        (struct.pack("<BQ3Q", 8, 3, 1, 1 << 40, 1 << 63), "out of range"),
        (struct.pack("<BQ3B", 3, 1, 1, 2, 4), "no known form"),
        (struct.pack("<BQ", 1, 0), "empty"),
    ],
)
def test_any_other_form_is_refused(rows, defect):
    with pytest.raises(InputError, match=defect):
        read(struct.pack("<i", 2) + rows + ONE_OFFSET)


@given(any_rows(300), st.integers(0, 999), st.integers(1, 255))
def test_changed_bytes_are_refused_or_are_those_of_another_span(rows, at, change):
    data = bytearray(written(rows))
    data[at % len(data)] ^= change
    try:
        span, used = read(bytes(data))
    except InputError:
        return
    assert b"".join(write_span(span)) == used
