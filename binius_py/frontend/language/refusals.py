"""What Python and NumPy may ask of words that tracing cannot give, and what to write instead."""

import sys
from collections.abc import Callable
from typing import Any, NoReturn

from binius_py.core.errors import CircuitError


class Refusals:
    __slots__ = ()
    __array_ufunc__ = None  # so that NumPy's operators defer to ours

    def __class_getitem__(cls, lengths: Any) -> NoReturn:
        raise CircuitError(f"a shape is written as typing.Annotated[{cls.__name__}, 20, 32]")

    def __bool__(self) -> NoReturn:
        raise CircuitError(
            "words have no value while a circuit is traced; write where(condition, x, y) for `if`, "
            "assert_true(condition) for `assert`, and & | ~ for `and`, `or` and `not`"
        )

    def __index__(self) -> NoReturn:
        raise CircuitError(
            "words have no value while a circuit is traced; make a size a parameter annotated "
            "`int`, make a table of constants indexable with u8(table), or compute in a hint"
        )

    def __array__(self, *args: Any, **options: Any) -> NoReturn:
        raise CircuitError(
            "NumPy cannot read words while a circuit is traced; make a table of constants "
            "indexable with u8(table), or compute in a hint"
        )

    def __array_function__(self, function: Callable[..., Any], *others: Any) -> NoReturn:
        name = function.__name__
        if name in getattr(sys.modules["binius_py"], "__all__", ()):
            advice = f"write bn.{name}"
        elif hasattr(self, name):
            advice = f"use the words' own .{name}"
        elif name == "dot":
            advice = "write x @ y"
        else:
            advice = "build it from operators, or compute it in a hint and assert that it is right"
        raise CircuitError(f"np.{name} cannot read words while a circuit is traced; {advice}")

    def __contains__(self, value: Any) -> NoReturn:
        raise CircuitError(
            "`in` needs values, and words have none while a circuit is traced; write "
            "(x == word).any(), or compare slices with (x[i : i + 2] == b'ab').all()"
        )

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        raise CircuitError(
            "word arrays cannot be changed; take `words = list(array)`, assign to the list, and "
            "stack(words)"
        )

    def __truediv__(self, other: Any) -> NoReturn:
        raise CircuitError("words are integers; write // or divmod")

    __rtruediv__ = __truediv__

    def __pow__(self, other: Any, modulus: Any = None) -> NoReturn:
        raise CircuitError("words have no **; write x * x for a square, and 1 << x for 2**x")

    __rpow__ = __pow__
