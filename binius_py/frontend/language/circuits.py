"""The `circuit` decorator: from a function, shapes and constants to a compiled system."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, overload

from binius_py.core import limits
from binius_py.core.chip import byte_size
from binius_py.core.definition import Definition, Parameter, single_words
from binius_py.core.errors import CircuitError, InputError, OutOfMemory, TooLarge
from binius_py.core.schedule import Step
from binius_py.core.system import NEWEST_VERSION, STATEMENT, Interface, Slot, System
from binius_py.core.word_types import WordType
from binius_py.frontend.language.annotations import declared, read_signature
from binius_py.frontend.language.arrays import CLASSES, apply
from binius_py.frontend.language.batches import why_not_a_batch
from binius_py.frontend.language.caches import TraceCache
from binius_py.frontend.language.emptiness import NoWords
from binius_py.frontend.language.specs import Constants, specify
from binius_py.frontend.language.words import as_words
from binius_py.frontend.linking.addresses import map_of
from binius_py.frontend.linking.compiled import Compiled
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing import gates
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.scopes import entered
from binius_py.frontend.tracing.trace import Kind, Trace
from binius_py.frontend.tracing.versions import tracing_for

_CACHED = 16  # compiled specs of one circuit

SHOW_VALUES = "show_values"
"""A parameter of `prepare` or `simulate` with this name gets the caller's option."""


class Circuit(Definition):
    """A function to prove. Inside another circuit it is a plain function."""

    portable = False
    """Whether a worker process may run it: its pickle holds no code or state of a user's."""

    def __init__(
        self,
        function: Callable[..., Any],
        demands: Iterable[str] = (),
        batch: bool = False,
        prepare: Callable[..., Any] | None = None,
        simulate: Callable[..., Any] | None = None,
    ) -> None:
        functools.update_wrapper(self, function)
        self.function, self.name = function, function.__name__
        self.prepare, self.simulate = prepare, simulate
        self.parameters = self.arguments = self._parameters(function)
        if given := [p for p in self.parameters if p.kind != "constant" and p.default is not None]:
            what = f"parameter {given[0].name} of circuit {self.name}"
            raise CircuitError(f"{what} is an input, so it cannot have a default")
        if prepare:
            self.arguments = self._parameters(prepare, but=SHOW_VALUES)
            if batch:
                raise CircuitError(f"circuit {self.name} cannot both be a batch and have `prepare`")
        self.demands = (demands,) if isinstance(demands, str) else tuple(demands)
        self.batch = batch
        self._compiled = TraceCache(function, self._trace, _CACHED)
        self._batches = TraceCache(function, self._why_not_a_batch, _CACHED)

    def _parameters(self, function: Callable[..., Any], but: str = "") -> tuple[Parameter, ...]:
        return tuple(
            self._parameter(p.name, p.annotation, None if p.default is p.empty else p.default)
            for p in read_signature(function).parameters.values()
            if p.name != but
        )

    def _parameter(self, name: str, annotation: Any, default: Any) -> Parameter:
        what = f"parameter {name} of circuit {self.name}"
        if annotation is int:
            return Parameter(name, "constant", default=default)
        words = declared(annotation, what)
        if words is None or words.visibility is None:
            raise CircuitError(f"{what} must be annotated Private[u8], Public[u32] or such, or int")
        width, signed = words.dtype.word
        return Parameter(name, words.visibility, width, words.shape, default, signed)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.function, self.demands, self.batch, self.prepare, self.simulate)

    def __repr__(self) -> str:
        return f"<circuit {self.name}>"

    def __call__(self, *args: Any, **named: Any) -> Any:
        return self.function(*args, **named)

    def system(
        self,
        shapes: Mapping[str, Shape],
        constants: Mapping[str, int],
        version: int = NEWEST_VERSION,
    ) -> System:
        with tracing_for(version):
            compiled = self.compile(shapes, constants)
        private, public, outputs, _ = compiled.interface
        if version == 1 and any(slot.signed for slot in private + public + outputs):
            raise InputError(f"format version 1 has no signed types, and {self.name} uses them")
        return compiled.system_in(version)

    def check_batch(self, shapes: Mapping[str, Shape], constants: Mapping[str, int]) -> None:
        if not self.batch:
            raise InputError(
                f"circuit {self.name} cannot be cut into parts, since it is not declared a batch; "
                "if the first axis of every input and output is independent rows, write "
                "@bn.circuit(batch=True)"
            )
        slots, values = specify(self, shapes, constants, batch=True)
        with self._explaining(slots, values):
            reason = self._batches.get(slots, values).value
        if reason:
            raise InputError(f"circuit {self.name} cannot be cut into parts: {reason}")

    def compile(self, shapes: Mapping[str, Shape], constants: Mapping[str, int]) -> Compiled:
        """Cached. A shape that the annotation fixes, or a constant's default, may be left out."""
        slots, values = specify(self, shapes, constants)
        with self._explaining(slots, values):
            return self._compiled.get(slots, values).value

    @contextmanager
    def _explaining(self, slots: tuple[Slot, ...], values: Constants) -> Iterator[None]:
        """Adds to an error what only the circuit knows of its cause."""
        try:
            yield
        except NoWords as error:
            if empty := next((slot.name for slot in slots if 0 in slot.shape), None):
                error.args = (f"input {empty} is empty, and {error}",)
            raise
        except TooLarge as error:
            large, shift = _large(values), limits.LARGE_CONSTANT_SHIFT
            lowered = tuple(f" {limit >> shift:,}" for limit in (limits.CALLS, limits.NODES))
            if large and str(error).endswith(lowered):
                raise TooLarge(
                    f"{error}. That is 1/{1 << shift} of the usual limit, since the constant "
                    f"{large} is over {limits.CALLS:,}: if it counts a loop, use scan, and if not, "
                    "make it a public input"
                ) from None
            raise
        except MemoryError:
            raise OutOfMemory(
                f"there is not enough memory to trace {self.name} at this size"
            ) from None

    def _why_not_a_batch(self, slots: tuple[Slot, ...], constants: Constants) -> str | None:
        return why_not_a_batch(
            lambda inputs: self._run(inputs | dict(constants)), slots, lambda: _new_trace(constants)
        )

    def _run(self, arguments: dict[str, Any]) -> Mapping[str, Any]:
        result = self.function(**arguments)
        result = {} if result is None else result
        if not isinstance(result, Mapping) or not all(isinstance(name, str) for name in result):
            raise CircuitError(f'{self.name} must return nothing, or a dict like {{"out": words}}')
        return result

    def _trace(self, slots: tuple[Slot, ...], constants: Constants) -> Compiled:
        trace = _new_trace(constants)
        scope = CircuitScope(trace)
        hidden = [p.name for p in self.parameters if p.kind == "private"]
        private = {name: trace.new_buffer(Kind.SECRET) for name in hidden}
        arguments: dict[str, Any] = dict(constants)
        patterns = {p.name: p.shape for p in self.parameters} | single_words(self.parameters)
        for name, width, shape, signed in slots:
            data = scope.fresh(private.get(name, STATEMENT), (*shape, byte_size(width)))
            mark = trace.marks.new()
            arguments[name] = CLASSES[WordType(width, signed)]._wrap(data, scope, mark)
            scope.free_marks |= mark if shape != patterns[name] else 0
        with entered(scope):
            outputs = self._publish(scope, self._run(arguments))
        trace.marks.require_checked()
        scope.conclude()
        interface = Interface(
            tuple(slot for slot in slots if slot.name in private),
            tuple(slot for slot in slots if slot.name not in private),
            outputs,
            constants,
        )
        emptied = any(0 in slot.shape for slot in slots) and not scope.recording.steps
        if emptied and outputs and not any(slot.nbytes for slot in outputs):
            raise NoWords(
                f"{self.name} has no words to check or to state; if that is meant, return outputs "
                "only under `if len(x):`"
            )
        stated = {slot.name for slot in interface.public + outputs} | dict(constants).keys()
        for name in self.demands:
            if name not in stated:
                raise CircuitError(
                    f"{self.name} has no constant, public input or output {name!r} to demand"
                )
        return Compiled(trace, scope.recording, interface, private)

    def _publish(self, scope: CircuitScope, result: Mapping[str, Any]) -> tuple[Slot, ...]:
        trace, slots = scope.trace, []
        first = trace.stores[STATEMENT].size
        for name, value in result.items():
            if any(name == p.name and p.kind != "private" for p in self.parameters):
                raise CircuitError(f"output {name!r} of {self.name} has a public parameter's name")
            words = as_words(value)
            trace.marks.published |= words._marks
            slots.append(Slot(name, words.width, words.shape, words.signed))
            start = scope.allocate(STATEMENT, slots[-1].nbytes)
            kinds = {trace.stores[b].kind for b in trace.buffers_under(map_of(words._in(scope)))}
            if not kinds <= {Kind.PROVED, Kind.ALIAS}:  # a link must have a chip at one end
                (words,) = apply(gates.identity, (words,), (type(words),))
            data = words._in(scope)
            scope.send(data, data.shape, STATEMENT, start)
        if trace.stores[STATEMENT].size > first:
            scope.recording.steps.append(Step(STATEMENT, first, trace.stores[STATEMENT].size))
        return tuple(slots)


