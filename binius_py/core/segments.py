"""The ring switch's weights and the lanes, in a short form that has the same inner products.

Cut the stack into *segments* of 2^h elements. In a column that is at least so *tall*, entry i of a
segment weighs φ(e·eq(r[:h])[i]), for one e. That is Σ_u bit_u(eq[i])·φ(e·x^u), so its inner product
with any segment z is Σ_u φ(e·x^u)·(Σ_i bit_u(eq[i])·z[i]). The last sums are the transpose of z's
bit fold. So 128 elements stand for a segment, on both sides.

The *short* columns end the stack, and have less than a lane's elements. A row of the short form has
each segment's 128 elements, and then the lane at the positions of the short columns.
"""

from typing import NamedTuple

from binius_py.core.field import BITS
from binius_py.core.layout import Layout


class ShortForm(NamedTuple):
    """`tall` and `short_size` count the elements in each kind of column."""

    tall: int
    short_size: int
    log_lane: int
    log_segment: int

    @classmethod
    def of(cls, layout: Layout, log_lane: int, least_log_segment: int) -> "ShortForm | None":
        """The segments that give the shortest rows, if those have at most a quarter of a lane."""
        forms = [
            cls(table.stop, layout.size - table.stop, log_lane, log_segment)
            for table in layout.tables
            if (log_segment := min(table.log_height, log_lane)) >= least_log_segment
        ]
        form = min(forms, key=lambda form: form.row_elements, default=None)
        return form if form and 4 * form.row_elements <= 1 << log_lane else None

    @property
    def row_elements(self) -> int:
        return (BITS << self.log_lane - self.log_segment) + self.short_size
