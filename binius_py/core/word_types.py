"""The types of words. Only the language and the interfaces know a sign: chips hold plain bits."""

from typing import Any, NamedTuple

import numpy as np

from binius_py.core.chip import WIDTHS, byte_size


class WordType(NamedTuple):
    """A signed word is in two's complement."""

    width: int
    signed: bool = False

    @property
    def name(self) -> str:
        return f"{'i' if self.signed else 'u'}{self.width}"

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(bool if self.width == 1 else f"<{self.name[0]}{byte_size(self.width)}")

    @property
    def least(self) -> int:
        return -(1 << self.width - 1) if self.signed else 0

    @property
    def most(self) -> int:
        return self.least + (1 << self.width) - 1

    def holds(self, least: int, most: int) -> bool:
        """Whether all of that range fits."""
        return self.least <= least and most <= self.most


WORD_TYPES = (*map(WordType, WIDTHS), *(WordType(width, True) for width in WIDTHS[1:]))
TYPE_OF_NAME = {word.name: word for word in WORD_TYPES}
TYPE_OF_DTYPE = {word.dtype: word for word in WORD_TYPES}
BIT, BYTE = WordType(1), WordType(8)
