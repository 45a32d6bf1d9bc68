"""Attacks on circuits that the frontend has compiled."""

import copy
from dataclasses import replace

import numpy as np

from binius_py.api.job import Job
from binius_py.backends import get_host
from binius_py.core.chip import Chip, byte_size
from binius_py.core.system import CONSTANTS, COUNTER, FIRST_CHIP, STATEMENT


def evaluate_unchecked(circuit, inputs):
    """The system, the statement and the records, from a witness generator that asserts nothing."""
    job = Job.of(circuit, inputs)
    buffers = tuple(
        replace(buffer, op=replace(buffer.op, assertions=()))
        if isinstance(buffer.op, Chip)
        else buffer
        for buffer in job.compiled.program.buffers
    )
    unchecked = copy.copy(job.compiled)
    unchecked.program = replace(job.compiled.program, buffers=buffers)
    statement, records = replace(job, compiled=unchecked).evaluate(get_host(), show_values=False)
    return job.compiled.system, statement, records


def input_bytes(chip):
    return [
        start + i
        for word, start in zip(chip.inputs, chip.record_offsets, strict=False)
        for i in range(byte_size(chip.nodes[word].width))
    ]


def constant_bytes(span, constants):
    """The values of a span in the constants or the counter."""
    rows = span.rows.listed()
    if span.buffer == COUNTER:
        return rows[:, None] >> 8 * span.offsets & 255
    return np.frombuffer(bytes(constants), np.uint8)[np.add.outer(rows, span.offsets)]


def components(pairs, size):
    """The least member of each point's component."""
    labels = np.arange(size)
    while not np.array_equal(*labels[pairs]):
        ends = labels[pairs]
        np.minimum.at(labels, ends.max(axis=0), ends.min(axis=0))
        while not np.array_equal(labels[labels], labels):
            labels = labels[labels]
    return labels


def assert_links_enforce_copies(compiled, system=None):
    """Two bytes that the verifier knows are tied by links just if copies make them equal.

    A secret byte is in no link, so all the copies of one must be linked to each other. Constants
    are known by their values, since a system may lay them out as it likes.
    """
    system, program = system or compiled.system, compiled.program
    firsts = np.cumsum([0, 256, *(buffer.rows * buffer.stride for buffer in program.buffers[1:])])
    known = firsts[FIRST_CHIP + len(system.chips)]

    def addresses(span, constants):
        if span.buffer in (CONSTANTS, COUNTER):
            return constant_bytes(span, constants).ravel()
        rows = firsts[span.buffer] + span.rows.listed() * program.buffers[span.buffer].stride
        return np.add.outer(rows, span.offsets).ravel()

    def pairs(spans, constants):
        ends = [[addresses(span, constants) for span in pair] for pair in spans]
        return np.concatenate([np.empty((2, 0), int), *ends], axis=1)

    copies = pairs(((each.target, each.source) for each in program.copies), program.constants)
    links = pairs(((link.left, link.right) for link in system.links), system.constants)
    assert all(link.left.buffer >= FIRST_CHIP for link in system.links)
    assert (links < known).all()
    copies = copies[:, copies[0] < known]
    assert np.array_equal(components(copies, firsts[-1])[:known], components(links, known))

    # Every output of the circuit, and every input word of a chip, is copied to exactly once.
    outputs = sum(slot.nbytes for slot in system.interface.outputs)
    needed = [np.arange(firsts[STATEMENT + 1] - outputs, firsts[STATEMENT + 1])]
    for number, (chip, rows) in enumerate(zip(system.chips, system.rows, strict=True), FIRST_CHIP):
        starts = firsts[number] + np.arange(rows) * chip.record_size
        needed.append(np.add.outer(starts, input_bytes(chip)).ravel())
    assert np.array_equal(np.sort(copies[0]), np.concatenate(needed))
    assert not ((copies[1] >= known) & (copies[0] < firsts[FIRST_CHIP])).any()
