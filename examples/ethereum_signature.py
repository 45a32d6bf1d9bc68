"""Prove that an Ethereum address signed a message, without showing the signature or the key.

inputs/ethereum_signature.json has the example of `accounts.sign` from web3.js's documentation.
"""

import argparse
import json
from pathlib import Path
from typing import Annotated

import binius_py as bn
from binius_py.circuits import ecdsa_recover, ethereum_address, keccak256


# Almost any signature belongs to some address, so the verifier must name the one it means.
@bn.circuit(demand=["message", "address"])
def signed(message: bn.Public[Annotated[bn.u8, None]], signature: bn.Private[Annotated[bn.u8, 65]]):
    # Wallets put this before a message that they sign (EIP-191).
    prefix = b"\x19Ethereum Signed Message:\n%d" % len(message)
    digest = keccak256(bn.concatenate([prefix, message]))
    return {"address": ethereum_address(ecdsa_recover(digest, signature))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        default=Path(__file__).parent / "inputs/ethereum_signature.json",
    )
    parser.add_argument("--backend", default="auto")
    options = parser.parse_args()
    given = json.loads(options.file.read_bytes())
    message, address = given["message"].encode(), bytes.fromhex(given["address"].removeprefix("0x"))

    inputs = {"message": message, "signature": bytes.fromhex(given["signature"].removeprefix("0x"))}
    statement, proof = bn.prove(signed, inputs, backend=options.backend)

    bn.verify(signed, statement, proof, expect={"message": message, "address": address})
    print(f"0x{address.hex()} signed {given['message']!r}.")
    print(f"The proof has {len(proof):,} bytes.")
