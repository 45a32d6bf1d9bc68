"""Lists of addresses that share all but their changed parts with the lists that they came from.

A loop that grows or updates an array by `concatenate` stacks maps on maps, which must be flattened
now and then. Listing the whole array each time would take quadratic time.
"""

from collections.abc import Iterator

import numpy as np

from binius_py.core import limits
from binius_py.core.field import Indices
from binius_py.frontend.linking.blocks import Block, factor
from binius_py.frontend.linking.grids import groups
from binius_py.frontend.linking.maps import AddressMap, Joined, Listed, Strided

_PATCH = 1 << 12  # neighbouring patches with no more addresses than this become one


class Patchwork(AddressMap):
    """Lists of `lines` lines each, side by side. A patch is indexed by column, and then by line."""

    def __init__(self, patches: list[Indices], lines: int) -> None:
        self.patches, self.lines = patches, lines
        self.lefts = np.fromiter([0, *map(len, patches)], np.int64).cumsum()
        self.width = int(self.lefts[-1])
        self.size = self.width * lines

    def at(self, indexes: Indices) -> Indices:
        lines, columns = np.divmod(indexes.ravel(), self.width)
        which, addresses = self.lefts.searchsorted(columns, "right") - 1, np.empty_like(lines)
        for chosen in groups(which):
            patch = which[chosen][0]
            addresses[chosen] = self.patches[patch][
                columns[chosen] - self.lefts[patch], lines[chosen]
            ]
        return addresses.reshape(indexes.shape)

    def buffers(self) -> set[int]:
        return set().union(*(Listed(patch).buffers() for patch in self.patches))

    def columns(self, first: int, stop: int) -> list[Indices]:
        low, high = self.lefts.searchsorted([first, stop - 1], "right") - 1
        patches = self.patches[low : high + 1]
        patches[-1] = patches[-1][: stop - self.lefts[high]]
        patches[0] = patches[0][first - self.lefts[low] :]
        return patches


class Flat(Strided):
    """A view of a patchwork. It is linked just as the list of its addresses would be."""

    depth = 0

    def buffers(self) -> set[int]:
        return Listed(self.listed()).buffers()

    def blocks(self, block: Block) -> Iterator[Block]:
        return factor(block, self.at)


def flatten(array: Strided) -> Patchwork:
    limits.check(array.size, limits.SCATTERED_BYTES, "bytes in an irregular array")
    lines = array.base.lines if isinstance(array.base, Joined) else 1
    lines = 1 if array.size % lines else lines
    patches: list[Indices] = []
    for some in _columns(array, lines, 0, array.size // lines):
        if patches and patches[-1].size + some[0].size <= _PATCH:
            some[0] = np.concatenate([patches.pop(), some[0]])
        patches += some
    return Patchwork(patches, lines)


def _columns(places: AddressMap, lines: int, first: int, stop: int) -> Iterator[list[Indices]]:
    """Patches for a range of columns, if the map is read as so many lines."""
    width = places.size // lines
    if isinstance(places, Patchwork) and places.lines == lines:
        yield places.columns(first, stop)
    elif isinstance(places, Joined) and places.lines == lines:
        for part, left in zip(places.parts, places.lefts.tolist(), strict=True):
            low, high = max(first - left, 0), min(stop - left, part.size // lines)
            if low < high:
                yield from _columns(part, lines, low, high)
    elif isinstance(places, Strided) and _takes_columns(places, lines):
        yield from _columns(places.base, lines, places.start + first, places.start + stop)
    else:
        yield [places.at(np.arange(first, stop)[:, None] + np.arange(lines) * width)]


def _takes_columns(array: Strided, lines: int) -> bool:
    width, (whole, rest) = array.size // lines, divmod(array.base.size, lines)
    columns = Strided(array.base, array.start, (lines, width), (whole, 1))
    return not rest and array.start + width <= whole and array.runs == columns.runs
