"""A circuit as a verifier sees it, with no word of how it is traced."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal, NamedTuple

from binius_py.core.system import System

Pattern = tuple[int | None, ...]


class Parameter(NamedTuple):
    """A constant has width 0. A shape of None allows any, and so does None for a length."""

    name: str
    kind: Literal["private", "public", "constant"]
    width: int = 0
    shape: Pattern | None = None
    default: int | None = None


class Definition(ABC):
    """A family of systems: one for each choice of the inputs' shapes and of the constants."""

    name: str
    parameters: tuple[Parameter, ...]
    demands: tuple[str, ...]

    @abstractmethod
    def system(self, shapes: Mapping[str, tuple[int, ...]], constants: Mapping[str, int]) -> System:
        """A shape that the annotation fixes, or a constant's default, may be left out."""


def require_circuit(circuit: object) -> None:
    if not isinstance(circuit, Definition):
        raise TypeError(f"expected a function under @bn.circuit, not a {type(circuit).__name__}")
