"""A system and its terms as bytes: what a version 2 key holds, and what a fingerprint hashes.

docs/formats.md has the layout. Reading checks sizes only: the system has yet to pass `validate`.
"""

import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from binius_py.core import limits
from binius_py.core.chip import Chip, Node
from binius_py.core.errors import InputError
from binius_py.core.span_format import Take, read_numbers, read_span, write_numbers, write_span
from binius_py.core.system import Interface, Link, Product, Shuffle, Slot, Span, System
from binius_py.core.validation import require
from binius_py.protocol.formats.base import LEAST_SECURITY, MOST_SECURITY, Terms

T = TypeVar("T")
Chunks = Iterator[bytes]

_SIGNED = 128  # added to a width


def write(system: System, terms: Terms) -> Chunks:
    """The bytes in pieces, so that hashing them takes no memory for the whole."""
    private, public, outputs, constants = system.interface
    yield bytes([terms.security])
    yield from _each(terms.demands, _text)
    for slots in (private, public, outputs):
        yield from _each(slots, _slot)
    yield from _each(constants, lambda constant: (*_text(constant[0]), *_text(str(constant[1]))))
    yield from _bytes(bytes(system.constants))
    yield from _each(range(len(system.chips)), lambda number: _chip(system, number))
    yield from _each(system.links, lambda link: _spans((link.left, link.right)))
    yield from _each(system.shuffles, _shuffle)
    yield from _each(system.products, _spans)


def _count(number: int) -> bytes:
    return struct.pack("<I", number)


def _each(items: Sequence[T], write_one: Callable[[T], Iterable[bytes]]) -> Chunks:
    yield _count(len(items))
    for item in items:
        yield from write_one(item)


def _bytes(data: bytes) -> Chunks:
    yield from (_count(len(data)), data)


def _text(text: str) -> Chunks:
    return _bytes(text.encode(errors="surrogatepass"))


def _slot(slot: Slot) -> Chunks:
    yield from (
        *_text(slot.name),
        bytes([slot.width + _SIGNED * slot.signed]),
        write_numbers(slot.shape),
    )


def _chip(system: System, number: int) -> Chunks:
    chip = system.chips[number]
    yield from (_count(system.rows[number]), write_numbers(system.first_tables.get(number, ())))
    yield from map(write_numbers, (*chip.code.T, chip.outputs, chip.assertions))


def _spans(spans: Iterable[Span]) -> Chunks:
    for span in spans:
        yield from write_span(span)


def _shuffle(shuffle: Shuffle) -> Chunks:
    for side in (shuffle.left, shuffle.right):
        yield from _each(side, write_span)


def read(take: Take) -> tuple[System, Terms]:
    def count() -> int:
        return int.from_bytes(take(4), "little")

    def each(read_one: Callable[[], T]) -> tuple[T, ...]:
        return tuple(read_one() for _ in range(count()))

    def text() -> str:
        data = bytes(take(count()))
        try:
            return data.decode(errors="surrogatepass")
        except UnicodeDecodeError:
            raise InputError("the key has a name that is not UTF-8") from None

    def constant() -> tuple[str, int]:
        name, digits = text(), text()
        require(bool(re.fullmatch("0|-?[1-9][0-9]{0,19}", digits)), "a constant is not a number")
        return name, int(digits)

    def slot() -> Slot:
        name, (kind,), shape = text(), take(1), read_numbers(take)
        limits.check(len(shape), limits.AXES, "axes in a shape")
        return Slot(name, kind % _SIGNED, tuple(shape.tolist()), kind >= _SIGNED)

    def chip() -> tuple[Chip, int, tuple[int, ...]]:
        rows, first_tables = count(), tuple(read_numbers(take).tolist())
        *columns, outputs, assertions = (read_numbers(take) for _ in range(len(Node._fields) + 2))
        require(len({len(column) for column in columns}) == 1, "a chip's columns differ in length")
        for numbers in (columns[0], outputs, assertions):
            limits.check(len(numbers), limits.NODES, "operations in a chip")
        nodes = tuple(map(Node._make, np.stack(columns, 1, dtype=np.uint64).tolist()))
        return Chip(nodes, tuple(outputs.tolist()), tuple(assertions.tolist())), rows, first_tables

    def span() -> Span:
        return read_span(take)

    (security,) = take(1)
    require(LEAST_SECURITY <= security <= MOST_SECURITY, "its security is out of range")
    demands = each(text)
    interface = Interface(each(slot), each(slot), each(slot), each(constant))
    constants, chips = bytes(take(count())), each(chip)
    system = System(
        interface,
        tuple(chip for chip, _, _ in chips),
        tuple(rows for _, rows, _ in chips),
        each(lambda: Link(span(), span())),
        constants,
        each(lambda: Shuffle(each(span), each(span))),
        each(lambda: Product(span(), span(), span())),
        {number: tables for number, (_, _, tables) in enumerate(chips) if tables},
    )
    return system, Terms(2, security, demands)
