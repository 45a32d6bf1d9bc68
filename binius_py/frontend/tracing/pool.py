"""The bytes of a circuit's constants."""

import copy
import math
from collections.abc import Iterable

from blake3 import blake3

from binius_py.core import limits
from binius_py.core.chip import RECORD_ALIGNMENT

_SHORT = 31  # a longer constant is known by its hash, so that it is not held twice


class Pool:
    def __init__(self) -> None:
        self.data, self.size = bytearray(), 0
        self._places: dict[bytes, int] = {}

    def place(self, data: bytes) -> int:
        """Where the bytes are. They are added, unless they were placed before."""
        start = self.reserve([data], len(data))
        if start >= len(self.data):
            added = bytes(start - len(self.data)) + data
            try:
                self.data += added
            except BufferError:  # a profiler, such as Dask's, keeps some finished frame's view
                self.data = self.data + added
        return start

    def reserve(self, chunks: Iterable[bytes], size: int) -> int:
        """Where `place` would put these bytes, which are left for the caller to keep."""
        if size <= _SHORT:
            key = b"".join(chunks)
        else:
            hasher = blake3()
            for chunk in chunks:
                hasher.update(chunk)
            key = hasher.digest()
        if key not in self._places:
            start = self.size + -self.size % math.gcd(size, RECORD_ALIGNMENT)  # for wide copies
            limits.check(start + size, limits.PUBLIC_BYTES, "public bytes")
            self._places[key], self.size = start, start + size
        return self._places[key]

    def copy(self) -> "Pool":
        pool = copy.copy(self)
        pool.data, pool._places = self.data.copy(), self._places.copy()
        return pool
