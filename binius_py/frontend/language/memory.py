"""Reads, writes and sums at addresses that only the prover knows."""

import math
import operator
from typing import Any

import numpy as np

from binius_py.core import limits
from binius_py.core.errors import CircuitError
from binius_py.frontend.gadgets.tables import SUM_BYTES, LookupTable, counts_by_group, sums_by_group
from binius_py.frontend.language import lookup
from binius_py.frontend.language.arrays import first_array, marks_of
from binius_py.frontend.language.emptiness import no_words
from binius_py.frontend.language.shapes import common_shape
from binius_py.frontend.language.slices import as_index
from binius_py.frontend.language.words import Words, as_words, i64, u1, u32, u64
from binius_py.frontend.linking import addresses
from binius_py.frontend.tracing.calls import CircuitScope, circuit_scope
from binius_py.frontend.tracing.marks import NOT_CONSTANT
from binius_py.frontend.tracing.symbols import Tally

_WIDEST_ENTRY_BITS = 1 << 12  # past this, a chip's columns cost more than sharing an address saves


class Memory:
    """Words that can be changed. It starts as `words`, whose first axis is the addresses.

    An address is a word or an array of them, and is unsatisfiable if it is out of range. Accesses
    take effect in the order of the calls, of a scan's steps, and of an array's entries.
    """

    def __init__(self, words: Any) -> None:
        scope, words = circuit_scope("a Memory"), as_words(words)
        if not words.ndim or not words.size:
            raise CircuitError(f"a Memory needs an axis of words, not the shape {words.shape}")
        self.dtype, self.shape, data = words.dtype, words.shape, words._in(scope)
        if isinstance(scope, Tally):
            self._summary = lookup.summarised(scope, words)
            self._origin, marks = 0, NOT_CONSTANT
        else:
            entries = addresses.reshape(data, (1, len(words), data.size // len(words)))
            self._table = LookupTable(scope, entries, words.word)
            # In a scan, a read depends on the writes that come after it too.
            self._origin, marks = (
                len(scope.trace.marks.origins),
                scope.trace.marks.new(words._marks),
            )
        self._words, self._written = words._wrap(data, scope, marks), words._marks

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<Memory of {self.dtype.__name__} words of shape {self.shape}>"

    def read(self, address: Any) -> Any:
        """As `words[address]`."""
        scope, index = self._open(address)
        if not index.size:
            return self.dtype._empty(index.shape + self.shape[1:], index._marks)
        if isinstance(scope, Tally):
            data = lookup.summarised_read(scope, self._summary, index, self._words._data.shape[1:])
        else:
            data = self._table.read(scope, index._in(scope))
        return lookup.rows_of(self._words, data, index, self.shape[1:])

    def write(self, address: Any, value: Any) -> None:
        """As `words[address] = value`. Of several writes to one address, the last stays."""
        scope, index = self._open(address)
        new = self.dtype._coerce(value)._broadcast(index.shape + self.shape[1:])
        if not index.size:
            return
        places, data = index._in(scope), new._in(scope)
        if not isinstance(scope, Tally):
            self._written |= marks_of([index, new])
            scope.trace.marks.origins[self._origin] = self._written
            data = addresses.reshape(data, (*index.shape, data.size // index.size))
            self._table.write(scope, places, data)
        elif scope.repeats:
            arguments = [self._summary, places, data]
            self._summary = scope.gadget(("write", index.shape), (), arguments, (1,), True)

    def array(self) -> Any:
        """All the words as they are now. It costs a read of each address."""
        return self.read(np.arange(len(self), dtype=np.uint32))

    def _open(self, address: Any) -> tuple[CircuitScope, Words]:
        scope, index = circuit_scope("a Memory"), _as_index(address)
        self._words._in(scope)  # which refuses a memory of another circuit, or of a finished scan
        lookup.count_as_checked(scope, index, len(self))
        return scope, index


def _as_index(index: Any) -> Any:
    words = u32._coerce(index) if first_array([index]) is None else as_words(index)
    lookup.require_index(words)
    return as_index(words)


def bincount(index: Any, weights: Any = None, *, length: int) -> Any:
    """For each number below `length`, how many of the index's words equal it, or the sum of their
    weights. As with `sum`, they are u64 or i64, and wrap. An index out of range is unsatisfiable.
    """
    scope, index, length = circuit_scope("bincount"), _as_index(index), operator.index(length)
    if index.ndim != 1 or length < 1:
        raise CircuitError(
            f"bincount needs one axis of words and a length of 1 or more, not the shape "
            f"{index.shape} and length={length}"
        )
    limits.check(length, limits.ROWS, "groups")
    terms = (u1(1) if weights is None else as_words(weights))._broadcast(index.shape)
    if not index.size:
        raise no_words("bincount", index.shape)
    lookup.count_as_checked(scope, index, length)
    dtype = i64 if terms.signed else u64
    terms = terms.astype(dtype) if terms.signed else terms
    places, data = index._in(scope), terms._in(scope)
    if isinstance(scope, Tally):
        data = scope.gadget(("sums", index.shape), (), [places, data], (length, SUM_BYTES), True)
    elif weights is None:
        data = counts_by_group(scope, places, length)
    else:
        data = sums_by_group(scope, places, data, terms.word, length)
    return dtype._wrap(data, scope, marks_of([index, terms]) | NOT_CONSTANT)


def take_along_axis(x: Any, index: Any, axis: int | None = -1) -> Any:
    """As in NumPy, with words as the index. One that is out of range is unsatisfiable."""
    x, index = as_words(x), _as_index(index)
    x, axis = (x.ravel(), 0) if axis is None else (x, x._axis(axis))
    if index.ndim != x.ndim or not x.shape[axis]:
        raise CircuitError(
            f"cannot take along axis {axis} of shape {x.shape} with an index of shape "
            f"{index.shape}; both need the same number of axes, and that one some words"
        )
    shape = common_shape((*x.shape[:axis], 1, *x.shape[axis + 1 :]), index.shape)
    if 0 in shape:
        return x._empty(shape, marks_of([x, index]))
    # Where x is broadcast there are more reads, and where the index is, the entries are wider.
    reads = [each for each in range(x.ndim) if each == axis or x.shape[each] == 1]
    entry = [each for each in range(x.ndim) if each not in reads and index.shape[each] == 1]
    if math.prod(x.shape[each] for each in entry) * x.width > _WIDEST_ENTRY_BITS:
        entry = []
    order = [each for each in range(x.ndim) if each not in reads + entry] + reads + entry
    tables = x.transpose(order).reshape(-1, x.shape[axis], math.prod(x.shape[i] for i in entry))
    index = index._broadcast(tuple(1 if i in entry else n for i, n in enumerate(shape)))
    places = index.transpose(order).reshape(len(tables), -1)
    if len(tables) == 1:
        found = tables[0][places]
    elif (found := lookup.from_tables(tables, places, 1)) is None:
        rows = lookup.reachable(tables.swapaxes(0, 1), places)
        found = lookup.select(rows[:, :, None], places[..., None], Words.bit)
    return found.reshape([shape[each] for each in order]).transpose(np.argsort(order))
