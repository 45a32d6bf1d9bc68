"""Multilinears, sumchecks and commitments over ghash128, for building protocols of your own.

None of these hides anything: a proof reveals values of the multilinears in it.

An array is NumPy's or CuPy's, shaped (2^n, 2) as in `binius_py.field`, and is never changed. A
scalar is a Python int. Variable j of a multilinear is bit j of its index.
"""

from collections.abc import Sequence
from typing import Any

from binius_py.algebra import arrays, commitment, products
from binius_py.algebra.commitment import Commitment
from binius_py.algebra.products import Reduction
from binius_py.backends import get_backend, get_host, get_transforms
from binius_py.core.backend import Array, Backend
from binius_py.core.domains import get_field
from binius_py.core.errors import InputError
from binius_py.core.field import BITS, ceil_log2
from binius_py.core.values import as_bytes
from binius_py.protocol import multilinear
from binius_py.protocol.channel import VerifierChannel
from binius_py.protocol.formats.v1 import FORMAT
from binius_py.protocol.sending import ProverChannel
from binius_py.protocol.transcript import DIGEST_BYTES, Reader, require

__all__ = [
    "Commitment",
    "Prover",
    "Reduction",
    "Verifier",
    "commit",
    "evaluate",
    "prove_evaluation",
    "prove_sumcheck",
    "verify_evaluation",
    "verify_sumcheck",
]

_HEADER = b"BNBLOCK\n" + (1).to_bytes(4, "little")


class Prover(ProverChannel):
    """A Fiat-Shamir transcript that collects a proof. `context` is all that is public before it."""

    def __init__(self, context: bytes) -> None:
        super().__init__(FORMAT, FORMAT.transcript(as_bytes("context", context)), get_host())
        self.send_bytes(_HEADER)


class Verifier(VerifierChannel):
    """Reads a proof. Use it in a `with` block, whose end checks that nothing is left over."""

    def __init__(self, context: bytes, proof: bytes) -> None:
        transcript = FORMAT.transcript(as_bytes("context", context))
        super().__init__(FORMAT, transcript, get_host(), Reader(as_bytes("proof", proof)))
        header = self.receive_bytes(len(_HEADER))
        require(header == _HEADER, "this is not a proof from blocks.Prover, of format version 1")


def evaluate(values: Any, point: Sequence[int], *, backend: str = "auto") -> int:
    """The multilinear extension of the values at the point."""
    chosen, (table,) = _load([values], backend, copy=False)
    return multilinear.evaluate(chosen, table, _read_point(point, ceil_log2(len(table))))


def prove_sumcheck(prover: Prover, factors: Sequence[Any], *, backend: str = "auto") -> Reduction:
    """Proves the sum of the factors' product over all their entries."""
    chosen, tables = _load(factors, backend, copy=len(factors) == 2)
    ops = get_transforms("cpu" if chosen is get_host() else "gpu")
    return products.prove(prover, chosen, ops, tables)


def verify_sumcheck(verifier: Verifier, total: int, degree: int, variables: int) -> Reduction:
    """Reduces the claimed sum of a product of `degree` factors to each one's value at a point.

    It shows nothing until the caller has checked those values.
    """
    if degree < 1 or variables < 0:
        raise InputError("a sumcheck needs a degree of 1 or more, and 0 or more variables")
    return products.verify(verifier, get_host(), _read_scalar(total), degree, variables)


def commit(values: Any, *, backend: str = "auto") -> Commitment:
    """Send its `root` before drawing any challenge that the values must not depend on."""
    chosen, (table,) = _load([values], backend, copy=True)
    return commitment.commit(chosen, table)


def prove_evaluation(prover: Prover, committed: Commitment, point: Sequence[int]) -> int:
    """Proves the committed multilinear's value at the point, and returns it."""
    return commitment.prove(prover, committed, _read_point(point, committed.variables))


def verify_evaluation(verifier: Verifier, root: bytes, point: Sequence[int], value: int) -> None:
    """Raises InvalidProof unless the multilinear under the root has that value at the point."""
    if len(root := as_bytes("root", root)) != DIGEST_BYTES:
        raise InputError(f"a root has {DIGEST_BYTES} bytes, not {len(root)}")
    point = _read_point(point, len(point))
    commitment.verify(verifier, root, point, _read_scalar(value))


def _load(given: Sequence[Any], backend: str, copy: bool) -> tuple[Backend, list[Array]]:
    tables = [arrays.read_elements(x, get_field("ghash128"), "a multilinear") for x in given]
    shapes = {table.shape for table in tables}
    if len(shapes) != 1 or tables[0].ndim != 2 or len(tables[0]).bit_count() != 1:
        raise InputError(f"multilinears must all have one shape (2^n, 2), not {sorted(shapes)}")
    backend = arrays.choose_backend(backend, tables[0].nbytes, *tables)
    chosen, moved = get_backend(backend), [arrays.move(t, backend == "gpu") for t in tables]
    return chosen, [m.copy() if copy and m is t else m for m, t in zip(moved, tables, strict=True)]


def _read_point(point: Sequence[int], variables: int) -> list[int]:
    if len(point) != variables:
        raise InputError(f"the point must have {variables} coordinates, not {len(point)}")
    return [_read_scalar(coordinate) for coordinate in point]


def _read_scalar(value: int) -> int:
    return arrays.read_python_ints([value], BITS, "a scalar")[0]
