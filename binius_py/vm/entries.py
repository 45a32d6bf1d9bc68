"""The interpreter's table of instructions, in which it never has to check an address."""

from typing import NamedTuple

import numpy as np

from binius_py.core.caching import weak_cache
from binius_py.core.field import Indices
from binius_py.vm import decoding
from binius_py.vm.decoding import Words
from binius_py.vm.interpreter import COUNT, ENTRY_WORDS, OP, TARGET
from binius_py.vm.machine import Machine
from binius_py.vm.operations import IMMEDIATE, PC, Op


class Entries(NamedTuple):
    """`code` has an entry for each address that an instruction has or leads to, in order; a spare
    one; and the waits. `listed` has the entry of each row of the machine's listing.
    """

    code: Words
    listed: Indices
    first_wait: int

    def at(self, pc: int, waiting: bool = False) -> int:
        first, stop = (self.first_wait, None) if waiting else (0, self.first_wait - 1)
        pcs = self.code[first:stop, PC]
        return first + int(np.searchsorted(pcs, np.uint32(pc)))


@weak_cache
def entries_of(machine: Machine) -> Entries:
    own, waits = np.split(machine.listing, [machine.first_wait])
    branches = own[(own[:, decoding.OP] >= Op.BEQ) & (own[:, decoding.OP] <= Op.BGEU)]
    pcs = np.unique(np.concatenate([own[:, PC], own[:, PC] + 4, branches[:, IMMEDIATE]]))
    first_wait = len(pcs) + 1
    listed = np.concatenate([np.searchsorted(pcs, own[:, PC]), first_wait + np.arange(len(waits))])
    code = np.zeros((first_wait + len(waits), ENTRY_WORDS), np.uint32)
    code[: len(pcs), PC], code[:, OP] = pcs, Op.MISSING
    code[listed, :COUNT], code[listed, OP] = machine.listing[:, :COUNT], machine.listing[:, -1]
    code[:, TARGET] = np.searchsorted(pcs, code[:, IMMEDIATE])
    return Entries(code, listed, first_wait)
