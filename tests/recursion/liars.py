"""A node's prover whose hints lie, and who solves for the lies that make its assertions pass."""

from functools import cache
from unittest import mock

import numpy as np

from binius_py import frontend
from binius_py.core.tails import ROUND_BYTES
from binius_py.files.tree import readings_beneath
from binius_py.recursion.node import Node, node_for
from tests.model.field import array, ints, inverse, mul
from tests.soundness.through_circuit import CHECKS, evaluate, groups_of, proved

*_, BY_MASKS, BY_OPENING = CHECKS
BY_QUOTIENT, BY_FOLDING = "a quotient is wrong", "a deferred claim is false"
BY_SETTLING = "a proof in the aggregate does not fit its key"


class Liar:
    """A *place* is a hint's number and an element of its result. `lies` has what is added there.

    `sums` and `quotients` have the first place of each such hint, in the order of the trace.
    `values` has those of the node's own values of the readings, at 100 bits.
    """

    def __init__(self, node):
        self.children, self.lies, groups = (), {}, node.groups
        self._probe, self.circuit = (self._traced(groups, probing) for probing in (True, False))
        assert self.circuit.key.fingerprint == node.key.fingerprint

        *hints, _ = enumerate(self._shapes)
        self.sums = [(number, 0) for number, shape in hints if len(shape) == 2]
        self.quotients = [(number, 0) for number, shape in hints if len(shape) == 3]
        readings = readings_beneath(groups)
        first = ROUND_BYTES // 16 * max(reading.variables for reading in readings)
        self.values = [(len(hints), first + index) for index in range(len(readings))]

    def _traced(self, groups, probing):
        hint, assert_eq, self._shapes = frontend.hint, frontend.assert_eq, []

        def lying_hint(function, *arguments, dtype, shape):
            number = len(self._shapes)
            self._shapes.append(np.atleast_1d(shape))

            def lying(*given):
                self.said = given[0].tobytes()  # the folding's hint comes last
                result = np.array(function(*given))
                data = result.reshape(-1).view(np.uint8)
                for (own, index), lie in self.lies.items():
                    if own == number:
                        data[16 * index :][:16] ^= array([lie]).view(np.uint8)[0]
                return result

            return hint(lying, *arguments, dtype=dtype, shape=shape)

        def noting_assert_eq(words, zero, failure=""):
            def note(values):
                self._errors.setdefault(failure, []).extend(ints(values))
                return values

            if failure in (BY_MASKS, BY_OPENING, BY_QUOTIENT, BY_FOLDING):
                words = words ^ hint(note, words, dtype=frontend.u64, shape=words.shape)
            assert_eq(words, zero, failure)

        asserting = noting_assert_eq if probing else assert_eq
        with mock.patch.multiple(frontend, hint=lying_hint, assert_eq=asserting):
            circuit = Node(groups)
            assert circuit.key
        return circuit

    def errors(self, lies=()):
        """By each check's name, the values that it wants to be zero, under these further lies."""
        self._errors = {}
        with mock.patch.dict(self.lies, lies):
            evaluate(self.children, self._probe)
        return self._errors

    def failing(self):
        return {check for check, errors in self.errors().items() if any(errors)}

    def solve(self, check, place, index=-1):
        """Lies at the place so that the check passes, which is affine in it."""
        error, moved = (self.errors({place: step})[check][index] for step in (0, 1))
        self.lies[place] = mul(error, inverse(error ^ moved))

    def evaluate(self):
        return evaluate(self.children, self.circuit)

    def prove(self):
        """The node's kind, its statement, and a proof that any verifier of one proof accepts."""
        return proved(*self.evaluate())


_liar_of = cache(Liar)


def liar_over(*children, groups=None):
    """With no lies yet. Tracing is slow, so there is one liar for each circuit."""
    liar = _liar_of(node_for(groups or groups_of(children)))
    liar.children, liar.lies = children, {}
    return liar
