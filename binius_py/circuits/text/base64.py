"""Base64 and base64url (RFC 4648).

A text decodes only if it is exactly what encoding gives. So there is one encoding of any bytes: it
has no white space, no other padding, and no bits set after the last byte.
"""

import string
from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.text.blocks import BLOCK, inside, joined, split
from binius_py.circuits.text.strings import Text, TextLike, assert_zero_past, unchecked
from binius_py.frontend import u8, u32

_BYTES = BLOCK * 3 // 4  # that a block of characters encodes
_SHIFTS = (18, 12, 6, 0)
_LETTERS = (string.ascii_uppercase + string.ascii_lowercase + string.digits).encode()


def base64_encode(text: TextLike, *, url: bool = False, padded: bool | None = None) -> Text:
    """With `url`, the alphabet ends in -_ and, unless `padded` says otherwise, there is no =."""
    text, padded = Text.of(text), not url if padded is None else padded
    blocks = _encode(*split(text.data, _BYTES), text.length[..., None], url, padded)
    capacity = _encoded_length(text.capacity, padded)
    return unchecked(joined(blocks, capacity), _characters(text.length, padded))


def base64_decode(text: TextLike, *, url: bool = False, padded: bool | None = None) -> Text:
    """The bytes that `base64_encode` turns into this text. It asserts that there are some."""
    text = Text.of(text)
    message = f"the text is not canonical base64{'url' * url}"
    blocks, counts = bn.hint(_decode, split(text.data)[0], url)
    data, length = joined(blocks, text.capacity * 3 // 4), counts.sum(-1, dtype=u32)
    bn.assert_true(length <= data.shape[-1], message)
    assert_zero_past(*split(data), length[..., None], message)
    decoded = unchecked(data, length)
    bn.assert_true(base64_encode(decoded, url=url, padded=padded) == text, message)
    return decoded


def _alphabet(url: bool) -> bytes:
    return _LETTERS + (b"-_" if url else b"+/")


def _encoded_length(length: int, padded: bool) -> int:
    return (length + 2) // 3 * 4 if padded else (length * 4 + 2) // 3


@bn.chip
def _characters(length: u32, padded: bool) -> u32:
    return _encoded_length(length, padded)  # type: ignore[arg-type, return-value]


@bn.chip
def _encode(block: Annotated[u8, _BYTES], start: u32, length: u32, url: bool, padded: bool) -> u8:
    first, second, third = block.reshape(-1, 3).astype(u32).T
    groups = first << 16 ^ second << 8 ^ third
    digits = bn.stack([groups >> by & 63 for by in _SHIFTS], axis=-1).astype(u8).ravel()
    present, places = inside(start, length, _BYTES), np.arange(BLOCK)
    used, begun = present[places * 3 // 4], present[places // 4 * 3]
    characters = bn.where(used, u8(_alphabet(url))[digits], 0)
    return characters ^ bn.where(begun ^ used, u8(ord("=")), 0) if padded else characters


@bn.chip
def _decode(block: Annotated[u8, BLOCK], url: bool) -> tuple[u8, u32]:
    """The bytes, and how many they are, if the block is part of an encoding."""
    values = np.zeros(256, np.uint8)
    values[list(_alphabet(url))] = np.arange(64)
    digits = u8(values)[block].reshape(-1, 4).astype(u32).T
    groups = bn.stack([digit << by for digit, by in zip(digits, _SHIFTS, strict=True)]).xor(0)
    count = ((block != 0) & (block != ord("="))).sum(dtype=u32) * 3 // 4
    return groups[:, None].view(u8, "big")[:, 1:].ravel(), count
