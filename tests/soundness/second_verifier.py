"""Has the verifier in web/ judge every version 2 proof that Python's verifier is given."""

import binius_py as bn
from binius_py.protocol import verifier
from binius_py.protocol.channel import VerifierChannel
from binius_py.protocol.commitment import bounds
from binius_py.protocol.formats.v2 import FORMAT
from tests.web.node import javascript, python

# How refusals begin. Both verifiers must stop at the same one of these, or at none.
STAGES = (
    "the proof is for another statement, circuit or context, or a grinding nonce",
    "the proof is for another statement, circuit or context, or false",
    "the opened leaves do not lead",
    "the opening does not match",
    "the proof ends too early",
    "the proof has bytes after",
    "no proof this large",
    "the statement has",
)


def challenges():
    """Some tests replace these, and then Python's verdict is not the protocol's."""
    return VerifierChannel._work, type(FORMAT).transcript


VERIFY, CHECK_LEVELS, CHALLENGES = verifier.verify, bounds.check, challenges()


def outcome(answer):
    return answer.verdict, [each for each in STAGES if (answer.value or "").startswith(each)]


def verify_with_both(system, statement, proof, arithmetic, context, terms):
    first = python(VERIFY, system, statement, proof, arithmetic, context, terms)
    if terms.version == 2 and challenges() == CHALLENGES:
        key, trust_levels = bn.VerifyingKey(system, terms), bounds.check is not CHECK_LEVELS
        claim = bytes(statement), bytes(proof), context
        second = javascript("proof", key.to_bytes(), *claim, trust_levels)
        assert outcome(second) == outcome(first), f"JavaScript: {second}. Python: {first}"
    if first.verdict != "ok":
        raise getattr(bn, first.verdict)(first.value)
