"""Times examples/dkim_mail.py on a mail with an RSA-2048 signature, and its `rsa_verify` alone.

    BINIUS_THREADS=1 python -m benchmarks.mail

Proving is from the file's bytes to the proof's. Each time is the least of several warm runs.
"""

import argparse
import hashlib
import timeit

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS
from examples import dkim_mail
from tests.examples.mails import BODY, PHRASE, Signer, mail


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=4096, help="of the file, in bytes")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()
    signer, line = Signer(), b"x" * 70 + b"\r\n"
    lines = (options.size - len(signer.sign(mail()))) // len(line)
    signed, key = signer.sign(mail(body=line * lines + BODY)), dkim_mail.read_key(signer.record)

    def read():
        return dkim_mail.inputs_for(signed, key, PHRASE)

    inputs = read()
    digest = hashlib.sha256(inputs["header"][: inputs["header_length"]]).digest()
    alone = {"modulus": inputs["modulus"], "digest": digest, "signature": inputs["signature"]}
    print("| Work | Mbit | Prove, ms | Verify, ms | KB |\n|---|--:|--:|--:|--:|")
    row("Its RSA signature alone", BUILTINS["rsa2048"], lambda: alone, options)
    row(f"A mail of {len(signed):,} bytes", dkim_mail.mailed, read, options)


def row(label, circuit, read, options):
    def prove():
        return bn.prove(circuit, read(), backend=options.backend)

    def verify():
        bn.verify(circuit, statement, proof, expect=expect)

    expect = {k: v for k, v in read().items() if k in ("modulus", "digest", "domain", "phrase")}
    statement, proof = prove()
    verify()
    times = (min(timeit.repeat(each, number=1, repeat=options.runs)) for each in (prove, verify))
    cells = [bn.stats(circuit, read()).committed_bits / 1e6, *(1000 * each for each in times)]
    print(f"| {label} |", *(f"{each:.1f} |" for each in cells), f"{len(proof) / 1000:.0f} |")


if __name__ == "__main__":
    main()
