"""A prover that meddles with a run, step by step, and then with its tables."""

from functools import cache

import pytest

import binius_py as bn
from binius_py.vm import interpreter as k
from binius_py.vm import witness
from binius_py.vm.execution import Execution
from binius_py.vm.machine import MEMORY, STACK, Machine
from binius_py.vm.shape import Shape
from tests.vm.assembler import CODE

CYCLES = 300
UNBALANCED = "a bus does not balance"

# The words of a step's row.
PC, IMMEDIATE, REGISTERS, FLAGS, COUNT, A, B, OLD, STAMP_A, STAMP_B, STAMP_C = range(11)


def line(number):
    return CODE + 4 * number


class Meddled(Execution):
    """Each act is an address, and what to do to the run when it next comes there."""

    def __init__(self, machine, acts):
        super().__init__(machine, b"")
        self.acts = list(acts)

    def _stretch(self):
        if self.acts and self.acts[0][0] == self.pc:
            self.acts.pop(0)[1](self)
        return 1

    def entry(self, pc):
        return self.code[self._entries.at(pc)]

    def cell(self, address):
        """Its value and its stamp."""
        for region, start in zip(self.regions, self.starts, strict=False):
            if 0 <= address // 4 - region.first < region.size:
                return self.cells[start + address // 4 - region.first]
        raise AssertionError(address)


def go_to(pc):
    return lambda run: run.state.__setitem__(k.ENTRY, run._entries.at(pc))


def set_register(register, value):
    return lambda run: run.cells.__setitem__((register, 0), value % 2**32)


def set_memory(address, value):
    return lambda run: run.cell(address).__setitem__(0, value)


def set_field(pc, field, value):
    return lambda run: run.entry(pc).__setitem__(field, value % 2**32)


@cache
def unprepared(program):
    """The same circuit, which takes any trace."""
    return bn.circuit(program.function)


class Forgery:
    """A whole run's tables, which may be changed before they are proved. The interpreter runs with
    `stack` bytes, and the circuit has the default.
    """

    def __init__(self, program, *acts, stack=STACK):
        self.program, self.run = program, Meddled(Machine(program._image, MEMORY, stack), acts)
        self.trace, self.output_bytes = witness.whole_trace(self.run, CYCLES)
        assert not self.run.acts
        self.output = self.run.output.tobytes()
        self.tables = Shape(self.run.machine, CYCLES, self.output_bytes, False).cut(self.trace)
        self.steps = self.tables["steps"]

    def step_at(self, pc):
        return self.steps[:, PC].tolist().index(pc)

    def swap_steps(self, i, j):
        """They trade places and times, and keep the tokens that they took."""
        self.steps[[i, j]] = self.steps[[j, i]]
        for stamps in (self.steps[:, STAMP_A:], self.tables["stamps"], self.tables["zeros"][:, 2]):
            slot = stamps % 4 > 0
            first, second = slot & (stamps // 4 == i), slot & (stamps // 4 == j)
            stamps[first] += 4 * j - 4 * i + 2**32 & 2**32 - 1
            stamps[second] += 4 * i - 4 * j + 2**32 & 2**32 - 1

    def is_stopped_by(self, reason):
        inputs = {"trace": self.trace, "cycles": CYCLES, "segments": 1}
        inputs["output_bytes"] = self.output_bytes
        try:
            bn.verify(self.program, *bn.prove(unprepared(self.program), inputs))
        except bn.Unsatisfied as error:
            assert reason and reason in str(error)
        except bn.InvalidProof:
            assert reason == UNBALANCED
        else:
            if reason is not None:
                pytest.fail("the verifier accepted a false proof")
