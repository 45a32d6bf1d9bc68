"""A circuit as a verifier sees it, with no word of how it is traced."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from types import EllipsisType
from typing import Any, Literal, NamedTuple

from binius_py.core.system import NEWEST_VERSION, System
from binius_py.core.word_types import BYTE, WordType

Pattern = tuple[int | EllipsisType | None, ...]
"""The shapes that an annotation allows. None is any length, and a first `...` any leading axes."""


def fits(shape: tuple[int, ...], pattern: Pattern) -> bool:
    if pattern[:1] == (...,):
        pattern = (None,) * (len(shape) - len(pattern) + 1) + pattern[1:]
    return len(shape) == len(pattern) and all(
        wanted in (None, n) for n, wanted in zip(shape, pattern, strict=True)
    )


def show_pattern(pattern: Pattern) -> str:
    """As it is written in an annotation."""
    return str(pattern).replace("Ellipsis", "...")


class Parameter(NamedTuple):
    """A constant has width 0. The shape is None if the annotation is bare, as in Private[u8]."""

    name: str
    kind: Literal["private", "public", "constant"]
    width: int = 0
    shape: Pattern | None = None
    default: int | None = None
    signed: bool = False

    @property
    def word(self) -> WordType:
        return WordType(self.width, self.signed)


def single_words(parameters: Iterable[Parameter]) -> dict[str, tuple[int, ...]]:
    """The shapes of the bare inputs that can only be one word, unless they are pinned."""
    return {p.name: () for p in parameters if p.shape is None and p.width and p.word != BYTE}


class Definition(ABC):
    """A family of systems: one for each choice of the inputs' shapes and of the constants."""

    name: str
    parameters: tuple[Parameter, ...]
    arguments: tuple[Parameter, ...]  # what a prover gives, from which those may be derived
    demands: tuple[str, ...]  # constants, public inputs and outputs that a verifier must state
    batch: bool  # whether the first axis of every input and output is declared independent rows

    @abstractmethod
    def system(
        self,
        shapes: Mapping[str, tuple[int, ...]],
        constants: Mapping[str, int],
        version: int = NEWEST_VERSION,
    ) -> System:
        """A shape that the annotation fixes, or a constant's default, may be left out."""

    def whole_key(self, key: Any) -> Any:
        """From the key of one of its systems, the key that verifies its proofs."""
        return key

    @abstractmethod
    def check_batch(
        self, shapes: Mapping[str, tuple[int, ...]], constants: Mapping[str, int]
    ) -> None:
        """Raises CircuitError or InputError, unless inputs of these shapes may be cut along their
        first axis, and the parts' statements joined.
        """


def require_circuit(circuit: object) -> None:
    if not isinstance(circuit, Definition):
        raise TypeError(f"expected a function under @bn.circuit, not a {type(circuit).__name__}")
