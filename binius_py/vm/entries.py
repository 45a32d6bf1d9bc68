"""The interpreter's table of instructions, in which it never has to check an address."""

from typing import Any, NamedTuple

import numpy as np

from binius_py.core.caching import weak_cache
from binius_py.core.field import Indices
from binius_py.vm import decoding
from binius_py.vm.decoding import Words
from binius_py.vm.interpreter import COUNT, ENTRY_WORDS, OP, TARGET
from binius_py.vm.machine import Machine
from binius_py.vm.operations import IMMEDIATE, PC, Op

_NO_TARGET = 3
"""The spare entry's first address. No jump goes there, so none takes that entry for its own."""


class Entries(NamedTuple):
    """`code` has an entry for each address that an instruction has or leads to, by rank; a spare
    one; and the waits. `listed` has the entry of each row of the machine's listing.
    """

    code: Words
    listed: Indices
    first_wait: int

    def at(self, pc: int, waiting: bool = False) -> int:
        first, stop = (self.first_wait, None) if waiting else (0, self.first_wait - 1)
        return first + int(_find(self.code[first:stop, PC], np.array(pc, np.uint32)))


def _rank(pcs: Words) -> Any:
    """The low bits count most, so that no misaligned target comes between two instructions."""
    return pcs >> 2 | pcs << 30


def _find(pcs: Words, wanted: Words) -> Indices:
    return np.searchsorted(_rank(pcs), _rank(wanted))


@weak_cache
def entries_of(machine: Machine) -> Entries:
    own, waits = np.split(machine.listing, [machine.first_wait])
    branches = own[(own[:, decoding.OP] >= Op.BEQ) & (own[:, decoding.OP] <= Op.BGEU)]
    pcs = np.unique(np.concatenate([own[:, PC], own[:, PC] + 4, branches[:, IMMEDIATE]]))
    pcs, first_wait = pcs[np.argsort(_rank(pcs))], len(pcs) + 1
    listed = np.concatenate([_find(pcs, own[:, PC]), first_wait + np.arange(len(waits))])
    code = np.zeros((first_wait + len(waits), ENTRY_WORDS), np.uint32)
    code[:first_wait, PC], code[:, OP] = np.append(pcs, _NO_TARGET), Op.MISSING
    code[listed, :COUNT], code[listed, OP] = machine.listing[:, :COUNT], machine.listing[:, -1]
    code[:, TARGET] = _find(pcs, code[:, IMMEDIATE])
    return Entries(code, listed, first_wait)
