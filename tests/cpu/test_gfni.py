"""The tower's transforms by GFNI, against those that every other form takes."""

import numpy as np
import pytest

from binius_py import ntt
from binius_py.core.domains import get_field
from binius_py.cpu.ntt import gfni
from binius_py.cpu.runtime.jit.forms import current_form
from tests.model.transforms import random_elements

pytestmark = pytest.mark.skipif(not current_form().has("gfni"), reason="this form has no GFNI")


@pytest.mark.parametrize(
    ("name", "bits"),
    [("tower8", 8), ("tower16", 16), ("tower32", 32), ("tower128", 32), ("tower128", 128)],
)
def test_any_number_of_sweeps_equals_the_transform_inside_ghash128(monkeypatch, name, bits):
    def transforms():
        for log_n in range(3, min(bits, 15) + 1):
            x, log_inv_rate = random_elements(get_field(name), log_n, 3, 1 << log_n), log_n % 2
            coset = 2 ** (bits - log_n - log_inv_rate) * 2 // 3
            yield ntt.encode(x, log_inv_rate, name, coset=coset, backend="cpu")
            yield ntt.inverse(x, name, coset=coset, backend="cpu")

    monkeypatch.setattr(gfni, "_LOG_TILE", 5)
    by_gfni = list(transforms())
    monkeypatch.setattr(gfni, "applies", lambda field, length: False)
    np.testing.assert_equal(by_gfni, list(transforms()))
