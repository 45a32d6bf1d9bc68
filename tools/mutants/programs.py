"""How programs are loaded and run, apart from the circuit that proves them."""

from collections.abc import Iterator

from mutants import Mutant, mutant

RUNS = "tests/vm/test_program.py"
BUILDS, SCRIPT = "tests/vm/test_compiling.py", "binius_py/vm/runtime/link.ld"
ENTRIES, INTERPRETER = "binius_py/vm/entries.py", "binius_py/vm/interpreter.py"


def mutants() -> Iterator[Mutant]:
    by_address = (
        (ENTRIES, "pcs >> 2 | pcs << 30", "pcs"),
        (INTERPRETER, "pc >> 2 | (pc & 3) << 30", "pc"),
    )
    yield Mutant("program: misaligned targets among the instructions", (RUNS,), by_address)
    yield mutant("program: a spare entry at 0", RUNS, ENTRIES, "_NO_TARGET = 3", "_NO_TARGET = 0")
    for name, old, new in [
        ("registers that keep old stamps", "entry[LATEST] = now + 1", "pass"),
        ("a register stamped for a load", "_LOAD * (access == 1) | ", ""),
        ("a store stamped as a load", " + (op >= Op.SB)", ""),
    ]:
        yield mutant(f"program: {name}", "tests/vm/test_instructions.py", INTERPRETER, old, new)
    yield mutant("program: lost destructors", BUILDS, SCRIPT, ". == __init_array_end", "1")
    for name, tests, file, old, new in [
        ("a flush that goes on", "program", "firmware", "A7, FLUSH_ICACHE,", "A7, EXIT,"),
        ("one bound on every run", "program", "budgets", "max(bound, RUN_CYCLES)", "RUN_CYCLES"),
        ("larger budgets that fail", "segments", "budgets", " and segments <= 3", ""),
        ("outputs too long to join", "segments", "execution", "BYTES = 1 << 22", "BYTES = 1 << 24"),
        ("any read-only zeros", "elf", "elf", "max(h.p_filesz, h.p_memsz)", "h.p_filesz"),
        ("the compiler's raw text", "compiling", "compiling", "escaped(line)", "line"),
    ]:
        paths = f"tests/vm/test_{tests}.py", f"binius_py/vm/{file}.py"
        yield mutant(f"program: {name}", *paths, old, new)
