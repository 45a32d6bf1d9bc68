from itertools import accumulate

from hypothesis import example, given
from hypothesis import strategies as st

from binius_py.core.chip import Chip, Node, Op
from binius_py.core.layout import MOST_FIRST_TABLES, Layout, split_rows
from binius_py.gpu.chips.source import MAX_TABLES


@given(st.integers(1, 2**30))
@example(1)
@example(2**18 + 1)
@example(2**18 + 2**14 - 1)
def test_tables_cover_the_rows_with_little_padding(rows):
    covered = 0
    for first_row, log_height in split_rows(rows):
        assert first_row == covered < rows
        covered += 2**log_height
    assert 0 <= covered - rows <= max(rows // 32, 8)
    assert len(split_rows(rows)) <= 6


@given(st.integers(1, 2**20), st.lists(st.integers(0, 20), max_size=MOST_FIRST_TABLES))
def test_first_tables_take_the_lowest_rows_and_few_follow(rest, first_tables):
    rows = rest + sum(2**log_height for log_height in first_tables)
    firsts, log_heights = zip(*split_rows(rows, first_tables), strict=True)
    *starts, stop = accumulate((2**log_height for log_height in log_heights), initial=0)
    assert list(log_heights[: len(first_tables)]) == first_tables
    assert list(firsts) == starts
    assert starts[-1] < rows <= stop
    assert len(firsts) <= MAX_TABLES


@given(st.lists(st.tuples(st.integers(1, 7), st.integers(1, 5000)), min_size=1, max_size=4))
def test_columns_stack_aligned_and_without_gaps(shapes):
    chips = [Chip((Node(Op.INPUT, 64),) * words, ()) for words, _ in shapes]
    layout = Layout.of(chips, [rows for _, rows in shapes])
    heights = 1 << layout.column_log_heights
    assert not (layout.column_starts % heights).any()
    assert [0, *layout.column_starts + heights] == [*layout.column_starts, layout.size]


def test_words_pack_widest_first():
    chip = Chip(tuple(Node(Op.INPUT, width) for width in (1, 32, 8, 64, 32)), (0,))
    assert chip.bit_offsets.tolist() == [136, 64, 128, 0, 96]
    assert chip.record_offsets == (0, 4, 8, 16, 24, 28, 29)
    assert (chip.committed_bits, chip.columns, chip.record_size) == (137, 2, 32)
