"""A bundle: the proofs of a batch's parts, in one file.

Each part's context holds the bundle's random number, the part's place and the number of parts.
So a part verifies nowhere else: not alone, not at another place, not in another bundle.
"""

import secrets
import struct
from collections.abc import Iterable, Iterator, Sequence

from blake3 import blake3

from binius_py.core.errors import InputError, TooLarge
from binius_py.protocol.commitment.bounds import MAX_PROOF_BYTES
from binius_py.protocol.transcript import require

MAGIC = b"BNPARTS\n"
FORMAT_VERSION = 1
MAX_PARTS = 1024

_HEADER = struct.Struct("<8sII32s")  # magic, version, parts, random number
_PART = struct.Struct("<32sI")  # fingerprint, length of the proof that follows

MAX_BYTES = _HEADER.size + MAX_PARTS * (_PART.size + MAX_PROOF_BYTES)


def new_header(parts: int) -> bytes:
    return _HEADER.pack(MAGIC, FORMAT_VERSION, parts, secrets.token_bytes(32))


def write_parts(header: bytes, parts: Iterable[tuple[str, bytes]]) -> bytes:
    """The bundle of these fingerprints and proofs."""
    chunks = [header]
    for fingerprint, proof in parts:
        chunks += [_PART.pack(bytes.fromhex(fingerprint), len(proof)), proof]
    return b"".join(chunks)


def read_parts(bundle: bytes) -> Iterator[tuple[str, bytes]]:
    """Each part's fingerprint and proof."""
    require(len(bundle) >= _HEADER.size and bundle.startswith(MAGIC), "this is not a bundle")
    _, version, parts, _ = _HEADER.unpack_from(bundle)
    require(
        version == FORMAT_VERSION,
        f"the bundle has format version {version}, and this release reads {FORMAT_VERSION}",
    )
    require(1 <= parts <= MAX_PARTS, f"a bundle has 1 to {MAX_PARTS} parts, not {parts}")
    end = _HEADER.size
    for _ in range(parts):
        require(end + _PART.size <= len(bundle), "the bundle lacks a part")
        fingerprint, length = _PART.unpack_from(bundle, end)
        end += _PART.size + length
        yield fingerprint.hex(), bundle[end - length : end]
    require(end == len(bundle), "the bundle does not end with its last part")


def cut_rows(shapes: Sequence[tuple[int, ...]], parts: int) -> list[slice]:
    """The rows of each part, for arrays of these shapes."""
    if parts > MAX_PARTS:
        raise TooLarge(f"a bundle has at most {MAX_PARTS} parts")
    if len({shape[:1] for shape in shapes}) != 1 or not shapes[0]:
        raise InputError("the arrays of a bundle must all have the same first axis")
    rows = shapes[0][0]
    if not 1 <= parts <= rows:
        raise InputError(f"{rows} rows cannot be cut into {parts} parts")
    return [slice(rows * i // parts, rows * (i + 1) // parts) for i in range(parts)]


def part_context(bundle: bytes, index: int, context: bytes) -> bytes:
    """Only the bundle's header is needed."""
    return bundle[: _HEADER.size] + index.to_bytes(4, "little") + context


def joint_fingerprint(parts: Sequence[str]) -> str:
    hasher = blake3(bytes.fromhex("".join(parts)), derive_key_context="binius-py 1 bundle")
    return hasher.hexdigest()
