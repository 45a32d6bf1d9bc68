"""A worker process: it reads batches of calls on its standard input, and writes their results.

It gets the library's functions, compiled systems and their rows, and never a user's code: a copy of
a hint would repeat the state that it closes over, such as a generator of salts. It ends when its
pipes close.
"""

import contextlib
import io
import operator
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, lru_cache
from subprocess import Popen
from typing import Any, NamedTuple, TypeAlias

from binius_py.backends import get_hardware
from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip
from binius_py.core.system import System
from binius_py.cpu.runtime.threads import set_thread_count

Call: TypeAlias = Callable[[], Any]


class Batch(NamedTuple):
    backend: str
    threads: int
    """The worker's share of the cores."""
    calls: Sequence[Call]


class WorkerError(Exception):
    """A worker could not make a batch's calls. The message is what it raised."""


def exchange(process: "Popen[bytes]", batch: Batch) -> list[Any]:
    """The caller's side: has that worker make the calls."""
    assert process.stdin and process.stdout
    _Pickler(message := io.BytesIO()).dump(tuple(batch))
    pickle.dump(message.getvalue(), process.stdin)
    process.stdin.flush()
    reply = pickle.load(process.stdout)
    if isinstance(reply, str):
        raise WorkerError(reply)
    return reply


def rehearse(call: Call) -> None:
    """For what the call leaves in the worker's caches."""
    call()


def serve() -> None:
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            sys.stdout.buffer.write(_answer(pickle.load(sys.stdin.buffer)))
            sys.stdout.buffer.flush()
    os._exit(0)  # the caller has gone, so nothing is left to flush


def _answer(message: bytes) -> bytes:
    try:
        backend, threads, calls = pickle.loads(message)
        set_thread_count(threads)
        side_by_side = _map_for(backend)
        # CuPy keeps free memory for each thread, so a call that comes alone stays in this one.
        return pickle.dumps(list((side_by_side if calls[1:] else map)(operator.call, calls)))
    except Exception as error:
        return pickle.dumps(f"{type(error).__name__}: {error}")


@cache
def _map_for(backend: str) -> Callable[..., Any]:
    threads = get_hardware(backend).become_worker()
    return ThreadPoolExecutor(threads).map if threads > 1 else map


class _Pickler(pickle.Pickler):
    """A worker keeps one copy of each system and chip, since its caches go by those."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, System):
            return _unpack_system, _pack_system(value)
        return NotImplemented


@weak_cache
def _pack_system(system: System) -> tuple[bytes, ...]:
    return pickle.dumps(replace(system, chips=())), *map(_pack_chip, system.chips)


@weak_cache
def _pack_chip(chip: Chip) -> bytes:
    return pickle.dumps(replace(chip))


@lru_cache(maxsize=16)
def _unpack_system(rest: bytes, *chips: bytes) -> System:
    return replace(pickle.loads(rest), chips=tuple(map(_unpack_chip, chips)))


_unpack_chip = lru_cache(maxsize=1024)(pickle.loads)
