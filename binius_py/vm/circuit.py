"""The circuit of a run, or of one segment of a run."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from blake3 import blake3 as native_blake3

from binius_py import frontend as bn
from binius_py.circuits.hashes.blake3 import blake3
from binius_py.files.chain import ENDS
from binius_py.frontend import u8, u32
from binius_py.vm import chips, firmware
from binius_py.vm.decoding import OP
from binius_py.vm.machine import Machine, Region, cell_count
from binius_py.vm.operations import NO_CELL, OUTPUT_CELLS, PC
from binius_py.vm.shape import SALT_WORDS, Shape, output_cells, table_of


def prove_run(machine: Machine, shape: Shape, trace: u32) -> dict[str, Any]:
    tables = shape.cut(trace)
    cells = bn.Bus("a cell's tokens do not balance", precheck=False)
    output = Region(OUTPUT_CELLS, output_cells(shape.output_bytes))
    stamps, last = tables["stamps"], tables["last"]
    values = [region.values for region in machine.fixed]
    _cells(cells, machine.fixed, values, values, _split(stamps[len(last) :], machine.fixed), True)

    first: list[Any]
    pcs = tables["steps"][:, PC]
    if shape.segmented:
        regions, final_pc = [*machine.writable, output], tables["ends"][0]
        first, written = list(_split(tables["first"], regions)), tables["output"]
        results = {ENDS.name: _ends(machine, tables, pcs[0], final_pc, last[-output.size :])}
    else:
        regions, final_pc = [machine.registers, *machine.data, output], u32(machine.firmware.halt)
        first = [0 if region.values is None else region.values for region in regions]
        written, results = last[-output.size :], {}
        bn.assert_eq(pcs[0], firmware.START, "the run starts elsewhere")
        _zeros(cells, machine.zeros, tables["zeros"])
    _cells(cells, regions, first, _split(last, regions), _split(stamps, regions), False)
    _steps(cells, machine, tables, bn.concatenate([pcs[1:], final_pc[None]]))
    bn.assert_eq(written[0], shape.output_bytes, "the output has another length")
    return {"output": written[1:].view(u8)[: shape.output_bytes], **results}


def _exchange(bus: bn.Bus, taken: u32, given: u32) -> None:
    """Each row has one token, or an axis of them."""
    for i in range(taken.shape[1]) if taken.ndim == 3 else [...]:
        bus.take(taken[:, i])
        bus.give(given[:, i])


def _steps(cells: bn.Bus, machine: Machine, tables: dict[str, u32], following: u32) -> None:
    code = bn.Bus("an instruction's tokens do not balance", precheck=False)
    numbers = np.arange(len(following), dtype=np.uint32)
    tokens = chips.step(numbers, tables["steps"], following)
    _exchange(cells, *tokens[:2])
    _exchange(code, *tokens[2:])
    _exchange(code, *chips.instruction(machine.listing[:, :OP], tables["counts"]))
    if machine.multiplies:
        _exchange(cells, *chips.product(tables["products"]))
    for call in machine.hashes:
        _exchange(cells, *chips.hash_call(tables[table_of(call)], call))


def _split(words: u32, regions: list[Region]) -> Iterator[u32]:
    for region in regions:
        yield words[: region.size]
        words = words[region.size :]


def _cells(
    bus: bn.Bus, regions: list[Region], first: Any, last: Any, stamps: Any, read_only: bool
) -> None:
    for region, *columns in zip(regions, first, last, stamps, strict=True):
        numbers = np.arange(region.first, region.first + region.size, dtype=np.uint32)
        _exchange(bus, *chips.cell(numbers, *columns, read_only))


def _zeros(bus: bn.Bus, regions: list[Region], rows: u32) -> None:
    following = bn.concatenate([rows[1:, 0], u32([NO_CELL])])
    bounds = tuple(range(region.first, region.first + region.size) for region in regions)
    _exchange(bus, *chips.zero_cell(rows, following, bounds))


def _ends(machine: Machine, tables: dict[str, u32], pc: u32, final_pc: u32, written: u32) -> u8:
    """Salted hashes of the first state and the last. Zeros stand for a run's start and its end."""
    (_, starts, ends), salts = tables["ends"], tables["salts"]
    before = _digest(tables["first"], pc, salts[0])
    after = _digest(tables["last"], final_pc, salts[1])
    chips.equal_if(starts, before, np.frombuffer(_initial_digest(machine, len(written)), "<u4"))
    chips.equal_if(ends, final_pc, machine.firmware.halt)
    chips.equal_if(ends, written, tables["output"])
    return chips.zero_if(tables["ends"][1:, None], bn.stack([before, after])).view(u8)


def _digest(values: u32, pc: u32, salt: u32) -> u32:
    return blake3(bn.concatenate([values, pc[None], salt]).view(u8)).view(u32)


def _initial_digest(machine: Machine, output: int) -> bytes:
    """With a salt of zeros."""
    words = np.zeros(cell_count(machine.writable) + output + 1 + SALT_WORDS, "<u4")
    data = np.concatenate([words[:0], *(region.values for region in machine.data)])
    words[machine.registers.size :][: len(data)] = data
    words[-1 - SALT_WORDS] = firmware.START
    return native_blake3(words.view(np.uint8).data).digest()
