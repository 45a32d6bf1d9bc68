"""A profiler keeps finished frames alive, with their arrays. Every Dask worker runs one."""

import sys

from blake3 import blake3

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS


def test_a_circuit_links_while_every_frame_is_kept():
    circuit, frames, message = bn.circuit(BUILTINS["blake3"].function), [], bytes(1500)
    sys.setprofile(lambda frame, *_: frames.append(frame))
    try:
        key = bn.VerifyingKey.of(circuit, {"message": (len(message),)})
    finally:
        sys.setprofile(None)
    bn.verify(
        key, *bn.prove(circuit, {"message": message}), expect={"digest": blake3(message).digest()}
    )
