"""Checks that a system from an untrusted source is well formed.

The verifier's kernels index memory by what a system says, and check nothing themselves.
"""

import math
from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from binius_py.core import limits
from binius_py.core.chip import WIDTHS, Chip, Op
from binius_py.core.errors import InputError
from binius_py.core.field import BYTES
from binius_py.core.layout import MOST_FIRST_TABLES
from binius_py.core.rows import Lattice
from binius_py.core.runs import SHORTEST_RUN, as_runs, rows_visited
from binius_py.core.system import COUNTER, COUNTER_BYTES, FIRST_CHIP, Interface, Span, System
from binius_py.core.word_types import WORD_TYPES

_SHIFTS = (Op.SHL, Op.SHR, Op.ROTL)
_BINARY = (Op.XOR, Op.AND, Op.ADD)

_ROW_LIMIT = 1 << 63
_MAX_AXES = limits.LINKED_ROWS.bit_length() - 1
_LISTING_STEPS = 7
_BYTES_PER_STEP = 8


def require(condition: npt.ArrayLike, defect: str) -> None:
    if condition is not True and not np.all(condition):  # the first is far quicker
        raise InputError(f"the circuit is malformed: {defect}")


def validate(system: System) -> None:
    limits.check(sum(system.rows), limits.ROWS, "rows")
    limits.check(system.interface.statement_size, limits.PUBLIC_BYTES, "public bytes")
    for chip, rows in zip(system.chips, system.rows, strict=True):
        validate_chip(chip)
        require(rows >= 1, "a chip has no rows")
    bits = sum(chip.committed_bits * n for chip, n in zip(system.chips, system.rows, strict=True))
    limits.check(bits, limits.WITNESS_BITS, "committed bits")
    for number, log_heights in system.first_tables.items():
        require(len(log_heights) <= MOST_FIRST_TABLES, "a chip names too many tables")
        taken = sum(1 << min(log_height, 64) for log_height in log_heights)
        require(taken < system.rows[number], "a chip's first tables leave no rows")
    validate_spans(system, system.spans())
    for link in system.links:
        require(link.left.buffer >= FIRST_CHIP, "a link has no chip on its left")
        same_rows = len(link.left.rows) == len(link.right.rows)
        same_bytes = len(link.left.offsets) == len(link.right.offsets)
        require(same_rows and same_bytes, "the ends of a link differ in size")
    for shuffle in system.shuffles:
        _validate_related((*shuffle.left, *shuffle.right))
        left, right = (sum(len(s.rows) for s in side) for side in (shuffle.left, shuffle.right))
        require(left == right > 0, "the sides of a shuffle differ in rows, or have none")
    for product in system.products:
        _validate_related(product)
        require(len(product.a.offsets) == BYTES, "a product is not of field elements")
        require(len({len(span.rows) for span in product}) == 1, "a product's spans differ in rows")


def validate_interface(interface: Interface) -> None:
    private, public, outputs, constants = interface
    for slot in private + public + outputs:
        require(slot.word in WORD_TYPES, "an input or an output has an unknown type")
        limits.check(
            math.prod(n or 1 for n in slot.shape), limits.PRIVATE_BYTES, "words in a shape"
        )
    for group in (private + public + constants, outputs):
        require(len({entry[0] for entry in group}) == len(group), "its interface has a name twice")


def _validate_related(spans: Sequence[Span]) -> None:
    in_chips = [span.buffer >= FIRST_CHIP for span in spans]
    require(in_chips, "a shuffle or a product names public bytes")
    require(len({len(span.offsets) for span in spans}) <= 1, "related spans differ in bytes")


