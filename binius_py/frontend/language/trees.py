"""Tuples, lists and dicts of arrays, nested to any depth, as chips and scans pass them around."""

from collections.abc import Iterator
from typing import Any

LEAF = "array"


def flatten(tree: Any) -> tuple[list[Any], Any]:
    """The leaves, and the tree with LEAF in place of each. None is a tree with no leaves."""
    leaves: list[Any] = []
    return leaves, _outline(tree, leaves)


def _outline(node: Any, leaves: list[Any]) -> Any:
    if node is None or isinstance(node, tuple | list | dict):
        return _map(node, lambda child: _outline(child, leaves))
    leaves.append(node)
    return LEAF


def unflatten(outline: Any, leaves: Iterator[Any]) -> Any:
    if outline is LEAF:
        return next(leaves)
    return _map(outline, lambda child: unflatten(child, leaves))


def matching(tree: Any, outline: Any) -> list[Any] | None:
    """The leaves in the outline's order, or None if the tree has another form."""
    if outline is LEAF:
        return [tree]
    if isinstance(outline, dict):
        if not isinstance(tree, dict) or tree.keys() != outline.keys():
            return None
        tree, outline = [tree[key] for key in outline], list(outline.values())
    if outline is None:
        return [] if tree is None else None
    if not isinstance(tree, tuple | list) or len(tree) != len(outline):
        return None
    leaves = []
    for found in map(matching, tree, outline):
        if found is None:
            return None
        leaves += found
    return leaves


def _map(node: Any, function: Any) -> Any:
    if node is None:
        return None
    if isinstance(node, dict):
        return {key: function(child) for key, child in node.items()}
    return getattr(node, "_make", type(node))(map(function, node))  # `_make` is a named tuple's
