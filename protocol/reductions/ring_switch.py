"""The ring switch (after Diamond and Posen, ePrint 2024/504): from bits to packed elements.

In: the 128 claims s_v = Σ_i E[i]·bit_v(z[i]), where E[i] = eq(u)[column]·eq(r)[row].
Out: Σ_v x^v·φ(s_v) = Σ_i φ(E[i])·z[i], for a uniform GF(2)-linear map φ(y) = Σ_k c_k·y^(2^k).
Error: 1/2^128.
"""

from dataclasses import dataclass

from binius_py.core import field
from binius_py.core.backend import Array, Backend, Host, Point
from binius_py.core.caching import weak_cache
from binius_py.core.field import Elements
from binius_py.core.layout import Layout
from binius_py.protocol import multilinear
from binius_py.protocol.reductions import lincheck
from binius_py.protocol.transcript import Channel


@weak_cache
def _conjugates_of_x(host: Host) -> Elements:
    return host.conjugates(field.POWERS_OF_X)


@dataclass(frozen=True)
class RingSwitch:
    layout: Layout
    claims: lincheck.Claims
    coefficients: Elements

    @classmethod
    def draw(cls, channel: Channel, layout: Layout, claims: lincheck.Claims) -> "RingSwitch":
        return cls(layout, claims, channel.challenges(field.BITS))

    def claim(self, host: Host) -> int:
        images = host.dot(host.conjugates(self.claims.values), self.coefficients)
        return multilinear.inner_product(host, images, field.POWERS_OF_X)

    def weights(self, backend: Backend, length: int) -> Array:
        host = backend.host
        columns = host.eq(self.claims.column_point, self.layout.columns)
        images = host.dot(_conjugates_of_x(host), self.coefficients)
        return backend.switch_weights(self.layout, columns, self.claims.row_point, images, length)

    def weights_at(self, host: Host, point: Point) -> int:
        """Squaring is a field automorphism, so E^(2^k) is E with u and r squared k times."""
        layout, tallest = self.layout, self.layout.tables[0].log_height
        row_conjugates = host.conjugates(field.to_array(self.claims.row_point[:tallest]))
        eq_factors = row_conjugates ^ field.to_array(1 ^ p for p in point[:tallest])[:, None]
        rows = host.running_products(eq_factors)[layout.column_log_heights]
        columns = host.conjugates(host.eq(self.claims.column_point, layout.columns))
        mapped = host.dot(host.multiply(columns, rows), self.coefficients)
        places = host.eq_at(point, layout.column_starts, layout.column_log_heights)
        return multilinear.inner_product(host, mapped, places)
