"""Writes the CUDA source of a chip's kernels. It holds only numbers, never a user's text."""

from binius_py.core.field import BITS, BYTES
from binius_py.core.lowering import LOAD_BITS, STORE_BITS, Code, Listing

THREADS = 128
MAX_TABLES = 8

_EXPRESSIONS = {
    Code.CONST: "{k}",
    Code.XOR: "{x} ^ {y}",
    Code.AND: "{x} & {y}",
    Code.ADD: "{x} + {y}",
    Code.CARRY: "(({x} & {y}) | (({x} | {y}) & ~{w})) >> (WORD_BITS - 1)",
    Code.MASK: "{x} & {k}",
    Code.SHL: "{x} << {k}",
    Code.SHR: "{x} >> {k}",
    Code.ROTL: "rotl({x}, {k})",
    Code.NEGATE: "-{x}",
}


def evaluation_source(listing: Listing | None) -> str:
    """With no listing, a kernel that only copies."""
    lane, body = (listing.lane, _statements(listing)) if listing else (32, "")
    run = f"INLINE Word run(Chunk* record) {{\nWord failed = 0;\n{body}return failed;\n}}\n"
    return _include("chips/evaluate.cuh", lane) + run


def trace_source(listing: Listing) -> str:
    run = f"INLINE void run(const Chunk* record, const Row row) {{\n{_statements(listing)}}}\n"
    return _include("chips/trace.cuh", listing.lane) + run


def interpreter_source(lane: int) -> str:
    """A kernel that traces any chip with lanes of that width, from its bytecode."""
    names = {"x": "x", "y": "y", "w": "slots[k * WARP]", "k": "k"}
    values = {code: expression.format(**names) for code, expression in _EXPRESSIONS.items()}
    for code, bits in LOAD_BITS.items():
        values[code] = f"*reinterpret_cast<const u{bits}*>(row.record + k)"
    cases = " ".join(f"case {code:d}: out = {value}; break;" for code, value in values.items())
    return f"#define INTERPRET {cases}\n#define COLUMN {Code.COLUMN:d}\n" + _include(
        "chips/trace.cuh", lane
    )


def _include(header: str, lane: int) -> str:
    return (
        f'#include "runtime/types.cuh"\nusing Word = u{lane};\n'
        f'#define THREADS {THREADS}\n#define MAX_TABLES {MAX_TABLES}\n#include "{header}"\n'
    )


def _statements(listing: Listing) -> str:
    """Value i is `vi`, and chunk c of the record is `rc`."""
    lines: list[str] = []
    chunks: set[int] = set()
    written: set[int] = set()
    parts: list[tuple[str, str]] = []
    for index, (code, operands, k) in enumerate(listing.instructions()):
        x, y, w = (f"v{operand}" for operand in operands)
        chunk, byte = divmod(k, BYTES)
        if (code in LOAD_BITS or code in STORE_BITS) and chunk not in chunks:
            chunks.add(chunk)
            lines.append(f"Chunk r{chunk} = {f'record[{chunk}]' if code in LOAD_BITS else '{}'};")
        if code in LOAD_BITS:
            lines.append(f"const Word v{index} = get<u{LOAD_BITS[code]}>(r{chunk}, {byte});")
        elif code in STORE_BITS:
            written.add(chunk)
            lines.append(f"put<u{STORE_BITS[code]}>(r{chunk}, {byte}, {x});")
        elif code == Code.CHECK:
            lines.append(f"failed |= {x};")
        elif code == Code.COLUMN:
            parts.append((x, y))
            if len(parts) == BITS // listing.lane:
                a, b = map(", ".join, zip(*parts, strict=True))
                lines.append(f"row.write({k}, {{{a}}}, {{{b}}});")
                parts.clear()
        else:
            value = _EXPRESSIONS[code].format(x=x, y=y, w=w, k=f"{k}u")
            lines.append(f"const Word v{index} = {value};")
    lines += [f"record[{chunk}] = r{chunk};" for chunk in sorted(written)]
    return "".join(line + "\n" for line in lines)
