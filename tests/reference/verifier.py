"""The verifier's steps, numbered as in docs/protocol.md."""

import io
import struct

from blake3 import blake3

from tests.model.field import basis_at, dot, eq, monomials, mul, total
from tests.reference.channel import Channel, Transcript, check, elements, step, steps
from tests.reference.key import read_key
from tests.reference.levels import Level, check_levels
from tests.reference.relations import Relations, count_masks
from tests.reference.system import log2, ports_of, run, tables_of

HEADER = b"BNPROOF\n\x02\0\0\0"
POWERS_OF_X = [1 << v for v in range(128)]


def bind_lanes(vector, lane_length, lane_point):
    on_lanes = eq(lane_point)
    return [dot(vector[i::lane_length], on_lanes) for i in range(lane_length)]


def eq_above(point, start, log_height):
    return eq(point[log_height:])[start >> log_height]


def sizes(tables, placed):
    """The elements of z, and the variables of the places and of the columns."""
    columns = tables[-1].columns.stop
    return tables[-1].column_start(columns), log2(placed.size), log2(columns)


def port_claim(channel, placed):
    """Step 2 from ν on, steps 3 to 5, and the start of step 6. Returns κ, ω and P."""
    pair_weights = monomials(channel.point(log2(len(placed.pairs))))
    longest = max((len(offsets) for _, offsets in placed.starts), default=0)
    kappa = channel.batch(-(-longest // 16), len(placed.sides[0]) or 1)
    omega, public_sum = [0] * placed.size, 0
    for pair, weight in zip(placed.pairs, pair_weights, strict=False):
        for row in pair:
            if isinstance(row, bytes):
                public_sum ^= mul(weight, dot(elements(row), kappa))
            else:
                omega[row] ^= weight

    relations = Relations(channel, placed)
    claims = relations.shuffles() + relations.products(kappa)
    relations.mask_products()

    coefficients = channel.batch(len(claims)) if claims else []
    for (_, weights), coefficient in zip(claims, coefficients, strict=True):
        for place, weight in weights:
            omega[place] ^= mul(coefficient, weight)
    return kappa, omega, lambda m: public_sum ^ dot([each(m) for each, _ in claims], coefficients)


def reduce_to_opening(channel, system, statement, level):
    """Steps 2 to 9, and step 10 up to its coefficients.

    Returns e, the lanes' weights, the folded weights w, and the combined check as a function.
    """
    tables = tables_of(system)
    placed = ports_of(system, tables, statement)
    size, port_variables, column_variables = sizes(tables, placed)
    n, lane_length = log2(size), 2**level.log_lane_length
    channel.sent = [0] * level.mask_count

    t = channel.point(n)
    kappa, port_weights, port_sum = port_claim(channel, placed)

    z_claim = channel.read_masked(1)
    (r, and_numbers), (link_point, link_numbers) = channel.masked_rounds(5, n + 7, port_variables)
    a, b = channel.read(2)

    on_a, on_b, on_links, *rest = channel.batch(3 + sum(len(t.chip.assertions) for t in tables))
    on_assertions = [[rest.pop(0) for _ in table.chip.assertions] for table in tables]
    ((u, column_numbers),) = channel.masked_rounds(2, column_variables)
    s = channel.read(128)
    on_ports = mul(on_links, dot(port_weights, eq(link_point)))
    on_bits, on_columns = eq(r[n:]), eq(u)

    def combination(bits_of_column):
        result = 0
        for index, table in enumerate(tables):
            z = [bit for column in table.columns for bit in bits_of_column(column)]
            a_bits, b_bits, record, asserted = run(table.chip, z)
            for c, column in enumerate(table.columns):
                operands = [dot(bits[128 * c :], on_bits) for bits in (a_bits, b_bits)]
                weight = eq_above(r[:n], table.column_start(column), table.log_height)
                result ^= mul(weight, dot(operands, (on_a, on_b)))
            for (port_table, offsets), start in placed.starts.items():
                if port_table == index:
                    bits = [bit for offset in offsets for bit in record[offset]]
                    limbs = [dot(bits[at:], POWERS_OF_X) for at in range(0, len(bits), 128)]
                    weight = mul(on_ports, eq_above(link_point, start, table.log_height))
                    result ^= mul(weight, dot(limbs, kappa))
            result ^= dot([dot(word, POWERS_OF_X) for word in asserted], on_assertions[index])
        return result

    constant = combination(lambda _: [0] * 128)
    linear_part = constant ^ combination(lambda column: [mul(on_columns[column], v) for v in s])

    c = channel.batch(128)
    images, conjugates = [0] * 128, POWERS_OF_X
    for coefficient in c:
        images = [image ^ mul(coefficient, y) for image, y in zip(images, conjugates, strict=True)]
        conjugates = [mul(y, y) for y in conjugates]

    def phi(y):
        return total(image for v, image in enumerate(images) if y >> v & 1)

    weights = monomials(t)[: level.lanes * lane_length]
    for table in tables:
        on_rows = eq(r[: table.log_height])
        for column in table.columns:
            for i, on_row in enumerate(on_rows, start=table.column_start(column)):
                weights[i] ^= phi(mul(on_columns[column], on_row))
    switched = dot(map(phi, s), POWERS_OF_X)

    ((lane_point, lane_numbers),) = channel.masked_rounds(
        2, log2(level.lanes), fold=level.fold_error
    )
    (e,) = channel.read(1)
    coefficients = channel.batch(len(channel.checks) + 3)

    def combined_check(m):
        product = steps(m[z_claim], m, and_numbers, r, t + [1 << 2**j for j in range(7)])
        link_claim = steps(port_sum(m), m, link_numbers, link_point)
        claim = dot((a, b, link_claim), (on_a, on_b, on_links)) ^ constant
        checks = (
            *(noted(m) for noted in channel.checks),
            product ^ mul(a, b),
            steps(claim, m, column_numbers, u) ^ linear_part,
            steps(m[z_claim] ^ switched, m, lane_numbers, lane_point) ^ e,
        )
        return dot(checks, coefficients)

    w = bind_lanes(weights, lane_length, lane_point)
    return e, eq(lane_point)[: level.lanes], w, combined_check


def query(channel, level, root):
    """Each query's position and leaf."""
    channel.grind(level.grinding)
    draws = struct.unpack(f"<{level.queries}I", channel.transcript.squeeze(4 * level.queries))
    draws = [draw % level.length for draw in draws]
    positions = sorted(set(draws))
    size = level.leaf_bytes
    data = channel.take(size * len(positions))
    leaves = {p: data[size * i :][:size] for i, p in enumerate(positions)}

    on_paths = {level.length + p >> up for p in positions for up in range(log2(level.length) + 1)}
    siblings = sorted(
        {n ^ 1 for n in on_paths - {1}} - on_paths, key=lambda n: (-n.bit_length(), n)
    )
    data = channel.take(32 * len(siblings))
    nodes = {n: data[32 * i :][:32] for i, n in enumerate(siblings)}
    for n in sorted(on_paths, reverse=True):
        if n >= level.length:
            nodes[n] = blake3(leaves[n - level.length]).digest()
        else:
            children = nodes[2 * n] + nodes[2 * n + 1]
            nodes[n] = blake3(children, key=b"binius-py 1 Merkle tree node key").digest()
    check(nodes[1] == root)
    return [(p, elements(leaves[p])) for p in draws]


def verify(key_body, statement, context, proof):
    system, fingerprint, security = read_key(key_body)
    channel = Channel(Transcript(), io.BytesIO(proof), security)
    check(len(statement) == system.statement_size and channel.read_bytes(12) == HEADER)
    channel.transcript.absorb(fingerprint + blake3(statement).digest() + blake3(context).digest())
    (count,) = channel.read_bytes(1)
    levels = [Level(*struct.unpack("<4B2HB", channel.read_bytes(9))) for _ in range(count)]
    tables = tables_of(system)
    placed = ports_of(system, tables, statement)
    size, *variables = sizes(tables, placed)
    masks = 1 + 2 * (log2(size) + 7 + sum(variables)) + count_masks(placed)
    check_levels(levels, size, masks, security)

    root, channel.candidates = channel.read_bytes(32), levels[0].candidates
    e, on_lanes, w, combined_check = reduce_to_opening(channel, system, statement, levels[0])

    mu, sigma = channel.read(2)
    (beta,) = channel.draw(1, 2, levels[0].fold_error)
    tail, masks = channel.read(levels[0].tail), levels[0].mask_count
    on_tail = combined_check(tail[-masks:]) ^ combined_check([0] * masks)
    check(on_tail == sigma ^ mul(beta, combined_check(channel.sent)))
    claim, on_lanes = e ^ mul(beta, mu), [*on_lanes, beta]

    for level, following in zip(levels, [*levels[1:], None], strict=True):
        sent = channel.read_bytes(32 if following else 16 * len(w))
        channel.candidates = following.candidates if following else 1
        leaves = query(channel, level, root)
        for (p, leaf), weight in zip(leaves, channel.batch(len(leaves)), strict=True):
            basis = basis_at(level.length + p, len(w) + len(tail))
            claim ^= mul(weight, dot(leaf, on_lanes) ^ dot(basis[len(w) :], tail))
            w = [old ^ mul(weight, value) for old, value in zip(w, basis, strict=False)]
        point = []
        for _ in range(log2(following.lanes if following else len(w))):
            at_one, leading = channel.read(2)
            point += channel.draw(1, 2, following.fold_error if following else 0)
            claim = step(claim, at_one, leading, point[-1])
        root, tail, on_lanes = sent, [], eq(point)
        w = bind_lanes(w, len(w) >> len(point), point)

    check(claim == mul(w[0], dot(elements(sent), on_lanes)))
    check(not channel.proof.read(1))
