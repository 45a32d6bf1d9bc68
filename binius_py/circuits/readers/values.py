"""What the values of all three formats have in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.readers import marks
from binius_py.circuits.text.blocks import window
from binius_py.circuits.text.strings import Text
from binius_py.frontend import u1, u8, u16, u32, u64


@dataclass(frozen=True, eq=False)
class Value:
    """The bytes of a document from `start` up to `stop`."""

    document: Text
    start: u32
    stop: u32

    def text(self, capacity: int | None = None) -> Text:
        """The value as the document writes it."""
        return self._slice(self.start, self.stop, capacity)

    def _slice(self, start: u32, stop: u32, capacity: int | None) -> Text:
        return self.document.slice(start, stop - start, capacity)

    def _first_bytes(self, size: int) -> u8:
        return window(self.document.data, self.start, size)

    def _only(self, found: u64, holder: str, sought: str) -> u32:
        """Where the one mark is."""
        number = marks.count(found)
        bn.assert_true(number != 0, f"{holder} lacks {sought}")
        bn.assert_true(number < 2, f"{holder} repeats {sought}")
        return marks.first(found, self.start, self.stop)


def as_index(step: Any, expected: str) -> u32:
    if isinstance(step, u8 | u16 | u32):
        return step.astype(u32)
    if isinstance(step, int | np.integer) and not isinstance(step, bool) and 0 <= step < 2**32:
        return u32(step)
    shown = step if isinstance(step, int) else type(step).__name__
    raise bn.CircuitError(f"a step of a path must be {expected}, not {shown}")


def never(condition: u1, message: str) -> None:
    bn.assert_true(~condition, message)
