"""Proves the tree of nodes over some proofs, height by height."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from binius_py.api.aggregates import node_name
from binius_py.api.verifying import statement_bytes
from binius_py.core.errors import InvalidProof, TooLarge
from binius_py.files.aggregate import Aggregate
from binius_py.files.tree import MAX_CHILDREN, MAX_GROUPS, Group, Kind
from binius_py.protocol import prover
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.plan import plan_of
from binius_py.protocol.transcript import DIGEST_BYTES, require
from binius_py.recursion.children import Child, Unverified, at_most, verified
from binius_py.recursion.node import node_for
from binius_py.scale.many import prove_many


class Step(NamedTuple):
    """So many neighbouring nodes of one kind, each with the next of the children."""

    kind: Kind
    nodes: int
    small: bool

    @property
    def children(self) -> int:
        return sum(group.proofs for group in self.kind.groups)


def plan_tree(leaves: Sequence[Group], small: bool) -> list[list[Step]]:
    """The nodes of each height, over groups of one. Children that fill no node wait for the next
    height, so there are few kinds. The smallest proofs are those of a node with one child.
    """
    heights: list[list[Step]] = []
    current, small, groups = list(leaves), small or len(leaves) == 1, 0
    while not heights or len(current) > 1 or (small and not heights[-1][0].small):
        size = min(len(current), MAX_CHILDREN)
        taken = len(current) // size * size
        shapes = [_grouped(current[start : start + size]) for start in range(0, taken, size)]
        groups += sum(map(len, set(shapes)))
        if groups > MAX_GROUPS:
            raise TooLarge(_TOO_MIXED)
        kinds = {shape: Kind(node_for(shape).key, shape) for shape in set(shapes)}
        last = small and len(current) == 1
        heights.append([Step(kinds[shape], len(list(run)), last) for shape, run in groupby(shapes)])
        current[:taken] = [_as_child(kinds[shape]) for shape in shapes]
    if heights[-1][0].kind.outline.groups > MAX_GROUPS:
        raise TooLarge(_TOO_MIXED)
    return heights


_TOO_MIXED = (
    f"this aggregate would have more than {MAX_GROUPS} groups of like proofs: put those with the "
    "same shapes, `security` and `small` side by side, and aggregate in fewer rounds"
)


def _grouped(children: Sequence[Group]) -> tuple[Group, ...]:
    return tuple(child._replace(proofs=len(list(run))) for child, run in groupby(children))


def _as_child(kind: Kind) -> Group:
    levels: Sequence[Level] = prover.choose_levels(plan_of(kind.key.system), kind.key.terms)
    return Group(kind, 1, tuple(levels))


def prove_tree(
    leaves: Sequence[Child], small: bool, folder: Path | None, options: dict[str, Any]
) -> tuple[Kind, Aggregate]:
    """With a folder, each node's proof is kept there, and one that is there is not made again."""
    heights, children = plan_tree([leaf.group for leaf in leaves], small), list(leaves)
    for steps in heights:
        made, waiting = [], iter(children)
        for step in steps:
            families = [[next(waiting) for _ in range(step.children)] for _ in range(step.nodes)]
            for child, node in _prove_nodes(step, families, folder, options):
                made.append(child)
                top = Aggregate(step.kind.outline, node.statement, node.proof)
        children = [*made, *waiting]
    return step.kind, top


def _prove_nodes(
    step: Step, families: list[list[Child]], folder: Path | None, options: dict[str, Any]
) -> list[tuple[Child, Unverified]]:
    key, names = step.kind.key, [node_name(child.name for child in each) for each in families]
    paths = [
        folder and folder / f"{node_name([key.fingerprint.encode(), name]).hex()}.node"
        for name in names
    ]
    kept = [
        _read_node(path, step, name) if path else None
        for path, name in zip(paths, names, strict=True)
    ]
    tasks = (
        {"children": b"".join(child.row for child in family)}
        for family, found in zip(families, kept, strict=True)
        if not found
    )
    missing = [path for path, found in zip(paths, kept, strict=True) if not found]
    workers = options.get("workers")
    options = {**options, "workers": at_most(workers, len(missing))}
    results = prove_many(
        node_for(step.kind.groups), tasks, security=key.security, small=step.small, **options
    )

    def saved() -> Iterator[Unverified]:
        for (statement, proof), path in zip(results, missing, strict=True):
            stated = statement_bytes(statement, key.system)
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(stated + proof)
            yield Unverified(step.kind, stated, proof)

    with closing(results), closing(verified(saved(), len(missing), workers)) as made:
        return [found or next(made) for found in kept]


def kept_nodes(folder: Path) -> list[Path]:
    """The files that `prove_tree` has written there."""
    return list(folder.glob("[0-9a-f]" * 2 * DIGEST_BYTES + ".node"))


def _read_node(path: Path, step: Step, name: bytes) -> tuple[Child, Unverified] | None:
    """A file that a killed run left half written is no valid proof, so it is made again."""
    key = step.kind.key
    with suppress(FileNotFoundError, InvalidProof):
        data, size = path.read_bytes(), key.system.interface.statement_size
        child = Child.of(*(node := Unverified(step.kind, data[:size], data[size:])))
        levels = prover.choose_levels(plan_of(key.system), key.terms, step.small)
        require(child.name == name and child.group.levels == tuple(levels), "it is another node's")
        return child, node
    return None
