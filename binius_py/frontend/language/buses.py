"""Rows that one chip hands to another, in an order that stays private."""

from typing import Any

from binius_py.core.errors import CircuitError
from binius_py.frontend.gadgets import buses, orders
from binius_py.frontend.language.emptiness import no_words
from binius_py.frontend.language.functions import require_message
from binius_py.frontend.language.words import as_words
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.tracing.calls import CircuitScope, circuit_scope
from binius_py.frontend.tracing.symbols import Tally


class Bus:
    """Asserts that, by the end of the circuit, each row has been taken as often as it was given.

    The prover looks for a row with no partner by sorting them all. With `precheck=False` it saves
    that work, and such a row gives a proof that `verify` refuses, in place of Unsatisfied.
    """

    def __init__(self, message: str = "a bus does not balance", *, precheck: bool = True) -> None:
        require_message(message)
        self._scope, self._message, self._precheck = _outermost(), message, precheck
        self._given: list[Addresses] = []
        self._taken: list[Addresses] = []
        self._row: tuple[Any, ...] = ()
        if not isinstance(self._scope, Tally):
            self._scope.trace.conclusions[self] = self._prove

    def give(self, rows: Any) -> None:
        """The first axis is the rows. All of a bus's rows have one type and one shape."""
        self._given.append(self._checked(rows))

    def take(self, rows: Any) -> None:
        self._taken.append(self._checked(rows))

    def _checked(self, rows: Any) -> Addresses:
        scope, rows = _outermost(), as_words(rows)
        if scope is not self._scope:
            raise CircuitError("a Bus works only in the circuit that made it")
        if not rows.ndim:
            raise CircuitError("a Bus needs an axis of rows; for one word, write x[None]")
        if not rows.size:
            raise no_words("a Bus", rows.shape)
        self._row = self._row or (rows.word, rows.shape[1:])
        if self._row != (rows.word, rows.shape[1:]):
            raise CircuitError(
                f"this Bus has {self._row[0].name} rows of shape {self._row[1]}, not "
                f"{rows.word.name} rows of shape {rows.shape[1:]}"
            )
        scope.trace.marks.checked |= rows._marks
        data = rows._in(scope)
        if isinstance(scope, Tally):
            scope.gadget(("bus", rows.shape), (), [data], (1,), True)
        return addresses.reshape(data, (len(rows), data.size // len(rows)))

    def _prove(self, scope: CircuitScope) -> None:
        sides = self._given, self._taken
        given, taken = (sum(rows.shape[0] for rows in side) for side in sides)
        if given != taken:
            raise CircuitError(f"{self._message}: {given} rows are given, and {taken} are taken")
        if not given:
            return
        if self._precheck:
            xs, ys = (addresses.index(addresses.concatenate(side, 0), (None,)) for side in sides)
            orders.compare_sorted(scope, xs, ys, self._message)
        buses.balance(scope, self._row[0], *sides)


def _outermost() -> CircuitScope:
    scope = circuit_scope("a Bus")
    if scope.parent:
        raise CircuitError("a Bus does not work in a scan; return the rows from it as its `y`")
    return scope
