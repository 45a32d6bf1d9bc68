"""Checks that a system from an untrusted source is well formed.

The verifier's kernels index memory by what a system says, and check nothing themselves.
"""

import numpy as np
import numpy.typing as npt

from binius_py.core import limits
from binius_py.core.chip import WIDTHS, Chip, Op
from binius_py.core.errors import InputError
from binius_py.core.system import FIRST_CHIP, Span, System

_SHIFTS = (Op.SHL, Op.SHR, Op.ROTL)
_BINARY = (Op.XOR, Op.AND, Op.ADD)


def _require(condition: npt.ArrayLike, defect: str) -> None:
    if not np.all(condition):
        raise InputError(f"the circuit is malformed: {defect}")


def validate(system: System) -> None:
    limits.check(sum(system.rows), limits.ROWS, "rows")
    limits.check(system.interface.statement_size, limits.PUBLIC_BYTES, "public bytes")
    for chip, rows in zip(system.chips, system.rows, strict=True):
        validate_chip(chip)
        _require(rows >= 1, "a chip has no rows")
    for link in system.links:
        _require(link.left.buffer >= FIRST_CHIP, "a link has no chip on its left")
        for span in (link.left, link.right):
            _validate_span(system, span)
        same_rows = len(link.left.rows) == len(link.right.rows)
        same_bytes = len(link.left.offsets) == len(link.right.offsets)
        _require(same_rows and same_bytes, "the ends of a link differ in size")


def validate_chip(chip: Chip) -> None:
    op, width, x, y, k = chip.code.T
    index = np.arange(len(op), dtype=np.uint64)
    _require(np.any(op == Op.INPUT), "a chip has no input")
    _require(op <= max(Op), "a node has an unknown operation")
    _require(np.isin(width, WIDTHS), "a node has an unknown width")
    _require([word < len(op) for word in chip.outputs + chip.assertions], "a word does not exist")

    has_x, has_y, adds = op > Op.CONST, np.isin(op, _BINARY), op == Op.ADD
    shifts, masks = np.isin(op, _SHIFTS), np.isin(op, (Op.CONST, Op.MASK))
    for operand, used in ((x, has_x), (y, has_y), (k, adds)):
        _require(operand[used] < index[used], "a node uses a word that is not before it")
    for operand, used in ((x, has_x), (y, has_y), (k, adds | shifts | masks)):
        _require(operand[~used] == 0, "a node has a field that its operation does not use")

    keeps_width = has_y | shifts | (op == Op.MASK)
    _require(width[x[keeps_width]] == width[keeps_width], "a node mixes widths")
    _require(width[y[has_y]] == width[has_y], "a node mixes widths")
    _require(width[k[adds]] == 1, "a carry-in is wider than a bit")
    _require(width[x[op == Op.SPREAD]] == 1, "a spread word is wider than a bit")
    carries = op == Op.CARRY
    _require((op[x[carries]] == Op.ADD) & (width[carries] == 1), "a carry is not an adder's bit")
    _require((k[shifts] > 0) & (k[shifts] < width[shifts]), "a shift is out of range")
    _require(k[masks] >> width[masks] - np.uint64(1) <= 1, "a constant does not fit its width")


def _validate_span(system: System, span: Span) -> None:
    _require(span.buffer < FIRST_CHIP + len(system.chips), "a link names no buffer")
    _require(len(span.rows) > 0 and len(span.offsets) > 0, "a link is empty")
    (least, row), offset = span.rows.extremes(), int(span.offsets.max())
    if span.buffer >= FIRST_CHIP:
        chip = span.buffer - FIRST_CHIP
        inside = row < system.rows[chip] and offset < system.chips[chip].record_size
    else:
        inside = (
            row + offset < (len(system.constants), system.interface.statement_size)[span.buffer]
        )
    _require(inside and least >= 0 and span.offsets.min() >= 0, "a link is out of range")
