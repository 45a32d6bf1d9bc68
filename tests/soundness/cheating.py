"""The real prover, run on any witness, with any of its messages replaced."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pytest

from binius_py.backends import get_host
from binius_py.core.errors import InvalidProof
from binius_py.core.field import LOG_BITS, ceil_log2
from binius_py.protocol import prover, verifier
from binius_py.protocol.blinding import Blinding
from binius_py.protocol.channel import VerifierChannel
from binius_py.protocol.commitment import bounds, ligerito
from binius_py.protocol.formats import v1
from binius_py.protocol.formats.versions import FORMATS, fingerprint
from binius_py.protocol.masks import VerifierMasks
from binius_py.protocol.plan import plan_of
from binius_py.protocol.reductions import mask_products
from binius_py.protocol.sending import ProverChannel
from tests.model import chip as chips
from tests.model.backend import ONES
from tests.model.field import array, dot, ints
from tests.model.spans import combine
from tests.soundness.systems import FORCED_LEVELS, TERMS, levels_of, record_of

# How the verifier's refusals begin.
FOR_ANOTHER = "the proof is for another statement"
BY_MASKS = f"{FOR_ANOTHER}, circuit or context, or false"
BY_OPENING = "the opening does not match"
BY_MERKLE_ROOT = "the opened leaves do not lead"
BY_NONCE = f"{FOR_ANOTHER}, circuit or context, or a grinding nonce"

ACCEPTED = "the verifier accepted a false proof"


def verify(system, statement, proof, context=b"", terms=TERMS):
    """The real verifier, which takes forced levels on trust."""
    with ExitStack() as patches:
        if system in FORCED_LEVELS:
            patches.enter_context(mock.patch.object(bounds, "check"))
            patches.enter_context(mock.patch.object(v1, "levels_of", lambda _: levels_of(system)))
        verifier.verify(system, statement, proof, get_host(), context, terms)


def assert_rejected(system, statement, proof, reason="", context=b"", terms=TERMS):
    """The reason shows that the lies got past every earlier check."""
    try:
        verify(system, statement, proof, context, terms)
    except InvalidProof as refusal:
        assert str(refusal).startswith(reason)
    else:
        pytest.fail(ACCEPTED)


def message_names(system, terms=TERMS):
    """Without the nonces. Each of those is named after the message that it follows."""
    plan, levels = plan_of(system), levels_of(system, terms)

    def rounds(name, count):
        return [f"{name} round {j}" for j in range(count)]

    lockstep = rounds("zerocheck", ceil_log2(plan.layout.size) + LOG_BITS)
    lockstep += rounds("wiring", ceil_log2(plan.ports.size))
    names = ["root 0"]
    if system.shuffles:
        names.append("top")
        for layer in range(ceil_log2(plan.ports.others[0].count)):
            names += [*rounds(f"layer {layer}", 1 + layer), f"layer {layer} factors"]
    if system.products:
        count = ceil_log2(plan.ports.others[2].count)
        names += ["product claim", *rounds("product", count), "product factors"]
    names += ["epsilons"] * bool(plan.products)
    names += ["z claim", *sorted(lockstep, key=lambda name: int(name.split()[-1]))]
    names += ["operands", *rounds("lincheck", ceil_log2(plan.layout.columns)), "bit claims"]
    names += [*rounds("lane", levels[0].log_lanes), "e", "mu and sigma", "tail"]
    for depth, level in enumerate(levels):
        following = levels[depth + 1 :]
        names.append(f"root {depth + 1}" if following else "final")
        names += [f"{part} {depth}" for part in ("leaves", "siblings")]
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


def check_names(system):
    """The checks on masked messages, in order."""
    layers = [name.removesuffix(" factors") for name in message_names(system) if "factors" in name]
    on_masks = [*(f"epsilon of {name}" for name in layers), "w"] if layers else []
    return [*layers, *on_masks, "zerocheck", "lincheck", "lanes"]


@dataclass
class Probe:
    """What the real verifier makes of the messages so far: each check's value, which it wants to be
    zero. Unlike the verifier, the prover can compute them, since it knows the masks.
    """

    checks: dict[str, int]
    combined: int
    on_masks: list[int]
    """The weights of the combined check."""


class Cheater(ProverChannel):
    """Each lie maps this channel and the honest message's bytes to what is sent in their place.

    The prover carries on with the challenges that the lie leads to. The lie "y" is told the
    folded weights too, and changes y in place before it is committed. The lie "masks" does that to
    the masks.
    """

    def __init__(self, backend, lies=(), context=b"", blinding=None, transcript=None, terms=TERMS):
        self.lies, self.context, self.terms = dict(lies), context, terms
        self.system, self.statement = backend.witness.system, backend.witness.statement
        self.plan, self.blinding = plan_of(self.system), blinding or Blinding(bytes(32))
        self.levels, format = levels_of(self.system, terms), FORMATS[terms.version]
        claim = fingerprint(self.system, terms), self.statement, context
        transcript = transcript or format.transcript(*format.preamble(self.levels, *claim))
        super().__init__(format, transcript, backend, terms.security)
        self.header = format.header + format.write_levels(self.levels)
        self.names, self._nonce = iter(message_names(self.system, terms)), None
        self.sent, self.drawn, self.queried = {}, {}, []
        """Each message by name; the challenges drawn straight after it; each level's positions."""

    def run(self):
        open_honestly, relate_honestly = ligerito.prove, mask_products.relate

        def relate_and_lie(host, masks, products):
            relate_honestly(host, masks, products)
            self.lies.get("masks", lambda *_: None)(self, masks)
            self.masks = ints(masks)

        def open_after_lie(channel, levels, tree, weights, y):
            self.lies.get("y", lambda *_: None)(self, weights, y)
            open_honestly(channel, levels, tree, weights, y)

        with (
            mock.patch.object(ligerito, "prove", open_after_lie),
            mock.patch.object(mask_products, "relate", relate_and_lie),
        ):
            prover.interact(self, self.plan, self.levels, self.backend.records(), self.blinding)
        return self.proof(self.header)

    def assert_caught(self, reason=""):
        assert_rejected(self.system, self.statement, self.run(), reason, self.context, self.terms)

    def assert_caught_by(self, *checks):
        """These checks on masked messages fail, and no others."""
        self.assert_caught(BY_MASKS)
        assert tuple(name for name, error in self.probe(b"").checks.items() if error) == checks

    def send_bytes(self, data, absorbed=True):
        name, self._nonce = self._nonce, None
        if name is None:
            name = self.last = next(self.names)
            self.drawn[name] = []
        if lie := self.lies.get(name):
            data = lie(self, data)
        self.sent[name] = data
        super().send_bytes(data, absorbed)

    def _for_tails(self):
        """A tail's messages would pass no lie."""

    def _work(self, seed, bits):
        self.seed, self.bits = seed, bits
        self._nonce = self._nonce or f"nonce {len(self.drawn[self.last])} after {self.last}"
        super()._work(seed, bits)

    def _note(self, challenge):
        self.drawn[self.last].append(challenge)
        return challenge

    def challenge(self, *errors):
        return self._note(super().challenge(*errors))

    def challenges(self, count, degree):
        return self._note(super().challenges(count, degree))

    def _positions(self, level):
        self._nonce = f"nonce {len(self.queried)}" if level.grinding else None
        positions, places = super()._positions(level)
        self.queried.append(positions)
        return positions, places

    def probe(self, message):
        """Runs the verifier on the proof so far, then this message, then zeros."""
        on_received = VerifierMasks.on_received
        with (
            mock.patch.object(VerifierMasks, "on_received", autospec=True) as combined,
            mock.patch.object(VerifierChannel, "_work", lambda self, *_: self.receive_bytes(8)),
            suppress(InvalidProof),
        ):
            combined.side_effect = on_received
            proof = self.proof(self.header) + message + bytes(1 << 16)
            verify(self.system, self.statement, proof, self.context, self.terms)
        seen, last = combined.call_args.args
        checks = [seen.weights([check], array([1])) for check in seen.checks]
        *values, value = (
            on_received(seen, each) ^ dot(ints(each), self.masks) for each in (*checks, last)
        )
        return Probe(
            dict(zip(check_names(self.system), values, strict=True)), value, ints(last)[:-1]
        )
