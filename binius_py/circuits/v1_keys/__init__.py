"""The version 1 keys of the built-in circuits whose gadgets are no longer those of release 0.1.0.

NAME.key.xz is what `binius key NAME STATEMENT` writes in that release, compressed by `xz`. Only a
circuit of one size can have such a file.
"""

import lzma
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from binius_py import frontend as bn
from binius_py.core.system import NEWEST_VERSION, System
from binius_py.files.key import VerifyingKey


class WithVersion1Key(bn.Circuit):
    def system(
        self,
        shapes: Mapping[str, tuple[int, ...]],
        constants: Mapping[str, int],
        version: int = NEWEST_VERSION,
    ) -> System:
        return _stored(self.name) if version == 1 else super().system(shapes, constants, version)


def with_version_1_key(circuit: bn.Circuit) -> bn.Circuit:
    """The same circuit, but version 1 statements are about its stored key."""
    return WithVersion1Key(circuit.function, circuit.demands, circuit.batch)


@cache
def _stored(name: str) -> System:
    data = (files(__name__) / f"{name}.key.xz").read_bytes()
    return VerifyingKey.from_bytes(lzma.decompress(data)).system
