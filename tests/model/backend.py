"""Every operation of `core.backend.Backend`."""

import itertools

import numpy as np
from blake3 import blake3

from binius_py.core.arithmetic import NODE_KEY
from binius_py.core.chip import Chip
from binius_py.core.operations import Operation
from binius_py.core.program import FailedAssertion
from binius_py.core.schedule import unroll
from binius_py.core.system import CONSTANTS, COUNTER
from tests.model import chip as chips
from tests.model import field, operations, spans
from tests.model.field import array, ints, mul, total

ONES = 2**128 - 1


def fit(values, length):
    return (values + [0] * length)[:length]


def bits(value, count=128):
    return [value >> v & 1 for v in range(count)]


def sumcheck(a, b, point, inner=1):
    """a and b hold 2^len(point) blocks of `inner` entries."""
    for j in range(len(point)):
        weights = field.monomials(point[j + 1 :])
        pairs = [(2 * i * inner + k, w) for i, w in enumerate(weights) for k in range(inner)]
        r = yield (
            total(mul(w, mul(a[i + inner], b[i + inner])) for i, w in pairs),
            total(mul(w, mul(a[i] ^ a[i + inner], b[i] ^ b[i + inner])) for i, w in pairs),
        )
        a, b = ([v[i] ^ mul(r, v[i] ^ v[i + inner]) for i, _ in pairs] for v in (a, b))
    return a, b


def parent(left, right):
    return blake3(left + right, key=NODE_KEY).digest()


def layer(entries):
    """From shape (entries, 2)."""
    filled = np.concatenate([entries, array([1, 1], 1, 2)[: len(entries) % 2]])
    return np.stack([filled[0::2], filled[1::2]]).reshape(2, -1, 2)


class ModelTree:
    def __init__(self, leaves):
        self.leaves = leaves
        self.nodes = [b""] * len(leaves) + [blake3(leaf.tobytes()).digest() for leaf in leaves]
        for n in range(len(leaves) - 1, 0, -1):
            self.nodes[n] = parent(self.nodes[2 * n], self.nodes[2 * n + 1])
        self.root = self.nodes[1]

    def open(self, positions, nodes):
        digests = b"".join(self.nodes[n] for n in nodes)
        return self.leaves[positions], np.frombuffer(digests, np.uint8).reshape(-1, 32)


