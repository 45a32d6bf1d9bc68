"""Whatever the claim or a message says, the next challenge depends on it."""

import itertools
from dataclasses import replace
from unittest import mock

import pytest

from binius_py.backends import get_host
from binius_py.core.chip import Op
from binius_py.core.errors import InvalidProof
from binius_py.core.system import FIRST_CHIP, STATEMENT, Link
from binius_py.protocol import plan, verifier
from binius_py.protocol.transcript import Transcript
from tests.soundness.cheating import Cheater, Forger, message_names
from tests.soundness.systems import BLOCK, CHAIN, DEEP_CHAIN, ROWS, STEP, chain, span, with_levels

STATEMENT_BYTES = chain().statement


def challenges(system=CHAIN, statement=STATEMENT_BYTES, context=b"", proof=None):
    """What the real verifier draws before it stops, each with the bytes of the proof before it."""
    drawn, absorbed, absorb, squeeze = [], [], Transcript.absorb, Transcript.squeeze

    def noting_absorb(transcript, data):
        absorbed.append(len(data))
        absorb(transcript, data)

    def noting_squeeze(transcript, count):
        drawn.append((len(absorbed), squeeze(transcript, count)))
        return drawn[-1][1]

    with (
        mock.patch.multiple(Transcript, absorb=noting_absorb, squeeze=noting_squeeze),
        pytest.raises(InvalidProof),
    ):
        verifier.verify(system, statement, proof or plan.HEADER + bytes(32), get_host(), context)
    return drawn


def first_challenge(**claim):
    return challenges(**claim)[0][1][:16]


def with_interface(**changes):
    return replace(CHAIN, interface=CHAIN.interface._replace(**changes))


def with_slot(group, index, **changes):
    slots = list(getattr(CHAIN.interface, group))
    slots[index] = slots[index]._replace(**changes)
    return with_interface(**{group: tuple(slots)})


def with_step(**changes):
    return replace(CHAIN, chips=(replace(STEP, **changes), BLOCK))


def with_node(index, **changes):
    nodes = list(STEP.nodes)
    nodes[index] = nodes[index]._replace(**changes)
    return with_step(nodes=tuple(nodes))


def with_link(index, side, **changes):
    links = list(CHAIN.links)
    old = getattr(links[index], side)
    new = span(
        **{"buffer": old.buffer, "rows": old.rows.listed(), "offsets": old.offsets, **changes}
    )
    links[index] = replace(links[index], **{side: new})
    return replace(CHAIN, links=tuple(links))


OTHER_SYSTEMS = {
    "a private input's shape": with_slot("private", 0, shape=(3, 7)),
    "a public input's shape": with_slot("public", 0, shape=(2, 2)),
    "a public input's name": with_slot("public", 0, name="blocks"),
    "an output's width": with_slot("outputs", 1, width=8),
    "a tracing constant": with_interface(constants=(("rounds", ROWS + 1),)),
    "an input that becomes an output": with_interface(
        public=CHAIN.interface.public[:1],
        outputs=CHAIN.interface.public[1:] + CHAIN.interface.outputs,
    ),
    "a constant's bytes": replace(CHAIN, constants=bytes(4)),
    "a row count": replace(CHAIN, rows=(ROWS + 1, 1)),
    "a constant in a chip": with_node(7, k=1),
    "a shift": with_node(6, k=4),
    "an operation": with_node(6, op=Op.SHR),
    "an operand": with_node(8, y=6),
    "a chip's outputs": with_step(outputs=(9, 4)),
    "an asserted word": with_step(assertions=(14, 15)),
    "an assertion that becomes an output": with_step(outputs=(10, 4, 14), assertions=(16,)),
    "a link's left rows": with_link(1, "left", rows=[1]),
    "a link's right rows": with_link(3, "right", rows=[37]),
    "a link's left bytes": with_link(1, "left", offsets=[3, 2, 1, 0]),
    "a link's right bytes": with_link(1, "right", offsets=[3, 2, 1, 0]),
    "a link's buffer": with_link(1, "right", buffer=STATEMENT),
    "one more link": replace(
        CHAIN, links=(*CHAIN.links, Link(span(FIRST_CHIP, [0], [0]), span(FIRST_CHIP, [1], [0])))
    ),
}
SAME_LEVEL = (8, 4, 12, 105)
OTHER_LEVELS = [(9, 4, 12, 105), (8, 3, 12, 105), (8, 4, 11, 105), (8, 4, 12, 104)]


