"""The circuit of one node of the tree, which verifies its children's proofs.

Its statement is a digest of the statements at its leaves, and the folded claims on the readings of
every key beneath it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Annotated, Any

from binius_py import frontend as bn
from binius_py.circuits.hashes.blake3 import blake3
from binius_py.core.system import System
from binius_py.files.key import VerifyingKey
from binius_py.files.tree import Group, beneath
from binius_py.frontend import Private, u8
from binius_py.protocol import tensors, verifier
from binius_py.protocol.formats import v2
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.plan import plan_of
from binius_py.protocol.readings.reading import Reading
from binius_py.protocol.transcript import DIGEST_BYTES
from binius_py.recursion.channel import WordChannel, WordTranscript
from binius_py.recursion.claims import Claim, ReadingClaim
from binius_py.recursion.folding import fold
from binius_py.recursion.unfolding import unfolded_bytes
from binius_py.recursion.wires import Wires


def child_bytes(group: Group) -> int:
    """A child is given as its context's digest, its statement and its unfolded proof."""
    statement = group.kind.key.system.interface.statement_size
    return DIGEST_BYTES + statement + unfolded_bytes(group.levels)


class Node(bn.Circuit):
    """Its one input is the children, end to end. It is as secure as the weakest of them."""

    portable = True

    def __init__(self, groups: tuple[Group, ...]) -> None:
        def aggregate(children: Private[Annotated[u8, None]]) -> dict[str, Any]:
            return self._verify(children)

        super().__init__(aggregate)
        self.groups, self.security = groups, min(group.kind.key.security for group in groups)
        # A claim knows its kind by its system's readings, so no two kinds may share those.
        self._systems: dict[str, System] = {}
        for key in (kind.key for kind in beneath(groups)):
            shared = key.system in self._systems.values()
            self._systems[key.fingerprint] = replace(key.system) if shared else key.system

    def __reduce__(self) -> tuple[Any, ...]:
        return node_for, (self.groups,)

    def compile(self, shapes: Mapping[str, Any], constants: Mapping[str, int]) -> bn.Compiled:
        """It has one shape, and no Python state that could change."""
        return self._only

    @cached_property
    def _only(self) -> bn.Compiled:
        size = sum(group.proofs * child_bytes(group) for group in self.groups)
        return super().compile({"children": (size,)}, {})

    @cached_property
    def key(self) -> VerifyingKey:
        return VerifyingKey(self._only.system, Terms(security=self.security))

    def _verify(self, children: u8) -> dict[str, Any]:
        claims: list[Claim] = []
        # The prover chooses the groups, so the folding's challenges must depend on them too.
        counts = bytes(group.proofs for group in self.groups).ljust(DIGEST_BYTES, b"\0")
        states, names = [u8(counts)[None]], []
        for group in self.groups:
            key, size = group.kind.key, group.proofs * child_bytes(group)
            system = self._systems[key.fingerprint]
            rows, children = children[:size].reshape(group.proofs, -1), children[size:]
            stop = DIGEST_BYTES + system.interface.statement_size
            contexts, statements = rows[:, :DIGEST_BYTES], rows[:, DIGEST_BYTES:stop]
            digests = bn.concatenate([blake3(statements), contexts], -1)

            preamble = v2.FORMAT.framed(group.levels, bytes.fromhex(key.fingerprint), digests)
            transcript = WordTranscript(group.proofs, *preamble)
            channel = WordChannel(transcript, rows[:, stop:], key.security)
            verifier.interact(channel, system, group.levels, statements)  # type: ignore[arg-type]

            states.append(transcript.state)
            claims += channel.arithmetic.claims
            if group.kind.groups:
                claims += _carried(self._readings(group.kind.groups), statements[:, DIGEST_BYTES:])
            names.append((statements[:, :DIGEST_BYTES] if group.kind.groups else digests).ravel())

        point, values = fold(
            claims, self._readings(self.groups), bn.concatenate(states), self.security
        )
        digest = blake3(bn.concatenate(names))
        return {"digest": digest, "point": point.words[:, 0], "values": values.words[:, 0]}

    def _readings(self, groups: tuple[Group, ...]) -> list[Reading]:
        """As `readings_beneath`, but this node's own objects."""
        systems = (self._systems[kind.key.fingerprint] for kind in beneath(groups))
        return [reading for system in systems for reading in plan_of(system).readings]


def _carried(readings: list[Reading], stated: u8) -> list[Claim]:
    """The claims that children have folded, from their points and values."""
    elements = Wires.from_bytes(stated)
    point, values = elements[: -len(readings)], elements[-len(readings) :]
    tensor = Wires.of(tensors.eq(point.scalars()))
    return [
        ReadingClaim(values[index], [tensor[share] for share in reading.shares], reading)
        for index, reading in enumerate(readings)
    ]


def node_for(groups: tuple[Group, ...]) -> Node:
    """Compiling takes seconds, so the last few nodes are kept."""
    shape = tuple((group.kind.outline, group.proofs, group.levels) for group in groups)
    return _node(_Children(shape, groups))


@dataclass(frozen=True)
class _Children:
    shape: tuple[Any, ...]
    groups: tuple[Group, ...] = field(compare=False)


@lru_cache(16)
def _node(children: _Children) -> Node:
    return Node(children.groups)
