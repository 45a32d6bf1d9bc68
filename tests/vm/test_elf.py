import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binius_py.core.errors import InputError, TooLarge
from binius_py.vm import elf

LOAD, DYNAMIC, INTERPRETER = 1, 2, 3
CODE = (LOAD, 0x1000, b"\x13\0\0\0" * 8, 32, 5)
DATA = (LOAD, 0x2000, b"abc", 100, 6)
FUNCTION, LABEL, OBJECT = 2, 0, 1


def file(segments=(CODE, DATA), entry=0x1000, kind=2, machine=243, flags=0, arch=None, symbols=()):
    """Laid out by hand, from the System V ABI. A segment is (type, address, data, size, flags)."""
    start, body = 52 + 32 * len(segments), bytearray()

    def stored(data):
        body.extend(data)
        return start + len(body) - len(data), len(data)

    headers = b""
    for segment_type, address, data, size, access in segments:
        offset, length = stored(data)
        headers += struct.pack("<8I", segment_type, offset, address, 0, length, size, access, 4)
    names, table = b"\0", bytes(16)
    for name, address, size, symbol_type in symbols:
        table += struct.pack("<3I2BH", len(names), address, size, symbol_type, 0, 1)
        names += name + b"\0"
    attributes = b"A\0\0\0\0riscv\0\x01\0\0\0\0\x05" + (arch or "rv32i2p1_m2p0").encode() + b"\0"
    sections = bytes(40) + b"".join(
        struct.pack("<10I", 0, section_type, 0, 0, *stored(data), 2, 0, 1, 0)
        for section_type, data in ((2, table), (3, names), (0x70000003, attributes))
    )
    fields = (
        kind,
        machine,
        1,
        entry,
        52,
        stored(sections)[0],
        flags,
        52,
        32,
        len(segments),
        40,
        4,
        2,
    )
    return b"\x7fELF\1\1\1" + bytes(9) + struct.pack("<2H5I6H", *fields) + headers + body


def test_segments_come_in_order_without_the_empty_ones():
    image = elf.load(file([DATA, (LOAD, 0x1004, b"", 0, 6), CODE, (4, 0x1000, b"note", 4, 4)]))
    assert image.entry == 0x1000
    assert image.segments == (
        (0x1000, CODE[2], 32, False, True),
        (0x2000, b"abc", 100, True, False),
    )


def test_an_address_is_named_by_its_function_or_else_by_the_last_label():
    symbols = [
        (b"first", 0x1004, 8, FUNCTION),
        (b"inner", 0x1008, 0, LABEL),
        (b"label", 0x1010, 0, LABEL),
        (b"$x", 0x1014, 0, LABEL),
        (b"table", 0x1018, 8, OBJECT),
    ]
    image = elf.load(file(symbols=symbols))
    named = [image.function_at(address) for address in (0x1000, 0x1008, 0x101C, 0x2000, 0x1020)]
    assert named == [None, "first", "label", None, None]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"int main(void) {}", "not an ELF file"),
        (file(machine=62), "X86-64"),
        (b"\x7fELF\2\1\1" + file()[7:], "RV64"),
        (file(flags=1), r"RV32IM \(C\)"),
        (file(flags=4), r"RV32IM \(D\)"),
        (file(arch="rv32i2p1_m2p0_a2p1_f2p2_zicsr2p0_zbb1p0"), r"RV32IM \(A, F, Zbb\)"),
        (file(kind=3), "position-independent"),
        (file([CODE, (INTERPRETER, 0, b"ld.so\0", 6, 4)]), "dynamically"),
        (file([CODE, (DYNAMIC, 0, bytes(8), 8, 4)]), "dynamically"),
        (file(kind=1), "not linked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_for_another_machine_is_refused_with_the_flags_to_use(data, cause):
    with pytest.raises(InputError, match=f"{cause}.*-march=rv32im -mabi=ilp32 -static"):
        elf.load(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (file()[:30], "header cannot be read"),
        (file()[:-1], "cut short"),
        (file([CODE, (LOAD, 0x101F, b"", 1, 6)]), "overlap"),
        (file([CODE, (LOAD, 0x2000, b"abc", 2, 6)]), "does not fit"),
        (file([CODE, (LOAD, 2**32 - 4, b"", 5, 6)]), "does not fit"),
        *((file(entry=entry), "no code") for entry in (0, 0x1002, 0x1020, 0x2000)),
        (file([CODE] * 65), "too many segments"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        elf.load(data)


def test_a_claim_of_huge_data_is_refused_before_any_is_copied():
    data = bytearray(file())
    struct.pack_into("<2I", data, 52 + 16, 2**30, 2**30)
    with pytest.raises(TooLarge):
        elf.load(bytes(data))


def test_zeros_count_as_data_unless_they_are_writable():
    """Each word that is read-only is a constant of the circuit."""
    elf.load(file([CODE, (LOAD, 0x2000, b"", 2**29, 6)]))
    with pytest.raises(TooLarge, match="bytes of code and data"):
        elf.load(file([CODE, (LOAD, 0x2000, b"", 2**29, 4)]))


WHOLE = file(symbols=[(b"main", 0x1000, 32, FUNCTION)])


@settings(max_examples=300)
@given(st.dictionaries(st.integers(4, len(WHOLE) - 1), st.integers(0, 255), max_size=6))
def test_changed_bytes_give_a_sound_image_or_an_input_error(changes):
    try:
        image = elf.load(bytes(changes.get(at, byte) for at, byte in enumerate(WHOLE)))
    except InputError:
        return
    assert all(len(s.data) <= s.size and s.end <= 2**32 for s in image.segments)
    assert image.function_at(image.entry) != ""
