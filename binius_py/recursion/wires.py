"""Arrays of field elements inside a circuit, which act as the verifier expects NumPy's to."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from binius_py import frontend as bn
from binius_py.core import field
from binius_py.core.field import Elements
from binius_py.frontend import u8, u64

_TERMS = 8
"""Of a sum, in one row."""


class Wires(field.Unknown):
    """The same array for each of several proofs. `words` has an axis of proofs, which the verifier
    does not see, before each element's two halves. Where all proofs agree, it may have length 1.
    """

    __array_ufunc__ = None  # so that `array ^ wires` comes here

    def __init__(self, words: u64) -> None:
        self.words = words

    @staticmethod
    def of(value: "Wires | Elements | int") -> "Wires":
        if isinstance(value, Wires):
            return value
        array = field.to_array([value])[0] if isinstance(value, int) else value
        return Wires(u64(array[..., None, :]))

    @staticmethod
    def from_bytes(data: u8) -> "Wires":
        """From shape (.., proofs, bytes). The elements become the last axis."""
        words = data.view(u64).reshape(*data.shape[:-1], data.shape[-1] // field.BYTES, 2)
        return Wires(words.swapaxes(-2, -3))

    @property
    def proofs(self) -> int:
        return self.words.shape[-2]

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.words.shape[:-2], 2)

    def __len__(self) -> int:
        return self.words.shape[0]

    def __getitem__(self, index: Any) -> "Wires":
        return Wires(self.words[index])

    def __setitem__(self, index: slice, value: "Wires | Elements") -> None:
        start, stop, _ = index.indices(len(self))
        self.words = concatenate([self[:start], value, self[stop:]]).words

    def reshape(self, *shape: int) -> "Wires":
        known = np.empty(self.shape[:-1], []).reshape(shape[:-1]).shape
        return Wires(self.words.reshape(*known, self.proofs, 2))

    def swapaxes(self, first: int, second: int) -> "Wires":
        return Wires(self.words.swapaxes(first, second))

    def repeat(self, counts: Sequence[int], axis: int) -> "Wires":
        return self[np.arange(len(self)).repeat(counts, axis)]

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        return concatenate(*args, **named) if function is np.concatenate else NotImplemented

    def __xor__(self, other: "Wires | Elements | int") -> "Wires":
        return self if isinstance(other, int) and other == 0 else _apply(_add, self, other)

    __rxor__ = __xor__

    def __mul__(self, other: "Wires | Elements | int") -> "Wires":
        return self if isinstance(other, int) and other == 1 else _apply(bn.field_mul, self, other)

    __rmul__ = __mul__

    def sum(self) -> "Wires":
        """Along the first axis."""
        if 0 in self.shape:
            return zeros(*self.shape[1:-1])
        terms = self
        while len(terms) > 2:
            padded = concatenate([terms, zeros(-len(terms) % _TERMS, *terms.shape[1:-1])])
            groups = padded.words.reshape(_TERMS, -1, *padded.words.shape[1:])
            terms = Wires(_total(bn.moveaxis(groups, 0, -2)))
        return terms[0] ^ terms[1] if len(terms) == 2 else terms[0]

    def product(self) -> "Wires":
        """Along the first axis."""
        factors = self if len(self) else Wires.of(np.broadcast_to(field.ONE, (1, *self.shape[1:])))
        while half := len(factors) // 2:
            factors = concatenate([factors[:half] * factors[half : 2 * half], factors[2 * half :]])
        return factors[0]

    def scalars(self) -> list[Any]:
        flat = self.reshape(-1, 2)
        return [_Entry(flat, index) for index in range(len(flat))]

    @staticmethod
    def joined(scalars: Sequence[Any]) -> "Wires":
        """Neighbours in an array are taken from it together, so that their links stay regular."""
        runs: list[tuple[Any, int, int]] = []
        for each in scalars:
            if not isinstance(each, _Entry):
                runs.append((Wires.of(each)[None], 0, 1))
            elif runs and runs[-1][0] is each.array and runs[-1][2] == each.index:
                runs[-1] = each.array, runs[-1][1], each.index + 1
            else:
                runs.append((each.array, each.index, each.index + 1))
        return concatenate([array[start:stop] for array, start, stop in runs])


class _Entry(Wires):
    def __init__(self, array: Wires, index: int) -> None:
        self.array, self.index = array, index

    @property
    def words(self) -> u64:  # type: ignore[override]
        return self.array.words[self.index]


def zeros(*shape: int) -> Wires:
    return Wires(bn.zeros((*shape, 1, 2), u64))


def concatenate(arrays: Sequence[Wires | Elements], axis: int = 0) -> Wires:
    parts = [Wires.of(array) for array in arrays]
    parts = [part for part in parts if part.shape[axis]] or parts[:1]
    proofs = max(part.proofs for part in parts)
    spread = [for_proofs(part, proofs) for part in parts]
    return Wires(bn.concatenate(spread, axis) if len(spread) > 1 else spread[0])


def for_proofs(array: Wires | Elements | int, proofs: int) -> u64:
    """The words, with a whole axis of proofs."""
    wires = Wires.of(array)
    return (
        wires.words
        if wires.proofs == proofs
        else bn.broadcast_to(wires.words, (*wires.shape[:-1], proofs, 2))
    )


def computed(function: Callable[..., Any], *arrays: Any, shape: tuple[int, ...] = ()) -> Wires:
    """A hint: what the function makes of each proof's arrays. It gives an int, or elements."""
    proofs = max(Wires.of(array).proofs for array in arrays)

    def for_each(*given: Elements) -> Elements:
        results = [function(*of_proof(given, proof)) for proof in range(proofs)]
        return np.stack(results, -2) if shape else field.to_array(results)

    words = [Wires.of(array).words for array in arrays]
    return Wires(bn.hint(for_each, *words, dtype=u64, shape=(*shape, proofs, 2)))


def of_proof(arrays: Sequence[Elements], proof: int) -> list[Elements]:
    """One proof's part of the values that a hint is given."""
    return [np.ascontiguousarray(each[..., proof % each.shape[-2], :]) for each in arrays]


def assert_zero(value: Wires | int, failure: str) -> None:
    if 0 not in (words := Wires.of(value).words).shape:
        bn.assert_eq(words, 0, failure)


def _apply(operation: Callable[[u64, u64], u64], x: Wires, y: Wires | Elements | int) -> Wires:
    y = Wires.of(y)
    shape = np.broadcast_shapes(x.shape, y.shape)
    return zeros(*shape[:-1]) if 0 in shape else Wires(operation(x.words, y.words))


@bn.chip
def _add(x: Annotated[u64, 2], y: Annotated[u64, 2]) -> u64:
    return x ^ y


@bn.chip
def _total(terms: Annotated[u64, _TERMS, 2]) -> u64:
    return terms.xor(0)
