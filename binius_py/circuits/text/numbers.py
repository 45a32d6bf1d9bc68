"""Numbers and dates that are written in decimal digits."""

from typing import Annotated

from binius_py import frontend as bn
from binius_py.circuits.text.blocks import inside, resized
from binius_py.circuits.text.strings import Text, TextLike
from binius_py.frontend import i64, u8, u32, u64

_MOST_DIGITS = len(str(2**64 - 1))
_DATE, _TIME = "YYYY-MM-DD", "YYYY-MM-DDThh:mm:ssZ"
_DAYS_IN_MONTH = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_DAYS_TO_1970 = 719_468  # from 1 March of year 0


def decimal(text: TextLike) -> u64:
    """The number that 1 to 20 digits write. It asserts that they do, and that it is below 2^64."""
    text = Text.of(text)
    return _decimal(text.data[..., :_MOST_DIGITS], text.length)


def iso_date(text: TextLike) -> u32:
    """The number YYYYMMDD, from a text YYYY-MM-DD. It asserts that the calendar has that day.

    Such numbers are in the order of their dates, and adding 10,000 adds a year.
    """
    text = Text.of(text)
    return _iso_date(resized(text.data, len(_DATE)), text.length)


def iso_time(text: TextLike) -> i64:
    """Unix time in seconds, from a text YYYY-MM-DDThh:mm:ssZ. It asserts that there is such a time.

    As in Python's datetime, there is no leap second.
    """
    text = Text.of(text)
    return _iso_time(resized(text.data, len(_TIME)), text.length)


@bn.chip
def _decimal(data: Annotated[u8, None], length: u32) -> u64:
    bn.assert_true(length - 1 < len(data), f"a number must have 1 to {_MOST_DIGITS} digits")
    value = u64(0)
    for place, present in enumerate(inside(u32(0), length, len(data))):
        digit = bn.where(present, data[place] ^ ord("0"), 0)
        bn.assert_true(digit < 10, "a number has a byte that is not a digit")
        longer, wraps = bn.add_carry(value * 10, (digit & 15).astype(u64))
        if place == _MOST_DIGITS - 1:
            fits = ~wraps & (value <= 2**64 // 10)
            bn.assert_true(~present | fits, "a number does not fit 64 bits")
        value = bn.where(present, longer, value)
    return value


def _fields(data: u8, length: u32, form: str) -> dict[str, u32]:
    """The number that each letter's digits write. T, Z and the punctuation stand for themselves."""
    message = f"the text does not have the form {form}"
    bn.assert_eq(length, len(form), message)
    fields: dict[str, u32] = {}
    for byte, letter in zip(data, form, strict=True):
        if letter in "YMDhms":
            bn.assert_true(byte ^ ord("0") < 10, message)
            fields[letter] = fields.get(letter, u32(0)) * 10 + (byte & 15).astype(u32)
        else:
            bn.assert_eq(byte, ord(letter), message)
    year, month, day = fields["Y"], fields["M"], fields["D"]
    leap = bn.where(year % 100 == 0, year % 16 == 0, year % 4 == 0)
    days = u32([0, *_DAYS_IN_MONTH, 0, 0, 0])[month % 16] + (leap & (month == 2)).astype(u32)
    bn.assert_true((year != 0) & (month <= 12) & (day - 1 < days), "the calendar has no such day")
    return fields


@bn.chip
def _iso_date(data: Annotated[u8, None], length: u32) -> u32:
    fields = _fields(data, length, _DATE)
    return fields["Y"] * 10_000 + fields["M"] * 100 + fields["D"]


@bn.chip
def _iso_time(data: Annotated[u8, None], length: u32) -> i64:
    year, month, day, hour, minute, second = _fields(data, length, _TIME).values()
    bn.assert_true((hour < 24) & (minute < 60) & (second < 60), "a day has no such time")
    # In years that start in March, a leap day comes last.
    early = month <= 2
    year, month = year - early.astype(u32), bn.where(early, month + 9, month - 3)
    days = year * 365 + year // 4 - year // 100 + year // 400 + (month * 153 + 2) // 5 + day - 1
    seconds = (hour * 60 + minute) * 60 + second
    return (days.astype(i64) - _DAYS_TO_1970) * 86_400 + seconds.astype(i64)
