"""The code that starts a program and serves its system calls. It is proved as any other code is.

It lies at odd addresses, where no jump of the program can go, and works in registers above x31.
"""

from typing import NamedTuple

import numpy as np

from binius_py.vm.decoding import Words, listing
from binius_py.vm.operations import HASHED, LINK, NOWHERE, HashCall, Op

START = 0xFFFF_0001

READ, WRITE, EXIT, EXIT_GROUP, BRK, FLUSH_ICACHE = 63, 64, 93, 94, 214, 259
EBADF, ENOSYS = 9, 38

SP, A0, A1, A2, A7 = 2, 10, 11, 12, 17
_UNREAD, _WRITTEN, _BREAK, _AT, _END, _T = range(LINK + 1, LINK + 7)


class Firmware(NamedTuple):
    """`failed` is where an exit with another status than 0 goes. No instruction is there."""

    listing: Words
    on_call: int
    halt: int
    failed: int


class _Assembler:
    def __init__(self) -> None:
        self.lines: list[tuple[Op, int, int, int, int | str, int]] = []
        self.labels: dict[str, int] = {}

    def __call__(
        self, op: Op, to: int = 0, a: int = 0, b: int = 0, value: int | str = 0, tag: int = 0
    ) -> None:
        self.lines.append((op, to, a, b, value, tag))

    def label(self, name: str) -> None:
        self.labels[name] = START + 4 * len(self.lines)

    def branch(self, op: Op, a: int, b: int, label: str) -> None:
        self(op, a=a, b=b, value=label)

    def branch_on(self, op: Op, a: int, value: int, label: str) -> None:
        self(Op.ADDI, _T, value=value)
        self.branch(op, a, _T, label)

    def give_back(self, register: int = 0, value: int = 0) -> None:
        self(Op.ADDI, A0, register, value=value)
        self(Op.JUMP, a=LINK)

    def finish(self) -> Words:
        rows = [
            listing(START + 4 * i, op, to, a, b, self.labels[x] if isinstance(x, str) else x, tag)
            for i, (op, to, a, b, x, tag) in enumerate(self.lines)
        ]
        return np.concatenate(rows)


def assemble(entry: int, stack_pointer: int, heap: range, hashes: tuple[HashCall, ...]) -> Firmware:
    code = _Assembler()
    code(Op.INPUT_LENGTH, _UNREAD, b=NOWHERE)
    code(Op.ADDI, _BREAK, value=heap.start)
    code(Op.ADDI, SP, value=stack_pointer)
    code(Op.JUMP, value=entry)

    code.label("call")
    for number in (*(call.number for call in hashes), READ, WRITE, BRK, EXIT, EXIT_GROUP):
        code.branch_on(Op.BEQ, A7, number, str(number))
    # Like fence.i, it must trap: the program would go on in the code that it has replaced.
    code.labels["no instruction"] = START - 4
    code.branch_on(Op.BEQ, A7, FLUSH_ICACHE, "no instruction")
    code.give_back(value=-ENOSYS)
    code.label("bad descriptor")
    code.give_back(value=-EBADF)
    for call in hashes:
        _hash(code, call)
    _read(code)
    _write(code)
    _brk(code, heap)
    _exit(code)
    return Firmware(code.finish(), *(code.labels[name] for name in ("call", "halt", "failed")))


def _read(code: _Assembler) -> None:
    code.label(str(READ))
    code.branch(Op.BNE, A0, 0, "bad descriptor")
    code(Op.ADDI, A0, A2)
    code.branch(Op.BGEU, _UNREAD, A0, "enough")
    code(Op.ADDI, A0, _UNREAD)
    code.label("enough")
    code(Op.SUB, _UNREAD, _UNREAD, A0)
    code(Op.ADDI, _AT, A1)
    code(Op.ANDI, _T, A1, value=3)
    code.branch(Op.BNE, _T, 0, "read bytes")
    code(Op.ANDI, _END, A0, value=-4)
    code(Op.ADD, _END, _END, A1)
    _loop(code, "read words", 4, [(Op.INPUT_WORD, 0, _AT, NOWHERE, 0)])
    code.label("read bytes")
    code(Op.ADD, _END, A1, A0)
    _loop(code, "read the rest", 1, [(Op.INPUT_BYTE, 0, _AT, NOWHERE, 0)])
    code(Op.JUMP, a=LINK)


def _write(code: _Assembler) -> None:
    """The output's first word is for its length."""
    code.label(str(WRITE))
    code.branch_on(Op.BEQ, A0, 2, "log")
    code.branch_on(Op.BNE, A0, 1, "bad descriptor")
    code(Op.ADDI, _AT, A1)
    code(Op.ADD, _END, A1, A2)
    body = [
        (Op.LBU, _T, _AT, 0, 0),
        (Op.OUTPUT_BYTE, 0, _WRITTEN, _T, 4),
        (Op.ADDI, _WRITTEN, _WRITTEN, 0, 1),
    ]
    _loop(code, "write bytes", 1, body)
    code.give_back(A2)
    code.label("log")
    code(Op.LOG, a=A1, b=A2)
    code.give_back(A2)


def _loop(
    code: _Assembler, name: str, stride: int, body: list[tuple[Op, int, int, int, int]]
) -> None:
    code.branch(Op.BEQ, _AT, _END, f"after {name}")
    code.label(name)
    for line in body:
        code(*line)
    code(Op.ADDI, _AT, _AT, value=stride)
    code.branch(Op.BNE, _AT, _END, name)
    code.label(f"after {name}")


def _brk(code: _Assembler, heap: range) -> None:
    """The break never goes down, so what it gives is always zeros."""
    code.label(str(BRK))
    code.branch(Op.BLTU, A0, _BREAK, "keep")
    code.branch_on(Op.BGEU, A0, heap.stop + 1, "keep")
    code(Op.ADDI, _BREAK, A0)
    code.label("keep")
    code.give_back(_BREAK)


def _hash(code: _Assembler, call: HashCall) -> None:
    """The loads are tagged, so a row of the hash's table must take what they write."""
    code.label(str(call.number))
    code(Op.RESERVE, value=call.tag)
    for i in range(call.words):
        base, word = (A0, i) if i < call.state else (A1, i - call.state)
        code(Op.LW, HASHED + i, base, value=4 * word, tag=call.tag)
    code(Op.HASH, value=call.tag)
    for i in range(call.state):
        code(Op.SW, a=A0, b=HASHED + i, value=4 * i)
    code.give_back()


def _exit(code: _Assembler) -> None:
    code.label(str(EXIT))
    code.label(str(EXIT_GROUP))
    code.branch(Op.BNE, A0, 0, "failed")
    code(Op.OUTPUT_WORD, b=_WRITTEN)
    code.label("halt")
    code(Op.HALT, value="halt")
    code.label("failed")
