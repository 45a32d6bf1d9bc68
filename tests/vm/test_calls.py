import hashlib
import struct

import pytest
from blake3 import blake3

import binius_py as bn
from tests.vm import assembler as asm
from tests.vm.assembler import A0, A1, A2, DATA, S0, S1, SP, T0, T1, call, li, read, show, write

SHA256_IV = "6a09e667 bb67ae85 3c6ef372 a54ff53a 510e527f 9b05688c 1f83d9ab 5be0cd19"
IV = struct.pack("<8I", *(int(word, 16) for word in SHA256_IV.split()))


def proved(program, data=b"", **sizes):
    used = program.usage(data, **sizes)
    statement, proof = bn.prove(program, {"input": data, "cycles": used.cycles, **sizes})
    bn.verify(program, statement, proof, expect={"output": used.output, **sizes})
    return used.output


def words(output):
    return list(struct.unpack(f"<{len(output) // 4}i", output))


@pytest.mark.parametrize("length", [0, 1, 8, 11, 22, 40])
def test_reads_act_as_on_a_file_at_any_alignment(length):
    keep = [("addi", S0, A0, 0)], [("addi", S1, A0, 0)]
    lines = [*read(DATA + 16, 10), *keep[0], *read(DATA + 26, 13), *keep[1], *read(DATA + 40, 0)]
    program = asm.program([*lines, *show(S0, S1, A0), *write(DATA + 15, 26)], data=b"." * 64)
    data = bytes(range(65, 65 + length))
    counts = struct.pack("<3I", len(data[:10]), len(data[10:23]), 0)
    assert proved(program, data) == counts + b"." + data[:23].ljust(25, b".")


def test_a_write_gives_its_length_and_changes_no_other_register():
    lines = [*li(T0, 77), *write(asm.CONSTANTS + 1, 5), *show(A0, A1, A2, T0)]
    output = proved(asm.program(lines))
    assert output[:5] == b"onsta" and words(output[5:]) == [5, asm.CONSTANTS + 1, 5, 77]


def test_other_descriptors_and_calls_fail_as_in_linux():
    results = [
        call(63, 1, DATA, 4),
        call(64, 0, DATA, 4),
        call(57),
        [*li(17, 0x10001), ("fence",), ("ecall",)],
    ]
    lines = [line for i, each in enumerate(results) for line in [*each, ("addi", 20 + i, A0, 0)]]
    assert words(proved(asm.program([*lines, *show(20, 21, 22, 23)]), b"data")) == [
        -9,
        -9,
        -38,
        -38,
    ]


def test_descriptor_2_shows_in_run_only_and_stays_text(capsys):
    program = asm.program([*call(64, 2, DATA, 9), *show(A0)], data="é\x1b[2Jok\n".encode())
    assert words(proved(program)) == [9]
    assert capsys.readouterr() == ("", "")
    assert words(bn.run(program, {})["output"].tobytes()) == [9]
    assert capsys.readouterr() == ("", "é\\x1b[2Jok\n")


def test_the_break_rises_within_the_heap():
    def brk(by, into):
        return [*li(A0, by), ("add", A0, A0, S0), *call(214), ("sub", into, A0, S0)]

    lines = [*call(214, 0), ("addi", S0, A0, 0), *brk(100, 20), *brk(50, 21)]
    lines += [*brk(2**24 + 1, 22), *brk(2**24, 23), ("sw", A0, A0, -4), ("lw", T0, A0, -8)]
    output = proved(asm.program([*lines, *show(S0, 20, 21, 22, 23, T0)]))
    assert words(output) == [DATA + 4096, 100, 100, 100, 2**24, 0]


def test_the_stack_starts_with_no_arguments():
    lines = [("lw", T0, SP, 0), ("lw", T1, SP, 12), ("andi", S0, SP, 15), ("sw", SP, SP, -2048)]
    assert words(proved(asm.program([*lines, *show(T0, T1, S0)]))) == [0, 0, 0]


def test_sha256_is_two_calls_for_two_blocks():
    message = bytes(range(70))
    padded = (message + b"\x80").ljust(120, b"\0") + struct.pack(">Q", 8 * len(message))
    lines = [*call(0x10000, DATA, DATA + 32), *call(0x10000, DATA, DATA + 96), *write(DATA, 32)]
    output = proved(asm.program(lines, data=IV + padded))
    assert struct.pack(">8i", *words(output)) == hashlib.sha256(message).digest()


def test_keccak_and_blake3_in_one_program():
    message = bytes(range(50))
    sponge = ((message + b"\x06").ljust(135, b"\0") + b"\x80").ljust(200, b"\0")
    block = message.ljust(64, b"\0") + struct.pack("<4I", 0, 0, len(message), 1 | 2 | 8)
    lines = [*call(0x10001, DATA), *call(0x10002, DATA + 200, DATA + 232), ("addi", S0, A0, 0)]
    lines += [*write(DATA, 32), *write(DATA + 200, 32), *show(S0)]
    output = proved(asm.program(lines, data=sponge + IV + block))
    assert output == hashlib.sha3_256(message).digest() + blake3(message).digest() + bytes(4)


def test_a_program_has_tables_only_for_what_it_can_do():
    def tables(lines):
        chips = bn.stats(asm.program(lines), {"cycles": 6000}).chips
        return {c.name: c.rows for c in chips if c.name in ("product", "hash_call")}

    assert tables([]) == {}
    assert tables([("rem", T0, T0, T0)]) == {"product": 1000}
    assert tables(call(0x10000, DATA, DATA)) == {"hash_call": 47}
