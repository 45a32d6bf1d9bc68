"""Memory. An index counts the pointer's own items, and only `stream` needs alignment."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from binius_py.cpu.runtime.jit import unrolled
from binius_py.cpu.runtime.jit.forms import current_form
from binius_py.cpu.runtime.jit.values import (
    I64,
    LANES,
    U8,
    U16,
    U32,
    VECTOR_BYTES,
    Elems,
    Index,
    Int,
    Pointer,
    Vec,
    Vecs,
    builder,
    call,
    i8,
    i32,
    i64,
    integer,
    pick,
)
from binius_py.cpu.runtime.simd.words import constant, shuffle, splat, zero

_VOID = ir.VoidType()
_FALSE = ir.IntType(1)(0)


def _cast_to(kind: type[Pointer]) -> Callable[..., Any]:
    @unrolled
    def cast(source: Pointer | Index) -> Pointer:
        """From another pointer, or from an address."""
        if isinstance(source, Pointer):
            return kind(source.value)
        return kind(builder().inttoptr(integer(source), kind.llvm_type))

    return cast


as_u8, as_u16, as_u32, as_i64, as_elems, as_vecs = map(_cast_to, (U8, U16, U32, I64, Elems, Vecs))


@unrolled
def scratch(vectors: int) -> Vecs:
    """A constant number of vectors on the stack, which last until the calling function returns."""
    with builder().goto_entry_block():
        space = builder().alloca(ir.ArrayType(Vec.llvm_type, vectors))
    space.align = VECTOR_BYTES
    return Vecs(builder().bitcast(space, Vecs.llvm_type))


@unrolled
def aligned(start: Pointer) -> Pointer:
    """The first multiple of 64 bytes from here. Vectors that straddle cache lines are slow."""
    address = Int(builder().ptrtoint(start.value, i64))
    return type(start)((as_u8(start) + (0 - address & VECTOR_BYTES - 1)).value)


@unrolled
def load(source: Pointer, index: Index) -> Vec:
    return as_vecs(source + index)[0]


@unrolled
def store(target: Pointer, index: Index, value: Vec) -> None:
    as_vecs(target + index)[0] = value


@unrolled
def store_vectors(target: Vecs, values: Sequence[Vec]) -> None:
    for i, value in enumerate(values):
        target[i] = value


@unrolled
def load_three(source: Vecs, index: Index) -> tuple[Vec, Vec, Vec]:
    """Entry `index` of an array of unreduced products, or of factors."""
    return source[3 * index], source[3 * index + 1], source[3 * index + 2]


@unrolled
def stream(target: Pointer, index: Index, value: Vec) -> None:
    """Stores past the caches, at a multiple of 64 bytes. The kernel must end with `fence`."""
    instruction = builder().store(value.value, (target + index).to(Vec.llvm_type), VECTOR_BYTES)
    instruction.set_metadata("nontemporal", builder().module.add_metadata([i32(1)]))


@unrolled
def stream_if(far: Index, target: Pointer, index: Index, value: Vec) -> None:
    """`stream` if `far`, and else `store`."""
    with builder().if_else(builder().icmp_signed("!=", integer(far), i64(0))) as (then, otherwise):
        with then:
            stream(target, index, value)
            # Keeps LLVM from merging the two stores into a plain one.
            builder().asm(ir.FunctionType(_VOID, []), "", "", [], side_effect=True)
        with otherwise:
            store(target, index, value)


@unrolled
def fence() -> None:
    if current_form().has("avx2"):
        call("llvm.x86.sse.sfence", _VOID)
    else:
        builder().fence("seq_cst")


@unrolled
def prefetch(source: Pointer, index: Index) -> None:
    """The address need not be valid."""
    call("llvm.prefetch.p0", _VOID, (source + index).value, i32(0), i32(3), i32(1))


@unrolled
def lanes_of(mask: Index) -> Vec:
    """Lane i is all ones if bit i of the mask is set, and else zero."""
    bits = splat(mask, 64) & constant([1 << word // 2 for word in range(2 * LANES)], 64)
    chosen = builder().icmp_unsigned("!=", bits.value, zero().value)
    return Vec(builder().sext(chosen, Vec.llvm_type))


def _first_lanes(count: Index) -> Any:
    lanes = constant([word // 2 for word in range(2 * LANES)], 64)
    return builder().icmp_signed("<", lanes.value, splat(count, 64).value)


@unrolled
def load_first(source: Elems, index: Index, count: Index) -> Vec:
    """Reads only the first `count` lanes, and makes the others zero. Any count will do."""
    arguments = (source + index).to(Vec.llvm_type), i32(1), _first_lanes(count), zero().value
    return Vec(call("llvm.masked.load.v8i64.p0", Vec.llvm_type, *arguments))


@unrolled
def store_first(target: Elems, index: Index, count: Index, value: Vec) -> None:
    address = (target + index).to(Vec.llvm_type)
    call("llvm.masked.store.v8i64.p0", _VOID, value.value, address, i32(1), _first_lanes(count))


@unrolled
def load_lanes(source: Elems, index: Index, stride: Index) -> Vec:
    """Lane k is element index + k·stride."""
    a, b, c, d = (source[index + k * stride] for k in range(LANES))
    low, high = shuffle(a, b, [0, 5, 2, 3], 128), shuffle(c, d, [0, 1, 2, 7], 128)
    return shuffle(low, high, [0, 1, 6, 7], 128)


@unrolled
def store_lanes(target: Elems, index: Index, stride: Index, value: Vec) -> None:
    for k in range(LANES):
        lane = pick(value.value, value.value, [2 * k, 2 * k + 1])
        builder().store(lane, (target + (index + k * stride)).to(ir.VectorType(i64, 2)), align=1)


@unrolled
def copy_bytes(target: Pointer, source: Pointer, count: Index) -> None:
    call("llvm.memmove.p0.p0.i64", _VOID, target.value, source.value, integer(count), _FALSE)


@unrolled
def zero_bytes(target: Pointer, count: Index) -> None:
    call("llvm.memset.p0.i64", _VOID, target.value, i8(0), integer(count), _FALSE)
