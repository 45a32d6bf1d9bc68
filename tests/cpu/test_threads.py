"""The parallel loop."""

import multiprocessing
import signal
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from binius_py.core.errors import InputError
from binius_py.cpu.runtime.threads import parallel_for, parallel_halving, thread_count


def numbers(count, grain=3):
    return [i for part in parallel_for(range, count, grain) for i in part]


def meet(threads):
    """Returns only if that many threads are in one loop at once."""
    barrier = threading.Barrier(threads, timeout=20)
    return sorted(parallel_for(lambda start, stop: barrier.wait(), threads, 1))


@pytest.mark.parametrize("threads", [1, 2, 16])
@pytest.mark.parametrize("count", [0, 5, 6, 100, 10_000])
def test_ranges_cover_the_count_in_order_and_start_on_grains(use_threads, threads, count):
    use_threads(threads)
    assert numbers(count) == list(range(count))
    assert all(part.start % 3 == 0 for part in parallel_for(range, count, 3))


def test_a_long_loop_ends_in_short_chunks(use_threads):
    use_threads(4)
    lengths = [len(part) for part in parallel_for(range, 128, 0.01)]
    assert sum(lengths) == 128 and lengths == sorted(lengths, reverse=True)
    assert lengths[-1] <= 2 and len(lengths) <= 4 * 6


@pytest.mark.parametrize("threads", [1, 16])
@pytest.mark.parametrize("count", [1, 3, 4, 100, 384])
def test_a_halving_pass_overwrites_only_what_has_been_read(use_threads, threads, count):
    use_threads(threads)
    cells = list(range(2 * count))

    def add_pairs(start, stop):
        time.sleep(0.002 / (1 + start))
        for i in range(start, stop):
            cells[i] = cells[2 * i] + cells[2 * i + 1]
        return stop - start

    assert sum(parallel_halving(add_pairs, count, 3)) == count
    assert cells[:count] == [4 * i + 1 for i in range(count)]


def test_every_thread_takes_part(use_threads):
    use_threads(16)
    assert meet(16) == list(range(16))


def test_loops_nest_and_run_from_several_threads_at_once(use_threads):
    use_threads(3)

    def nested(count):
        return sum(parallel_for(lambda start, stop: sum(numbers(count)) * (stop - start), 20, 1))

    with ThreadPoolExecutor(4) as callers:
        assert list(callers.map(nested, range(40))) == [10 * n * (n - 1) for n in range(40)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_a_pool_of_its_own(use_threads):
    use_threads(3)
    meet(3)
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply(meet, (3,)) == [0, 1, 2]


def test_an_error_in_a_worker_reaches_the_caller(use_threads):
    use_threads(2)
    barrier = threading.Barrier(2, timeout=20)

    def body(start, stop):
        barrier.wait()
        if threading.current_thread() is not threading.main_thread():
            raise KeyError(start)

    with pytest.raises(KeyError):
        parallel_for(body, 2, 1)


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_loop_and_leaves_nothing_running(use_threads, threads):
    use_threads(threads)
    started, ended = [], []

    def body(start, stop):
        if start >= 5000 and threading.current_thread() is threading.main_thread():
            signal.raise_signal(signal.SIGINT)
        started.append(start)
        time.sleep(0.005)
        ended.append(start)

    with pytest.raises(KeyboardInterrupt):
        parallel_for(body, 10**7, 1)
    assert len(ended) == len(started) < 1000


def test_a_finished_loop_keeps_no_array_alive(use_threads):
    use_threads(4)
    argument = np.zeros(1)
    results = parallel_for(lambda start, stop, array: array.copy(), 8, 1, argument)
    references = [weakref.ref(array) for array in (argument, *results)]
    del argument, results
    assert all(reference() is None for reference in references)


@pytest.mark.parametrize("setting", ["0", "-1", "two", "1.5", "100000"])
def test_a_bad_thread_count_is_refused(use_threads, setting):
    use_threads(setting)
    with pytest.raises(InputError, match="BINIUS_THREADS"):
        thread_count()
