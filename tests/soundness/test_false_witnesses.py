"""The real protocol on a false witness, with every way of lying to cover it up."""

import pytest

from binius_py.backends import get_host
from tests.model.field import array
from tests.soundness.cheating import BY_MASKS, Cheater, Forger
from tests.soundness.lies import STRATEGIES
from tests.soundness.systems import (
    ADDER,
    AND,
    CHAIN,
    DEEP_CHAIN,
    LAST,
    PADDED_ROWS,
    REORDERED_CHAIN,
    STEP,
    UNUSED_AND,
    Witness,
    bit_of,
    chain,
)

PLACES = {"first": 0, "last": LAST, "padding": PADDED_ROWS - 1}
CARRY_IN_BYTE, STATE_BYTE, CARRY_OUT_BYTE = 8 * 32, 8 * 33, 8 * 37

FALSE_WITNESSES = {
    **{
        f"{name} in the {place} row": chain(**{part: {row: bits}})
        for name, part, bits in [
            ("an AND bit", "faults", bit_of(STEP, AND, 5)),
            ("a carry", "faults", bit_of(STEP, ADDER, 17)),
            ("an assertion", "keys", 1 << 31),
        ]
        for place, row in PLACES.items()
    },
    "the carry out": chain(faults={LAST: bit_of(STEP, ADDER, 31)}),
    "an AND that nothing uses": chain(faults={7: bit_of(STEP, UNUSED_AND, 63)}),
    "the link to a constant": chain(states={0: 1}),
    "the first link between valid rows": chain(states={1: 1}),
    "the link between two tables": chain(states={16: 1 << 31}),
    "the last link between valid rows": chain(states={LAST: 1 << 8}),
    "a public input": chain(block=1 << 255),
    "an output": chain(statement=1 << STATE_BYTE),
    "stray bits in a one-bit input": chain(statement=2 << CARRY_IN_BYTE),
    "stray bits in a one-bit output": chain(statement=128 << CARRY_OUT_BYTE),
    "a stray bit after a row's last word": chain(faults={3: 1 << STEP.committed_bits}),
    "all zeros": Witness(CHAIN, ([0] * PADDED_ROWS, [0]), bytes(len(chain().statement))),
}

# Each would pass if its errors were added up with equal weights.
CANCELLING = {
    "one AND in two rows": chain(faults=dict.fromkeys((2, 3), bit_of(STEP, UNUSED_AND))),
    "two bits of one AND": chain(faults={2: 3 * bit_of(STEP, UNUSED_AND)}),
    "one assertion in two rows": chain(keys=dict.fromkeys((2, 3), 1 << 31)),
    "one assertion in every row of two tables": chain(
        keys=dict.fromkeys(range(PADDED_ROWS), 1 << 31)
    ),
    "two assertions in one row": chain(keys={2: 3 << 30}),
    "two pairs of one link": chain(states=dict.fromkeys((4, 9), 1)),
    "two links": chain(states={0: 1}, block=1),
    "two elements of one port": chain(block=1 << 128 | 1),
}


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("wrong", FALSE_WITNESSES)
def test_a_false_witness_is_rejected(wrong, strategy):
    lies, reason = STRATEGIES[strategy]
    Cheater(Forger(FALSE_WITNESSES[wrong]), lies).assert_caught(reason)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_false_witness_is_rejected_through_three_levels(strategy):
    lies, reason = STRATEGIES[strategy]
    witness = chain(faults={5: bit_of(STEP, AND)}, system=DEEP_CHAIN)
    Cheater(Forger(witness), lies).assert_caught(reason)


@pytest.mark.parametrize("row", [0, 1, 4, 5, LAST])
def test_a_broken_link_is_rejected_at_each_edge_of_the_first_tables(row):
    lies, reason = STRATEGIES["no lie"]
    Cheater(Forger(chain(states={row: 1}, system=REORDERED_CHAIN)), lies).assert_caught(reason)


@pytest.mark.parametrize("wrong", CANCELLING)
def test_errors_do_not_cancel(wrong):
    Cheater(Forger(CANCELLING[wrong])).assert_caught(BY_MASKS)


@pytest.mark.parametrize("row", [0, 1, 16])
def test_port_values_from_another_witness_do_not_mend_a_link(row):
    broken, true = chain(states={row: 1}), chain()
    broken = Witness(CHAIN, broken.rows, true.statement)
    Cheater(Forger(broken, linked=true)).assert_caught(BY_MASKS)


def test_port_values_cannot_carry_the_stray_bits_of_a_narrow_word():
    class Widened(Forger):
        def port_values(self, ports, records, coefficients):
            values = super().port_values(ports, records, coefficients)
            (port,) = [port for port in ports.ports if port.offsets.tolist() == [8]]
            values[port.start] ^= get_host().multiply(coefficients[:1], array([2]))[0]
            return values

    Cheater(Widened(FALSE_WITNESSES["stray bits in a one-bit input"])).assert_caught(BY_MASKS)


@pytest.mark.parametrize("changed", ["a", "b", "a and b"])
def test_operands_that_fit_a_wrong_and_are_rejected(changed):
    """One bit with a = b = 1 has z = 0, and the zerocheck runs on operands cleared to match."""
    ones = chain().rows[0][0] & (2**32 - 1) * bit_of(STEP, AND)
    fault = ones & -ones

    class Fitted(Forger):
        def trace(self, layout, records, length):
            z, a, b = super().trace(layout, records, length)
            errors = self.and_errors
            return z, a ^ errors * ("a" in changed.split()), b ^ errors * ("b" in changed.split())

    assert fault
    Cheater(Fitted(chain(faults={0: fault}))).assert_caught(BY_MASKS)


def test_data_after_the_last_column_is_rejected():
    class Overlong(Forger):
        def trace(self, layout, records, length):
            z, a, b = super().trace(layout, records, length)
            z[layout.size] = 1
            return z, a, b

    Cheater(Overlong(chain())).assert_caught(BY_MASKS)
