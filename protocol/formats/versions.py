"""The formats that this release reads."""

from binius_py.core.caching import weak_cache
from binius_py.core.system import NEWEST_VERSION, System
from binius_py.protocol.formats import v1, v2
from binius_py.protocol.formats.base import HEADER_BYTES, MAGIC, Format, Terms
from binius_py.protocol.transcript import require

FORMATS: dict[int, Format] = {format.version: format for format in (v1.FORMAT, v2.FORMAT)}
DEFAULT = Terms()


def format_version(proof: bytes) -> int:
    require(len(proof) >= HEADER_BYTES and proof.startswith(MAGIC), "this is not a binius-py proof")
    version = int.from_bytes(proof[len(MAGIC) : HEADER_BYTES], "little")
    require(
        version in FORMATS,
        f"the proof has format version {version}, and this release reads up to {NEWEST_VERSION}",
    )
    return version


def fingerprint(system: System, terms: Terms) -> bytes:
    known = _fingerprints(system)
    if terms not in known:
        known[terms] = FORMATS[terms.version].fingerprint(system, terms)
    return known[terms]


@weak_cache
def _fingerprints(system: System) -> dict[Terms, bytes]:
    return {}
