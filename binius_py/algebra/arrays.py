"""Users' arrays of field elements: checks them, and moves them to and from a backend."""

import math
import operator
import sys
from types import ModuleType
from typing import Any

import numpy as np

from binius_py.backends import get_card, get_transforms, gpu_available
from binius_py.core.backend import Array
from binius_py.core.domains import Field
from binius_py.core.errors import InputError
from binius_py.core.values import on_device, written

GPU_WORTHY_BYTES = 16 << 20
"""From this size of result, "auto" sends NumPy arrays to a GPU."""


def is_cupy(array: Any) -> bool:
    cupy = sys.modules.get("cupy")
    return cupy is not None and isinstance(array, cupy.ndarray)


def library_of(array: Array) -> ModuleType:
    return sys.modules["cupy"] if is_cupy(array) else np


def read_integer(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be an integer, not {type(value).__name__}") from None


def read_python_ints(values: Any, bits: int, name: str) -> Array:
    """Nested sequences of ints under 2^bits, as an array of objects."""
    objects = np.array(values, dtype=object)
    ints = [read_integer(value, f"each entry of {name}") for value in objects.flat]
    if any(value >> bits for value in ints):
        raise _out_of_range(name, bits)
    return np.array(ints, dtype=object).reshape(objects.shape)


def read_elements(x: Any, field: Field, name: str) -> Array:
    """A NumPy or CuPy array of the field's dtype. It may be strided, and may be `x` itself."""
    word_bits = 8 * field.dtype.itemsize
    if not is_cupy(x) and on_device(x):
        x = written(x)
    if is_cupy(x):
        get_card().require_local(name, x)
        if not x.dtype.isnative:
            # CuPy's kernels take no notice of byte order.
            native = x.dtype.newbyteorder("=")
            x = move(x.view(native).get().byteswap(), to_gpu=True)
    elif isinstance(getattr(x, "field", None), str):
        raise InputError(f"{name} must be a plain array: pass a FieldArray's .data and .field")
    else:
        # NumPy would make floats of a list that holds both 2^63 and a negative int.
        x = np.asarray(x, dtype=None if hasattr(x, "dtype") else object)
        if x.dtype == object:
            x = read_python_ints(x, word_bits, name).astype(field.dtype)
    if x.dtype != field.dtype:
        if x.dtype.kind not in "iu":
            raise InputError(f"{name} must hold integers ({field.dtype}), not {x.dtype}")
        if x.size and (int(x.min()) < 0 or int(x.max()) >> word_bits):
            raise _out_of_range(name, word_bits)
        x = x.astype(field.dtype)
    if field.element_shape and x.shape[-1:] != field.element_shape:
        raise InputError(
            f"a {field.name} element is a last axis of two uint64, but {name} has shape {x.shape}"
        )
    return x


def _out_of_range(name: str, bits: int) -> InputError:
    return InputError(f"{name} has a value out of range: each must be in 0 .. 2^{bits} - 1")


def shape_of(array: Array, field: Field) -> tuple[int, ...]:
    """The shape, counted in elements."""
    return array.shape[:-1] if field.element_shape else array.shape


def broadcast_shapes(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(a, b)
    except ValueError:
        raise InputError(f"the shapes {a} and {b} do not broadcast together") from None


def move(array: Array, to_gpu: bool) -> Array:
    """The array on the GPU or the host, laid out for kernels. It may be the array itself."""
    if not _suits_kernels(array):
        array = array.copy(order="C")
    if is_cupy(array) == to_gpu:
        return array
    gpu = get_transforms("gpu")
    return gpu.upload(array) if to_gpu else gpu.download(array)


def _address(array: Array) -> int:
    return array.data.ptr if is_cupy(array) else array.ctypes.data


def _suits_kernels(array: Array) -> bool:
    if not is_cupy(array):
        return array.flags.c_contiguous and array.flags.aligned
    return array.flags.c_contiguous and array.data.ptr % 16 == 0


def choose_backend(name: str, nbytes: int, *operands: Any) -> str:
    if name != "auto":
        return name
    wanted = any(map(is_cupy, operands)) or (nbytes >= GPU_WORTHY_BYTES and gpu_available())
    return "gpu" if wanted else "cpu"


class ArrayCall:
    """One call of the library: where it runs, and where its result goes."""

    def __init__(
        self, field: Field, backend: str, shape: tuple[int, ...], *operands: Array, out: Any = None
    ) -> None:
        """`shape` is the result's, in elements. It is CuPy's if any operand is."""
        self.field, self._shape, self._out = field, shape, out
        self.size = math.prod(shape)
        self._result_is_out = False
        self._returns_cupy = any(map(is_cupy, operands))
        if out is not None:
            self._check_out()
        backend = choose_backend(backend, self.size * field.bits // 8, *operands, out)
        self.ops = get_transforms(backend)
        self._on_gpu = backend == "gpu"

    def _check_out(self) -> None:
        out, shape = self._out, self._shape + self.field.element_shape
        if not (is_cupy(out) or isinstance(out, np.ndarray)):
            raise InputError(f"out must be a NumPy or CuPy array, not {type(out).__name__}")
        dtype = out.dtype if is_cupy(out) else out.dtype.newbyteorder("=")
        if out.shape != shape or dtype != self.field.dtype:
            raise InputError(
                f"out must be {self.field.dtype} of shape {shape}, "
                f"not {out.dtype} of shape {out.shape}"
            )
        if is_cupy(out):
            get_card().require_local("out", out)
        elif not out.flags.writeable:
            raise InputError("out is read-only")
        self._returns_cupy = is_cupy(out)

    def reshape(self, array: Array, *shape: int) -> Array:
        shape += self.field.element_shape
        return array if array.shape == shape else array.reshape(shape)

    def load(self, array: Array, *shape: int) -> Array:
        """The backend's array, which may be the user's memory and must not be changed."""
        return self.reshape(move(array, self._on_gpu), *shape)

    def empty(self, *shape: int) -> Array:
        return self.ops.empty((*shape, *self.field.element_shape), self.field.dtype)

    def target(self, source: Array, *shape: int) -> Array:
        """Where a kernel that reads `source` should write the result: `out` itself if it can."""
        out = self._out
        if (
            out is not None
            and is_cupy(out) == self._on_gpu
            and out.dtype == self.field.dtype
            and _suits_kernels(out)
        ):
            gap = _address(out) - _address(source)
            in_place = gap == 0 and out.nbytes == source.nbytes
            if in_place or gap >= source.nbytes or -gap >= out.nbytes:
                self._result_is_out = True
                return self.reshape(out, *shape)
        return self.empty(*shape)

    def deliver(self, array: Array) -> Array:
        """The array on the side where the user wants the result."""
        return move(array, self._returns_cupy)

    def finish(self, result: Array) -> Array:
        """What the user gets."""
        if self._result_is_out:
            return self._out
        result = self.reshape(self.deliver(result), *self._shape)
        if self._out is None:
            return result
        self._out[...] = result
        return self._out

    def finish_empty(self) -> Array:
        return self.finish(np.empty(0, self.field.dtype))

    def change_basis(self, images: tuple[int, ...] | None, source: Array, target: Array) -> Array:
        """The source under an isomorphism: `target`, or the source itself if there is none."""
        if images is None:
            return source
        self.ops.linear_map(self.field, images, self.reshape(source, -1), self.reshape(target, -1))
        return target
