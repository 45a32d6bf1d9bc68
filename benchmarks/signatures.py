"""ECDSA, Ed25519 and RSA signatures, from inputs to proof.

    BINIUS_THREADS=1 python -m benchmarks.signatures
    python -m benchmarks.signatures --backend gpu --count 1000 p256

Each signature has its own key and digest, unless the key is a constant. Times are the least of the
runs. "Running" is the part of proving that computes the hints and the chips' inputs.

An Ed25519 or RSA batch has one key, and needs the package `cryptography` to sign it.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Annotated, Any

import numpy as np

import binius_py as bn
from binius_py import circuits
from binius_py.circuits.curves.parameters import CURVES, Curve

Rows = Annotated[bn.u8, None, None]
CASES = ["p256", "p256-constant", "p384", "secp256k1", "ethereum"]
CASES += ["ed25519", "rsa-2048", "pss-2048", "rsa-4096"]


def signed(curve: Curve, count: int, one_key: bool) -> dict[str, np.ndarray]:
    """Keys and nonces count up from 2^100, which makes them quick to find. The last byte is v."""
    size, random, rows = 4 * curve.limbs, Random(0), []
    secret, key = 2**100, curve.times(2**100, curve.generator)
    nonce, point = 2**200, curve.times(2**200, curve.generator)
    for _ in range(count):
        nonce, point = nonce + 1, curve.add(point, curve.generator)
        if not one_key:
            secret, key = secret + 1, curve.add(key, curve.generator)
        z, r = random.getrandbits(8 * size), point[0] % curve.n
        s = (z + r * secret) * pow(nonce, -1, curve.n) % curve.n
        rows.append([*b"".join(x.to_bytes(size) for x in (*key, z, r, s)), 27 + point[1] % 2])
    columns = np.split(np.array(rows, np.uint8), [2 * size, 3 * size], axis=1)
    return dict(zip(("key", "digest", "signature"), columns, strict=True))


def ed25519_case(count: int) -> tuple[bn.Circuit, dict[str, Any]]:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    @bn.circuit
    def signatures(key: bn.Public[bn.u8], message: bn.Public[Rows], signature: bn.Private[Rows]):
        circuits.ed25519_verify(key, message, signature)

    key, messages = Ed25519PrivateKey.generate(), [i.to_bytes(32) for i in range(count)]
    inputs = {"message": messages, "signature": [key.sign(each) for each in messages]}
    return signatures, inputs | {"key": key.public_key().public_bytes_raw()}


def rsa_case(pss: bool, bits: int, count: int) -> tuple[bn.Circuit, dict[str, Any]]:
    from cryptography.hazmat.primitives.asymmetric import padding, rsa, utils
    from cryptography.hazmat.primitives.hashes import SHA256

    @bn.circuit
    def signatures(key: bn.Public[bn.u8], digest: bn.Public[Rows], signature: bn.Private[Rows]):
        (circuits.rsa_pss_verify if pss else circuits.rsa_verify)(key, digest, signature)

    key, digests = rsa.generate_private_key(65537, bits), [i.to_bytes(32) for i in range(count)]
    scheme = padding.PSS(padding.MGF1(SHA256()), 32) if pss else padding.PKCS1v15()
    made = [key.sign(each, scheme, utils.Prehashed(SHA256())) for each in digests]
    modulus = key.public_key().public_numbers().n.to_bytes(bits // 8)
    return signatures, {"key": modulus, "digest": digests, "signature": made}


def case(name: str, count: int) -> tuple[bn.Circuit, dict[str, Any]]:
    if name == "ed25519":
        return ed25519_case(count)
    if name.startswith(("rsa-", "pss-")):
        return rsa_case(name.startswith("pss"), int(name[4:]), count)
    curve, _, constant = ("secp256k1" if name == "ethereum" else name).partition("-")
    inputs = signed(CURVES[curve], count, bool(constant))
    first_key = inputs["key"][0].tobytes()

    @bn.circuit
    def signatures(key: bn.Public[Rows], digest: bn.Public[Rows], signature: bn.Private[Rows]):
        if name == "ethereum":
            return {"address": circuits.ethereum_address(circuits.ecdsa_recover(digest, signature))}
        circuits.ecdsa_verify(first_key if constant else key, digest, signature[:, :-1], curve)

    return signatures, inputs


def least_ms(function: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def measure(name: str, count: int, runs: int, backend: str) -> str:
    circuit, inputs = case(name, count)
    prove = partial(bn.prove, circuit, inputs, backend=backend)
    statement, proof = prove()
    verify = partial(bn.verify, circuit, statement, proof, shapes=statement.shapes)
    run = partial(bn.run, circuit, inputs, backend=backend)
    proving, running, verifying = (least_ms(work, runs) for work in (prove, run, verify))
    bits = bn.stats(circuit, inputs).committed_bits / count
    return (
        f"{name:>13} x {count:,}: {bits / 1e6:.1f} Mbit each, proved in {proving:.1f} ms "
        f"({running:.1f} running), verified in {verifying:.1f} ms, proof {len(proof) / 1000:.0f} KB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help=", ".join(CASES))
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    for each in options.cases:
        print(measure(each, options.count, options.runs, options.backend))
