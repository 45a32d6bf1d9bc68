"""Words as NumPy values: constants, and the arguments and results of hints."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from binius_py.core.chip import byte_size
from binius_py.core.errors import CircuitError
from binius_py.core.field import Bytes
from binius_py.core.word_types import WordType
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing.hiding import call_hint, values_shown
from binius_py.frontend.tracing.sites import Site, show_lines

ArraySpec = tuple[WordType, Shape]
"""An array's type and shape."""


def _as_array(values: Any) -> np.ndarray:
    if isinstance(values, bytes | bytearray):
        return np.frombuffer(values, np.uint8)
    # As objects, Python ints of 2^63 and more do not turn into floats.
    return np.asarray(values, None if isinstance(values, np.ndarray | np.generic) else object)


def encode(values: Any, word: WordType, what: str) -> Bytes:
    """Integers as little-endian bytes on a new last axis. Errors never show a value."""
    array = _as_array(values)
    kinds = {type(item) for item in array.flat} if array.dtype == object else {array.dtype.type}
    for kind in kinds:
        if not issubclass(kind, int | np.integer | np.bool_):
            raise CircuitError(f"{what} must be integers in a regular array, not {kind.__name__}")
    if array.size and not word.holds(int(array.min()), int(array.max())):
        wrap = "" if word.signed else f"write `value % 2**{word.width}` to wrap it, or "
        raise CircuitError(
            f"{what} does not fit {word.name}, which holds {word.least} to {word.most}; "
            f"{wrap}use wider words"
        )
    return array.astype(word.dtype, order="C").reshape(*array.shape, 1).view(np.uint8)


def decode(data: Bytes, width: int, signed: bool = False) -> np.ndarray:
    """The inverse of `encode`."""
    return data.copy().view(WordType(width, signed).dtype)[..., 0]


class Hint:
    """What a hint takes and gives, and where it was made."""

    def __init__(
        self, arguments: Sequence[ArraySpec], results: Sequence[ArraySpec], site: Site
    ) -> None:
        self.arguments, self.results, self.site = arguments, results, site
        self.shapes = [(*shape, byte_size(word.width)) for word, shape in (*arguments, *results)]


class HostFunction(Hint):
    """A hint's op. A call's record is its arguments and then its results, with no gaps.

    Its buffer has stride 1, so that a chip can read different bytes of one record in each row.
    """

    def __init__(
        self,
        function: Callable[..., Sequence[Any]],
        arguments: Sequence[ArraySpec],
        results: Sequence[ArraySpec],
        batched: bool,
        site: Site,
    ) -> None:
        super().__init__(arguments, results, site)
        self.function, self.batched = function, batched
        self.offsets = [0]
        for shape in self.shapes:
            self.offsets.append(self.offsets[-1] + math.prod(shape))
        self.size = max(self.offsets[-1], 1)

    def __call__(self, data: Bytes) -> None:
        records = data.reshape(-1, self.size)
        places = zip(self.shapes, self.offsets, self.offsets[1:], strict=False)
        fields = [records[:, a:b].reshape(len(records), *shape) for shape, a, b in places]
        inputs = [decode(f, *word) for f, (word, _) in zip(fields, self.arguments, strict=False)]
        hint = f"the hint at {show_lines(self.site.lines[:1])}"
        what = f"the result of {hint}"
        for rows in [slice(None)] if self.batched else range(len(records)):
            values = call_hint(hint, self._results, [array[rows] for array in inputs])
            if len(values) != (count := len(self.results)):
                raise CircuitError(f"{hint} has {count} types, so it must return as many results")
            for field, (word, _), value in zip(
                fields[len(inputs) :], self.results, values, strict=True
            ):
                result, shape = encode(value, word, what), field[rows].shape
                if result.shape != shape:
                    # A shape can be a private value, as that of `np.zeros(secret)` is.
                    found = f", not {result.shape[:-1]}" if values_shown.get() else ""
                    raise CircuitError(f"{what} must have shape {shape[:-1]}{found}")
                field[rows] = result

    def _results(self, arguments: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Making an array runs the result's own code, so it is part of the hint."""
        values = self.function(*arguments)
        return [_as_array(value) for value in values] if isinstance(values, tuple | list) else []
