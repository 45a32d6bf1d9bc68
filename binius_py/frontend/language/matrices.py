"""Products that pay only for the bits that their operands had before a cast widened them."""

from binius_py.core.errors import CircuitError
from binius_py.core.word_types import WORD_TYPES, WordType
from binius_py.frontend.language.arrays import CLASSES, A, Array, apply, marks_of
from binius_py.frontend.language.emptiness import no_words
from binius_py.frontend.language.reductions import row_totals
from binius_py.frontend.language.rows import apply_to_rows, in_runs, joined
from binius_py.frontend.language.shapes import common_shape
from binius_py.frontend.language.views import view
from binius_py.frontend.tracing import sums
from binius_py.frontend.tracing.host import decode
from binius_py.frontend.tracing.scopes import CONSTANT

_RUN_BITS = 128  # of each operand in one row of a chip, which bounds the chip's size


def multiply(x: A, y: A) -> A:
    (a, first), (b, second) = _narrowed(x), _narrowed(y)
    (product,) = apply(sums.narrow_product, (a, b), (type(x),), first, second, x.width)
    return product._extending(sums.product_type(first, second, 1, x.width))


def matmul(x: A, y: A) -> A:
    if not x.ndim or not y.ndim or x.shape[-1] != y.shape[-min(y.ndim, 2)]:
        raise CircuitError(f"cannot multiply matrices of shapes {x.shape} and {y.shape}")
    rows, columns = x, y.swapaxes(-1, -min(y.ndim, 2))
    if x.ndim > 1 and y.ndim > 1:
        rows, columns = rows[..., None, :], columns[..., None, :, :]
    shape = common_shape(rows.shape[:-1], columns.shape[:-1])
    if not x.size or not y.size:
        if not (marks := marks_of([x, y])):
            return type(x)(0)._broadcast(shape)
        if not x.shape[-1]:
            raise no_words("a matrix product", x.shape, y.shape)
        return x._empty(shape, marks)
    (a, first), (b, second) = _narrowed(rows), _narrowed(columns)
    length = _RUN_BITS // max(a.width, b.width)
    pairs = zip(in_runs(a, length), in_runs(b, length), strict=True)
    parts = [apply_to_rows(sums.dot, pair, type(x), first, second, x.width) for pair in pairs]
    return row_totals(joined(parts))


def _narrowed(words: Array) -> tuple[Array, WordType]:
    """The low bytes of the words, and the type of which the words are known to be extensions."""
    word = words._extends or words.word
    if words._scope is CONSTANT and words.size:
        values = decode(words._data, *words.word)
        ends = int(values.min()), int(values.max())
        fitting = [t for t in WORD_TYPES if t.width > 1 and t.holds(*ends)]
        word = min(fitting, key=lambda t: (t.width, t.signed != words.signed))
    low = CLASSES[WordType(max(word.width, 8))]
    return view(words[..., None], low)[..., 0], word
