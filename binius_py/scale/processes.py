"""Hands work that is mostly Python to worker processes. Whatever they cannot do, the caller does.

The caller never waits for a worker to start or to compile: it works alone until they have.
"""

import logging
import sys
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from binius_py.backends import get_hardware
from binius_py.core.errors import InputError
from binius_py.core.values import as_constant
from binius_py.cpu.runtime.threads import thread_count
from binius_py.scale.pool import Worker, get_pool
from binius_py.scale.worker import Batch, Call, rehearse

SHORT_RUN = 32
"""So few small calls are over before workers could start."""

logger = logging.getLogger("binius_py")


class Topic(NamedTuple):
    """Calls of one kind: a worker that has made one is ready for the others."""

    name: Hashable
    backend: str
    need: int = 0
    """The bytes of memory for one call, if it is not small."""
    short_run: int | None = None
    """In place of SHORT_RUN."""


def as_workers(workers: int | None) -> int | None:
    if workers is not None and (workers := as_constant("workers", workers)) < 1:
        raise InputError(f"there must be at least one worker, not {workers}")
    return workers


class _Parcel:
    """Calls that travel together, when there are enough of them or one's result is wanted."""

    def __init__(self, topic: Topic, team: list[Worker]) -> None:
        self.topic, self.team = topic, team
        self.calls: list[Call] = []
        self.reply: Future[list[Any]] | None = None


class Processes:
    """One caller's use of the pool. Only the library's own code may be called in a worker."""

    def __init__(self, most: int | None) -> None:
        self.window = 1
        """How many calls in flight keep every worker busy."""
        self._cores = thread_count()
        self._most = min(most or self._cores, self._cores)
        # A frozen program has no interpreter to start.
        self._alone = self._most < 2 or hasattr(sys, "frozen")
        self._pool = get_pool()
        self._sizes: dict[Topic, int] = {}
        self._parcel: _Parcel | None = None
        self._replies: set[Future[list[Any]]] = set()

    def offer(self, topic: Topic, call: Call, together: int) -> Callable[[], Any] | None:
        """A function that waits for the result, or None if the call is left to the caller.

        So many calls go `together` to one worker.
        """
        team = [] if self._alone else self._team(topic, call)
        self.window = 2 * together * len(team) or 1
        parcel = self._parcel
        if parcel and not (team and parcel.topic == topic):
            self._send(parcel)
        if not team:
            return None
        if not parcel or parcel.reply:
            parcel = self._parcel = _Parcel(topic, team)
        place = len(parcel.calls)
        parcel.calls.append(call)
        if len(parcel.calls) >= together:
            self._send(parcel)
        return lambda: self._result(parcel, place)

    def _team(self, topic: Topic, call: Call) -> list[Worker]:
        """The workers that are ready, if several are. After a short run, others get a trial."""
        pool, trial = self._pool, partial(rehearse, call)
        with pool.lock:
            pool.enter(self)
            pool.offered[topic] += 1
            try:
                if pool.offered[topic] > (topic.short_run or SHORT_RUN):
                    for each in pool.first(size := self._size(topic)):
                        if topic not in each.trials:
                            each.rehearse(topic, Batch(topic.backend, self._cores // size, [trial]))
                team = self._ready(topic)
            except Exception as error:
                self._give_up(error)
                return []
        return team if len(team) > 1 else []

    def _size(self, topic: Topic) -> int:
        if topic not in self._sizes:
            rooms = (get_hardware(b).most_processes(topic.need) for b in ("cpu", topic.backend))
            size = min(self._most, *rooms)
            self._sizes[topic] = size if size > 1 else 0
        return self._sizes[topic]

    def _ready(self, topic: Topic) -> list[Worker]:
        return [each for each in self._pool.workers[: self._most] if each.is_ready(topic)]

    def _send(self, parcel: _Parcel) -> Future[list[Any]]:
        if not parcel.reply:
            with self._pool.lock:
                least_busy = min(parcel.team, key=lambda each: each.posted - each.answered)
                threads = self._cores // len(parcel.team)
                parcel.reply = least_busy.post(Batch(parcel.topic.backend, threads, parcel.calls))
            self._replies.add(parcel.reply)
        return parcel.reply

    def _result(self, parcel: _Parcel, place: int) -> Any:
        reply = self._send(parcel)
        error = reply.exception()
        self._replies.discard(reply)
        if error is None:
            return reply.result()[place]
        self._give_up(error)
        return parcel.calls[place]()

    def _give_up(self, error: BaseException) -> None:
        if not self._alone:
            logger.warning("working in one process, as the workers failed: %r", error)
            self._alone = True
            self._pool.stop()

    def close(self) -> None:
        # Neither a forked child nor an interpreter that is ending can start the pool's timer.
        if not sys.is_finalizing() and self._pool is get_pool():
            for reply in self._replies:
                reply.cancel()
            self._pool.leave(self)


def spread(
    calls: Iterable[tuple[Topic, Call]], together: int, most: int | None
) -> Generator[Any, None, None]:
    """The calls' results, in order."""
    processes, pending = Processes(most), deque[Callable[[], Any]]()
    try:
        for topic, call in calls:
            pending.append(processes.offer(topic, call, together) or call)
            while len(pending) >= processes.window:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()
    finally:
        processes.close()
