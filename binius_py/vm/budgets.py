"""How a public budget is cut into segments, and what budget a run needs."""

from collections.abc import Callable

from binius_py.core import limits
from binius_py.core.errors import InputError, Unsatisfied
from binius_py.core.field import ceil_log2
from binius_py.files.chain import MOST_SEGMENTS
from binius_py.vm.dear import USED
from binius_py.vm.execution import Execution
from binius_py.vm.interpreter import ROW, TOUCHED
from binius_py.vm.shape import CYCLES_PER_ZERO, dear_tables

SEGMENT_CYCLES = 1 << 22
LEAST_SEGMENT_CYCLES = 1 << 6
"""The loads of any hash call fit in it."""
MOST_ROWS = 1 << 25
RUN_CYCLES = 1 << 32
"""The bound on a run that is given no budget."""

Start = Callable[[], Execution]


def segments_for(cycles: int, segment_cycles: int) -> int:
    """Hashing memory makes a segment about as large as a whole proof of twice its cycles."""
    if cycles < 1:
        raise InputError(f"`cycles` must be at least 1, not {cycles}")
    if segment_cycles < LEAST_SEGMENT_CYCLES or segment_cycles.bit_count() != 1:
        raise InputError(f"`segment_cycles` must be a power of two, from {LEAST_SEGMENT_CYCLES} up")
    return 1 if cycles <= 2 * segment_cycles else -(-cycles // segment_cycles)


def rows_for(cycles: int, segments: int) -> int:
    """The steps in each proof."""
    if not 1 <= segments <= cycles:
        raise InputError(f"{cycles} cycles cannot be cut into {segments} segments")
    limits.check(segments, MOST_SEGMENTS, "segments (raise `segment_cycles`)")
    rows = cycles if segments == 1 else 1 << ceil_log2(-(-cycles // segments))
    limits.check(rows, MOST_ROWS, "cycles in one proof (lower `segment_cycles`)")
    return rows


def spent(run: Execution, cycles: int) -> Unsatisfied:
    advice = "" if cycles >= RUN_CYCLES else " (with no `cycles`, `prove` says what the run needs)"
    return run.failure(f"the budget of {cycles:,} cycles is spent{advice}")


def least_budget(start: Start, segment_cycles: int, bound: int = 0) -> tuple[Execution, int]:
    """It fits, and so does every larger one. With the run that found it."""
    segments_for(1, segment_cycles)
    run, bound = start(), max(bound, RUN_CYCLES)
    _finish(run, bound)
    segments = run_segments(start(), bound, segment_cycles, bound)
    # The next budget has three segments, which are too few if one table after another fills.
    if _whole_budget(run) <= 2 * segment_cycles and segments <= 3:
        return run, _whole_budget(run)
    return run, max(int(run.state[ROW]), max(segments - 1, 2) * segment_cycles + 1)


def require_fit(run: Execution, cycles: int, segment_cycles: int) -> None:
    """Runs to the end, and fails just if a proof would. With no `cycles`, RUN_CYCLES bounds it."""
    segments = segments_for(cycles or 1, segment_cycles)
    if segments > 1:
        run_segments(run, cycles, segment_cycles, segments)
        return
    _finish(run, cycles or RUN_CYCLES)
    if cycles and _whole_budget(run) > cycles:
        raise spent(run, cycles)


def run_segments(run: Execution, cycles: int, rows: int, most: int) -> int:
    """Runs to the end, and says how many segments that took."""
    steps = segments = 0
    while not run.halted and segments < most and steps <= cycles:
        steps, segments = steps + run.advance(rows, limited=True), segments + 1
    if not run.halted or steps > cycles:
        raise spent(run, cycles)
    return segments


def _finish(run: Execution, cycles: int) -> None:
    run.advance(cycles, limited=False)
    if not run.halted:
        raise spent(run, cycles)


def _whole_budget(run: Execution) -> int:
    """The least at which every table of one proof is tall enough."""
    used = [(run.tables[n, USED], cycles) for n, _, cycles in dear_tables(run.machine).values()]
    used += [(run.state[ROW], 1), (run.state[TOUCHED], CYCLES_PER_ZERO)]
    return max(int(rows - 1) * cycles + 1 for rows, cycles in used)
