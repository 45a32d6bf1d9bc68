"""The prover's ends of the channel, in the clear and under masks."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from binius_py.core import field
from binius_py.core.backend import Backend, Rounds, Tree
from binius_py.core.errors import TooLarge
from binius_py.core.field import Elements
from binius_py.protocol.channel import NONCE_BYTES, Channel, Queries
from binius_py.protocol.commitment.bounds import MAX_GRINDING
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.base import LEAST_SECURITY, Format
from binius_py.protocol.masks import Affine, Exchange, Masks
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.transcript import Transcript

Result = TypeVar("Result")

HOST_GRINDING = 11
"""Up to this many bits, a core finds a nonce sooner than a GPU can be asked for one."""


class ProverChannel(Channel):
    def __init__(
        self,
        format: Format,
        transcript: Transcript,
        backend: Backend,
        security: int = LEAST_SECURITY,
    ) -> None:
        super().__init__(format, transcript, backend.host, security)
        self.backend = backend
        self._messages: list[bytes] = []

    def send_bytes(self, data: bytes, absorbed: bool = True) -> None:
        if absorbed:
            self.transcript.absorb(data)
        self._messages.append(data)

    def send(self, *scalars: int) -> None:
        self.send_bytes(field.to_bytes(scalars))

    def send_elements(self, elements: Elements) -> None:
        self.send_bytes(elements.tobytes())

    def send_root(self, level: Level, tree: Tree) -> None:
        self._committed(level)
        self.send_bytes(tree.root)

    def send_final(self, elements: Elements) -> None:
        self._committed(None)
        self.send_elements(elements)

    def sumcheck(self, declared: Declaration, rounds: Rounds[Result]) -> tuple[Result, list[int]]:
        """In the clear. Returns the rounds' result, and the challenges."""
        stepper, challenges = Stepper(rounds), []
        while stepper.message:
            self.send(*stepper.message)
            challenges.append(self.challenge(declared.degree, declared.fold))
            stepper.bind(challenges[-1])
        return stepper.result, challenges

    def open(self, level: Level, tree: Tree) -> Queries:
        positions, places = self._positions(level)
        nodes = self.host.sibling_nodes(positions, level.log_length)
        for part in tree.open(positions, nodes):
            self.send_bytes(part.tobytes(), self.format.absorbs_openings)
        return self._weigh(positions, places)

    def _work(self, seed: bytes, bits: int) -> None:
        if bits > MAX_GRINDING:
            raise TooLarge(
                f"at {self.security} bits of security this circuit needs {bits} bits of grinding, "
                f"and the limit is {MAX_GRINDING}: ask for less security, or prove it in parts"
            )
        worker = self.backend.host if bits <= HOST_GRINDING else self.backend
        self.send_bytes(worker.grind(seed, bits).to_bytes(NONCE_BYTES, "little"))

    def proof(self, header: bytes = b"") -> bytes:
        return b"".join([header, *self._messages])


class Stepper(Generic[Result]):
    """Steps through a backend's rounds. `message` is None once they have given their result."""

    result: Result

    def __init__(self, rounds: Rounds[Result]) -> None:
        self._rounds = rounds
        self.message: tuple[int, int] | None
        self.bind(None)

    def bind(self, challenge: Any) -> None:
        try:
            self.message = self._rounds.send(challenge)
        except StopIteration as stop:
            self.message, self.result = None, stop.value


class ProverMasks(Masks):
    channel: ProverChannel

    def __init__(self, channel: ProverChannel, values: Elements, products: int) -> None:
        super().__init__(channel, len(values), products)
        self.backend, self.values = channel.backend, values
        self._masks = values.tobytes()

    def send(self, *scalars: int) -> list[Affine]:
        first = self._take(len(scalars))
        self._send_masked(first, len(scalars), int.from_bytes(field.to_bytes(scalars), "little"))
        return [self.message(first + i) for i in range(len(scalars))]

    def send_factors(self, left: int, right: int) -> tuple[Affine, Affine, Affine]:
        """Two messages, and their product."""
        sent = field.to_array([left, right]) ^ self.values[self._next_product :][:2]
        self.channel.send_elements(sent)
        return self._factors(sent)

    def sumchecks(
        self, declared: Sequence[Declaration], *rounds: Rounds[Any]
    ) -> tuple[list[Exchange], list[Any]]:
        """Runs sumchecks in lockstep, and returns their exchanges and their results."""
        steppers, challenges = [Stepper(each) for each in rounds], []
        degree, fold = Declaration.errors(declared)
        number = self._used
        while running := [stepper for stepper in steppers if stepper.message]:
            for stepper in running:
                at_one, leading = stepper.message  # type: ignore[misc]
                self._send_masked(number, 2, at_one | leading << field.BITS)
                number += 2
            challenges.append(challenge := self.channel.challenge(degree, fold))
            for stepper in running:
                stepper.bind(challenge)
        return self._exchanges(declared, challenges), [stepper.result for stepper in steppers]

    def _send_masked(self, first: int, count: int, packed: int) -> None:
        """`packed` has the messages end to end."""
        start, size = field.BYTES * first, field.BYTES * count
        masks = int.from_bytes(self._masks[start : start + size], "little")
        self.channel.send_bytes((packed ^ masks).to_bytes(size, "little"))
