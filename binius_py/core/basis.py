"""The polynomial basis of the additive NTT (Lin, Chung and Han), over F.

W_j is the polynomial of degree 2^j that vanishes on the field elements 0 .. 2^j - 1 and is 1 at
2^j. It is linear over GF(2). Basis polynomial X_i is the product of W_j over the set bits j of i.
"""

from functools import cache

import numpy as np

from binius_py.core.domains import LOG_DOMAIN, get_field
from binius_py.core.field import Elements, Indices

_FIELD = get_field("ghash128")


def subspace_values(points: Indices, count: int) -> Elements:
    """W_j(p) at [j, i], for j under `count` and p = points[i]."""
    values = np.zeros((count, len(points), 2), np.uint64)
    for byte in range((int(points.max(initial=0)).bit_length() + 7) // 8):
        values ^= _byte_table(byte)[:count].take(points >> 8 * byte & 255, axis=1)
    return values


@cache
def _byte_table(byte: int) -> Elements:
    """W_j(v << 8·byte) at [j, v]."""
    table = np.zeros((LOG_DOMAIN, 1, 2), np.uint64)
    for b in range(8 * byte, 8 * byte + 8):
        table = np.concatenate([table, table ^ _FIELD.subspace_table[:, b, None]], axis=1)
    return table
