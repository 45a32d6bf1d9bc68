"""A long run as a chain. The caller runs it and hands out states. Each task records its rows."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from binius_py.core.field import Bytes
from binius_py.cpu.runtime.threads import in_background
from binius_py.frontend import Private, u8, u32
from binius_py.vm.decoding import Words
from binius_py.vm.execution import Execution, Snapshot
from binius_py.vm.interpreter import READ
from binius_py.vm.machine import Machine
from binius_py.vm.shape import SALT_WORDS, Shape
from binius_py.vm.witness import segment_trace

# `prepare` gets NumPy arrays, and its annotations say of which words.
if TYPE_CHECKING:
    Row = Words
    Data = Bytes
else:
    Row, Data = Private[Annotated[u32, None]], Private[u8]


def tasks(
    run: Execution, shape: Shape, output: Words, constants: Mapping[str, int]
) -> Iterator[dict[str, Any]]:
    """The arguments of each segment's `prepare`. `run` is at its start."""
    count, salt = constants["segments"], np.zeros(SALT_WORDS, np.uint32)
    for index, (snapshot, unread) in enumerate(_starts(run, shape, count)):
        following = np.frombuffer(secrets.token_bytes(salt.nbytes), np.uint32)
        yield {
            "values": snapshot.values,
            "place": [snapshot.pc, len(run.data), int(index == 0), int(index == count - 1)],
            "salts": np.concatenate([salt, following]),
            "output": output,
            "unread": unread[: 4 * shape.rows],
            **constants,
        }
        salt = following


def _starts(run: Execution, shape: Shape, count: int) -> Iterator[tuple[Snapshot, Bytes]]:
    """Each segment's state and unread input. The run goes on to the next while the caller works."""

    def start(steps: int) -> tuple[Snapshot, Bytes]:
        run.advance(steps, limited=True)
        return run.snapshot(shape.output_bytes), run.data[run.state[READ] :]

    found = start(0)
    for _ in range(count - 1):
        following = in_background(partial(start, shape.rows))
        yield found
        found = following()
    yield found


def preparer(shaped: Callable[..., tuple[Machine, Shape]]) -> Callable[..., dict[str, Any]]:
    def prepare(
        values: Row,
        place: Row,
        salts: Row,
        output: Row,
        unread: Data,
        cycles: int,
        segments: int,
        output_bytes: int,
        memory: int,
        stack: int,
    ) -> dict[str, Any]:
        constants = {"cycles": cycles, "segments": segments, "output_bytes": output_bytes}
        constants |= {"memory": memory, "stack": stack}
        machine, shape = shaped(**constants)
        run, (pc, input_bytes, *ends) = Execution(machine, unread), place.tolist()
        run.restore(Snapshot(pc, values), input_bytes)
        return {"trace": segment_trace(run, shape, output, salts.reshape(2, -1), ends), **constants}

    return prepare
