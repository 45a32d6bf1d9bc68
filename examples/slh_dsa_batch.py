"""Replace a batch of post-quantum signatures on one file by one proof.

    slh_dsa_batch.py prove examples/inputs/letter.txt examples/inputs/slh_dsa/*.pem
    slh_dsa_batch.py verify examples/inputs/letter.txt examples/inputs/slh_dsa/*.pem

The scheme is SLH-DSA-SHA2-128s, in pure mode with an empty context. Each key is a PEM file, and the
prover finds its raw signature beside it, with the suffix .sig. The verifier needs no signature.
"""

import argparse
import base64
import re
from pathlib import Path
from typing import Annotated

import binius_py as bn
from binius_py.circuits import slh_dsa_verify
from binius_py.circuits.signatures.slh_dsa import SIGNATURE_BYTES, USUAL_STEPS

# A SubjectPublicKeyInfo of this scheme is this header, and then the key.
KEY_HEADER = bytes.fromhex("3030300b0609608648016503040314032100")


@bn.circuit(demand=["keys", "message"])
def all_signed(
    keys: bn.Public[Annotated[bn.u8, None, 32]],
    message: bn.Public[bn.u8],
    signatures: bn.Private[Annotated[bn.u8, None, SIGNATURE_BYTES]],
    steps: int = USUAL_STEPS,
):
    slh_dsa_verify(keys, message, signatures, steps=steps)


def read_key(path):
    found = re.findall(rb"-----BEGIN PUBLIC KEY-----(.*?)-----END", path.read_bytes(), re.DOTALL)
    try:
        (encoded,) = map(base64.b64decode, found)
    except ValueError:
        raise ValueError(f"{path} must hold one public key, in PEM") from None
    if encoded[:-32] != KEY_HEADER:
        raise ValueError(f"{path} is a key of another scheme than SLH-DSA-SHA2-128s")
    return encoded[-32:]


def read_signature(path):
    signature = path.read_bytes()
    if len(signature) != SIGNATURE_BYTES:
        raise ValueError(f"{path} has {len(signature):,} bytes, not a raw signature's 7,856")
    return signature


def main(options):
    public = {
        "keys": [read_key(path) for path in options.keys],
        "message": options.message.read_bytes(),
    }
    count = len(options.keys)
    if len(set(public["keys"])) < count:
        raise ValueError("a key is given twice")
    stated, proved = Path(f"{options.output}.statement.json"), Path(f"{options.output}.proof")
    if options.side == "prove":
        signatures = [read_signature(path.with_suffix(".sig")) for path in options.keys]
        inputs = public | {"signatures": signatures, "steps": options.steps}
        statement, proof = bn.prove(all_signed, inputs, backend=options.backend)
        stated.write_text(statement.to_json())
        proved.write_bytes(proof)
        print(f"{count * SIGNATURE_BYTES:,} bytes of signatures, {len(proof):,} bytes of proof")
    else:
        statement = bn.Statement.from_json(stated.read_bytes())
        # No number of steps lets a false signature pass, so the prover may choose it.
        bn.verify(
            all_signed, statement, proved.read_bytes(), expect={**statement.constants, **public}
        )
        print(f"All {count:,} keys signed {options.message}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("side", choices=["prove", "verify"])
    parser.add_argument("message", type=Path)
    parser.add_argument("keys", type=Path, nargs="+")
    parser.add_argument("-o", "--output", default="signed", help="the stem of the proof's files")
    parser.add_argument("--steps", type=int, default=USUAL_STEPS, help="3570 fits any signature")
    parser.add_argument("--backend", default="auto")
    try:
        main(parser.parse_args())
    except (OSError, ValueError, bn.Unsatisfied, bn.InvalidProof) as error:
        raise SystemExit(f"error: {error}") from None
