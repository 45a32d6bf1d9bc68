"""The host's side of elements.cuh."""

from functools import lru_cache
from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.core.domains import REMAINDERS, Field

_GROUP_BITS = 5


def defines(bits: int) -> dict[str, int]:
    return {"BITS": bits, "REMAINDER": REMAINDERS[bits]}


@lru_cache(maxsize=32)
def map_table(field: Field, images: tuple[int, ...]) -> npt.NDArray[Any]:
    """A linear map in the form that `apply_map` takes."""
    padded = field.to_array([*images, *[0] * (-len(images) % _GROUP_BITS)])
    groups = padded.reshape(-1, _GROUP_BITS, *field.element_shape)
    table = np.zeros_like(groups[:, :1])
    for bit in range(_GROUP_BITS):
        table = np.concatenate([table, table ^ groups[:, bit, None]], axis=1)
    return table
