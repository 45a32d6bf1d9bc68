"""Whatever the claim or a message says, the next challenge depends on it."""

import itertools
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from binius_py.backends import get_host
from binius_py.core.chip import Op
from binius_py.core.errors import InvalidProof
from binius_py.core.system import FIRST_CHIP, STATEMENT, Link, Product
from binius_py.protocol.formats import v1, v2
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.versions import fingerprint
from binius_py.protocol.sending import ProverChannel
from tests.model.field import ints
from tests.soundness.cheating import Cheater, Forger, verify
from tests.soundness.related import RELATED, product, shuffle
from tests.soundness.systems import (
    BLOCK,
    CHAIN,
    DEEP_CHAIN,
    ROWS,
    STEP,
    TERMS,
    chain,
    levels_of,
    span,
    with_levels,
)

STATEMENT_BYTES = chain().statement


def challenges(system=CHAIN, statement=STATEMENT_BYTES, context=b"", proof=None, terms=TERMS):
    """What the real verifier draws before it stops, each with the messages that came before it."""
    drawn, absorbed, kind = [], [], (v1, v2)[terms.version - 1]
    absorb, squeeze = kind.Transcript.absorb, kind.Transcript.squeeze

    def noting_absorb(transcript, data):
        absorbed.append(len(data))
        absorb(transcript, data)

    def noting_squeeze(transcript, count):
        drawn.append((len(absorbed), squeeze(transcript, count)))
        return drawn[-1][1]

    start = kind.FORMAT.header + kind.FORMAT.write_levels(levels_of(system, terms)) + bytes(32)
    with (
        mock.patch.multiple(kind.Transcript, absorb=noting_absorb, squeeze=noting_squeeze),
        pytest.raises(InvalidProof),
    ):
        verify(system, statement, proof or start, context, terms)
    return drawn


@pytest.fixture(params=[1, 2], ids="version {}".format)
def first_challenge(request):
    return lambda **claim: challenges(**{"terms": Terms(request.param), **claim})[0][1][:16]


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
def test_the_first_challenge_depends_on_the_system(changed, first_challenge):
    """The levels are held fixed, so that they cannot stand in for the digest."""
    one, other = (with_levels(system, SAME_LEVEL) for system in (CHAIN, OTHER_SYSTEMS[changed]))
    assert first_challenge(system=one) != first_challenge(system=other)


def test_the_fingerprint_depends_on_every_shuffle_and_product():
    one, other = shuffle([0], [1, 2]), shuffle([3, 4, 6])
    (a, b, c), (d, e, f) = product([0]), product([1])
    shuffles = [
        (),
        (one,),
        (one, other),
        (other, one),
        (shuffle([0], [1, 2], [3, 4, 6]),),
        (replace(one, left=other.left),),
        (replace(one, right=other.right),),
    ]
    products = [(), *((Product(*spans),) for spans in [(a, b, c), (d, b, c), (a, e, c), (a, b, f)])]
    systems = [replace(RELATED, shuffles=each) for each in shuffles]
    systems += [replace(RELATED, products=each) for each in products]
    assert len({fingerprint(system, TERMS) for system in systems}) == len(systems)


def test_the_fingerprint_depends_on_the_first_tables():
    tables = [{}, {0: (2,)}, {0: (3,)}, {0: (2, 3)}, {0: (3, 2)}]
    systems = [replace(CHAIN, first_tables=each) for each in tables]
    assert len({fingerprint(system, TERMS) for system in systems}) == len(systems)


def test_the_first_challenge_depends_on_every_parameter(first_challenge):
    systems = [with_levels(CHAIN, level) for level in (SAME_LEVEL, *OTHER_LEVELS)]
    systems += [with_levels(CHAIN, SAME_LEVEL, (6, 4, 12, queries)) for queries in (99, 100)]
    assert len({first_challenge(system=system) for system in systems}) == len(systems)