class ModelBackend:
    mul = staticmethod(mul)

    @property
    def host(self):
        return self

    def download(self, values):
        return values

    def evaluate(self, program, inputs):
        memory = [np.zeros(buffer.rows * buffer.stride, np.uint8) for buffer in program.buffers]
        for number, data in {**inputs, CONSTANTS: list(program.constants)}.items():
            memory[number][:] = data

        def addresses(span, chosen):
            return (
                span.rows.listed()[chosen, None] * program.buffers[span.buffer].stride
                + span.offsets
            )

        def read(span, chosen):
            if span.buffer == COUNTER:
                return span.rows.listed()[chosen, None] >> 8 * span.offsets & 255
            return memory[span.buffer][addresses(span, chosen)]

        for number, start, stop in unroll(program.schedule).tolist():
            for copy in program.copies:
                if copy.target.buffer == number:
                    rows = copy.target.rows.listed()
                    chosen = (start <= rows) & (rows < stop)
                    memory[number][addresses(copy.target, chosen)] = read(copy.source, chosen)
            op = program.buffers[number].op
            records = memory[number].reshape(-1, program.buffers[number].stride)
            if isinstance(op, Chip):
                for row in range(start, stop):
                    words, *_ = chips.run(op, chips.read_inputs(op, records[row].tobytes()))
                    record = chips.record_of(op, words).to_bytes(op.record_size, "little")
                    records[row] = list(record)
                    for index, word in enumerate(op.assertions):
                        if words[word]:
                            raise FailedAssertion(number, row, index, record)
            elif isinstance(op, Operation):
                operations.apply(op, number, start, stop, memory)
            elif op is not None:
                op(records[start:stop])
        return memory

    def table_records(self, layout, table, records):
        size = layout.chips[table.chip].record_size
        rows = np.minimum(table.first_row + np.arange(table.height), table.last_row)
        return records[table.chip].reshape(-1, size)[rows]

    def trace(self, layout, records, length):
        stacks = [], [], []
        for table in layout.tables:
            chip = layout.chips[table.chip]
            rows = [
                chips.run(chip, chips.read_inputs(chip, record.tobytes()))[1:]
                for record in self.table_records(layout, table, records)
            ]
            for k, stack in enumerate(stacks):
                stack += [row[k] >> 128 * c & ONES for c in range(table.columns) for row in rows]
        return array(fit(stacks[0], length)), array(stacks[1]), array(stacks[2])

    def fill_random(self, out, key):
        out.flat = np.frombuffer(blake3(key=key).digest(out.nbytes), np.uint64)

    def commit(self, lanes, log_inv_rate, tails=None):
        size = lanes.shape[1] << log_inv_rate
        if tails is not None:
            lanes = np.concatenate([lanes, tails], axis=1)
        codewords = [array(field.evaluate_coset(ints(lane), size, size)) for lane in lanes]
        return ModelTree(np.stack(codewords, axis=1))

    def add_queries(self, weights, log_inv_rate, positions, coefficients):
        size = len(weights) << log_inv_rate
        for position, coefficient in zip(positions.tolist(), ints(coefficients), strict=True):
            basis = array(field.basis_at(size + position, len(weights)))
            weights = self.add_scaled(weights, coefficient, basis)
        return weights

    def grind(self, seed, bits):
        for nonce in itertools.count():
            digest = blake3(seed + nonce.to_bytes(8, "little")).digest()
            if int.from_bytes(digest, "little") % 2**bits == 0:
                return nonce

    def zerocheck(self, a, b, lanes, point):
        within = self.monomials(point, lanes.shape[1])
        return lambda: self.dot(lanes, within), self.and_rounds(a, b, point)

    def and_rounds(self, a, b, point):
        a, b = (fit(ints(words), 2 ** len(point)) for words in (a, b))
        a, b = ([word >> v & 1 for v in range(128) for word in words] for words in (a, b))
        (a,), (b,) = yield from sumcheck(a, b, [*point, *(1 << 2**j for j in range(7))])
        return a, b

    def product_rounds(self, a, b, rounds, point=None):
        inner = a.shape[1]
        a, b = (fit(ints(values), inner << rounds) for values in (a, b))
        a, b = yield from sumcheck(a, b, [1] * rounds if point is None else point, inner)
        return array(a), array(b)

    def port_values(self, ports, records, coefficients):
        layout = ports.layout
        return array(
            spans.combine(record[port.offsets].tobytes(), coefficients)
            for port in ports.ports
            for record in self.table_records(layout, layout.tables[port.table], records)
        )

    def port_rounds(self, terms, values):
        weights = [0] * terms[0][0].size
        for ends, u in terms:
            for runs in ends.places:
                for number, place in spans.unrolled(runs):
                    weights[place] ^= spans.entry(u, number)
        rounds = (len(values) - 1).bit_length()
        bound, _ = yield from self.product_rounds(array(weights, -1, 1), values[:, None], rounds)
        return ints(bound)[0]

    def gather(self, ends, values):
        rows = sorted(row for runs in ends.places for row in spans.unrolled(runs))
        return values[[place for _, place in rows]]

    def leaves(self, left, right, bounds, shifts):
        return layer(np.stack([left, right], 1) ^ shifts.repeat(np.diff(bounds), 0)[:, None])

    def next_layer(self, below):
        return layer(self.multiply(below[0], below[1]).reshape(-1, 2, 2))

    def fold_columns(self, layout, lanes, point):
        z, folds = lanes.reshape(-1, 2), []

        def lane_rounds(columns, images):
            weights = self.switch_weights(layout, columns, point, images, len(z))
            rounds = (len(lanes) - 1).bit_length()
            return self.product_rounds(weights.reshape(lanes.shape), lanes, rounds)

        for table in layout.tables:
            weights = field.eq(point[: table.log_height])
            for start in range(table.start, table.stop, table.height):
                column = list(zip(weights, ints(z[start : start + table.height]), strict=True))
                folds += [total(w for w, word in column if word >> v & 1) for v in range(128)]
        return array(folds, -1, 128), lane_rounds

    def switch_weights(self, layout, columns, point, images, length):
        columns, images, weights = ints(columns), ints(images), []
        for table in layout.tables:
            rows = field.eq(point[: table.log_height])
            for column in columns[table.first_column :][: table.columns]:
                weights += [total(itertools.compress(images, bits(mul(column, e)))) for e in rows]
        return array(fit(weights, length))

    def monomials(self, point, length):
        return array(field.monomials(point)[:length])

    def eq(self, point, length):
        return array(field.eq(point)[:length])

    def dot(self, matrix, vector):
        return array(field.dot(ints(row), ints(vector)) for row in matrix)

    def add_scaled(self, x, scale, y):
        return array(a ^ mul(scale, b) for a, b in zip(ints(x), ints(y), strict=True))

    def multiply(self, a, b):
        a, b = np.broadcast_arrays(a, b)
        return array(map(mul, ints(a), ints(b))).reshape(a.shape)
