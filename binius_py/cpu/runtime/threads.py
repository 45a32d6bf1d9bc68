"""A parallel loop over kernels, on one pool of threads that any number of callers share.

The caller works too, and never waits for a chunk that nobody has started. So a busy pool, a nested
loop or a forked child that has lost the pool can only make a loop slower.
"""

import contextlib
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import cache, partial
from queue import SimpleQueue
from typing import Any

from binius_py.core.errors import InputError
from binius_py.core.quotas import cpu_count

MAX_THREADS = 1024

BRIEF = 4
"""A kernel keeps the GIL for work this many times smaller than a grain."""

_SPLIT_GRAINS = 16
_FINEST = 12
"""The rest of a loop is halved while it has 16 grains a thread, and is a twelfth of the whole."""

_MAX_GRAINS = 1024
"""Python handles Ctrl-C only between chunks, so a chunk is at most this many grains."""


@cache
def thread_count() -> int:
    """BINIUS_THREADS, or else the CPUs that this process may use."""
    if setting := os.environ.get("BINIUS_THREADS"):
        if not setting.isdecimal() or not 1 <= int(setting) <= MAX_THREADS:
            raise InputError(f"BINIUS_THREADS must be from 1 to {MAX_THREADS}, not {setting!r}")
        return int(setting)
    return cpu_count()


def set_thread_count(count: int) -> None:
    os.environ["BINIUS_THREADS"] = str(count)
    thread_count.cache_clear()


def parallel_for(body: Callable[..., Any], count: int, grain: float, *args: Any) -> list[Any]:
    """The results of `body(start, stop, *args)` on ranges that cover 0 .. count - 1, in order.

    `grain` is the items in about 50 µs of work. Ranges start at its multiples, if it is whole.
    """
    if count <= grain // BRIEF:
        return [getattr(body, "brief", body)(0, count, *args)]
    if count < 2 * grain:
        return [body(0, count, *args)]
    threads = thread_count()
    ranges = list(_ranges(count, grain, threads))
    if threads == 1:
        return [body(*bounds, *args) for bounds in ranges]
    return parallel_calls(partial(body, *bounds, *args) for bounds in ranges)


def _ranges(count: int, grain: float, threads: int) -> Iterator[tuple[int, int]]:
    """In turns of a chunk for each thread. A turn takes half of what is left, so that the threads
    end together, until the chunks would not repay their trips to the GIL.
    """
    unit, start = math.ceil(grain), 0
    while start < count:
        share = (count - start) / threads
        if threads > 1 and share >= max(_SPLIT_GRAINS * grain, 2, count / threads / _FINEST):
            share /= 2
        step = unit * math.ceil(min(share, _MAX_GRAINS * grain) / unit)
        for first in range(start, min(start + threads * step, count), step):
            yield first, min(first + step, count)
        start += threads * step


def parallel_halving(body: Callable[..., Any], count: int, grain: int, *args: Any) -> list[Any]:
    """As `parallel_for`, for a pass in place: item i overwrites what item i // 2 reads."""
    results, first = parallel_for(body, min(count, grain), grain, *args), grain

    def moved(start: int, stop: int) -> Any:
        return body(first + start, first + stop, *args)

    while first < count:
        results += parallel_for(moved, min(first, count - first), grain)
        first *= 2
    return results


def parallel_calls(chunks: Iterable[Callable[[], Any]]) -> list[Any]:
    """Their results, in order. Other threads start on them while this one is making the rest."""
    results: list[Any] = []
    errors: list[Exception] = []
    pending: deque[tuple[int, Callable[[], Any]]] = deque()

    def work() -> None:
        while not errors:
            try:
                index, chunk = pending.popleft()
            except IndexError:
                return
            try:
                results[index] = chunk()
            except Exception as error:
                errors.append(error)

    queue, workers = _pool(thread_count())
    seats = []  # a worker holds one while it is in the loop
    try:
        for numbered in enumerate(chunks):
            results.append(None)
            pending.append(numbered)
            if 1 < len(pending) <= workers + 1:
                seats.append(threading.Lock())
                queue.put((seats[-1], work))
        work()
    finally:
        pending.clear()
        for seat in seats:
            with seat:
                pass
    if errors:
        del errors[1:]
        raise errors.pop()
    # A worker that has yet to find the loop over must not keep the results alive.
    finished, results = results, []
    return finished


def in_background(call: Callable[[], Any], inline: bool = False) -> Callable[[], Any]:
    """Starts a long call on a thread of its own, and gives a function that waits for its result.
    With one core, or if no thread can start, it is made at once.
    """
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    if not inline and thread_count() > 1:
        with contextlib.suppress(RuntimeError):
            threading.Thread(target=work, name="binius-background").start()
            return outcome.result
    outcome.set_result(call())
    return outcome.result


@cache
def _pool(threads: int) -> tuple[SimpleQueue[Any], int]:
    """The queue, and how many workers the system let us start."""
    queue: SimpleQueue[Any] = SimpleQueue()

    def serve() -> None:
        while True:
            seat, work = queue.get()
            with seat:
                work()

    workers = 0
    with contextlib.suppress(RuntimeError):
        while workers < threads - 1:
            threading.Thread(target=serve, name="binius", daemon=True).start()
            workers += 1
    return queue, workers


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=thread_count.cache_clear)
