"""What a proof format consists of. There is one verifier, and a format is one of its arguments."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

from binius_py.core.definition import Definition
from binius_py.core.errors import InputError
from binius_py.core.field import Elements, Indices
from binius_py.core.system import NEWEST_VERSION, Interface, System
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.transcript import Reader, Transcript

if TYPE_CHECKING:
    from binius_py.protocol.channel import Channel
    from binius_py.protocol.plan import Plan

MAGIC = b"BNPROOF\n"
HEADER_BYTES = len(MAGIC) + 4
LEAST_SECURITY, MOST_SECURITY = 100, 128


class Terms(NamedTuple):
    """What a verifier agrees to besides the system: the proof's format, its bits of soundness, and
    the public inputs and outputs whose values the verifier must state.
    """

    version: int = NEWEST_VERSION
    security: int = LEAST_SECURITY
    demands: tuple[str, ...] = ()

    @classmethod
    def of(cls, circuit: Definition, interface: Interface, version: int, security: int) -> "Terms":
        stated = (slot.name for slot in interface.public + interface.outputs)
        return cls(version, security, tuple(name for name in stated if name in circuit.demands))


def as_security(bits: object) -> int:
    if not isinstance(bits, Integral) or isinstance(bits, bool):
        raise TypeError(f"`security` is a number of bits, not a {type(bits).__name__}")
    if not LEAST_SECURITY <= int(bits) <= MOST_SECURITY:
        raise InputError(f"security must be {LEAST_SECURITY} to {MOST_SECURITY} bits, not {bits}")
    return int(bits)


class Format(ABC):
    version: int
    absorbs_openings: bool
    """Whether opened leaves and paths enter the transcript. Their root binds them either way."""

    @property
    def header(self) -> bytes:
        return MAGIC + self.version.to_bytes(HEADER_BYTES - len(MAGIC), "little")

    @abstractmethod
    def fingerprint(self, system: System, terms: Terms) -> bytes:
        """It covers all that decides which statements are true."""

    @abstractmethod
    def preamble(
        self, levels: Sequence[Level], fingerprint: bytes, statement: bytes, context: bytes
    ) -> tuple[bytes, ...]:
        """What the transcript starts from."""

    @abstractmethod
    def transcript(self, *preamble: bytes) -> Transcript: ...

    @abstractmethod
    def write_levels(self, levels: Sequence[Level]) -> bytes:
        """What follows the header."""

    @abstractmethod
    def read_levels(self, reader: Reader, plan: "Plan", security: int) -> Sequence[Level]:
        """Levels that fit the plan and give that security, or else InvalidProof."""

    @abstractmethod
    def grinding(self, error: int, security: int) -> int:
        """The bits of work before a challenge with this error, in units of 2^-128."""

    @abstractmethod
    def batches(self, channel: "Channel", counts: Sequence[int], degree: int) -> list[Elements]:
        """As `Channel.batches`."""

    @abstractmethod
    def query_coefficients(self, channel: "Channel", count: int, places: Indices) -> Elements:
        """One for each of `count` distinct positions. Query i fell on position places[i]."""
