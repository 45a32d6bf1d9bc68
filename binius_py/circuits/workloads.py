"""What `binius bench` proves. Independent calls have distinct private inputs; every one is proved,
and the last one's output is public.
"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.ciphers.chacha import chacha20_block
from binius_py.circuits.hashes.blake3 import blake3, blake3_compress
from binius_py.circuits.hashes.keccak import keccak_f
from binius_py.circuits.hashes.sha2 import sha256_compress
from binius_py.frontend import Private, u8, u32, u64


@bn.circuit
def blake3_calls(x: Private[Annotated[u32, None, 28]]) -> dict[str, Any]:
    return {"last": blake3_compress(x[:, :8], x[:, 8:24], x[:, 24:26], x[:, 26], x[:, 27])[-1]}


@bn.circuit
def blake3_message(x: Private[Annotated[u8, None, 64]]) -> dict[str, Any]:
    return {"digest": blake3(x.ravel())}


@bn.circuit
def sha256_calls(x: Private[Annotated[u32, None, 24]]) -> dict[str, Any]:
    return {"last": sha256_compress(x[:, :8], x[:, 8:])[-1]}


@bn.circuit
def keccak_calls(x: Private[Annotated[u64, None, 25]]) -> dict[str, Any]:
    return {"last": keccak_f(x)[-1]}


@bn.circuit
def chacha20_calls(x: Private[Annotated[u32, None, 12]]) -> dict[str, Any]:
    return {"last": chacha20_block(x[:, :8], x[:, 8], x[:, 9:])[-1]}


class Workload(NamedTuple):
    """A workload's *size* is the rows of its input."""

    circuit: bn.Circuit
    words: int
    dtype: type[np.unsignedinteger[Any]]
    calls: Callable[[int], int] = lambda size: size

    def inputs(self, size: int, seed: int = 0) -> dict[str, Any]:
        count = size * self.words * np.dtype(self.dtype).itemsize
        data = np.random.default_rng(seed).integers(2**64, size=count // 8, dtype=np.uint64)
        return {"x": data.view(self.dtype).reshape(size, self.words)}


WORKLOADS = {
    "blake3": Workload(blake3_calls, 28, np.uint32),
    # Every chunk of 16 blocks but the first adds a parent node.
    "blake3-message": Workload(blake3_message, 64, np.uint8, lambda size: size + (size - 1) // 16),
    "sha256": Workload(sha256_calls, 24, np.uint32),
    "keccak": Workload(keccak_calls, 25, np.uint64),
    "chacha20": Workload(chacha20_calls, 12, np.uint32),
}
