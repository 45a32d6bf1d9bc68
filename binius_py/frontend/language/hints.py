"""Values that the prover computes, in plain Python or by a chip, and that assertions then check."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from binius_py.core import limits
from binius_py.core.errors import CircuitError
from binius_py.frontend.language import trees
from binius_py.frontend.language.arrays import first_array, marks_of, word_type
from binius_py.frontend.language.chips import ChipFunction
from binius_py.frontend.language.shapes import as_shape
from binius_py.frontend.language.words import Words, as_words
from binius_py.frontend.tracing.calls import circuit_scope
from binius_py.frontend.tracing.host import Hint, HostFunction
from binius_py.frontend.tracing.marks import NOT_CONSTANT
from binius_py.frontend.tracing.scopes import ChipScope, current
from binius_py.frontend.tracing.sites import locate
from binius_py.frontend.tracing.symbols import Tally


def hint(
    function: Callable[..., Any],
    *args: Any,
    dtype: Any = None,
    shape: Any = (),
    batched: bool = False,
) -> Any:
    """Words that `function(*args)` gives when proving. Only assertions constrain them.

    A chip is called as it always is, but is only run: at compiled speed, and with no committed
    bits. It needs no other option.

    To any other function, words arrive as NumPy arrays, and anything else as it is. For several
    results, `dtype` and `shape` are tuples with an entry for each. In a chip or a scan the function
    is called for each row or step. With `batched`, words come and go with one more leading axis,
    and one call serves all the rows that are ready.
    """
    if isinstance(function, ChipFunction):
        if dtype is not None or shape != () or batched:
            raise CircuitError(
                f"chip {function.name} gives its own types and shapes; write hint(chip, *arguments)"
            )
        return _by_chip(function, args)
    if dtype is None:
        raise CircuitError("a hint that is not a chip needs its result's type, as in dtype=u32")
    several = isinstance(dtype, tuple | list)
    dtypes = [word_type(each) for each in (dtype if several else [dtype])]
    shapes = [shape] * len(dtypes) if not several or shape == () else shape
    if not isinstance(shapes, Sequence) or len(shapes) != len(dtypes):
        raise CircuitError(f"a hint with {len(dtypes)} results needs a tuple of as many shapes")
    shapes = [as_shape(each) for each in shapes]
    words: dict[int, Words] = {
        i: as_words(arg) for i, arg in enumerate(args) if first_array([arg]) is not None
    }
    plain = [None if i in words else arg for i, arg in enumerate(args)]

    def run(*arrays: Any) -> Sequence[Any]:
        values = dict(zip(words, arrays, strict=True))
        result = function(*(values.get(i, arg) for i, arg in enumerate(plain)))
        return result if several else [result]

    scope, count = current(), sum(map(math.prod, shapes))
    if isinstance(scope, ChipScope):
        limits.check(count, scope.node_limit, "words in one chip")
    if count:
        arguments = [(x.word, x.shape) for x in words.values()]
        specs = [(each.word, size) for each, size in zip(dtypes, shapes, strict=True)]
        host = HostFunction(run, arguments, specs, batched, locate(""))
        outputs = scope.hint(host, [x._in(scope) for x in words.values()])
        results = [
            t._wrap(data, scope, mark) for t, (data, mark) in zip(dtypes, outputs, strict=True)
        ]
    else:
        results = [
            each._empty(size, marks_of([*words.values()]))
            for each, size in zip(dtypes, shapes, strict=True)
        ]
    return tuple(results) if several else results[0]


def _by_chip(chip: ChipFunction[Any], args: Sequence[Any]) -> Any:
    scope = current()
    if isinstance(scope, ChipScope):
        builder, first = scope.builder, len(scope.builder.hints)
        outer, scope.graph.assertions = scope.graph.assertions, {}
        leaves, outline = trees.flatten(chip(*args))
        checks, scope.graph.assertions = scope.graph.assertions, outer
        builder.hints[first:] = [each._replace(inner=True) for each in builder.hints[first:]]
        nodes = builder.hint(_spec(leaves), [x._in(scope) for x in leaves], checks)
        outputs: list[tuple[Any, int]] = [(data, NOT_CONSTANT) for data in nodes]
    else:
        scope = circuit_scope("a hint")
        with scope.unproved():
            leaves, outline = trees.flatten(chip(*args))
        made, spec = [x._in(scope) for x in leaves], _spec(leaves)
        if isinstance(scope, Tally):
            outputs = scope.hint(Hint(spec.results, spec.results, spec.site), made)
        else:
            outputs = [(x, scope.trace.marks.new_hint(spec, i, x)) for i, x in enumerate(made)]
    results = (
        x._wrap(data, scope, mark) if x.size else x
        for x, (data, mark) in zip(leaves, outputs, strict=True)
    )
    return trees.unflatten(outline, results)


def _spec(results: list[Words]) -> Hint:
    return Hint((), [(x.word, x.shape) for x in results], locate(""))