def _large(constants: Constants) -> str | None:
    """A constant that no Python loop could count to."""
    return next((name for name, value in constants if abs(value) > limits.CALLS), None)


def _new_trace(constants: Constants) -> Trace:
    return Trace(limits.LARGE_CONSTANT_SHIFT if _large(constants) else 0)


@overload
def circuit(function: Callable[..., Any], /) -> Circuit: ...
@overload
def circuit(
    *,
    demand: Iterable[str] = (),
    batch: bool = False,
    prepare: Callable[..., Any] | None = None,
    simulate: Callable[..., Any] | None = None,
) -> Callable[[Callable[..., Any]], Circuit]: ...
def circuit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    demand: Iterable[str] = (),
    batch: bool = False,
    prepare: Callable[..., Any] | None = None,
    simulate: Callable[..., Any] | None = None,
) -> Any:
    """Makes a function into a circuit to prove. What it returns, a dict of words, is public.

    Each parameter is `Private[T]`, `Public[T]`, or an `int` that is fixed while tracing. `demand`
    names the constants, public inputs and outputs whose values a verifier must state. `batch`
    declares that the first axis of every input and output is independent rows, so that a job may
    be cut along it into parts.

    With `prepare`, callers give that function's parameters, and it returns the circuit's inputs.
    `simulate` takes the same, and returns the outputs for `run`. Neither is proved.
    """
    make = functools.partial(
        Circuit, demands=demand, batch=batch, prepare=prepare, simulate=simulate
    )
    return make if function is None else make(function)
