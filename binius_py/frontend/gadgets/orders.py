"""Sorting and permutations. Arrays have shape (uses, rows, bytes)."""

from binius_py.core.word_types import WordType
from binius_py.frontend.gadgets import running
from binius_py.frontend.gadgets.relations import Nodes, chip_for, defer, hold, shuffle, tags, typed
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.tracing import gates
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.graph import Graph


def sort(scope: CircuitScope, keys: Addresses, word: WordType) -> Addresses:
    ordered, _ = running.sort(scope, keys, word.signed)
    defer(scope, _prove_sorted, word, keys, ordered)
    return ordered


def argsort(scope: CircuitScope, keys: Addresses, word: WordType) -> Addresses:
    ordered, order = running.sort(scope, keys, word.signed)
    defer(scope, _prove_sorted, word, keys, ordered, order)
    return order


def _prove_sorted(
    scope: CircuitScope, word: WordType, keys: Addresses, ordered: Addresses, *order: Addresses
) -> None:
    """With an order, each key takes its row's number along, and that breaks ties."""
    uses, rows = keys.shape[:2]
    words = {"key": keys, "ordered": ordered, "next_key": _following(ordered)}
    fields = {name: typed(x, word) for name, x in words.items()}
    left, right = ["use", "key"], ["use", "ordered"]
    for origin in order:
        row = addresses.broadcast(running.counting(scope, 0, rows, origin.shape[-1]), origin.shape)
        fields |= {"row": row, "origin": origin, "next_origin": _following(origin)}
        left, right = [*left, "row"], [*right, "origin"]
    held = hold(
        scope,
        _signed_sorted_row if word.signed else _sorted_row,
        **fields,
        use=tags(scope, uses, rows),
    )
    shuffle(scope, held.spans(*left), held.spans(*right))


def _following(x: Addresses) -> Addresses:
    """Each row's next. The last row is its own."""
    rest, last = (addresses.index(x, (slice(None), slice(at, None))) for at in (1, -1))
    return addresses.concatenate([rest, last], 1)


def _less(g: Graph, x: Nodes, y: Nodes) -> int:
    """For numbers whose lowest words come first."""
    borrow = g.const(1, 0)
    for a, b in zip(x, y, strict=True):
        borrow = gates.sub_borrow(g, a, b, borrow)[1]
    return borrow


def _sorted_row(g: Graph, ordered: Nodes, next_key: Nodes, **others: Nodes) -> dict[str, Nodes]:
    own, following = others.get("origin", []) + ordered, others.get("next_origin", []) + next_key
    g.assert_zero(_less(g, following, own), "sorted rows are out of order")
    return {}


def _signed_sorted_row(
    g: Graph, ordered: Nodes, next_key: Nodes, **others: Nodes
) -> dict[str, Nodes]:
    width = g.width[ordered[0]]
    own, following = ([g.xor(x, g.const(width, 1 << width - 1))] for (x,) in (ordered, next_key))
    return _sorted_row(g, own, following, **others)


def assert_permutation(
    scope: CircuitScope, xs: Addresses, ys: Addresses, word: WordType, message: str
) -> None:
    compare_sorted(scope, xs, ys, message)
    defer(scope, _prove_permuted, word, xs, ys)


def compare_sorted(scope: CircuitScope, xs: Addresses, ys: Addresses, message: str) -> None:
    """A shuffle has no row that fails, so the prover also compares both sides in sorted order.

    Where they first differ, the lesser row has no partner.
    """
    (x, x_row), (y, y_row) = running.sort(scope, xs), running.sort(scope, ys)
    ruled, data = chip_for(scope, _partners, {"x": x, "y": y, "x_row": x_row, "y_row": y_row})
    with scope.unproved():
        scope.call(ruled.routine, data, xs.shape[:-1])
    call = scope.trace.calls[-1]
    rows_at = tuple(int(ruled.places[name][0, 0]) for name in ("x_row", "y_row"))
    scope.trace.calls[-1] = call._replace(site=call.site._replace(message=message), rows_at=rows_at)


def _partners(g: Graph, x: Nodes, y: Nodes, **_: Nodes) -> dict[str, Nodes]:
    g.assert_zero(_less(g, x, y), "a row of the first array has no partner")
    g.assert_zero(_less(g, y, x), "a row of the second array has no partner")
    return {}


def _prove_permuted(scope: CircuitScope, word: WordType, xs: Addresses, ys: Addresses) -> None:
    use = tags(scope, *xs.shape[:2])
    held = hold(scope, _permuted_row, x=typed(xs, word), y=typed(ys, word), use=use)
    shuffle(scope, held.spans("use", "x"), held.spans("use", "y"))


def _permuted_row(g: Graph, **_: Nodes) -> dict[str, Nodes]:
    return {}
