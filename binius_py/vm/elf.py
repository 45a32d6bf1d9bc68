"""Reads a static RV32IM executable, which may be a stranger's.

pyelftools parses the headers. Its section objects follow links and lengths without a bound, so the
tables are walked here, each within the file and within a limit.
"""

import io
import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from elftools.common.exceptions import ELFError
from elftools.elf.constants import E_FLAGS, P_FLAGS
from elftools.elf.descriptions import describe_e_machine
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_ST_INFO_TYPE

from binius_py.core import limits
from binius_py.core.errors import InputError

MAGIC = b"\x7fELF"
MAX_BYTES = 1 << 28
MAX_LOADED_BYTES = 1 << 26
"""Of code and initial data. Writable zeros that the file does not hold are not counted."""
MAX_SEGMENTS = 64
MAX_SECTIONS = 4096

_HOW_TO_BUILD = (
    "use `binius build`, or GCC or Clang with -march=rv32im -mabi=ilp32 -static, or zig cc with "
    "-target riscv32-freestanding -mcpu=generic_rv32+m"
)
_FLAGGED_EXTENSIONS = {
    E_FLAGS.EF_RISCV_RVC: "c",
    E_FLAGS.EF_RISCV_FLOAT_ABI_SINGLE: "f",
    E_FLAGS.EF_RISCV_FLOAT_ABI_DOUBLE: "d",
    E_FLAGS.EF_RISCV_RVE: "e",
}
# GCC names the last two in files that never use them. If one is used, that instruction traps.
_ACCEPTED_EXTENSIONS = {"i", "m", "zmmul", "zicsr", "zifencei"}
_ARCH_ATTRIBUTE = re.compile(rb"\x05rv32([a-z0-9_]+)\0")
_ATTRIBUTE_BYTES = 4096
_NAME_BYTES = 256
_SYMBOL = np.dtype([(name, "<u4") for name in ("name", "value", "size", "info")])
_CODE_SYMBOLS = [ENUM_ST_INFO_TYPE["STT_FUNC"], ENUM_ST_INFO_TYPE["STT_NOTYPE"]]


class Segment(NamedTuple):
    address: int
    data: bytes
    size: int
    """In memory, where zeros follow the data."""
    writable: bool
    executable: bool

    @property
    def end(self) -> int:
        return self.address + self.size


