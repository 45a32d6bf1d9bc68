"""The largest circuits. Past a limit, tracing or reading a key raises TooLarge before the work."""

from binius_py.core.errors import TooLarge

WITNESS_BITS = 1 << 36
"""Committed bits. Proving as many takes about 60 GB."""

ROWS = 1 << 26
"""Rows of all chips, and calls of hints, together."""

ACCESSES = (1 << 32) - 1
"""To one table. Below it, no count or time of 32 bits can wrap."""

ENTRY_BYTES = 1 << 19
"""One entry of a memory, or one row of a permutation."""

LINKED_ROWS = 1 << 36
"""The pairs of rows that links join; and, apart from them, the values of ports."""

SPAN_STEPS = 1 << 29
"""The work that a key's regular spans ask of a verifier, in steps of a few nanoseconds."""

PRIVATE_BYTES = 1 << 33
"""Private inputs and the records of hints and of accesses, together."""

PUBLIC_BYTES = 1 << 28
"""The statement; and, apart from it, the circuit's constants."""

AXES = 16
ARRAY_BYTES = 1 << 36
"""One array, which may be a broadcast or span all the steps of a scan."""

SCATTERED_BYTES = 1 << 27
"""One array with no regular layout, as an index array gives. Tracing keeps 8 bytes for each."""

CALLS = 1 << 20
"""Chip calls, hints and operations outside chips. A scan's body counts once."""

NODES = 1 << 22
"""Word operations in one chip."""

MAX_PARTS = 1024
"""Of a bundle."""

CONSTANT = 1 << 64
"""The magnitude of a circuit's `int` parameter."""

LARGE_CONSTANT_SHIFT = 5
"""A Python loop that counts to more than CALLS cannot finish. So that it is refused quickly, a
circuit with such an `int` parameter has CALLS and NODES shifted right by this much.
"""


def check(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        shown = f"{amount:,}" if amount < 1 << 64 else f"about 2^{amount.bit_length() - 1}"
        raise TooLarge(f"too many {what}: {shown}, and the limit is {limit:,}")
