"""A condition that the user's code throws away unread was meant to be asserted.

One that comes with other results, as a carry does, is often of no use. So only two fates are
errors: to be the value of a whole statement, and to be all that goes to a variable that nothing
reads. A condition learns its fate when Python frees it, and the scope raises the error on closing.
"""

from typing import Any, Self

from binius_py.core.errors import CircuitError
from binius_py.frontend.language.arrays import Array
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing.callers import Instruction, caller
from binius_py.frontend.tracing.scopes import CONSTANT, Data, Scope
from binius_py.frontend.tracing.sites import show_lines


class Condition(Array):
    __slots__ = ("_unread_from",)

    _unread_from: Instruction | None  # where it was made, until something reads it

    def __init__(self, values: Any) -> None:
        self._unread_from = None
        super().__init__(values)

    @classmethod
    def _wrap(cls, data: Data, scope: Scope, marks: int = 0) -> Self:
        condition = super()._wrap(data, scope, marks)
        condition._unread_from = None if scope is CONSTANT else caller()
        return condition

    def _like(self, data: Data) -> Self:
        self._unread_from = None
        return super()._like(data)

    def _in(self, scope: Scope) -> Data:
        self._unread_from = None
        return super()._in(scope)

    def _spread(self, scope: Scope, shape: Shape) -> Data:
        self._unread_from = None
        return super()._spread(scope, shape)

    def __del__(self) -> None:
        made = self._unread_from
        if made is None or (now := caller()) is None or now == made:
            return  # which includes one that a library function made and dropped
        dropped = now if now.discards() else made if made.fills_unread_variable() else None
        if dropped and not self._scope.mistake:
            self._scope.mistake = CircuitError(
                f"the condition at {show_lines(dropped.lines)} is computed and then dropped; pass "
                "it to assert_true, or assign it to _ if it need not hold"
            )
