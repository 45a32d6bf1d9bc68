"""A batch of independent rows, too large for one device, proved in parts.

Each part's context holds the bundle's random identity, the part's place and the number of parts.
So a part verifies nowhere else: not alone, not at another place, not in another bundle.
"""

import secrets
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from blake3 import blake3

from binius_py.api.job import Inputs, convert_inputs
from binius_py.api.verifying import Expected, check_expected, verify_unexamined
from binius_py.core.errors import InputError, InvalidProof, TooLarge
from binius_py.core.values import as_bytes
from binius_py.files.key import VerifyingKey
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit
from binius_py.protocol.plan import MAX_PROOF_BYTES
from binius_py.protocol.transcript import require
from binius_py.scale.many import prove_many
from binius_py.scale.task import Task

MAGIC = b"BNPARTS\n"
FORMAT_VERSION = 1
MAX_PARTS = 1024

_HEADER = struct.Struct("<8sII32s")  # magic, version, parts, identity
_PART = struct.Struct("<32sI")  # fingerprint, length of the proof that follows

MAX_BYTES = _HEADER.size + MAX_PARTS * (_PART.size + MAX_PROOF_BYTES)


def prove_bundle(
    circuit: Circuit, inputs: Inputs, parts: int, *, context: bytes = b"", **options: Any
) -> tuple[Statement, bytes]:
    """Cuts every input along its first axis, and proves the circuit on each piece.

    Every output must have that axis too. The statement holds the whole arrays. `options` are
    those of `prove_many`; locally, the default is one part at a time.
    """
    arrays, constants = convert_inputs(circuit, inputs)
    pieces = _pieces([array.shape for array in arrays.values()], parts)
    for rows in {piece.stop - piece.start for piece in pieces}:
        shapes = {name: (rows, *array.shape[1:]) for name, array in arrays.items()}
        for name, _, shape in circuit.compile(shapes, constants).system.interface.outputs:
            if shape[:1] != (rows,):
                raise InputError(
                    f"the output {name!r} must have one row for each row of input: "
                    "only a batch of independent rows can be proved in parts"
                )
    header = _HEADER.pack(MAGIC, FORMAT_VERSION, parts, secrets.token_bytes(32))
    tasks = (
        Task(
            {**constants, **{name: array[piece] for name, array in arrays.items()}},
            _context(header, index, as_bytes("context", context)),
        )
        for index, piece in enumerate(pieces)
    )
    statements, chunks = [], [header]
    results = prove_many(circuit, tasks, **{"workers": 1, **options})
    for statement, proof in results:
        statements.append(statement)
        chunks += [_PART.pack(bytes.fromhex(statement.fingerprint), len(proof)), proof]

    def joined(sections: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        return {name: np.concatenate([part[name] for part in sections]) for name in sections[0]}

    whole = Statement(
        _fingerprint([statement.fingerprint for statement in statements]),
        statements[0].constants,
        {name: arrays[name].shape for name in statements[0].private_shapes},
        joined([statement.public for statement in statements]),
        joined([statement.outputs for statement in statements]),
    )
    return whole, b"".join(chunks)


def verify_bundle(
    circuit: Circuit | VerifyingKey,
    statement: Statement,
    bundle: bytes,
    *,
    expect: Expected | None = None,
    context: bytes = b"",
) -> None:
    """As `verify`. It shows that the circuit holds for each piece of the rows, wherever the prover
    cut them. So use it only for a circuit that relates no row to another.
    """
    bundle, context = as_bytes("bundle", bundle), as_bytes("context", context)
    check_expected(circuit, statement, expect)
    fingerprints, proofs = zip(*read_parts(bundle), strict=True)
    require(
        statement.fingerprint == _fingerprint(fingerprints), "the bundle is another statement's"
    )
    shapes = [*statement.shapes.values(), *(words.shape for words in statement.outputs.values())]
    try:
        pieces = _pieces(shapes, len(proofs))
    except InputError as error:
        raise InvalidProof(str(error)) from None
    for index, piece in enumerate(pieces):
        rows = piece.stop - piece.start
        part = Statement(
            fingerprints[index],
            statement.constants,
            {name: (rows, *shape[1:]) for name, shape in statement.private_shapes.items()},
            {name: words[piece] for name, words in statement.public.items()},
            {name: words[piece] for name, words in statement.outputs.items()},
        )
        part_context = _context(bundle[: _HEADER.size], index, context)
        verify_unexamined(circuit, part, proofs[index], part_context)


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


def _pieces(shapes: Sequence[tuple[int, ...]], parts: int) -> list[slice]:
    if parts > MAX_PARTS:
        raise TooLarge(f"a bundle has at most {MAX_PARTS} parts")
    if len({shape[:1] for shape in shapes}) != 1 or not shapes[0]:
        raise InputError("the arrays of a bundle must all have the same first axis")
    rows = shapes[0][0]
    if not 1 <= parts <= rows:
        raise InputError(f"{rows} rows cannot be cut into {parts} parts")
    return [slice(rows * i // parts, rows * (i + 1) // parts) for i in range(parts)]


def _context(header: bytes, index: int, context: bytes) -> bytes:
    return header + index.to_bytes(4, "little") + context


def _fingerprint(parts: Sequence[str]) -> str:
    hasher = blake3(bytes.fromhex("".join(parts)), derive_key_context="binius-py 1 bundle")
    return hasher.hexdigest()