@pytest.mark.parametrize("changed", OTHER_SYSTEMS)
def test_the_first_challenge_depends_on_the_system(changed):
    """The levels are held fixed, so that they cannot stand in for the digest."""
    one, other = (with_levels(system, SAME_LEVEL) for system in (CHAIN, OTHER_SYSTEMS[changed]))
    assert first_challenge(system=one) != first_challenge(system=other)


def test_the_first_challenge_depends_on_every_parameter():
    systems = [with_levels(CHAIN, level) for level in (SAME_LEVEL, *OTHER_LEVELS)]
    systems += [with_levels(CHAIN, SAME_LEVEL, (6, 4, 12, queries)) for queries in (99, 100)]
    assert len({first_challenge(system=system) for system in systems}) == len(systems)


def test_the_first_challenge_depends_on_every_byte_of_the_statement():
    statements = [chain(statement=1 << 8 * i).statement for i in range(len(STATEMENT_BYTES))]
    statements.append(STATEMENT_BYTES)
    assert len({first_challenge(statement=s) for s in statements}) == len(statements)


def test_the_first_challenge_depends_on_the_context():
    contexts = [b"", b"\0", b"\0\0", b"a", b"a" * 5000, b"a" * 4999 + b"b"]
    assert len({first_challenge(context=context) for context in contexts}) == len(contexts)


def test_the_first_challenge_depends_on_the_format_version():
    before = first_challenge()
    with mock.patch.object(plan, "HEADER", plan.MAGIC + b"\2\0\0\0"):
        assert first_challenge(proof=verifier.HEADER + bytes(32)) != before


def test_a_chips_name_binds_nothing():
    assert first_challenge(system=with_step(name="other")) == first_challenge()


def test_the_next_challenge_depends_on_both_ends_of_every_message():
    cheater = Cheater(Forger(chain(system=DEEP_CHAIN)))
    proof = cheater.run() + b"\0"
    honest = challenges(DEEP_CHAIN, proof=proof)
    before_proof = len(plan.preamble(DEEP_CHAIN, STATEMENT_BYTES, b""))
    ends = itertools.accumulate(map(len, cheater.sent.values()), initial=len(plan.HEADER))
    names = message_names(DEEP_CHAIN)
    for number, (name, (start, stop)) in enumerate(
        zip(names, itertools.pairwise(ends), strict=True)
    ):
        following = next(i for i, (seen, _) in enumerate(honest) if seen > before_proof + number)
        for at in (start, stop - 1):
            changed = proof[:at] + bytes([proof[at] ^ 1]) + proof[at + 1 :]
            drawn = challenges(DEEP_CHAIN, proof=changed)
            assert drawn[:following] == honest[:following], name
            # These are checked before the next challenge, and the verifier stops there.
            stopped = len(drawn) == following and name.startswith(("tail", "nonce", "lea", "sib"))
            assert stopped or drawn[following] != honest[following], name


def test_the_queries_are_drawn_after_all_that_they_test():
    cheater = Cheater(Forger(chain(system=DEEP_CHAIN)))
    cheater.run()
    order = list(cheater.sent)
    start = order.index("e")
    assert order[start : start + 5] == ["e", "mu and sigma", "tail", "root 1", "nonce 0"]
    assert [len(cheater.drawn[name]) for name in order[start : start + 5]] == [1, 1, 0, 0, 1]


def test_different_sequences_of_calls_give_different_challenges():
    def after(*calls):
        transcript = Transcript()
        for call in calls:
            transcript.absorb(call) if isinstance(call, bytes) else transcript.squeeze(call)
        return transcript.squeeze(16)

    sequences = [
        (),
        (b"",),
        (0,),
        (16,),
        (32,),
        (16, 16),
        (b"ab",),
        (b"a", b"b"),
        (b"aMb",),
        (b"ab", b""),
        (b"a", 16, b"b"),
        (b"a", b"b", 16),
    ]
    assert len({after(*calls) for calls in sequences}) == len(sequences)
