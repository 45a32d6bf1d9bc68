"""Times the proofs of age, from the holder's file of about 2 KB to the proof's bytes.

    BINIUS_THREADS=1 python -m benchmarks.credentials [sd-jwt] [mdoc] [--runs 9]

Each time is the least of warm runs, and every proof is verified.
"""

import argparse
import importlib
import sys
import time
from pathlib import Path

import binius_py as bn

EXAMPLES = Path(__file__).parents[1] / "examples"
NOW = 1_893_456_000  # the start of 2030


def sample(name: str) -> bytes:
    return (EXAMPLES / "inputs" / name).read_bytes()


def sd_jwt():
    """The circuit, the public inputs, and a function that reads the private ones."""
    example, file = importlib.import_module("sd_jwt_age"), sample("presentation.sd-jwt")
    issuer = example.read_key(sample("issuer.jwk"))
    public = example.request("4f9c1e7a52d0b863", "https://shop.example", NOW)
    circuit = example.over_18(issuer, example.CLAIM, example.CAPACITY)
    return circuit, public, lambda: example.read_presentation(file)


def mdoc():
    example, file = importlib.import_module("mdoc_age"), sample("licence.cbor")
    issuer = example.read_key(sample("licence_signer.pem"))
    public = example.request(sample("licence_session.cbor"), NOW)
    circuit = example.over_18(issuer, example.DOC_TYPE, example.NAMESPACE, example.CAPACITY)
    return circuit, public, lambda: example.read_response(file)


def report(name: str, options: argparse.Namespace) -> None:
    circuit, public, read = FORMATS[name]()
    stats = bn.stats(circuit, public | read())
    for small in (False, True):
        runs = []
        for _ in range(1 + options.runs):
            start = time.perf_counter()
            statement, proof = bn.prove(
                circuit, public | read(), small=small, backend=options.backend
            )
            proved = time.perf_counter()
            bn.verify(circuit, statement, proof, expect=public)
            runs.append((proved - start, time.perf_counter() - proved))
        proving, verifying = (1e3 * min(times) for times in zip(*runs[1:], strict=True))
        label, size = name + ", small" * small, f"{stats.committed_bits / 1e6:.1f}"
        print(f"| {label} | {size} | {proving:.1f} | {verifying:.1f} | {len(proof) / 1e3:.0f} |")


FORMATS = {"sd-jwt": sd_jwt, "mdoc": mdoc}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(FORMATS))
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    sys.path.append(str(EXAMPLES))
    print("| Credential | Mbit | Prove, ms | Verify, ms | KB |\n|---|--:|--:|--:|--:|")
    for each in arguments.formats:
        report(each, arguments)
