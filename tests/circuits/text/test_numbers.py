from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import binius_py as bn
from binius_py.circuits import decimal, iso_date, iso_time
from tests.circuits.text.texts import OnTexts, batches

number, day, time = OnTexts(decimal, 24), OnTexts(iso_date, 24), OnTexts(iso_time, 24)


@given(batches(st.tuples(st.integers(0, 2**64 - 1), st.integers(1, 20))))
def test_digits_are_read_as_int_reads_them(rows):
    texts = [b"%0*d" % (width, value) for value, width in [*rows, (2**64 - 1, 1)]]
    assert number(texts) == [list(map(int, texts))]


@given(batches(st.datetimes()))
def test_dates_and_times_are_those_of_datetime(moments):
    moments = [each.replace(microsecond=0) for each in moments]
    moments += [datetime(2000, 2, 29), datetime(2024, 2, 29), datetime.min, datetime(9999, 12, 31)]
    texts = [each.isoformat().encode() + b"Z" for each in moments]
    assert time(texts) == [[each.replace(tzinfo=UTC).timestamp() for each in moments]]
    expected = [int(each.date().isoformat().replace("-", "")) for each in moments]
    assert day([text[:10] for text in texts]) == [expected]


@pytest.mark.parametrize("year", [0, 1900, 2000, 2023, 2024])
def test_a_date_is_taken_only_if_the_calendar_has_it(year):
    for month in [*range(14), 17]:
        for last in (0, 28, 29, 30, 31, 32):
            text = f"{year:04}-{month:02}-{last:02}"
            try:
                date.fromisoformat(text)
            except ValueError:
                with pytest.raises(bn.Unsatisfied, match="no such day"):
                    day([text.encode()])
            else:
                assert day([text.encode()]) == [[int(text.replace("-", ""))]]


@pytest.mark.parametrize(
    "read, texts, reason",
    [
        (number, [b"", b"0" * 21], "1 to 20 digits"),
        (number, [b"-1", b"1 ", b"1\0", b"1:", b"/", b"1_0"], "not a digit"),
        (number, [b"%d" % x for x in (2**64, 2**64 + 4, 10**20 - 1)], "64 bits"),
        (day, [b"2024-01-011", b"2024/01/01", b"202:-01-01", b"2024-1-1"], "the form"),
        (time, [b"2024-01-01T00:00:00+"], "the form"),
        (
            time,
            [b"2024-01-01T%sZ" % x for x in (b"24:00:00", b"00:60:00", b"00:00:60")],
            "such time",
        ),
    ],
)
def test_other_text_is_unsatisfiable(read, texts, reason):
    for text in texts:
        with pytest.raises(bn.Unsatisfied, match=reason):
            read([text])


def test_numbers_and_dates_are_proved():
    read = OnTexts(lambda x: (decimal(x.slice(0, 4)), iso_date(x.slice(0, 10)), iso_time(x)), 20)
    read.prove_and_verify([b"2024-02-29T01:02:03Z"])
