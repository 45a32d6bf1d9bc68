"""Slices whose start only the prover knows."""

from binius_py.core.word_types import WordType
from binius_py.frontend.language.arrays import CLASSES, Array, apply
from binius_py.frontend.language.views import view
from binius_py.frontend.tracing import signs
from binius_py.frontend.tracing.graph import Graph


def as_index(index: Array) -> Array:
    """As unsigned words. A negative index is unsatisfiable."""
    if not index.signed:
        return index
    apply(check_sign, (index,), ())
    return view(index, CLASSES[WordType(index.width)])


def check_sign(g: Graph, index: int) -> tuple[()]:
    g.assert_zero(signs.sign(g, index), "a negative index is out of range")
    return ()