def validate_chip(chip: Chip) -> None:
    op, width, x, y, k = chip.code.T
    index = np.arange(len(op), dtype=np.uint64)
    require(np.any(op == Op.INPUT), "a chip has no input")
    require(op <= max(Op), "a node has an unknown operation")
    require(np.isin(width, WIDTHS), "a node has an unknown width")
    require([word < len(op) for word in chip.outputs + chip.assertions], "a word does not exist")

    has_x, has_y, adds = op > Op.CONST, np.isin(op, _BINARY), op == Op.ADD
    shifts, masks = np.isin(op, _SHIFTS), np.isin(op, (Op.CONST, Op.MASK))
    for operand, used in ((x, has_x), (y, has_y), (k, adds)):
        require(operand[used] < index[used], "a node uses a word that is not before it")
    for operand, used in ((x, has_x), (y, has_y), (k, adds | shifts | masks)):
        require(operand[~used] == 0, "a node has a field that its operation does not use")

    keeps_width = has_y | shifts | (op == Op.MASK)
    require(width[x[keeps_width]] == width[keeps_width], "a node mixes widths")
    require(width[y[has_y]] == width[has_y], "a node mixes widths")
    require(width[k[adds]] == 1, "a carry-in is wider than a bit")
    require(width[x[op == Op.SPREAD]] == 1, "a spread word is wider than a bit")
    carries = op == Op.CARRY
    require((op[x[carries]] == Op.ADD) & (width[carries] == 1), "a carry is not an adder's bit")
    require((k[shifts] > 0) & (k[shifts] < width[shifts]), "a shift is out of range")
    require(k[masks] >> width[masks] - np.uint64(1) <= 1, "a constant does not fit its width")


def validate_spans(system: System, spans: Sequence[Span]) -> None:
    for span in spans:
        _validate_span(system, span)
    limits.check(sum(map(_steps, spans)), limits.SPAN_STEPS, "steps to verify the circuit's spans")


def validate_lattice(rows: Lattice) -> None:
    """In Python's ints. After this, no sum of its start and some of its strides overflows."""
    require(len(rows.axes) <= _MAX_AXES, "a span has too many axes")
    require(all(count > 0 for count, _ in rows.axes), "an axis of a span is empty")
    require(all(abs(stride) < _ROW_LIMIT for _, stride in rows.axes), "a stride is too long")
    limits.check(math.prod(count for count, _ in rows.axes), limits.LINKED_ROWS, "linked rows")
    least, greatest = rows.extremes()
    require(least >= 0 and greatest < _ROW_LIMIT, "a span is out of range")


def _validate_span(system: System, span: Span) -> None:
    require(COUNTER <= span.buffer < FIRST_CHIP + len(system.chips), "a link names no buffer")
    if isinstance(span.rows, Lattice):
        validate_lattice(span.rows)
    require(len(span.rows) > 0 and len(span.offsets) > 0, "a link is empty")
    (least, row), offset = span.rows.extremes(), int(span.offsets.max())
    if span.buffer >= FIRST_CHIP:
        chip = span.buffer - FIRST_CHIP
        inside = row < system.rows[chip] and offset < system.chips[chip].record_size
    elif span.buffer == COUNTER:
        inside = offset < COUNTER_BYTES
    else:
        sizes = len(system.constants), system.interface.statement_size
        inside = row + offset < sizes[span.buffer]
    require(inside and least >= 0 and span.offsets.min() >= 0, "a link is out of range")


def _steps(span: Span) -> int:
    """About how many rows a verifier could visit in the time that the span's sum takes.

    A list counts for nothing, since the work on it follows the size of the key.
    """
    if not isinstance(span.rows, Lattice):
        return 0
    of_row = 1 if span.buffer >= FIRST_CHIP else 1 + len(span.offsets) // _BYTES_PER_STEP
    if (regular := as_runs(span.rows)) is None:
        return len(span.rows) * (_LISTING_STEPS + of_row)
    starts, count, stride = regular
    visited = count
    if stride == 0 or span.buffer >= FIRST_CHIP:
        visited = rows_visited(count, stride)
    elif span.buffer == COUNTER:
        visited = min(count, rows_visited(count, stride) * span.rows.extremes()[1].bit_length())
    return len(starts) * (_LISTING_STEPS * SHORTEST_RUN + visited * of_row)
