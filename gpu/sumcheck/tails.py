"""The last rounds of a sumcheck of a product, with their transcript on the device: one wait."""

import struct

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Array, Point
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.memory import Mailbox
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import pack, suits_host, zeroed_scratch

MODULE = Module.from_file("sumcheck/tails.cu")

LONGEST = 1 << 21
"""Each round is a pass. For more elements than this, several rounds from one grid take less."""

MOST_BITS = 13
"""One block grinds. For more bits, a trip that uses the whole device takes less."""

_THREADS = 512
_ONE_BLOCK_ITEMS = 1 << 12  # which take a block about as long as a launch takes the host
_MAX_VARIABLES = 40
_JOB = struct.Struct(f"<5Q5I4x32s{16 * _MAX_VARIABLES}s{32 * _MAX_VARIABLES}s")  # of tails.cu
_TRANSCRIPT_ELEMENTS = 3
_NONCE_BYTES = 8


def run(
    a: Array, b: Array, rounds: int, t: Point | None, sent: bytearray, state: bytearray, bits: int
) -> tuple[list[int], Array]:
    """As `core.tails.Run`, for arrays shaped (n, inner). `t` has the inner variables first.

    Also gives both arrays with their rows bound, shaped (2, 1, inner).
    """
    assert rounds + field.ceil_log2(a.shape[1]) <= _MAX_VARIABLES
    a, b, (rows, inner) = memory.upload(a), memory.upload(b), a.shape[:2]
    items = [blocks_for(rows, 2 << binds) * inner for binds in range(rounds + 1)]
    room = memory.elements(_TRANSCRIPT_ELEMENTS + 2 * (items[0] + items[1]))
    sent_at, shape = len(state) + field.BYTES * rounds, (2, 1, inner, 2)
    answer = Mailbox(sent_at + len(sent) + (_NONCE_BYTES * rounds if bits else 0), np.uint8)
    out = Mailbox(shape) if suits_host(inner) else memory.empty(shape)
    job = _JOB.pack(
        *(a.data.ptr, b.data.ptr, room.data.ptr),
        *(out.ptr if isinstance(out, Mailbox) else out.data.ptr, answer.ptr),
        *(rows, inner.bit_length() - 1, rounds, t is not None, bits, state, pack(t or ()), sent),
    )
    kernel, sums = MODULE["run_rounds"], zeroed_scratch(2)
    most = kernel.resident_blocks(_THREADS)
    for number, count in enumerate(items):
        wanted = min(count // _THREADS, most) if count > _ONE_BLOCK_ITEMS else 1
        kernel(1 << wanted.bit_length() - 1, _THREADS, sums, number, job)
        if wanted == 1:
            break
    results = answer.read().tobytes()
    state[:], sent[:] = results[: len(state)], results[sent_at:]
    challenges = field.to_ints(field.from_bytes(results[len(state) : sent_at]))
    return challenges, out.read() if isinstance(out, Mailbox) else out
