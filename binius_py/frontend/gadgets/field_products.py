"""Products in the field: a chip holds the three elements, and a relation does the rest."""

from binius_py.core.operations import Multiply
from binius_py.core.system import Product
from binius_py.core.word_types import WordType
from binius_py.frontend.gadgets.relations import Nodes, defer, hold
from binius_py.frontend.gadgets.running import run
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.graph import Graph


def multiply(scope: CircuitScope, a: Addresses, b: Addresses) -> Addresses:
    """Each has shape (rows, 16)."""
    (c,) = run(scope, Multiply(), a, b)
    defer(scope, _prove, WordType(64), a, b, c)
    return c


def _prove(scope: CircuitScope, word: WordType, a: Addresses, b: Addresses, c: Addresses) -> None:
    held = hold(scope, _field_product, a=a, b=b, c=c)
    scope.trace.products += map(Product, held.spans("a"), held.spans("b"), held.spans("c"))


def _field_product(g: Graph, **_: Nodes) -> dict[str, Nodes]:
    return {}
