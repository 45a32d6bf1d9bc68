"""A batch of independent rows, too large for one device, proved in parts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from binius_py.api.job import Inputs, convert_inputs
from binius_py.core.values import as_bytes
from binius_py.files.bundle import (
    cut_rows,
    joint_fingerprint,
    new_header,
    part_context,
    write_parts,
)
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit
from binius_py.scale.many import prove_many
from binius_py.scale.task import Task


def prove_bundle(
    circuit: Circuit, inputs: Inputs, parts: int, *, context: bytes = b"", **options: Any
) -> tuple[Statement, bytes]:
    """Cuts every input along its first axis, and proves the circuit on each piece.

    The circuit must be declared with `batch=True`. The statement holds the whole arrays. `options`
    are those of `prove_many`; locally, the default is one part at a time.
    """
    arrays, constants = convert_inputs(circuit, inputs)
    pieces = cut_rows([array.shape for array in arrays.values()], parts)
    for rows in {pieces[-1].stop, *(piece.stop - piece.start for piece in pieces)}:
        shapes = {name: (rows, *array.shape[1:]) for name, array in arrays.items()}
        circuit.check_batch(shapes, constants)
    header = new_header(parts)
    tasks = (
        Task(
            {**constants, **{name: array[piece] for name, array in arrays.items()}},
            part_context(header, index, as_bytes("context", context)),
        )
        for index, piece in enumerate(pieces)
    )
    statements, proofs = zip(*prove_many(circuit, tasks, **{"workers": 1, **options}), strict=True)
    fingerprints = [statement.fingerprint for statement in statements]

    def joined(sections: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        return {name: np.concatenate([part[name] for part in sections]) for name in sections[0]}

    whole = Statement(
        joint_fingerprint(fingerprints),
        statements[0].constants,
        {name: arrays[name].shape for name in statements[0].private_shapes},
        joined([statement.public for statement in statements]),
        joined([statement.outputs for statement in statements]),
        security=statements[0].security,
    )
    return whole, write_parts(header, zip(fingerprints, proofs, strict=True))
