"""A *tensor* has a factor for 0 and a factor for 1 at each variable, and is shaped (variables, 2).
Its entry i is the product of the factors that the bits of i choose.
"""

import numpy as np

from binius_py.core import field
from binius_py.core.field import Elements, Point


def monomials(point: Point) -> Elements:
    """monomials(point), as a tensor."""
    return field.to_array([factor for t in point for factor in (1, t)]).reshape(-1, 2, 2)


def eq(point: Point) -> Elements:
    """eq(point), as a tensor."""
    r = field.to_array(point)[:, None]
    return np.concatenate([r ^ field.ONE, r], 1)


def scaled(u: Elements, scale: int) -> Elements:
    """scale·u, by one more variable, which is 0 in every number."""
    return np.concatenate([u, field.to_array([scale, 0])[None]])
