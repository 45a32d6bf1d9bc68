"""The prover's ends of the channel, in the clear and under masks."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from binius_py.core import field
from binius_py.core.backend import Backend, Rounds, Tree
from binius_py.core.errors import TooLarge
from binius_py.core.field import Elements
from binius_py.core.tails import ROUND_BYTES, LaterRounds
from binius_py.protocol.channel import NONCE_BYTES, Channel, Queries
from binius_py.protocol.commitment.bounds import MAX_GRINDING
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.base import LEAST_SECURITY, Format
from binius_py.protocol.masks import Affine, Exchange, Masks
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.transcript import Keyed, Transcript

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
        no_masks = bytes(ROUND_BYTES * declared.rounds)
        (result,), challenges = self.sumchecks([declared], [rounds], no_masks)
        return result, challenges

    def sumchecks(
        self, declared: Sequence[Declaration], rounds: Sequence[Rounds[Any]], masks: bytes
    ) -> tuple[list[Any], list[int]]:
        """In lockstep. Each message in turn is added to its part of the masks."""
        steppers, (degree, fold) = [Stepper(each) for each in rounds], Declaration.errors(declared)
        challenges: list[int] = []
        keyed, bits, used = self._for_tails(), self._bits(degree, fold), 0
        while running := [stepper for stepper in steppers if stepper.message]:
            tail = running[0].message if len(running) == 1 else None
            if isinstance(tail, LaterRounds) and bits <= tail.most_bits and keyed and keyed.settled:
                sent = bytearray(masks[used : (used := used + ROUND_BYTES * tail.rounds)])
                assert used <= len(masks)
                drawn = keyed.lend(partial(tail.take, sent, bits=bits))
                self._messages.append(bytes(sent))
            else:
                for stepper in running:
                    at_one, leading = stepper.message  # type: ignore[misc]
                    mask = int.from_bytes(masks[used : (used := used + ROUND_BYTES)], "little")
                    both = (at_one | leading << field.BITS) ^ mask
                    self.send_bytes(both.to_bytes(ROUND_BYTES, "little"))
                drawn = [self.challenge(degree, fold)]
            for stepper in running:
                stepper.bind(drawn)
            challenges += drawn
        assert used == len(masks), "a sumcheck must have the rounds that it declares"
        return [stepper.result for stepper in steppers], challenges

    def _for_tails(self) -> Keyed | None:
        """The transcript, if a backend can run it."""
        return self.transcript if isinstance(self.transcript, Keyed) else None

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
        self.message: tuple[int, int] | LaterRounds | None
        self.bind([None])

    def bind(self, challenges: Sequence[Any]) -> None:
        try:
            for challenge in challenges:
                self.message = self._rounds.send(challenge)
        except StopIteration as stop:
            self.message, self.result = None, stop.value


class ProverMasks(Masks):
    channel: ProverChannel

    def __init__(self, channel: ProverChannel, values: Elements, products: int) -> None:
        super().__init__(channel, len(values), products)
        self.backend, self.values = channel.backend, values

    def send(self, *scalars: int) -> list[Affine]:
        first = self._take(len(scalars))
        masks = field.to_ints(self.values[first : self._used])
        self.channel.send(*[x ^ mask for x, mask in zip(scalars, masks, strict=True)])
        return [self.message(first + i) for i in range(len(scalars))]

    def send_factors(self, left: int, right: int) -> tuple[Affine, Affine, Affine]:
        """Two messages, and their product."""
        k, m = field.to_ints(self.values[self._next_product : self._next_product + 2])
        self.channel.send(left ^ k, right ^ m)
        return self._factors(left ^ k, right ^ m)

    def sumchecks(
        self, declared: Sequence[Declaration], *rounds: Rounds[Any]
    ) -> tuple[list[Exchange], list[Any]]:
        """Runs sumchecks in lockstep, and returns their exchanges and their results."""
        masks = self.values[self._used : self._used + 2 * sum([each.rounds for each in declared])]
        results, challenges = self.channel.sumchecks(declared, rounds, masks.tobytes())
        return self._exchanges(declared, challenges), results
