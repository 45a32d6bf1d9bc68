"""Times ten programs of the kind that users write, none of which the library has.

    python -m benchmarks.programs [NAME ...] [--backend gpu] [--scale 0.25]

Compiling is tracing and linking. The first proof follows it, and loads or builds the kernels. The
other times are the least of warm runs, from inputs on the host. Verifying is with the key.
"""

import argparse
import time
import zlib
from functools import partial
from typing import Annotated

import numpy as np

import binius_py as bn

RANDOM = np.random.default_rng(0)
Bytes2D = Annotated[bn.u8, None, None]


def data(*shape, below=256, dtype=np.uint8):
    return RANDOM.integers(below, size=shape, dtype=dtype)


@bn.chip
def crc_step(crc: bn.u32, byte: bn.u8) -> bn.u32:
    crc ^= byte.astype(bn.u32)
    for _ in range(8):
        crc = crc >> 1 ^ bn.shift_right_signed(crc << 31, 31) & 0xEDB88320
    return crc


@bn.circuit
def crc32(message: bn.Private[bn.u8]):
    """One long scan with a tiny body."""
    return {"y": ~bn.scan(lambda crc, b: (crc_step(crc, b), None), ~bn.u32(0), message)[0]}


def crc32_case(n):
    message = data(n)
    return {"message": message}, {"y": zlib.crc32(message)}, 40 * n


@bn.chip
def match_step(state: bn.u8, letter: bn.u8) -> bn.u8:
    """The state counts the letters of "abc" that were just seen, and stays once it is 3."""
    further = bn.where(letter == state + ord("a"), state + 1, (letter == ord("a")).astype(bn.u8))
    return bn.where(state == 3, state, further)


@bn.circuit
def automaton(texts: bn.Private[Bytes2D]):
    """A short scan over a large batch."""
    state, _ = bn.scan(lambda s, c: (match_step(s, c), None), bn.zeros(len(texts), bn.u8), texts.T)
    return {"y": state == 3}


def automaton_case(n):
    texts = data(n, 6, below=3) + ord("a")
    return {"texts": texts}, {"y": [b"abc" in text.tobytes() for text in texts]}, 6 * 32 * n


@bn.chip
def has_each_digit(cells: Annotated[bn.u8, 9]):
    bn.assert_eq((bn.u16(1) << cells).xor(), 0b1111111110)


@bn.circuit
def sudoku(
    clues: bn.Public[Annotated[bn.u8, None, 9, 9]], grid: bn.Private[Annotated[bn.u8, None, 9, 9]]
):
    """Each secret byte is used in four arrangements."""
    bn.assert_true((clues == 0) | (clues == grid))
    has_each_digit(grid)
    has_each_digit(grid.swapaxes(1, 2))
    has_each_digit(grid.reshape(-1, 3, 3, 3, 3).swapaxes(2, 3).reshape(-1, 9, 9))


