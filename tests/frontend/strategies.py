"""Arrays of words for Hypothesis, and ways to run one function on them and on NumPy's."""

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import binius_py as bn
from tests.frontend.harness import in_chip

SIGNED = [np.dtype(f"i{size}") for size in (1, 2, 4, 8)]
NUMBERS = [np.dtype(f"{kind}{size}") for size in (1, 2, 4, 8) for kind in "iu"]

either_level = pytest.mark.parametrize("place", [lambda f: f, in_chip], ids=["circuit", "chip"])


def arrays(dtype, shape):
    """Often with the ends of the type's range."""
    info = np.iinfo(dtype)
    edges = st.sampled_from([info.min, info.max, 0, 1, info.min + 1, info.max // 2 + 1])
    return hnp.arrays(dtype, shape, elements=edges | st.integers(info.min, info.max))


def like(x, dtype):
    """The type as arrays such as x name it."""
    dtype = np.dtype(dtype)
    return getattr(bn, f"{dtype.kind}{8 * dtype.itemsize}") if isinstance(x, bn.Words) else dtype


def cast(x, dtype):
    return x.astype(like(x, dtype))


def module(x):
    return bn if isinstance(x, bn.Words) else np
