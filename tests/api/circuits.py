"""Small circuits for the tests of the API and the command line."""

from typing import Annotated

import binius_py as bn


@bn.chip
def mix(x: bn.u32, k: bn.u32) -> bn.u32:
    return (x + k).rotl(7) ^ (x & k)


def mixed(x, k):
    total = (x + k) % 2**32
    return (total << 7 | total >> 25) % 2**32 ^ x & k


Words = Annotated[bn.u32, ...]


@bn.circuit(batch=True)
def rows(x: bn.Private[Words], k: bn.Public[Words], rounds: int = 1):
    """No x is 13."""
    bn.assert_true(x != 13)
    for _ in range(rounds):
        x = mix(x, k)
    return {"y": x}


@bn.circuit
def widths(
    bit: bn.Public[Annotated[bn.u1, 2]],
    digest: bn.Public[Annotated[bn.u8, 32]],
    big: bn.Private[Annotated[bn.u64, ()]],
    path: bn.Public[Annotated[bn.u8, None, 2]],
):
    return {"next": big + 1}


@bn.circuit(demand=("rounds",))
def demanding(x: bn.Private[bn.u32], rounds: int):
    return {"y": x + rounds}
