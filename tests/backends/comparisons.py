"""Compares what backends make of programs and layouts."""

import numpy as np
from blake3 import blake3

from binius_py.core.chip import Chip
from binius_py.core.layout import Layout
from binius_py.core.program import FailedAssertion
from tests.backends.generators import random_records, record_mask
from tests.backends.rounds import play
from tests.model.field import random_elements


def outcome(backend, program, inputs):
    """What the contract specifies of an evaluation: the words in the buffers, or the failure."""

    def words(number, data):
        op = program.buffers[number].op
        data = np.frombuffer(data, np.uint8)
        if isinstance(op, Chip):
            data = data.reshape(-1, op.record_size)[:, record_mask(op) > 0]
        return data.tobytes()

    try:
        buffers = backend.evaluate(program, inputs)
    except FailedAssertion as failure:
        return failure.args, words(failure.buffer, failure.record)
    return [words(number, backend.download(data)) for number, data in enumerate(buffers)]


def assert_same_trace(backend, reference, chips, rows, extra=0, first_tables=None):
    layout = Layout.of(chips, rows, first_tables or {})
    records = [random_records(1, chip, count) for chip, count in zip(chips, rows, strict=True)]
    stacks = backend.trace(layout, records, layout.size + extra)
    for got, want in zip(
        stacks, reference.trace(layout, records, layout.size + extra), strict=True
    ):
        np.testing.assert_array_equal(backend.download(got), want)


def random_lanes(seed, layout, log_length):
    z = random_elements(seed, -(-layout.size >> log_length) << log_length)
    z[layout.size :] = 0
    return z.reshape(-1, 1 << log_length, 2)


def folds_and_rounds(backend, layout, lanes, point):
    """The lane rounds' messages, and digests of the folds and of the rounds' result."""
    folds, lane_rounds = backend.fold_columns(layout, lanes.copy(), point)
    folds = backend.download(folds)
    messages, bound = play(lane_rounds(random_elements(1, layout.columns), random_elements(2, 128)))
    arrays = folds, *map(backend.download, bound)
    return messages, [(array.shape, blake3(array.tobytes()).hexdigest()) for array in arrays]


def sums_and_rounds(backend, a, b, log_length, point):
    """The zerocheck's lane sums, its messages and its result."""
    z = np.zeros((-(-len(a) >> log_length) << log_length, 2), np.uint64)
    z[: len(a)] = a & b
    sums, rounds = backend.zerocheck(a.copy(), b.copy(), z.reshape(-1, 1 << log_length, 2), point)
    return sums().tolist(), play(rounds)
