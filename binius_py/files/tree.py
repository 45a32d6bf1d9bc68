"""The tree of proofs in an aggregate: its kinds of proof with their keys, and its outline."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from binius_py.files.key import VerifyingKey
from binius_py.protocol.commitment import levels as codec
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.plan import plan_of
from binius_py.protocol.readings.reading import Reading
from binius_py.protocol.transcript import DIGEST_BYTES, Reader, require

MAX_CHILDREN = 16
MAX_GROUPS = 32
MAX_STATEMENTS = 1 << 20

_MALFORMED = "the aggregate's tree is malformed"


class Group(NamedTuple):
    """Neighbouring children of a node: so many proofs of one kind, with these levels."""

    kind: "Kind"
    proofs: int
    levels: tuple[Level, ...]


@dataclass(frozen=True, eq=False)
class Kind:
    """The key of some proofs in the tree. With no groups, they are the user's own: the leaves."""

    key: VerifyingKey
    groups: tuple[Group, ...] = ()

    @cached_property
    def kinds(self) -> list["Kind"]:
        """All those beneath it, and then itself."""
        return [*beneath(self.groups), self]

    def leaves(self) -> Iterator[VerifyingKey]:
        if not self.groups:
            yield self.key
        for group in self.groups:
            for _ in range(group.proofs):
                yield from group.kind.leaves()

    @cached_property
    def outline(self) -> "Outline":
        numbers = {kind.key.fingerprint: number for number, kind in enumerate(self.kinds)}
        return Outline(
            tuple(
                Entry(name, tuple((numbers[g.kind.key.fingerprint], *g[1:]) for g in kind.groups))
                for name, kind in zip(numbers, self.kinds, strict=False)
            )
        )


def beneath(groups: Sequence[Group]) -> list[Kind]:
    """Each distinct kind, where a walk from the left first leaves it."""
    found: dict[str, Kind] = {}
    for kind in (kind for group in groups for kind in group.kind.kinds):
        found.setdefault(kind.key.fingerprint, kind)
    return list(found.values())


def readings_beneath(groups: Sequence[Group]) -> list[Reading]:
    """A node states the value of each of these at its point."""
    return [reading for kind in beneath(groups) for reading in plan_of(kind.key.system).readings]


class Entry(NamedTuple):
    """A kind by its fingerprint, whose groups name earlier kinds by their numbers."""

    fingerprint: str
    groups: tuple[tuple[int, int, tuple[Level, ...]], ...]


class Outline(NamedTuple):
    """A tree without its keys. The last entry is the top."""

    entries: tuple[Entry, ...]

    @property
    def leaves(self) -> int:
        counts: list[int] = []
        for _, groups in self.entries:
            counts.append(sum(counts[number] * proofs for number, proofs, _ in groups) or 1)
        return counts[-1]

    @property
    def groups(self) -> int:
        return sum(len(entry.groups) for entry in self.entries)

    def to_bytes(self) -> bytes:
        parts = [bytes([len(self.entries)])]
        for fingerprint, groups in self.entries:
            parts += [bytes.fromhex(fingerprint), bytes([len(groups)])]
            parts += [
                bytes([number, proofs]) + codec.encode(levels) for number, proofs, levels in groups
            ]
        return b"".join(parts)

    @classmethod
    def read(cls, reader: Reader) -> "Outline":
        entries: list[Entry] = []
        for number in range(reader.read(1)[0]):
            fingerprint, (count,) = reader.read(DIGEST_BYTES).hex(), reader.read(1)
            groups = tuple(
                (reader.read(1)[0], reader.read(1)[0], codec.decode(reader.read))
                for _ in range(count)
            )
            require(all(child < number and proofs > 0 for child, proofs, _ in groups), _MALFORMED)
            require(sum(proofs for _, proofs, _ in groups) <= MAX_CHILDREN, _MALFORMED)
            entries.append(Entry(fingerprint, groups))
        outline = cls(tuple(entries))
        require(bool(entries and entries[-1].groups), _MALFORMED)
        children = {child for entry in entries for child, _, _ in entry.groups}
        require(len(children) == len(entries) - 1, _MALFORMED)  # or it would be compiled in vain
        require(outline.groups <= MAX_GROUPS, f"an aggregate has at most {MAX_GROUPS} groups")
        require(
            outline.leaves <= MAX_STATEMENTS,
            f"an aggregate has at most {MAX_STATEMENTS:,} statements",
        )
        return outline

    def filled(self, key_for: Callable[[Entry, tuple[Group, ...]], VerifyingKey]) -> Kind:
        """The tree with each entry's key. Raises InvalidProof unless this is its outline."""
        kinds: list[Kind] = []
        for entry in self.entries:
            groups = tuple(Group(kinds[number], *rest) for number, *rest in entry.groups)  # type: ignore[arg-type]
            kinds.append(Kind(key_for(entry, groups), groups))
        require(kinds[-1].outline == self, _MALFORMED)
        return kinds[-1]
