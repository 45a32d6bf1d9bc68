"""Has numba type kernels and helpers and lower them to LLVM IR, which `native` takes from there."""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, get_type_hints

from llvmlite import ir
from numba.core import cgutils, compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from binius_py.cpu.runtime.jit.entry import define_entry
from binius_py.cpu.runtime.jit.values import Int, Value, builder, emitting, i64


class ValueType(types.Type):
    """numba's type for a vector or a pointer."""

    def __init__(self, kind: type[Value]) -> None:
        self.kind = kind
        super().__init__(kind.__name__)


@register_model(ValueType)
class ValueModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: ValueType) -> None:
        super().__init__(manager, numba_type, numba_type.kind.llvm_type)


class Modules(JITCodeLibrary):
    """A code library that only collects IR. numba's would optimise and assemble every helper."""

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.texts: dict[str, None] = {}

    def add_ir_module(self, module: Any) -> None:
        self.texts[cgutils.normalize_ir_text(str(module))] = None

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, Modules):
            self.texts |= library.texts
        else:
            self.texts[str(library._get_module_for_linking())] = None


def lower_kernel(function: Callable[..., Any], symbol: str) -> list[Any]:
    kinds, body, texts = lower_function(function)
    module = ir.Module()
    define_entry(module, symbol, kinds, body)
    return [*texts, module]


def lower_function(
    function: Callable[..., Any],
) -> tuple[list[type[Value]], Callable[..., Any], list[str]]:
    """Its parameters' kinds, what emits a call to it, and the modules that such a call needs."""
    hints = get_type_hints(function)
    kinds = [Int if hint is int else hint for name, hint in hints.items() if name != "return"]
    lowered = _lower(function, tuple(map(_type_of_kind, kinds)))
    context, signature = cpu_target.target_context, lowered.signature

    def body(*arguments: Value) -> Any:
        values = [argument.value for argument in arguments]
        _, result = context.call_internal_no_propagate(builder(), lowered.fndesc, signature, values)
        return _wrap(signature.return_type, result)

    return kinds, body, list(lowered.library.texts)


@cache
def _lower(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline, flags.nrt, flags.error_model = True, False, "numpy"
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = Modules(function.__name__)
    return compiler.compile_extra(*contexts, function, arguments, None, flags, {}, library)


def helper_type(function: Callable[..., Any]) -> Any:
    def signature_of(arguments: tuple[Any, ...]) -> Any:
        return _lower(function, tuple(map(types.unliteral, arguments))).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def emit(context: Any, code: Any, signature: Any, values: Sequence[Any]) -> Any:
        lowered = _lower(function, signature.args)
        context.add_linking_libs([lowered.library])
        return context.call_internal_no_propagate(code, lowered.fndesc, signature, values)[1]

    return types.Function(_template(function, signature_of))


def unrolled_type(function: Callable[..., Any]) -> Any:
    lower_builtin(function, types.VarArg(types.Any))(_emitter(function))
    return types.Function(_template(function, lambda arguments: _trace(function, arguments)))


def _template(function: Callable[..., Any], signature_of: Callable[[Any], Any]) -> Any:
    class Template(AbstractTemplate):
        key = staticmethod(function)
        prefer_literal = True

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            return None if keywords else signature_of(tuple(arguments))

    return Template


@cache
def _trace(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """An unrolled function's signature, from a run whose code is thrown away."""
    llvm_types = map(cpu_target.target_context.get_value_type, arguments)
    draft = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), list(llvm_types)), "draft")
    with emitting(ir.IRBuilder(draft.append_basic_block())):
        return _type_of(function(*map(_wrap, arguments, draft.args)))(*arguments)


def _emitter(function: Callable[..., Any]) -> Callable[..., Any]:
    def emit(context: Any, code: Any, signature: Any, values: Sequence[Any]) -> Any:
        with emitting(code):
            return _unwrap(function(*map(_wrap, signature.args, values)))

    return emit


def _type_of_kind(kind: type[Value]) -> Any:
    return types.int64 if kind is Int else ValueType(kind)


def _type_of(result: Any) -> Any:
    if result is None:
        return types.none
    if isinstance(result, list | tuple):
        return types.BaseTuple.from_types([_type_of(item) for item in result])
    return _type_of_kind(Int if isinstance(result, int) else type(result))


def _wrap(numba_type: Any, value: Any) -> Any:
    if isinstance(numba_type, types.Literal):
        return numba_type.literal_value
    if isinstance(numba_type, ValueType):
        return numba_type.kind(value)
    if isinstance(numba_type, types.BaseTuple):
        return tuple(
            map(_wrap, numba_type, cgutils.unpack_tuple(builder(), value, len(numba_type)))
        )
    if isinstance(numba_type, types.Integer | types.Boolean):
        return Int(cpu_target.target_context.cast(builder(), value, numba_type, types.int64))
    if numba_type == types.none:
        return None
    raise TypeError(f"compiled code has no values of type {numba_type}")


def _unwrap(result: Any) -> Any:
    context = cpu_target.target_context
    if result is None:
        return context.get_dummy_value()
    if isinstance(result, list | tuple):
        return context.make_tuple(builder(), _type_of(result), [_unwrap(item) for item in result])
    return i64(result) if isinstance(result, int) else result.value


def _register_operator(function: Callable[..., Any]) -> None:
    def signature_of(arguments: tuple[Any, ...]) -> Any:
        if not isinstance(arguments[0], ValueType):
            return None
        return _trace(function, tuple(map(types.unliteral, arguments)))

    infer_global(function)(_template(function, signature_of))
    lower_builtin(function, ValueType, types.VarArg(types.Any))(_emitter(function))


for _name in ("add", "iadd", "and_", "iand", "or_", "ior", "xor", "ixor", "invert"):
    _register_operator(getattr(operator, _name))
_register_operator(operator.getitem)
_register_operator(operator.setitem)
