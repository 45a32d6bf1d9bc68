"""Text of a private length, and what reads it."""

from binius_py.circuits.text.strings import Text

__all__ = ["Text"]
