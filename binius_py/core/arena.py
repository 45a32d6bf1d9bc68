"""Where a program's buffers lie while it runs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import accumulate

from binius_py.core.backend import Array
from binius_py.core.program import Program

ALIGNMENT = 64


@dataclass(frozen=True, eq=False)
class Arena:
    """The written buffers lie in one array: buffer n at `starts[n]`, with `sizes[n]` bytes.

    The others are not `owned`, and are read where the caller has them.
    """

    owned: list[bool]
    starts: list[int]
    sizes: list[int]

    @classmethod
    def of(cls, program: Program, written: Collection[int]) -> "Arena":
        sizes = [buffer.rows * buffer.stride for buffer in program.buffers]
        owned = [number in written for number in range(len(sizes))]
        taken = (own * (size + -size % ALIGNMENT) for own, size in zip(owned, sizes, strict=True))
        return cls(owned, list(accumulate(taken, initial=0)), sizes)

    @property
    def size(self) -> int:
        return self.starts[-1]

    def buffers(self, array: Array, given: Mapping[int, Array]) -> list[Array]:
        """Views of the array for the owned buffers, and the given arrays for the others."""
        buffers = []
        for number, (start, size) in enumerate(zip(self.starts, self.sizes, strict=False)):
            if number in given and given[number].nbytes != size:
                raise ValueError(f"buffer {number} has {size} bytes, not {given[number].nbytes}")
            inside = self.owned[number] or size == 0
            buffers.append(array[start : start + size] if inside else given[number])
        return buffers
