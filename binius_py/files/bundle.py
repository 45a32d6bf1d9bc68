"""A bundle: the proofs of a batch's parts, in one file.

Each part's context holds the bundle's random number, the part's place and the number of parts.
So a part verifies nowhere else: not alone, not at another place, not in another bundle.
"""

import secrets
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from blake3 import blake3

from binius_py.core.errors import InputError, InvalidProof, TooLarge
from binius_py.core.limits import MAX_PARTS
from binius_py.files import aggregate
from binius_py.files.statement import Statement
from binius_py.protocol.commitment.bounds import MAX_PROOF_BYTES
from binius_py.protocol.transcript import require

MAGIC = b"BNPARTS\n"
FORMAT_VERSION = 1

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


class Part(NamedTuple):
    statement: Statement
    proof: bytes
    context: bytes
    number: int


def parts_of(statement: Statement, bundle: bytes, context: bytes) -> list[Part]:
    """Those with fewer rows come first, as they do in an aggregate."""
    fingerprints, proofs = zip(*read_parts(bundle), strict=True)
    require(
        statement.fingerprint == joint_fingerprint(fingerprints),
        "the bundle is another statement's",
    )
    arrays = [*statement.shapes.values(), *(words.shape for words in statement.outputs.values())]
    try:
        pieces = cut_rows(arrays, len(proofs))
    except InputError as error:
        raise InvalidProof(str(error)) from None
    parts = []
    for index, piece in sorted(enumerate(pieces), key=lambda each: each[1].stop - each[1].start):
        rows = piece.stop - piece.start
        own = Statement(
            fingerprints[index],
            statement.constants,
            {name: (rows, *shape[1:]) for name, shape in statement.private_shapes.items()},
            {name: words[piece] for name, words in statement.public.items()},
            {name: words[piece] for name, words in statement.outputs.items()},
            statement.version,
            statement.security,
        )
        parts.append(Part(own, proofs[index], part_context(bundle, index, context), index))
    return parts


def with_aggregate(bundle: bytes, combined: bytes) -> bytes:
    """The aggregate takes the place of the first part's proof, and the others have none."""
    names = [fingerprint for fingerprint, _ in read_parts(bundle)]
    return write_parts(bundle[: _HEADER.size], zip_longest(names, [combined], fillvalue=b""))  # type: ignore[arg-type]


def aggregate_in(parts: Sequence[Part]) -> aggregate.Aggregate | None:
    """Part 0 is among the shortest, so it comes first."""
    if not parts[0].proof.startswith(aggregate.MAGIC):
        return None
    require(not any(part.proof for part in parts[1:]), "an aggregated bundle has only one proof")
    return aggregate.Aggregate.from_bytes(parts[0].proof)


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
