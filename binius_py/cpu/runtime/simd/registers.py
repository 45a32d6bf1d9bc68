"""Work on a part of each vector at a time, for forms whose registers are narrower than a vector.

AVX2's 16 registers hold only eight vectors. A step that has more live, and that treats all lanes
alike, runs once for each part, and takes its values from memory.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from binius_py.cpu.runtime.jit.forms import current_form
from binius_py.cpu.runtime.jit.loops import repeat
from binius_py.cpu.runtime.jit.values import LANES, Vecs, narrowed
from binius_py.cpu.runtime.simd.access import as_elems, as_vecs

REGISTER_LANES = {"avx2": 2, "avx2-vpclmul": 2}.get(current_form().name, LANES)

PRODUCT_LANES = {"avx2": 1}.get(current_form().name, REGISTER_LANES)
"""For steps that do little but carry-less multiplies, whose results then need no joining."""

MANY_STREAMS = REGISTER_LANES == LANES
"""Whether a loop may `stream` to several places. With AVX2 that can take twice as long."""


@contextmanager
def in_parts(lanes: int, *arrays: Vecs) -> Iterator[list[Vecs]]:
    """Runs the block on each `lanes` lanes of the arrays' vectors, and gives views of those."""
    if lanes == LANES:
        yield list(arrays)
        return
    with repeat(LANES, lanes) as lane, narrowed(lanes):
        yield [as_vecs(as_elems(array) + lane) for array in arrays]