def test_the_first_challenge_depends_on_every_byte_of_the_statement(first_challenge):
    statements = [chain(statement=1 << 8 * i).statement for i in range(len(STATEMENT_BYTES))]
    statements.append(STATEMENT_BYTES)
    assert len({first_challenge(statement=s) for s in statements}) == len(statements)


def test_the_first_challenge_depends_on_the_context(first_challenge):
    contexts = [b"", b"\0", b"\0\0", b"a", b"a" * 5000, b"a" * 4999 + b"b"]
    assert len({first_challenge(context=context) for context in contexts}) == len(contexts)


def test_the_first_challenge_depends_on_the_terms():
    system = with_levels(CHAIN, SAME_LEVEL)
    changes = (
        {},
        {"security": 101},
        {"demands": ("block",)},
        {"demands": ("state",)},
    )
    drawn = {challenges(system, terms=TERMS._replace(**change))[0][1] for change in changes}
    assert len(drawn) == len(changes)


@pytest.mark.parametrize("format", [v1.FORMAT, v2.FORMAT], ids=["version 1", "version 2"])
def test_the_transcript_starts_from_the_header(format):
    assert format.preamble(levels_of(CHAIN), bytes(32), b"", b"")[0] == format.header


def test_a_chips_name_binds_nothing(first_challenge):
    assert first_challenge(system=with_step(name="other")) == first_challenge()


@pytest.mark.parametrize("terms", [Terms(1), Terms(2)], ids=str)
def test_the_next_challenge_depends_on_both_ends_of_every_absorbed_message(terms):
    cheater = Cheater(Forger(chain(system=DEEP_CHAIN)), terms=terms)
    proof = cheater.run() + b"\0"
    honest = challenges(DEEP_CHAIN, proof=proof, terms=terms)
    ends = itertools.accumulate(map(len, cheater.sent.values()), initial=len(cheater.header))
    absorbed = 5 if terms.version == 1 else 0  # its preamble
    for name, (start, stop) in zip(cheater.sent, itertools.pairwise(ends), strict=True):
        if terms.version > 1 and name.startswith(("leaves", "siblings")):
            continue
        following = next(i for i, (seen, _) in enumerate(honest) if seen > absorbed)
        absorbed += 1
        for at in (start, stop - 1):
            changed = proof[:at] + bytes([proof[at] ^ 1]) + proof[at + 1 :]
            drawn = challenges(DEEP_CHAIN, proof=changed, terms=terms)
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
    assert [len(cheater.drawn[name]) for name in order[start : start + 4]] == [1, 1, 0, 0]


def after(format, *calls):
    transcript = format.transcript()
    for call in calls:
        transcript.absorb(call) if isinstance(call, bytes) else transcript.squeeze(call)
    return transcript.squeeze(16)


SEQUENCES = [(), (16,), (16, 16), (b"ab",), (b"a", 16, b"b"), (b"ab", 16), (b"ac", 16)]


def test_different_sequences_of_calls_give_different_challenges():
    assert len({after(v2.FORMAT, *calls) for calls in SEQUENCES}) == len(SEQUENCES)


def test_version_1_frames_each_call_too():
    sequences = [*SEQUENCES, (b"",), (0,), (32,), (b"a", b"b"), (b"aMb",), (b"ab", b"")]
    assert len({after(v1.FORMAT, *calls) for calls in sequences}) == len(sequences)


def fresh_channel():
    return ProverChannel(v2.FORMAT, v2.FORMAT.transcript(), get_host())


def test_no_coefficient_of_a_batch_is_fixed_or_shared():
    coefficients = ints(np.concatenate(fresh_channel().batches(3, 0, 4)))
    assert len({0, 1, *coefficients}) == 9


def test_queries_at_one_position_add_their_coefficients():
    first, second, third = ints(fresh_channel().batch(3))
    summed = v2.FORMAT.query_coefficients(fresh_channel(), 2, np.array([1, 0, 1]))
    assert ints(summed) == [second, first ^ third]
