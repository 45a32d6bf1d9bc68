"""A RISC-V machine, on which any static RV32IM program is a circuit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from binius_py.vm.compiling import build
    from binius_py.vm.program import Program, Usage

# Imported on first use, so that building a program does not wait for the prover.
_HOMES = {"Program": "program", "Usage": "program", "build": "compiling"}

__all__ = ["Program", "Usage", "build"]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