def sudoku_case(n):
    row, column = np.ogrid[:9, :9]
    digits = RANDOM.permuted(np.tile(np.arange(1, 10, dtype=np.uint8), (n, 1)), axis=1)
    grid = digits[:, (3 * row + row // 3 + column) % 9]
    return {"clues": grid * data(n, 9, 9, below=2), "grid": grid}, {}, 4 * 8 * 81 * n


def windows(image):
    height, width = image.shape
    return [image[i : height - 2 + i, j : width - 2 + j] for i in range(3) for j in range(3)]


@bn.chip
def smooth(window: Annotated[bn.u8, 9]) -> bn.u8:
    return ((window.astype(bn.u16) * [1, 2, 1, 2, 4, 2, 1, 2, 1]).sum(0, bn.u16) >> 4).astype(bn.u8)


@bn.circuit
def blur(image: bn.Private[Bytes2D]):
    """Overlapping windows of a secret, and a large output."""
    return {"y": smooth(bn.stack(windows(image), axis=-1))}


def blur_case(n):
    image = data(round(n**0.5) + 2, round(n**0.5) + 2)
    blurred = np.tensordot([1, 2, 1, 2, 4, 2, 1, 2, 1], windows(image), 1) >> 4
    return {"image": image}, {"y": blurred}, 128 * blurred.size


def neighbours(board, roll):
    return [roll(roll(board, i, 0), j, 1) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]


@bn.chip
def lives(cell: bn.u1, around: Annotated[bn.u1, 8]) -> bn.u1:
    count = around.sum(0, bn.u8)
    return (count == 3) | (cell & (count == 2))


@bn.circuit
def life(board: bn.Private[Annotated[bn.u1, None, None]]):
    """A scan whose carry is rolled on two axes."""

    def step(cells, _):
        return lives(cells, bn.stack(neighbours(cells, bn.roll), axis=-1)), None

    return {"y": bn.scan(step, board, length=16)[0]}


def life_case(n):
    first = board = data(round(n**0.5) + 2, round(n**0.5) + 2, below=2)
    for _ in range(16):
        count = sum(neighbours(board, np.roll))
        board = ((count == 3) | (board & (count == 2))).astype(np.uint8)
    return {"board": first}, {"y": board}, 16 * 16 * board.size


@bn.chip
def cheapest(left: bn.u16, above: bn.u16, diagonal: bn.u16, a: bn.u8, b: bn.u8) -> bn.u16:
    return bn.minimum(bn.minimum(left, above) + 1, diagonal + (a != b).astype(bn.u16))


@bn.circuit
def edit_distance(a: bn.Private[bn.u8], b: bn.Public[bn.u8]):
    """A scan in a scan, whose outputs are the outer one's carry."""

    def next_row(row, letter):
        def next_cell(left, cell):
            value = cheapest(left, *cell, letter)
            return value, value

        first = row[0] + 1
        rest = bn.scan(next_cell, first, (row[1:], row[:-1], b))[1]
        return bn.concatenate([first[None], rest]), None

    return {"y": bn.scan(next_row, bn.u16(np.arange(len(b) + 1)), a)[0][-1]}


def edit_distance_case(n):
    a, b = data(2, round(n**0.5) + 1, below=4)
    row = steps = np.arange(len(b) + 1)
    for letter in a:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (b != letter)))
        row = np.minimum.accumulate(row - steps) + steps
    return {"a": a, "b": b}, {"y": row[-1]}, 128 * a.size * b.size


def quarter(a, b, c, d, rotl):
    a = a + b
    d = rotl(d ^ a)
    c = c + d
    return [a, rotl(b ^ c), c, d]


@bn.chip
def mix_column(column: Annotated[bn.u32, 4], key: Annotated[bn.u32, 4]) -> Annotated[bn.u32, 4]:
    return bn.stack(quarter(*(column ^ key), lambda word: word.rotl(7)))


@bn.circuit
def cipher(
    blocks: bn.Private[Annotated[bn.u32, None, 4, 4]], key: bn.Private[Annotated[bn.u32, 8, 4, 4]]
):
    """Unrolled rounds that transpose each block and turn its rows, under one key for all."""
    for round_key in key:
        blocks = mix_column(blocks, round_key).swapaxes(1, 2)
        blocks = bn.stack([bn.roll(blocks[:, i], i, 1) for i in range(4)], axis=1)
    return {"y": blocks}


def cipher_case(n):
    first, key = (data(count, 4, 4, below=2**32, dtype=np.uint32) for count in (n, 8))
    blocks = first
    for round_key in key:
        words = quarter(*np.moveaxis(blocks ^ round_key, 2, 0), lambda word: word << 7 | word >> 25)
        blocks = np.stack([np.roll(words[i], i, 1) for i in range(4)], axis=1)
    return {"blocks": first, "key": key}, {"y": blocks}, 8 * 4 * 256 * n


@bn.circuit
def bounds(
    amounts: bn.Private[Annotated[bn.u64, None]], limits: bn.Public[Annotated[bn.u64, None, 2]]
):
    """No chips of its own, and twice as much public input as private."""
    bn.assert_true((limits[:, 0] <= amounts) & (amounts <= limits[:, 1]))
    return {"y": amounts.sum()}


