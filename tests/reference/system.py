"""What follows from a system: its tables and its ports."""

import itertools
from typing import NamedTuple

INPUT, CONST, XOR, AND, ADD, CARRY, MASK, SHL, SHR, ROTL, CAST, SPREAD = range(12)


class Chip(NamedTuple):
    nodes: list
    outputs: tuple = ()
    assertions: tuple = ()


class Table(NamedTuple):
    chip: Chip
    buffer: int
    first_row: int
    log_height: int
    columns: range
    start: int

    def column_start(self, column):
        return self.start + (column - self.columns.start << self.log_height)


BLINDING = Chip(
    [(INPUT, 64, 0, 0, 0)] * 6 + [(CONST, 64, 0, 0, 0), (AND, 64, 0, 6, 0), (AND, 64, 1, 6, 0)]
)


def log2(count):
    return max(count - 1, 0).bit_length()


def bit_places(chip):
    """The bits of the row that each committing node has, and how many there are in all."""
    places, end = {}, 0
    for index, (op, width, *_) in sorted(enumerate(chip.nodes), key=lambda item: -item[1][1]):
        if op in (INPUT, AND, ADD):
            places[index], end = slice(end, end + width), end + width
    return places, end


def tables_of(system):
    pieces = []
    counts = zip([*system.chips, BLINDING], [*system.rows, 256], strict=True)
    for buffer, (chip, rows) in enumerate(counts, start=2):
        first, named = 0, list(system.first_tables.get(buffer - 2, ()))
        while first < rows:
            log_height = log2(rows - first)
            if named:
                log_height = named.pop(0)
            elif first + 2**log_height - rows > max(rows // 32, 8):
                log_height -= 1
            pieces.append((chip, buffer, first, log_height))
            first += 2**log_height
    tables, column, start = [], 0, 0
    for piece in sorted(pieces, key=lambda piece: -piece[3]):
        count = -(-bit_places(piece[0])[1] // 128)
        tables.append(Table(*piece, range(column, column + count), start))
        column, start = column + count, start + (count << piece[3])
    return tables


class Placed(NamedTuple):
    """Each port's start by (table, offsets), the number of places, and the numbered rows of every
    relation. A row is its place, or its bytes if it is public.
    """

    starts: dict
    size: int
    pairs: list
    sides: list
    shuffle_rows: list
    operands: list


def rows_of(span):
    if not hasattr(span.rows, "axes"):
        return list(map(int, span.rows.numbers))
    steps = [[i * stride for i in range(count)] for count, stride in span.rows.axes]
    return [span.rows.start + sum(each) for each in itertools.product(*steps)]


def ports_of(system, tables, statement):
    def located(span, row):
        offsets = tuple(map(int, span.offsets))
        if span.buffer == -1:
            return bytes(row.to_bytes(8, "little")[j] for j in offsets)
        if span.buffer < 2:
            return bytes((system.constants, statement)[span.buffer][row + j] for j in offsets)
        return next(
            ((index, offsets), row - table.first_row)
            for index, table in enumerate(tables)
            if table.buffer == span.buffer and 0 <= row - table.first_row < 2**table.log_height
        )

    groups = [
        [link.left for link in system.links],
        [link.right for link in system.links],
        [span for shuffle in system.shuffles for span in shuffle.left],
        [span for shuffle in system.shuffles for span in shuffle.right],
        *([product[i] for product in system.products] for i in range(3)),
    ]
    groups = [[located(span, row) for span in spans for row in rows_of(span)] for spans in groups]
    starts, size = {}, 0
    for port in sorted({row[0] for rows in groups for row in rows if isinstance(row, tuple)}):
        starts[port], size = size, size + 2 ** tables[port[0]].log_height
    groups = [[r if isinstance(r, bytes) else starts[r[0]] + r[1] for r in rows] for rows in groups]
    shuffle_rows = [sum(len(rows_of(span)) for span in each.left) for each in system.shuffles]
    pairs = list(zip(*groups[:2], strict=True))
    return Placed(starts, size, pairs, groups[2:4], shuffle_rows, groups[4:])


def run(chip, z):
    """The bits of a, of b, of the record's bytes and of the asserted words, from the committed
    bits z. Every step is affine, so a bit may be any field element.
    """
    places, _ = bit_places(chip)
    a, b, words, carry_out = [0] * len(z), [0] * len(z), [], {}

    def xor(first, second):
        return [p ^ q for p, q in zip(first, second, strict=True)]

    for index, (op, width, i, j, k) in enumerate(chip.nodes):
        x, y = (words[i], words[j]) if words else ([], [])
        place = places.get(index)
        if op == INPUT:
            word = a[place] = b[place] = z[place]
        elif op == AND:
            word, a[place], b[place] = z[place], x, y
        elif op == ADD:
            carries = list(words[k])
            for bit in z[place]:
                carries.append(carries[-1] ^ bit)
            carry_out[index] = carries.pop()
            a[place], b[place] = xor(x, carries), xor(y, carries)
            word = xor(a[place], y)
        elif op == CONST:
            word = [k >> v & 1 for v in range(width)]
        elif op == XOR:
            word = xor(x, y)
        elif op == CARRY:
            word = [carry_out[i]]
        elif op == MASK:
            word = [bit * (k >> v & 1) for v, bit in enumerate(x)]
        elif op == SHL:
            word = [0] * k + x[:-k]
        elif op == SHR:
            word = x[k:] + [0] * k
        elif op == ROTL:
            word = x[-k:] + x[:-k]
        elif op == CAST:
            word = (x + [0] * width)[:width]
        elif op == SPREAD:
            word = x * width
        words.append(word)

    record = []
    inputs = [index for index, node in enumerate(chip.nodes) if node[0] == INPUT]
    for word in (words[index] for index in (*inputs, *chip.outputs)):
        size = max(len(word), 8)
        record += [0] * (-len(record) % size) + word + [0] * (size - len(word))
    record += [0] * (-len(record) % 128)
    record_bytes = [record[at : at + 8] for at in range(0, len(record), 8)]
    return a, b, record_bytes, [words[index] for index in chip.assertions]
