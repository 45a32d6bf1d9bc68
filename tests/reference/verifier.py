"""The verifier's steps up to the opening, numbered as in docs/protocol.md."""

from tests.model.field import dot, eq, monomials, mul, total
from tests.reference.channel import elements, steps
from tests.reference.relations import Relations
from tests.reference.system import log2, ports_of, run, tables_of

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
