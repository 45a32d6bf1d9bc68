"""From the values that callers pass to arrays of words. No message quotes a value."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.core import limits
from binius_py.core.errors import BackendUnavailable, InputError
from binius_py.core.field import Array
from binius_py.core.word_types import WordType

_DLPACK_CUDA, _DLPACK_CUDA_MANAGED = 2, 13


def input_words(name: str, value: Any, word: WordType, depth: int = 0) -> npt.NDArray[Any]:
    """A C-contiguous NumPy array of that type, which may be the caller's memory."""
    if on_device(value):
        value = written(value).get()
    if isinstance(value, str):
        raise InputError(f"{name!r} is text: pass bytes, from str.encode or bytes.fromhex")
    if isinstance(value, bytes | bytearray):
        if word.width != 8:
            raise InputError(
                f"{name!r} takes {word.name} words, and bytes have no byte order: "
                "pass an array, from numpy.frombuffer"
            )
        return np.frombuffer(value, word.dtype)
    if isinstance(value, list | tuple | range | int):
        array = _from_python(name, value, word, depth)
    else:
        array = np.from_dlpack(value) if _only_dlpack(value) else np.asarray(value)
    return _in_range(name, array, word)


def as_host_words(name: str, value: Any, word: WordType) -> npt.NDArray[Any]:
    """A copy that the caller's later changes do not reach."""
    return input_words(name, value, word).copy()


def as_constant(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer):
        raise InputError(f"{name!r} must be an int, not {type(value).__name__}")
    return int(value)


def as_bytes(name: str, value: Any) -> bytes:
    if not isinstance(value, bytes | bytearray | memoryview):
        raise TypeError(f"the {name} must be bytes, not {type(value).__name__}")
    return bytes(value)


def as_mapping(name: str, value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{name} must map names to values, not be a {type(value).__name__}")
    return value


def on_device(value: Any) -> bool:
    """Managed memory counts: the host can read it, but not in order with a stream's writes."""
    kind = value.__dlpack_device__()[0] if hasattr(value, "__dlpack_device__") else None
    return kind in (_DLPACK_CUDA, _DLPACK_CUDA_MANAGED)


def written(value: Any) -> Array:
    """An array on a GPU as CuPy's, in place, once every stream of that GPU has written it."""
    try:
        import cupy
    except ImportError as error:
        raise BackendUnavailable("an array on a GPU needs CuPy: install the extra `gpu`") from error
    if not isinstance(value, cupy.ndarray):
        # The producer is told the current stream, and not all of them take a per-thread one.
        # Leaving a `with` block would not bring back a stream that was chosen by `use`.
        current = cupy.cuda.get_current_stream()
        cupy.cuda.Stream.null.use()
        try:
            value = cupy.from_dlpack(value)
        finally:
            current.use()
    if value.size:
        value.device.synchronize()  # an array does not say which stream writes it
    return value


def check_names(given: Mapping[str, Any], known: Iterable[str], what: str) -> None:
    known = list(known)
    for name in given:
        if name not in known:
            choices = ", ".join(map(repr, known)) or "nothing"
            raise InputError(f"{name!r} is not {what}; expected {choices}")


def _only_dlpack(value: Any) -> bool:
    return hasattr(value, "__dlpack__") and not hasattr(value, "__array__")


def _from_python(name: str, value: Any, word: WordType, depth: int) -> npt.NDArray[Any]:
    """As objects, since NumPy would turn a mix of large and small ints into floats."""
    if isinstance(value, int) or all(type(item) is int for item in value):
        return np.array(value, object)
    limits.check(depth + 1, limits.AXES, f"axes in {name!r}")
    rows = [input_words(name, item, word, depth + 1) for item in value]
    if len({row.shape for row in rows}) > 1:
        raise InputError(f"the rows of {name!r} have different lengths")
    return np.stack(rows)


def _in_range(name: str, array: npt.NDArray[Any], word: WordType) -> npt.NDArray[Any]:
    dtype = word.dtype
    if array.size and not np.can_cast(array.dtype, dtype):
        items = array.flat if array.dtype == object else array.flat[:1]
        for item in items:
            if not isinstance(item, int | np.integer):
                raise InputError(f"{name!r} must hold integers, not {type(item).__name__}")
        if not word.holds(int(array.min()), int(array.max())):
            raise InputError(
                f"{name!r} has a value outside {word.name}'s range, {word.least} to {word.most}"
            )
    return np.asarray(array, dtype, order="C")
