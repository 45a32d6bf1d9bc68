"""The masks that stand for products of masks are those products.

In: for each product j, committed masks k_j, m_j, p_j and u_j; and one more for all, w.
Out: checks that are linear in the masks, and that hold only if every p_j is k_j·m_j.
Error: that of one batch of coefficients.

The prover has chosen u_j at random, and w = Σ u_j·m_j. It shows ε_j = ρ_j·k_j + u_j, in which u_j
hides k_j. Then Σ ε_j·m_j + ρ_j·p_j + w is Σ ρ_j·(k_j·m_j + p_j).
"""

from typing import TYPE_CHECKING

import numpy as np

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Elements
from binius_py.protocol import multilinear
from binius_py.protocol.masks import PER_PRODUCT, Masks, VerifierMasks

if TYPE_CHECKING:
    from binius_py.protocol.sending import ProverMasks


def relate(host: Arithmetic, masks: Elements, products: int) -> None:
    """Writes each p_j and w over random masks, before they are committed."""
    if products:
        k, m, p, u = _by_kind(masks, products)
        p[:] = host.multiply(k, m)
        masks[-1] = field.to_array([multilinear.inner_product(host, u, m)])


def prove(masks: "ProverMasks") -> None:
    if masks.products:
        k, _, _, u = _by_kind(masks.values, masks.products)
        coefficients = masks.channel.batch(masks.products)
        shown = masks.host.multiply(coefficients, k) ^ u
        masks.channel.send_elements(shown)
        _conclude(masks, coefficients, shown)


def verify(masks: VerifierMasks) -> None:
    if masks.products:
        coefficients = masks.channel.batch(masks.products)
        _conclude(masks, coefficients, masks.channel.receive_elements(masks.products))


def _by_kind(masks: Elements, products: int) -> Elements:
    return masks[-1 - PER_PRODUCT * products : -1].reshape(products, PER_PRODUCT, 2).swapaxes(0, 1)


def _conclude(masks: Masks, coefficients: Elements, shown: Elements) -> None:
    first, none = masks.count - 1 - PER_PRODUCT * masks.products, np.zeros(shown.shape, np.uint64)
    by_product = np.concatenate([each[:, None] for each in (none, shown, coefficients, none)], 1)
    in_tie = np.concatenate([by_product.reshape(-1, 2), field.ONE])
    places = range(first, masks.count - 1, PER_PRODUCT)
    for k, rho, epsilon in zip(places, *map(field.to_ints, (coefficients, shown)), strict=True):
        opened = masks.scale(rho, masks.mask(k)) ^ masks.mask(k + PER_PRODUCT - 1)
        masks.assert_zero(opened ^ masks.constant(epsilon))
    masks.assert_zero(masks.on_masks(first, in_tie))