@dataclass(frozen=True)
class Image:
    """What a program starts from. Its segments are in order, and none is empty or meets another."""

    entry: int
    segments: tuple[Segment, ...]
    _symbols: bytes = field(default=b"", repr=False, compare=False)
    _names: bytes = field(default=b"", repr=False, compare=False)

    def function_at(self, address: int) -> str | None:
        """The name of the function, or else of the last label, there. It is the file's own text."""
        start = next((s.address for s in self.segments if s.address <= address < s.end), 1 << 32)
        symbols = np.frombuffer(self._symbols, _SYMBOL, len(self._symbols) // _SYMBOL.itemsize)
        value, size = symbols["value"].astype(np.int64), symbols["size"]
        covers = (start <= value) & (value <= address) & ((size == 0) | (address - value < size))
        near = symbols[covers & np.isin(symbols["info"] & 15, _CODE_SYMBOLS)]
        for offset in near["name"][
            np.lexsort((near["value"], near["size"] > 0))[::-1][:64]
        ].tolist():
            name = self._names[offset : offset + _NAME_BYTES].partition(b"\0")[0]
            if name and name[0] not in b"$.":  # those are the assembler's own
                return name.decode(errors="replace")
        return None


def load(data: bytes) -> Image:
    """Raises InputError unless the bytes are a static RV32IM executable."""
    limits.check(len(data), MAX_BYTES, "bytes in the ELF file")
    if not data.startswith(MAGIC):
        raise InputError(f"this is not an ELF file: to make one, {_HOW_TO_BUILD}")
    try:
        elf = ELFFile(io.BytesIO(data))
    except ELFError:
        raise _damaged("its header cannot be read") from None
    _check_target(elf)
    limits.check(elf["e_phnum"], MAX_SEGMENTS, "segments in the ELF file")
    headers = _table(data, elf.structs.Elf_Phdr, elf["e_phoff"], elf["e_phnum"], elf["e_phentsize"])
    sections = _sections(elf, data)
    _check_extensions(elf, sections, data)
    if elf["e_type"] == "ET_DYN" or any(h.p_type in ("PT_INTERP", "PT_DYNAMIC") for h in headers):
        raise _unfit("is linked dynamically, or is position-independent (add -no-pie)")
    if elf["e_type"] != "ET_EXEC":
        raise _unfit("is not linked into an executable")
    segments, entry = _segments(headers, data), elf["e_entry"]
    code = [range(s.address, s.address + len(s.data)) for s in segments if s.executable]
    if entry % 4 or not any(entry in addresses for addresses in code):
        raise InputError(f"the ELF file starts at {entry:#x}, which is no code: has it a _start?")
    return Image(entry, segments, *_symbol_table(sections, data))


def _check_target(elf: ELFFile) -> None:
    if elf["e_machine"] != "EM_RISCV":
        name = describe_e_machine(elf["e_machine"]).replace("<unknown>", "an unknown processor")
        raise _unfit(f"is for {name}")
    if elf.elfclass != 32:
        raise _unfit("is for RV64")
    if not elf.little_endian:
        raise _unfit("is big-endian")


def _check_extensions(elf: ELFFile, sections: list[Any], data: bytes) -> None:
    names = {name for flag, name in _FLAGGED_EXTENSIONS.items() if elf["e_flags"] & flag}
    for section in sections:
        if section.sh_type == "SHT_RISCV_ATTRIBUTES":
            attributes = _part(data, section.sh_offset, min(section.sh_size, _ATTRIBUTE_BYTES))
            if arch := _ARCH_ATTRIBUTE.search(attributes):
                names |= {re.sub(r"\d+p\d+$", "", name) for name in arch[1].decode().split("_")}
            break
    if extra := sorted(names - _ACCEPTED_EXTENSIONS):
        raise _unfit(f"needs more than RV32IM ({', '.join(map(str.capitalize, extra[:8]))})")


def _segments(headers: list[Any], data: bytes) -> tuple[Segment, ...]:
    loaded = [h for h in headers if h.p_type == "PT_LOAD" and (h.p_memsz or h.p_filesz)]
    sizes = [h.p_filesz if h.p_flags & P_FLAGS.PF_W else max(h.p_filesz, h.p_memsz) for h in loaded]
    limits.check(sum(sizes), MAX_LOADED_BYTES, "bytes of code and data")
    segments = sorted(
        Segment(
            h.p_vaddr,
            _part(data, h.p_offset, h.p_filesz),
            h.p_memsz,
            writable=bool(h.p_flags & P_FLAGS.PF_W),
            executable=bool(h.p_flags & P_FLAGS.PF_X),
        )
        for h in loaded
    )
    for segment in segments:
        if len(segment.data) > segment.size or segment.end > 1 << 32:
            raise _damaged(f"its segment at {segment.address:#x} does not fit its memory")
    for first, second in pairwise(segments):
        if first.end > second.address:
            raise _damaged(f"its segments at {first.address:#x} and {second.address:#x} overlap")
    return tuple(segments)


def _sections(elf: ELFFile, data: bytes) -> list[Any]:
    count = elf["e_shnum"] if elf["e_shoff"] else 0
    limits.check(count, MAX_SECTIONS, "sections in the ELF file")
    return _table(data, elf.structs.Elf_Shdr, elf["e_shoff"], count, elf["e_shentsize"])


def _symbol_table(sections: list[Any], data: bytes) -> tuple[bytes, bytes]:
    for table in sections:
        if table.sh_type == "SHT_SYMTAB" and table.sh_link < len(sections):
            names = sections[table.sh_link]
            return (
                _part(data, table.sh_offset, table.sh_size),
                _part(data, names.sh_offset, names.sh_size),
            )
    return b"", b""


def _table(data: bytes, layout: Any, offset: int, count: int, stride: int) -> list[Any]:
    if count and stride != layout.sizeof():
        raise _damaged("its tables have entries of the wrong size")
    return [layout.parse(_part(data, offset + i * stride, stride)) for i in range(count)]


def _part(data: bytes, offset: int, size: int) -> bytes:
    if size and offset + size > len(data):
        raise _damaged(f"it is cut short, at {len(data):,} bytes")
    return data[offset : offset + size]


def _damaged(reason: str) -> InputError:
    return InputError(f"the ELF file is damaged: {reason}")


def _unfit(reason: str) -> InputError:
    return InputError(f"the ELF file {reason}: {_HOW_TO_BUILD}")
