"""Follows what each array depends on, to find the hints that no assertion depends on."""

from collections import defaultdict
from typing import NamedTuple

from binius_py.core.errors import CircuitError
from binius_py.frontend.linking.addresses import Addresses, listed
from binius_py.frontend.tracing.host import Hint
from binius_py.frontend.tracing.sites import Site, show_lines

NOT_CONSTANT = 1
"""The mark of words that need none of their own, such as a chip's results."""

# Every mark makes all later ones longer. Past these sizes, a hint's result is followed as a whole.
_MOST_BYTES = 1 << 12
_MOST_PARTS = 1 << 11


class HintResult(NamedTuple):
    site: Site
    name: str

    @classmethod
    def of(cls, function: Hint, number: int, partly: bool = False) -> "HintResult":
        name = f"result {number + 1} of the hint" if len(function.results) > 1 else "the hint"
        return cls(function.site, "some words of " * partly + name)

    def unchecked(self) -> CircuitError:
        return CircuitError(
            f"no assertion depends on {self.name} at {show_lines(self.site.lines)}, so a prover "
            "could make that up; check it with assert_eq or assert_true"
        )


class _Part(NamedTuple):
    """Some words of a hint's result, as the addresses of their bytes."""

    whole: int  # the result's mark
    places: frozenset[int]
    partly: HintResult


class Marks:
    """Each input, each result of a hint and each carry of a scan has a bit, its mark. An array
    holds the marks of all that it depends on, so only constants have none.

    Words that are picked straight from a hint's result get a mark of their own.
    """

    def __init__(self) -> None:
        self.checked = self.published = 0
        self.origins: list[HintResult | int] = [0]  # an int is the marks that flow into this one
        self._parts: dict[int, _Part] = {}

    def new(self, origin: HintResult | int = 0) -> int:
        self.origins.append(origin)
        return 1 << len(self.origins) - 1

    def new_hint(self, function: Hint, number: int, data: Addresses) -> int:
        mark = self.new(HintResult.of(function, number) if data.size else 0)
        if data.shape[-1] < data.size <= _MOST_BYTES and len(self._parts) < _MOST_PARTS:
            partly = HintResult.of(function, number, partly=True)
            self._parts[mark] = _Part(mark, _places(data), partly)
        return mark

    def narrow(self, marks: int, data: Addresses) -> int:
        part = self._parts.get(marks) if 0 < len(self._parts) < _MOST_PARTS else None
        if part is None or data.size > _MOST_BYTES or not (places := _places(data)) < part.places:
            return marks
        mark = self.new()
        self._parts[mark] = part._replace(places=places)
        return mark

    def forget(self, first: int, checked: int) -> None:
        """Goes back to when there were `first` marks, and these were checked."""
        self.origins[first:], self.checked = [0] * (len(self.origins) - first), checked

    def require_checked(self) -> None:
        checked, published = self._with_sources(self.checked), self._with_sources(self.published)
        covered: dict[int, set[int]] = defaultdict(set)
        for mark, part in self._parts.items():
            if mark & checked:
                covered[part.whole] |= part.places
        for i, origin in enumerate(self.origins):
            if isinstance(origin, HintResult) and not checked >> i & 1 and not covered.get(1 << i):
                raise origin.unchecked()
        followed = len(self._parts) < _MOST_PARTS
        for mark, part in self._parts.items():
            if followed and mark & published and not part.places <= covered[part.whole]:
                raise part.partly.unchecked()

    def _with_sources(self, marks: int) -> int:
        waiting = marks
        while waiting:
            last = waiting.bit_length() - 1
            origin = self.origins[last]
            new = origin & ~marks if isinstance(origin, int) else 0
            marks, waiting = marks | new, waiting ^ 1 << last | new
        return marks


def _places(data: Addresses) -> frozenset[int]:
    return frozenset(listed(data).ravel().tolist())
