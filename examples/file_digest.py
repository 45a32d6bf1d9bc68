"""Prove that you have a file with a given SHA-256 digest. The verifier learns only its length."""

import argparse
import hashlib
from pathlib import Path
from typing import Annotated

import binius_py as bn
from binius_py.circuits import sha256


@bn.circuit
def preimage(message: bn.Private[Annotated[bn.u8, None]]):
    return {"digest": sha256(message)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path(__file__).parent / "inputs/letter.txt"
    )
    parser.add_argument("--backend", default="auto")
    options = parser.parse_args()
    contents = options.file.read_bytes()
    published = hashlib.sha256(contents).digest()

    # The verifier chooses the context, so that a proof made for someone else will not do.
    context = b"audit number 17"
    statement, proof = bn.prove(
        preimage, {"message": contents}, backend=options.backend, context=context
    )

    received = bn.Statement.from_json(statement.to_json())
    bn.verify(preimage, received, proof, expect={"digest": published}, context=context)
    print(f"The prover has a file with digest {published.hex()}.")
    print(f"The proof has {len(proof):,} bytes.")
