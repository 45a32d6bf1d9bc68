"""One pass over a JSON document (RFC 8259), which checks its structure and marks its parts."""

from typing import Annotated, Any, NamedTuple

from binius_py import frontend as bn
from binius_py.circuits.readers.marks import ROW, between, gathered, in_rows, packed, windows
from binius_py.circuits.readers.values import never
from binius_py.circuits.text.strings import Text
from binius_py.frontend import u1, u8, u32, u64

DEEPEST = 32
_AHEAD = len("u007")
_FLAGS = (
    *("wants_value", "wants_key", "wants_colon", "after_value", "just_opened"),
    *("in_string", "in_key", "escaped", "in_word"),
)


class Structure(NamedTuple):
    depths: u8
    """For each byte, in rows: how many brackets are open before it."""
    keys: u64
    """The quote that opens a key."""
    values: u64
    """A value's first byte."""
    gaps: u64
    """What can follow a value: white space, a comma, a closing bracket or the end."""
    escapes: u64
    """In a key, the backslash that starts an escape."""
    ascii_escapes: u64
    """Those of them that are \\u0020 to \\u007f."""


def structure(text: Text) -> Structure:
    rows = bn.moveaxis(windows(text.data, _AHEAD), -2, 0)
    present = in_rows(between(text.capacity, u32(0), text.length))
    batch = text.length.shape
    flags = bn.full((*batch, len(_FLAGS)), [name == "wants_value" for name in _FLAGS], u1)
    initial = flags, bn.zeros(batch, u8), bn.zeros(batch, u32)
    (flags, depth, _), (depths, *found) = bn.scan(
        lambda state, row: _row(*state, *row), initial, (rows, present)
    )
    whole = flags[..., _FLAGS.index("after_value")] & (depth == 0)
    bn.assert_true(whole, "the JSON ends before its value does")
    return Structure(bn.moveaxis(depths, 0, -2), *map(gathered, found))


@bn.chip
def _row(
    flags: Annotated[u1, len(_FLAGS)],
    depth: u8,
    objects: u32,
    window: Annotated[u8, ROW + _AHEAD],
    present: u8,
) -> Any:
    """`objects` is the stack of open brackets, innermost lowest, with a 1 for each brace."""
    wants_value, wants_key, wants_colon, after_value, just_opened = flags[:5]
    in_string, in_key, escaped, in_word = flags[5:]
    depths, found = [], []
    for i, byte in enumerate(window[:ROW]):
        outside, brace, in_object = ~in_string, byte.bit(5), objects.bit(0)
        quote, backslash = (_is(byte, each) & ~escaped for each in '"\\')
        opens, closes = (outside & _is(byte | 32, each) for each in "{}")
        comma, colon = (outside & _is(byte, each) for each in ",:")
        blank = outside & (_is(byte, " \t\n\r") | ~present.bit(i))
        string = outside & quote
        word = outside ^ opens ^ closes ^ comma ^ colon ^ blank ^ string  # a number or a literal
        begins = opens ^ string ^ word & ~in_word
        key = string & wants_key
        value = begins ^ key

        never(in_string & ~present.bit(i), "the JSON ends inside a string")
        never((in_string ^ word) & (byte >> 5 == 0), "the JSON has a control character")
        never(value & ~wants_value, "the JSON has a value where none belongs")
        never(colon & ~wants_colon, "the JSON has a colon that follows no key")
        never(comma & ~after_value, "the JSON has a comma that follows no value")
        never((comma ^ closes) & (depth == 0), "the JSON goes on after its value")
        never(closes & ~(after_value ^ just_opened), "the JSON lacks a value before a bracket")
        never(closes & (brace ^ in_object), "the JSON's brackets do not match")
        never(opens & (depth == DEEPEST), f"the JSON is nested more than {DEEPEST} deep")

        escaped = in_string & backslash
        code = window[i + 1 : i + 1 + _AHEAD]
        of_ascii = (code[:3] == b"u00").all() & (code[3] - ord("2") < 6)
        depths.append(depth)
        found.append(
            (key, value, blank ^ comma ^ closes, escaped & in_key, escaped & in_key & of_ascii)
        )

        stays = ~(begins ^ closes ^ comma ^ colon)
        next_key = opens & brace ^ comma & in_object
        wants_value = stays & wants_value ^ opens ^ comma ^ next_key ^ colon
        wants_key = stays & wants_key ^ next_key
        wants_colon = stays & wants_colon ^ key
        after_value = stays & after_value ^ value ^ opens ^ closes
        just_opened = stays & just_opened ^ opens
        in_string, in_key, in_word = in_string ^ quote, in_string & in_key ^ key, word
        depth += opens.astype(u8) ^ bn.where(closes, u8(255), 0)
        objects = bn.where(
            opens, objects << 1 ^ brace.astype(u32), bn.where(closes, objects >> 1, objects)
        )
    grammar = wants_value, wants_key, wants_colon, after_value, just_opened
    flags = bn.stack([*grammar, in_string, in_key, escaped, in_word])
    return (flags, depth, objects), (bn.stack(depths), *map(packed, zip(*found, strict=True)))


def _is(byte: u8, characters: str) -> u1:
    return (byte == characters.encode()).xor()
