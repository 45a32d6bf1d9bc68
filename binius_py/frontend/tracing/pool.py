"""The bytes of a circuit's constants."""

import math

from blake3 import blake3

from binius_py.core import limits
from binius_py.core.chip import RECORD_ALIGNMENT

_SHORT = 31  # a longer constant is known by its hash, so that it is not held twice


class Pool:
    def __init__(self) -> None:
        self.data = bytearray()
        self._places: dict[bytes, int] = {}

    def place(self, data: bytes | memoryview) -> int:
        """Where the bytes are. They are added, unless they were placed before."""
        key = bytes(data) if len(data) <= _SHORT else blake3(data).digest()
        if key not in self._places:
            gap = -len(self.data) % math.gcd(len(data), RECORD_ALIGNMENT)  # for wide copies
            limits.check(len(self.data) + gap + len(data), limits.PUBLIC_BYTES, "public bytes")
            self._places[key] = len(self.data) + gap
            self.data += bytes(gap)
            self.data += data
        return self._places[key]

    def copy(self) -> "Pool":
        pool = Pool()
        pool.data, pool._places = self.data.copy(), self._places.copy()
        return pool
