"""A kernel's way in from Python: a builtin function that unpacks arguments and boxes results.

It uses only CPython's stable ABI. Unlike numba's own wrapper it needs no numba to load, and takes
128-bit ints and any contiguous buffer, with no dispatch on types.
"""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from binius_py.cpu.runtime.jit.values import (
    LANES,
    Int,
    Pointer,
    Value,
    Vec,
    builder,
    call,
    emitting,
    i8,
    i32,
    i64,
    pick,
)

_OBJECT = i8.as_pointer()
_NULL = _OBJECT(None)
_BUFFER = ir.ArrayType(_OBJECT, 10)  # a Py_buffer, whose first field is the data
_METH_FASTCALL = 0x80

PYTHON_API = {
    "PyBuffer_Release": ir.VoidType(),
    "PyErr_BadArgument": i32,
    "PyErr_Occurred": _OBJECT,
    "PyEval_RestoreThread": ir.VoidType(),
    "PyEval_SaveThread": _OBJECT,
    "PyLong_AsLongLong": i64,
    "PyLong_AsUnsignedLongLongMask": i64,
    "PyLong_FromLongLong": _OBJECT,
    "PyLong_FromUnsignedLongLong": _OBJECT,
    "PyNumber_Lshift": _OBJECT,
    "PyNumber_Or": _OBJECT,
    "PyNumber_Rshift": _OBJECT,
    "PyObject_GetBuffer": i32,
    "PyTuple_New": _OBJECT,
    "PyTuple_SetItem": i32,
    "Py_BuildValue": _OBJECT,
    "Py_DecRef": ir.VoidType(),
}
"""The functions that entries call, and their result types."""


def define_entry(
    module: Any,
    symbol: str,
    parameters: Sequence[type[Value]],
    body: Callable[..., Any],
) -> None:
    """`body` emits the work on the arguments. It gives None, an Int, a Vec or a tuple of them.

    The work runs without the GIL, unless the builtin has a `__self__`.
    """
    signature = ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT.as_pointer(), i64])
    function = ir.Function(module, signature, symbol)
    function.attributes.add("nounwind")
    brief, objects, count = function.args
    code = ir.IRBuilder(function.append_basic_block())
    with emitting(code):
        view = code.bitcast(code.alloca(_BUFFER), _OBJECT.as_pointer())
        thread = code.alloca(_OBJECT)
        with code.if_then(code.icmp_signed("!=", count, i64(len(parameters))), likely=False):
            _python("PyErr_BadArgument")
            code.ret(_NULL)
        arguments = [
            _unbox(kind, code.load(code.gep(objects, [i64(index)])), view)
            for index, kind in enumerate(parameters)
        ]
        _fail_if(code.icmp_unsigned("!=", _python("PyErr_Occurred"), _NULL))
        releases = code.icmp_unsigned("==", brief, _NULL)
        with code.if_then(releases):
            code.store(_python("PyEval_SaveThread"), thread)
        result = body(*arguments)
        with code.if_then(releases):
            _python("PyEval_RestoreThread", code.load(thread))
        code.ret(_box(result))


def _python(name: str, *args: Any) -> Any:
    return call(name, PYTHON_API[name], *args)


def _fail_if(condition: Any) -> None:
    with builder().if_then(condition, likely=False):
        builder().ret(_NULL)


def _checked(result: Any) -> Any:
    _fail_if(builder().icmp_unsigned("==", result, _NULL))
    return result


def _sixty_four() -> Any:
    """A borrowed reference: CPython never frees its small ints."""
    number = _python("PyLong_FromLongLong", i64(64))
    _python("Py_DecRef", number)
    return number


def _unbox(kind: type[Value], argument: Any, view: Any) -> Value:
    code = builder()
    if issubclass(kind, Pointer):
        status = _python("PyObject_GetBuffer", argument, view, i32(0))
        _fail_if(code.icmp_signed("!=", status, i32(0)))
        data = code.load(view)
        # The caller's reference keeps the memory alive.
        _python("PyBuffer_Release", view)
        return kind(data)
    if kind is Int:
        return Int(_python("PyLong_AsLongLong", argument))
    high = _checked(_python("PyNumber_Rshift", argument, _sixty_four()))
    element = ir.VectorType(i64, 2)(None)
    for index, half in enumerate((argument, high)):
        word = _python("PyLong_AsUnsignedLongLongMask", half)
        element = code.insert_element(element, word, i32(index))
    _python("Py_DecRef", high)
    return Vec(pick(element, element, [0, 1] * LANES))


def _box(result: Any) -> Any:
    code = builder()
    if result is None:
        empty_format = code.alloca(i8)
        code.store(i8(0), empty_format)
        return _python("Py_BuildValue", empty_format)
    if isinstance(result, Int):
        return _checked(_python("PyLong_FromLongLong", result.value))
    if isinstance(result, Vec):
        halves = [code.extract_element(result.value, i32(index)) for index in range(2)]
        low, high = (_checked(_python("PyLong_FromUnsignedLongLong", half)) for half in halves)
        shifted = _checked(_python("PyNumber_Lshift", high, _sixty_four()))
        number = _python("PyNumber_Or", shifted, low)
        for temporary in (low, high, shifted):
            _python("Py_DecRef", temporary)
        return _checked(number)
    items = _checked(_python("PyTuple_New", i64(len(result))))
    for index, item in enumerate(result):
        _python("PyTuple_SetItem", items, i64(index), _box(item))
    return items


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def as_builtin(name: str, address: int, brief: bool) -> Callable[..., Any]:
    """The entry at an address. The function owns its definition, as its `__module__`."""
    definition = _MethodDef(name.encode(), address, _METH_FASTCALL, None)
    prototype = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_void_p, ctypes.py_object
    )
    create = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    return create(ctypes.addressof(definition), id(True) if brief else None, definition)
