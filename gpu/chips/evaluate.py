"""Runs a program's schedule on the device, or on the host if that is quicker.

Consecutive steps of a chip are one launch. The host waits for the device only to learn whether
the assertions hold, and to answer a hint.
"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from binius_py.core.arena import Arena
from binius_py.core.backend import Array, Host
from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip
from binius_py.core.field import Bytes
from binius_py.core.lowering import lower_evaluation
from binius_py.core.operations import Operation
from binius_py.core.program import Buffer, Program, RowFunction
from binius_py.core.routes import LARGEST_UNIT, Routes
from binius_py.core.schedule import Step, counted, unroll
from binius_py.core.system import CONSTANTS
from binius_py.gpu.chips import operations
from binius_py.gpu.chips.pieces import Pieces
from binius_py.gpu.chips.source import THREADS, evaluation_source
from binius_py.gpu.chips.trace import COMPILED_NODES, module_of
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module

# Costs in nanoseconds. The host's are for one thread, and those per byte include the upload.
LAUNCH, STEP, DEVICE_NODE = 8000, 4000, 1.5
HOST_NODE, HOST_BYTE = 0.08, 0.2
DEVICE_SORT, HOST_OPERATION, HINT_TRIP = 100_000, 4, 150_000

_UPLOADED_BYTES = 1 << 16


def evaluate(host: Host, program: Program, inputs: Mapping[int, Array]) -> list[Array]:
    if _suits_device(program) and (buffers := _schedule(program).run(inputs)):
        return buffers
    # The host also finds out which assertion is the first to fail.
    return _on_host(host, program, {n: memory.download(data) for n, data in inputs.items()})


def _on_host(host: Host, program: Program, inputs: Mapping[int, Bytes]) -> list[Array]:
    """Records that are written to pinned memory reach the device without another copy."""
    size = sum(buffer.rows * buffer.stride for buffer in program.buffers if buffer.op)
    pinned = memory.worth_pinning(size)
    buffers = host.evaluate(program, inputs, memory.pinned if pinned else None)
    upload = memory.upload_pinned if pinned else memory.upload
    return [
        upload(data) if isinstance(buffer.op, Chip) and len(data) > _UPLOADED_BYTES else data
        for buffer, data in zip(program.buffers, buffers, strict=True)
    ]


@weak_cache
def _suits_device(program: Program) -> bool:
    steps = [(step.buffer, step.stop - step.start, n) for step, n in counted(program.schedule)]
    numbers, heights, repeats = np.array(steps, np.int64).reshape(-1, 3).T
    nodes, of_step, of_row = np.array([_costs(buffer) for buffer in program.buffers])[numbers].T
    on_device, on_host = (repeats * of_step).sum(), (repeats * heights * of_row).sum()
    if on_device >= on_host or nodes.max() > COMPILED_NODES:
        return False
    # Steps that are worth the device are wide, and so few enough to list.
    launches = 1 + np.count_nonzero(np.diff(unroll(program.schedule)[:, 0]))
    return bool(LAUNCH * launches + on_device < on_host)


def _costs(buffer: Buffer) -> tuple[int, float, float]:
    """A chip's nodes, the device's time for a step, and how much more the host's is for a row."""
    op, copies = buffer.op, HOST_BYTE * buffer.stride
    if isinstance(op, Operation):
        return 0, STEP + LAUNCH + DEVICE_SORT * op.sorts, copies + HOST_OPERATION
    if callable(op):  # the host runs it either way, and its rows go there and back
        return 0, HINT_TRIP, -copies
    nodes = len(op.nodes) if isinstance(op, Chip) else 0
    return nodes, STEP + DEVICE_NODE * nodes, copies + HOST_NODE * nodes


@weak_cache
def _module(chip: Chip) -> Module:
    return module_of(evaluation_source(lower_evaluation(chip)))


class _Schedule:
    """A run's state is 64-bit words: whether an assertion failed, each launch's `Progress`, and
    each buffer's address.
    """

    def __init__(self, program: Program) -> None:
        steps, routes = unroll(program.schedule), Routes.of(program)
        cut = Pieces.of(program, steps, routes, THREADS)
        numbers, widths = steps[:, 0], np.diff(cut.steps)
        self.arena = Arena.of(program, set(numbers.tolist()))
        self.launches = []
        self.asserts = False
        self.operations: dict[int, tuple[Operation | RowFunction, Step]] = {}  # by launch before
        apart = np.array([not isinstance(buffer.op, Chip | None) for buffer in program.buffers])
        ends = np.flatnonzero((np.diff(numbers) != 0) | apart[numbers[1:]]) + 1
        for first, stop in pairwise([0, *ends, len(numbers)]):
            buffer = program.buffers[numbers[first]]
            if isinstance(buffer.op, Chip):
                module = _module(buffer.op)
                self.asserts |= bool(buffer.op.assertions)
            else:
                module = module_of(evaluation_source(None))
            module.prefetch()
            piece, count = (
                int(cut.steps[first]),
                int(cut.steps[stop] - cut.steps[first]),
            )
            # Blocks for two steps, so the next can make its copies. More would crowd the counter.
            blocks = min(count, 2 * int(widths[first:stop].max()))
            self.launches.append((module, blocks, piece, count, int(numbers[first]), buffer.stride))
            if isinstance(buffer.op, Operation):
                operations.MODULE.prefetch()
                self.asserts = True
            if not isinstance(buffer.op, Chip | None):
                self.operations[len(self.launches)] = buffer.op, Step(*steps[first].tolist())

        self.tables = [memory.resident(table) for table in (cut.pieces, cut.tasks, *routes.tables)]
        self.addresses = np.array([table.data.ptr for table in self.tables], np.uint64).tobytes()
        self.constants = memory.resident(np.frombuffer(program.constants, np.uint8))

    def run(self, inputs: Mapping[int, Array]) -> list[Array] | None:
        """The buffers, or None if an assertion fails."""
        given = {**inputs, CONSTANTS: self.constants}
        buffers = self.arena.buffers(memory.empty(self.arena.size, np.uint8), given)
        for number, data in given.items():
            if not self.arena.owned[number]:
                if not memory.on_host(data) and data.data.ptr % LARGEST_UNIT == 0:
                    continue
                buffers[number] = memory.empty(data.nbytes, np.uint8)
            memory.copy(buffers[number], data)

        counters = [0] * (1 + len(self.launches))
        state = memory.upload(np.array(counters + [b.data.ptr for b in buffers], np.uint64))
        failed = state.data.ptr
        bases = failed + 8 * len(counters)
        for index, (module, blocks, piece, count, number, stride) in enumerate(self.launches, 1):
            kernel = module["evaluate"]
            grid = min(blocks, kernel.resident_blocks(THREADS))
            shared = self.addresses, bases, failed, failed + 8 * index
            kernel(grid, THREADS, *shared, piece, count, buffers[number], stride)
            if index not in self.operations:
                continue
            op, step = self.operations[index]
            if isinstance(op, Operation):
                operations.apply(op, step, buffers, failed)
            elif memory.download(state[:1])[0]:  # a hint may rely on the assertions before it
                return None
            else:
                records = buffers[number][step.start * stride : step.stop * stride]
                on_host = np.array(memory.download(records))
                op(on_host.reshape(-1, stride))
                memory.copy(records, on_host)
        return None if self.asserts and memory.download(state[:1])[0] else buffers


_schedule = weak_cache(_Schedule)
