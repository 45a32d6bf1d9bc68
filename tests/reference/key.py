"""Reads the body of a key, as docs/formats.md gives it. It takes the key on trust."""

import io
import math
import struct
from types import SimpleNamespace

from blake3 import blake3

from tests.reference.system import Chip


def read_key(body):
    """The system, the fingerprint and the bits of security."""
    take = io.BytesIO(body).read

    def number(size):
        return int.from_bytes(take(size), "little")

    def each(read_one):
        return [read_one() for _ in range(number(4))]

    def text():
        return take(number(4))

    def numbers(size=None):
        size = size or number(1)
        return [number(size) for _ in range(number(8))]

    def bytes_of_slot():
        _, width, shape = text(), number(1), numbers()
        return math.prod(shape) * max(width % 128 // 8, 1)

    def chip():
        rows, first_tables = number(4), numbers()
        nodes = list(zip(*(numbers() for _ in range(5)), strict=True))
        return Chip(nodes, numbers(), numbers()), rows, first_tables

    def span():
        buffer, size = struct.unpack("<iB", take(5))
        if size:
            rows = SimpleNamespace(numbers=numbers(size))
        else:
            axes, start = struct.unpack("<Bq", take(9))
            rows = SimpleNamespace(start=start, axes=[*struct.iter_unpack("<qq", take(16 * axes))])
        return SimpleNamespace(buffer=buffer, rows=rows, offsets=numbers())

    security, _ = number(1), each(text)
    _, public, outputs = (each(bytes_of_slot) for _ in range(3))
    each(lambda: (text(), text()))
    constants, chips = text(), each(chip)
    system = SimpleNamespace(
        statement_size=sum(public + outputs),
        constants=constants,
        chips=[chip for chip, _, _ in chips],
        rows=[rows for _, rows, _ in chips],
        first_tables=dict(enumerate(tables for _, _, tables in chips)),
        links=each(lambda: SimpleNamespace(left=span(), right=span())),
        shuffles=each(lambda: SimpleNamespace(left=each(span), right=each(span))),
        products=each(lambda: (span(), span(), span())),
    )
    return system, blake3(body, derive_key_context="binius-py 2 key").digest(), security