def bounds_case(n):
    low, amounts, high = np.sort(data(3, n, below=2**40, dtype=np.uint64), axis=0)
    return {"amounts": amounts, "limits": np.stack([low, high], 1)}, {"y": amounts.sum()}, 512 * n


def edges_of(nodes):
    """Four for each node, and none within a class modulo 3."""
    ends = np.random.default_rng(1).integers(nodes // 3, size=(2, 4 * nodes))
    return 3 * ends + (np.arange(4 * nodes) + np.arange(2)[:, None]) % 3


@bn.circuit
def colouring(colours: bn.Private[bn.u8]):
    """A secret gathered by index arrays that have no pattern."""
    here, there = edges_of(len(colours))
    bn.assert_true(colours < 3)
    bn.assert_true(colours[here] != colours[there])


def colouring_case(n):
    return {"colours": (np.arange(n + 3) % 3).astype(np.uint8)}, {}, 4 * 16 * n


@bn.circuit
def tallies(votes: bn.Private[Bytes2D]):
    """Many small calls, and an output for each."""
    return {f"y{i}": (district == 1).sum(dtype=bn.u32) for i, district in enumerate(votes)}


def tallies_case(n):
    votes = data(round(n**0.5 / 3) + 1, round(n**0.5 * 3), below=2)
    return {"votes": votes}, {f"y{i}": row.sum() for i, row in enumerate(votes)}, 64 * votes.size


# For a size, each case gives inputs, the outputs that they must have, and the least bits to commit.
PROGRAMS = {
    "crc32": (crc32, crc32_case, 500_000),
    "automaton": (automaton, automaton_case, 100_000),
    "sudoku": (sudoku, sudoku_case, 2_000),
    "blur": (blur, blur_case, 500 * 500),
    "life": (life, life_case, 150 * 150),
    "edit_distance": (edit_distance, edit_distance_case, 500 * 500),
    "cipher": (cipher, cipher_case, 5_000),
    "bounds": (bounds, bounds_case, 100_000),
    "colouring": (colouring, colouring_case, 50_000),
    "tallies": (tallies, tallies_case, 100_000),
}


def milliseconds(function, runs=1):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = function()
        times.append(1000 * (time.perf_counter() - start))
    return min(times), result


def measure(name, backend, scale, runs):
    circuit, case, size = PROGRAMS[name]
    inputs, outputs, least_bits = case(max(round(size * scale), 1))
    compiling, stats = milliseconds(partial(bn.stats, circuit, inputs))
    assert stats.committed_bits >= least_bits, f"{name} is smaller than its work"
    prove = partial(bn.prove, circuit, inputs, backend=backend)
    first, (statement, proof) = milliseconds(prove)
    key = bn.VerifyingKey.of(circuit, statement)
    bn.verify(key, statement, proof)
    warm, (statement, proof) = milliseconds(prove, runs)
    verifying, _ = milliseconds(partial(bn.verify, key, statement, proof), runs)
    assert statement.outputs.keys() == outputs.keys()
    assert all(np.array_equal(statement.outputs[y], outputs[y]) for y in outputs), (
        f"{name} is wrong"
    )
    bits = stats.committed_bits
    cells = (
        bits / 1e6,
        compiling,
        first,
        warm,
        bits / warm / 1e3,
        verifying,
        len(key.to_bytes()) / 1e3,
    )
    return f"| {name} | " + " | ".join(f"{cell:,.1f}" for cell in cells) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PROGRAMS))
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--scale", type=float, default=1, help="multiplies each program's size")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    # So that the first program is not charged for starting the backend.
    bn.verify(crc32, *bn.prove(crc32, {"message": b"abc"}, backend=options.backend))
    print(
        "| Program | Mbit | Compile, ms | First, ms | Prove, ms | Mbit/s | Verify, ms | Key, KB |"
    )
    print("|---|" + "--:|" * 7)
    for name in options.names or PROGRAMS:
        print(measure(name, options.backend, options.scale, options.runs), flush=True)


if __name__ == "__main__":
    main()
