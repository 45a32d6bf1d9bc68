"""A worker process: it reads batches of orders on its standard input, and writes their proofs.

It gets compiled systems and their rows, and never a user's code: a copy of a hint would repeat the
state that it closes over, such as a generator of salts. It ends when its pipes close.
"""

import contextlib
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, lru_cache
from typing import IO, Any

from binius_py.api.proving import Order
from binius_py.backends import get_hardware
from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip
from binius_py.core.system import System


class WorkerError(Exception):
    """A worker could not prove a batch. The message is what it raised."""


def exchange(stdin: IO[bytes], stdout: IO[bytes], orders: Sequence[Order]) -> list[bytes]:
    """The caller's side: has the worker at those pipes prove the orders."""
    _send(stdin, [(_pack_system(system), *rest) for system, *rest in orders])
    reply = pickle.load(stdout)
    if isinstance(reply, str):
        raise WorkerError(reply)
    return reply


def _serve() -> None:
    while True:
        packed = pickle.load(sys.stdin.buffer)
        try:
            orders = [Order(_unpack_system(*system), *rest) for system, *rest in packed]
            reply: object = list(_map_for(orders[0].settings.backend)(Order.prove, orders))
        except Exception as error:
            reply = f"{type(error).__name__}: {error}"
        _send(sys.stdout.buffer, reply)


@cache
def _map_for(backend: str) -> Callable[..., Any]:
    threads = get_hardware(backend).become_worker()
    return ThreadPoolExecutor(threads).map if threads > 1 else map


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


# A worker keeps one copy of each system and each chip, as all that it derives is cached by those.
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


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        _serve()
    os._exit(0)  # the caller has gone, so nothing is left to flush
