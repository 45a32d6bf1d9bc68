"""The values of compiled code. Their classes annotate kernels, and their instances are what an
unrolled function computes on: each operation on one emits LLVM instructions.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar, Self, TypeAlias

from llvmlite import ir

VECTOR_BYTES = 64
LANES = 4
"""The field elements in a vector."""

i8, i16, i32, i64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))

_builder: ContextVar[Any] = ContextVar("builder")
_lanes = ContextVar("lanes", default=LANES)


def builder() -> Any:
    """The llvmlite builder that operations emit through."""
    return _builder.get()


@contextmanager
def emitting(target: Any) -> Iterator[None]:
    token = _builder.set(target)
    try:
        yield
    finally:
        _builder.reset(token)


@contextmanager
def narrowed(lanes: int) -> Iterator[None]:
    """Inside, a vector has only this many lanes. None passes in or out, except through memory."""
    token = _lanes.set(lanes)
    try:
        yield
    finally:
        _lanes.reset(token)


def width() -> int:
    """The bits in a vector, which are 512 unless it is `narrowed`."""
    return 128 * _lanes.get()


def vector_type(bits: int = 64) -> Any:
    return ir.VectorType(ir.IntType(bits), width() // bits)


def call(name: str, result: Any, *args: Any) -> Any:
    """Calls an LLVM intrinsic or another function by its name."""
    module = builder().module
    if name not in module.globals:
        ir.Function(module, ir.FunctionType(result, [arg.type for arg in args]), name)
    return builder().call(module.globals[name], args)


def pick(first: Any, second: Any, indices: Sequence[int]) -> Any:
    """LLVM's shuffle of two vectors."""
    mask = ir.Constant(ir.VectorType(i32, len(indices)), list(indices))
    return builder().shuffle_vector(first, second, mask)


class Value:
    llvm_type: ClassVar[Any]

    def __init__(self, value: Any) -> None:
        self.value = value

    def __bool__(self) -> bool:
        raise TypeError("an unrolled function cannot branch on a value of the running code")


def _operator(instruction: str, reflected: bool = False) -> Any:
    def emit(self: Value, other: Any) -> Value:
        operands = self.value, other.value if isinstance(other, Value) else i64(other)
        return type(self)(getattr(builder(), instruction)(*operands[:: -1 if reflected else 1]))

    return emit


class Int(Value):
    """A signed 64-bit integer that is not known until the code runs."""

    llvm_type = i64

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("mul")
    __and__ = __rand__ = _operator("and_")
    __or__ = __ror__ = _operator("or_")
    __xor__ = __rxor__ = _operator("xor")
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __lshift__, __rlshift__ = _operator("shl"), _operator("shl", reflected=True)
    __rshift__ = _operator("ashr")


Index: TypeAlias = Int | int


def integer(index: Index) -> Any:
    return index.value if isinstance(index, Int) else i64(index)


class Vec(Value):
    """512 bits: four field elements, or words of any one width. LLVM splits it to fit the form.

    A kernel's argument is a Python int, put in all four lanes. Its result is the first lane.
    """

    llvm_type = ir.VectorType(i64, 8)

    __xor__ = _operator("xor")
    __and__ = _operator("and_")
    __or__ = _operator("or_")

    def __invert__(self) -> "Vec":
        return Vec(builder().not_(self.value))

    def words(self, bits: int) -> Any:
        """The LLVM vector of words of that width."""
        return builder().bitcast(self.value, vector_type(bits))

    @classmethod
    def of(cls, words: Any) -> "Vec":
        return cls(builder().bitcast(words, vector_type()))


class Pointer(Value):
    """`p[i]` is item i, and `p + i` points to it.

    A kernel's argument is any contiguous buffer, whatever its shape and dtype.
    """

    llvm_type = i8.as_pointer()
    item_size: ClassVar[int]

    def __add__(self, index: Index) -> Self:
        return type(self)(builder().gep(self.value, [integer(index * self.item_size)]))

    def to(self, pointee: Any) -> Any:
        return builder().bitcast(self.value, pointee.as_pointer())


class _Integers(Pointer):
    def __getitem__(self, index: Index) -> Any:
        item = builder().load((self + index).to(ir.IntType(8 * self.item_size)), align=1)
        return Int(builder().zext(item, i64))

    def __setitem__(self, index: Index, value: Index) -> None:
        item = builder().trunc(integer(value), ir.IntType(8 * self.item_size))
        builder().store(item, (self + index).to(item.type), align=1)


class U8(_Integers):
    item_size = 1


class U16(_Integers):
    item_size = 2


class U32(_Integers):
    item_size = 4


class I64(_Integers):
    item_size = 8


class Elems(Pointer):
    """Field elements. Reading one puts it in all four lanes, and writing takes the first lane."""

    item_size = 16

    def __getitem__(self, index: Index) -> Vec:
        item = builder().load((self + index).to(ir.VectorType(i64, 2)), align=1)
        return Vec(pick(item, item, [0, 1] * _lanes.get()))

    def __setitem__(self, index: Index, value: Vec) -> None:
        item = pick(value.value, value.value, [0, 1])
        builder().store(item, (self + index).to(item.type), align=1)


class Vecs(Pointer):
    item_size = VECTOR_BYTES

    def __getitem__(self, index: Index) -> Vec:
        return Vec(builder().load((self + index).to(vector_type()), align=1))

    def __setitem__(self, index: Index, value: Vec) -> None:
        builder().store(value.value, (self + index).to(vector_type()), align=1)
