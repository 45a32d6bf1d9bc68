"""The RISC-V machine, its segments, and the buses that it is built on."""

from collections.abc import Iterator

from mutants import Mutant, mutant

CHEATS = "tests/soundness/test_machine.py"
SEGMENTS = "tests/vm/test_segments.py"
BUSES = "tests/frontend/gadgets/test_buses.py"
CHIPS, CIRCUIT = "binius_py/vm/chips.py", "binius_py/vm/circuit.py"
TRUE = "u1(1)"


def mutants() -> Iterator[Mutant]:
    for name, old, new in [
        ("any next step", "bn.assert_eq(following, target,", "bn.assert_eq(target, target,"),
        (
            "a jump to an odd address",
            "(on[Flag.JUMP] & total.bit(0)) ^ on[Flag.ENTER]",
            "on[Flag.JUMP] & (total ^ following).bit(0)",
        ),
        ("a from any time", "stamps[0] < now[0]", TRUE),
        ("b from any time", "bn.assert_true(earlier,", "bn.assert_true(earlier | ~earlier,"),
        ("b from its own time", "now[1], on[Flag.ADVICE])", f"now[1], {TRUE})"),
        ("a write at any time", "stamps[2] < now[2]", "stamps[2] < READ_ONLY"),
        ("a write to any cell", "stamps[2] < now[2]", "stamps[2] & READ_ONLY - 1 < now[2]"),
        (
            "a count that stays",
            "(count + 1)[None]",
            "(count + (immediate != 1234).astype(u32))[None]",
        ),
        ("odd addresses", "~(on[Flag.BYTE_1] & odd)", TRUE),
        ("words at any half", "~(on[Flag.BYTES_2_3] & high)", TRUE),
        ("any multiplier", "high, x ^ size_a)", "high, 0)"),
        ("a quotient that wraps", "bn.where(divides, high,", "bn.where(divides, 0,"),
        ("a quotient too large", "(~borrow & (", "((borrow | ~borrow) & ("),
        ("a quotient too small", "(rest < size_b)", TRUE),
        ("idle products with a result", "active & ~divides & ~upper", "~divides & ~upper"),
        ("idle products with a tag", "_only(active, tag)", "tag"),
        (
            "idle hashes with a result",
            "bn.where(active, new, state)",
            "bn.where(number != 0, new, state)",
        ),
        ("zeros in any order", "bn.sub_borrow(number, following, idle)[1]", TRUE),
        ("a zero cell twice", "following, idle)[1]", f"following, {TRUE})[1]"),
        ("idle zeros anywhere", "bn.sub_borrow(number, following, idle)[1]", "idle | {}"),
        ("zeros anywhere", "bn.assert_true(inside,", "bn.assert_true(inside | ~inside,"),
        ("a zero past the end", "< len(each)", "<= len(each)"),
    ]:
        yield mutant(f"machine: {name}", CHEATS, CHIPS, old, new)
    for name, tests, old, new in [
        (
            "any cells",
            CHEATS,
            "    bn.assert_eq(written[0]",
            "    cells._given = cells._taken = []\n{}",
        ),
        (
            "any instructions",
            CHEATS,
            "    if machine.multiplies:",
            "    code._given = code._taken = []\n{}",
        ),
        (
            "any start",
            CHEATS,
            "bn.assert_eq(pcs[0], firmware.START,",
            "bn.assert_eq(pcs[0], pcs[0],",
        ),
        (
            "any end",
            CHEATS,
            "bn.concatenate([pcs[1:], final_pc[None]])",
            "bn.concatenate([pcs[1:], pcs[-1:]])",
        ),
        (
            "any length of output",
            CHEATS,
            "(written[0], shape.output_bytes,",
            "(written[0], written[0],",
        ),
        ("a chain from any state", SEGMENTS, "chips.equal_if(starts,", "chips.equal_if(0,"),
        ("a chain that never halts", SEGMENTS, "equal_if(ends, final_pc,", "equal_if(0, final_pc,"),
        ("a chain with any output", SEGMENTS, "equal_if(ends, written,", "equal_if(0, written,"),
        ("joints with no salt", SEGMENTS, "pc[None], salt]", "pc[None], salt & 0]"),
        (
            "joints with no address",
            SEGMENTS,
            "[values, pc[None],",
            "[values, u32([firmware.START]),",
        ),
    ]:
        yield mutant(f"machine: {name}", tests, CIRCUIT, old, new)
    for name, old, new in [
        ("rows in any records", " or (records != records[0]).any()", ""),
        ("rows of any buffer", "store.kind is not Kind.PROVED or ", ""),
    ]:
        yield mutant(f"bus: {name}", BUSES, "binius_py/frontend/gadgets/buses.py", old, new)
