"""The same bytes as words of another type."""

from binius_py.core.errors import CircuitError
from binius_py.frontend.language.arrays import A, Array, apply, word_type
from binius_py.frontend.linking import addresses
from binius_py.frontend.tracing import gates
from binius_py.frontend.tracing.scopes import ChipScope


def view(words: Array, dtype: type[A], byteorder: str = "little") -> A:
    if byteorder not in ("little", "big"):
        raise CircuitError(f"the byte order must be 'little' or 'big', not {byteorder!r}")
    order = slice(None, None, 1 if byteorder == "little" else -1)
    *lead, length = words.shape or (1,)
    count, rest = divmod(length * words.width, word_type(dtype).width)
    if rest:
        raise CircuitError(
            f"a last axis of {length} {type(words).__name__} is no whole number of "
            f"{dtype.__name__}; pad it with concatenate"
        )
    if not words.size:
        return dtype._empty((*lead, count), words._marks)
    if dtype.width > words.width:
        return _fuse(words.reshape(*lead, count, -1)[..., order], dtype)
    if dtype.width < words.width:
        return _cut(words, dtype)[..., order].reshape(*lead, count)
    if isinstance(words, dtype):
        return words
    return dtype._wrap(words._data, words._scope, words._marks)


def _fuse(words: Array, dtype: type[A]) -> A:
    """One word from each run along the last axis, lowest first."""
    if isinstance(words._scope, ChipScope) or words.width == 1:
        return apply(gates.join, [words[..., i] for i in range(words.shape[-1])], [dtype])[0]
    data = addresses.reshape(words._data, (*words.shape[:-1], dtype.width // 8))
    return dtype._wrap(data, words._scope, words._marks)


def _cut(words: Array, dtype: type[A]) -> A:
    """The inverse of `_fuse`."""
    count = words.width // dtype.width
    if isinstance(words._scope, ChipScope) or dtype.width == 1:
        pieces = apply(gates.split, [words], [dtype] * count, dtype.width)
        return dtype._join([piece[..., None] for piece in pieces], words.ndim)
    data = addresses.reshape(words._data, (*words.shape, count, dtype.width // 8))
    return dtype._wrap(data, words._scope, words._marks)
