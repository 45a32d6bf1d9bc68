"""Has a node's circuit judge the proofs that the verifier is given, with no check before it.

The circuit is evaluated and its claims are settled. If that fails, no witness with these children
and honest hints has a proof. tests/recursion/test_lying_nodes.py has the hints that lie.
"""

from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from unittest import mock

import numpy as np
import pytest

import binius_py as bn
from binius_py.api.aggregates import settle
from binius_py.api.job import Job, Settings
from binius_py.api.verifying import statement_bytes
from binius_py.backends import get_host
from binius_py.files.tree import Group, Kind
from binius_py.protocol import channel, prover, verifier
from binius_py.protocol.formats import v2
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.transcript import Reader
from binius_py.recursion import node
from binius_py.recursion.channel import WordTranscript
from binius_py.recursion.children import Child
from tests.soundness.cheating import ACCEPTED, BY_MASKS, BY_OPENING
from tests.soundness.related import RELATED
from tests.soundness.simulator import FixedChallenges
from tests.soundness.systems import levels_of, with_levels

VERIFY, WORK, SQUEEZE = verifier.verify, channel.VerifierChannel._work, v2.Transcript.squeeze

CHECKS = channel.WRONG_NONCE, channel.BY_PATHS, BY_MASKS, f"{BY_OPENING} the commitment"
"""Any other refusal is of a header, of levels or of a length. A circuit has those as constants."""


def unchecked_child(kind, statement, proof, context=b""):
    """What `aggregate` would give a node, if it took any bytes for a proof."""
    with mock.patch.object(channel, "require"), mock.patch.object(Reader, "finish"):
        return Child.of(kind, statement, bytes(proof) + bytes(1 << 20), context)


def groups_of(children):
    groups = (child.group for child in children)
    runs = [list(run) for _, run in groupby(groups, lambda g: (g.kind.key.fingerprint, g.levels))]
    return tuple(run[0]._replace(proofs=len(run)) for run in runs)


def evaluate(children, circuit=None):
    """The node's kind, statement and records. Raises InvalidProof if an assertion fails."""
    circuit = circuit or node.node_for(groups_of(children))
    inputs = {"children": b"".join(child.row for child in children)}
    job = Job.of(circuit, inputs, Settings(security=circuit.key.security))
    try:
        statement, records = job.evaluate(get_host(), show_values=False)
    except bn.Unsatisfied as failure:
        text = str(failure)
        raise bn.InvalidProof(next((each for each in CHECKS if each in text), text)) from None
    return (
        Kind(circuit.key, circuit.groups),
        statement_bytes(statement, circuit.key.system),
        records,
    )


def proved(kind, statement, records):
    system, terms = kind.key.system, kind.key.terms
    return kind, statement, prover.prove(system, statement, records, get_host(), terms=terms)


def judge(*children, circuit=None):
    settle(*evaluate(children, circuit)[:2])


def verify_in_circuit(system, statement, proof, context, terms):
    child = unchecked_child(Kind(bn.VerifyingKey(system, terms)), bytes(statement), proof, context)
    if isinstance(coins := v2.FORMAT.transcript(), FixedChallenges):
        with _challenges_from(coins):
            judge(child, circuit=node.Node((child.group,)))
    else:
        judge(child)


@contextmanager
def _challenges_from(coins):
    class Foretold(WordTranscript):
        def squeeze(self, count):
            data = np.frombuffer(coins.squeeze(count), np.uint8)[None]
            if not count:
                return bn.u8(data)
            return bn.hint(lambda _: data, self.state, dtype=bn.u8, shape=data.shape)

    with mock.patch.object(node, "WordTranscript", Foretold):
        yield


def refusal_of(function, *arguments):
    try:
        function(*arguments)
    except bn.InvalidProof as refusal:
        return str(refusal)
    return None


def is_for_a_circuit(system, statement, proof, host, context, terms):
    """A node takes any nonce that works, and the verifier sometimes only the least."""
    is_spied_on = (channel.VerifierChannel._work, v2.Transcript.squeeze) != (WORK, SQUEEZE)
    if terms.version != 2 or is_spied_on:
        return False
    claim = system, statement, proof, host, context, terms
    with mock.patch.object(channel, "LEAST_NONCE_BITS", 0):
        refusal = refusal_of(VERIFY, *claim)
    return refusal in (None, *CHECKS) and refusal == refusal_of(VERIFY, *claim)


@dataclass
class WithCircuit:
    """A `verifier.verify` that also shows its first `most` proofs to the circuit.

    The circuit must stop at the same check as `verify` does, unless it judges `alone`.
    """

    verify: Callable
    alone: bool
    most: int
    shown: int = 0

    def __call__(self, system, statement, proof, host, context, terms, *unfolding):
        claim = system, statement, proof, host, context, terms
        if unfolding:
            return VERIFY(*claim, *unfolding)
        if self.shown == self.most or not is_for_a_circuit(*claim):
            return self.verify(*claim)
        self.shown += 1
        refusal = refusal_of(verify_in_circuit, system, statement, proof, context, terms)
        if not self.alone and refusal != (expected := refusal_of(self.verify, *claim)):
            pytest.fail(f"the circuit says {refusal!r}, not {expected!r}" if refusal else ACCEPTED)
        if refusal:
            raise bn.InvalidProof(refusal)


def fingerprint_of_a_node():
    """Over every kind of step, grinding and list. A mutant that keeps it is not in the circuit."""
    listed = with_levels(RELATED, (9, 3, 12, 8, 3), (5, 3, 12, 8, 3))
    unique = with_levels(RELATED, (9, 3, 12, 8), (5, 3, 12, 8))
    keys = bn.VerifyingKey(unique, Terms(2, 128)), bn.VerifyingKey(listed, Terms(2, 126))
    groups = (Group(Kind(key), 1, levels_of(key.system)) for key in keys)
    return node.Node(tuple(groups)).key.fingerprint
