"""The real prover, run on any witness, with any of its messages replaced."""

from contextlib import suppress
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pytest

from binius_py.backends import get_host
from binius_py.core.errors import InvalidProof
from binius_py.core.field import LOG_BITS, ceil_log2
from binius_py.protocol import prover, verifier
from binius_py.protocol.blinding import Blinding
from binius_py.protocol.commitment import ligerito
from binius_py.protocol.padding import VerifierPads
from binius_py.protocol.plan import HEADER, plan_of, preamble
from binius_py.protocol.reductions import unveil
from binius_py.protocol.transcript import ProverChannel, Transcript
from tests.model import chip as chips
from tests.model.backend import ONES, combine
from tests.model.field import array, dot, ints
from tests.soundness.systems import record_of

# How the verifier's refusals begin.
BY_KEYS = "the proof is for another statement"
BY_OPENING = "the opening does not match"
BY_MERKLE_ROOT = "the opened leaves do not lead"
BY_NONCE = "a grinding nonce is wrong"

ACCEPTED = "the verifier accepted a false proof"


def assert_rejected(system, statement, proof, reason="", context=b""):
    """The reason shows that the lies got past every earlier check."""
    try:
        verifier.verify(system, statement, proof, get_host(), context)
    except InvalidProof as refusal:
        assert str(refusal).startswith(reason)
    else:
        pytest.fail(ACCEPTED)


def message_names(system):
    plan = plan_of(system)
    levels = plan.parameters.levels

    def rounds(name, count):
        return [f"{name} round {j}" for j in range(count)]

    lockstep = rounds("zerocheck", ceil_log2(plan.layout.size) + LOG_BITS)
    lockstep += rounds("wiring", ceil_log2(plan.ports.size))
    names = ["root 0", "z claim", *sorted(lockstep, key=lambda name: int(name.split()[-1]))]
    names += ["operands", *rounds("lincheck", ceil_log2(plan.layout.columns)), "bit claims"]
    names += [*rounds("lane", levels[0].log_lanes), "e", "mu and sigma", "tail"]
    for depth, level in enumerate(levels):
        following = levels[depth + 1 :]
        names.append(f"root {depth + 1}" if following else "final")
        names += [f"{part} {depth}" for part in ("nonce", "leaves", "siblings")]
        count = following[0].log_lanes if following else level.log_lane_length
        names += rounds(f"opening {depth}", count)
    return names


class Forger:
    """The CPU backend, but it takes the committed bits from a witness and does not compute them.

    The port values are those of `linked`, which may be another witness.
    """

    def __init__(self, witness, linked=None):
        self.witness, self.linked = witness, linked or witness

    def __getattr__(self, name):
        return getattr(get_host(), name)

    def records(self):
        system = self.witness.system
        return [
            np.frombuffer(b"".join(record_of(chip, z) for z in rows[:count]), np.uint8).copy()
            for chip, rows, count in zip(system.chips, self.witness.rows, system.rows, strict=True)
        ]

    def trace(self, layout, records, length):
        stacks = get_host().trace(layout, records, length)
        for table in layout.tables:
            if table.chip < len(self.witness.rows):
                chip = layout.chips[table.chip]
                committed = self.witness.rows[table.chip][table.first_row :][: table.height]
                rows = [(z, *chips.run(chip, committed=z)[2:]) for z in committed]
                for k, stack in enumerate(stacks):
                    words = [row[k] >> 128 * c & ONES for c in range(table.columns) for row in rows]
                    stack[table.start : table.stop] = array(words)
        z, a, b = stacks
        self.and_errors = z[: len(a)] ^ a & b
        return stacks

    def port_values(self, ports, _, coefficients):
        values = []
        for port in ports.ports:
            table = ports.layout.tables[port.table]
            for z in self.linked.rows[table.chip][table.first_row :][: table.height]:
                record = record_of(ports.layout.chips[table.chip], z)
                values.append(combine(bytes(record[j] for j in port.offsets), coefficients))
        return array(values)


@dataclass
class Probe:
    """What the real verifier makes of the messages so far: each check's value, which it wants to be
    zero. Unlike the verifier, the prover can compute them, since it knows the keys.
    """

    zerocheck: int
    lincheck: int
    lane_claim: int
    combined: int
    on_first_key: int


class Cheater(ProverChannel):
    """Each lie maps this channel and the honest message's bytes to what is sent in their place.

    The prover carries on with the challenges that the lie leads to. The lie "y" is told the
    folded weights too, and changes y in place before it is committed.
    """

    def __init__(self, backend, lies=(), context=b"", blinding=None, transcript=None):
        self.backend, self.lies, self.context = backend, dict(lies), context
        self.system, self.statement = backend.witness.system, backend.witness.statement
        self.plan, self.blinding = plan_of(self.system), blinding or Blinding(bytes(32))
        super().__init__(transcript or Transcript(*preamble(self.system, self.statement, context)))
        self.names = iter(message_names(self.system))
        self.sent, self.drawn = {}, {}
        """Each message by name, and the challenges drawn straight after it."""

    def run(self):
        open_honestly = ligerito.prove

        def open_after_lie(channel, backend, levels, tree, weights, y):
            self.lies.get("y", lambda *_: None)(self, weights, y)
            open_honestly(channel, backend, levels, tree, weights, y)

        with mock.patch.object(ligerito, "prove", open_after_lie):
            prover.interact(self, self.plan, self.backend.records(), self.backend, self.blinding)
        return HEADER + self.proof()

    def assert_caught(self, reason=""):
        assert_rejected(self.system, self.statement, self.run(), reason, self.context)

    def send_bytes(self, data):
        self.last = next(self.names)
        if lie := self.lies.get(self.last):
            data = lie(self, data)
        self.sent[self.last], self.drawn[self.last] = data, []
        super().send_bytes(data)

    def _note(self, challenge):
        self.drawn[self.last].append(challenge)
        return challenge

    def challenge(self):
        return self._note(super().challenge())

    def challenges(self, count):
        return self._note(super().challenges(count))

    def positions(self, count, log_length):
        return self._note(super().positions(count, log_length))

    def probe(self, message):
        """Runs the verifier on the proof so far, then this message, then zeros."""
        level = self.plan.parameters.levels[0]
        keys = ints(self.blinding.tails(level)[-1, -level.keys :])
        on_received = VerifierPads.on_received
        with (
            mock.patch.object(unveil, "verify", wraps=unveil.verify) as unveiled,
            mock.patch.object(VerifierPads, "on_received", autospec=True) as combined,
            suppress(InvalidProof),
        ):
            combined.side_effect = on_received
            proof = HEADER + self.proof() + message + bytes(1 << 14)
            verifier.verify(self.system, self.statement, proof, get_host(), self.context)
        pads, _, checks, lane_claim, _ = unveiled.call_args.args
        forms = (*checks, lane_claim, combined.call_args.args[1])
        values = [on_received(pads, form) ^ dot(ints(form), keys) for form in forms]
        return Probe(*values, ints(forms[-1])[0])
