"""Attacks on circuits that the frontend has compiled."""

from dataclasses import replace

import numpy as np

from binius_py.api.job import Job
from binius_py.backends import get_host
from binius_py.core.chip import Chip, byte_size
from binius_py.core.system import FIRST_CHIP, STATEMENT


def evaluate_unchecked(circuit, inputs):
    """The system, the statement and the records, from a witness generator that asserts nothing."""
    job = Job.of(circuit, inputs)
    buffers = tuple(
        replace(buffer, op=replace(buffer.op, assertions=()))
        if isinstance(buffer.op, Chip)
        else buffer
        for buffer in job.compiled.program.buffers
    )
    unchecked = replace(job.compiled, program=replace(job.compiled.program, buffers=buffers))
    statement, records = Job(unchecked, job.arrays).evaluate(get_host(), show_values=False)
    return job.compiled.system, statement, records


def input_bytes(chip):
    return [
        start + i
        for word, start in zip(chip.inputs, chip.record_offsets, strict=False)
        for i in range(byte_size(chip.nodes[word].width))
    ]


def assert_links_enforce_copies(compiled):
    """Whatever the witness generator copies into a proved row or an output, links must force.

    A secret byte is in no link, so all the copies of one must be linked to each other.
    """
    system, program = compiled.system, compiled.program
    firsts = np.cumsum([0, *(buffer.rows * buffer.stride for buffer in program.buffers)])
    first_secret = firsts[FIRST_CHIP + len(system.chips)]

    def addresses(span):
        rows = firsts[span.buffer] + span.rows.listed() * program.buffers[span.buffer].stride
        return np.add.outer(rows, span.offsets).ravel()

    def both(pairs):
        return [
            np.concatenate([firsts[:0], *(addresses(pair[i]) for pair in pairs)]) for i in (0, 1)
        ]

    # Each byte's label becomes the least address that links tie it to.
    left, right = both([(link.left, link.right) for link in system.links])
    labels = np.arange(firsts[-1])
    while (labels[left] != labels[right]).any():
        ends = labels[left], labels[right]
        np.minimum.at(labels, np.maximum(*ends), np.minimum(*ends))
        while (labels[labels] != labels).any():
            labels = labels[labels]

    targets, sources = both([(copy.target, copy.source) for copy in program.copies])
    targets, sources = targets[targets < first_secret], sources[targets < first_secret]
    outputs = sum(slot.nbytes for slot in system.interface.outputs)
    needed = [np.arange(firsts[STATEMENT + 1] - outputs, firsts[STATEMENT + 1])]
    for number, (chip, rows) in enumerate(zip(system.chips, system.rows, strict=True), FIRST_CHIP):
        starts = firsts[number] + np.arange(rows) * chip.record_size
        needed.append(np.add.outer(starts, input_bytes(chip)).ravel())
    assert np.array_equal(np.sort(targets), np.concatenate(needed))

    secret = sources >= first_secret
    assert not (secret & (targets < firsts[FIRST_CHIP])).any()
    labels[sources[secret]] = labels[targets[secret]]
    assert np.array_equal(labels[targets], labels[sources])
