"""Prints the form in use, and a digest of a proof that reaches every kernel of the prover."""

import sys

import numpy as np
from blake3 import blake3

import binius_py as bn
from binius_py.circuits import blake3 as blake3_circuit
from binius_py.cpu.runtime.info import describe


@bn.circuit
def hashed(message: bn.Private[bn.u8]):
    return {"digest": blake3_circuit(message)}


def proof_digest(length):
    message = np.random.default_rng(1).bytes(length)
    statement, proof = bn.prove(hashed, {"message": message}, backend="cpu", seed=bytes(32))
    bn.verify(hashed, statement, proof, expect={"digest": blake3(message).digest()})
    return blake3(proof).hexdigest()


if __name__ == "__main__":
    print(describe()["form"], proof_digest(int(sys.argv[1])))
