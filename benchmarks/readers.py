"""What the readers commit for a document of 2 KB: python -m benchmarks.readers"""

from typing import Annotated

import binius_py as bn
from binius_py.circuits import Text, cbor_field, json_field, rlp_item

SIZE = 2048
NAMESPACE = "org.iso.18013.5.1"


def credential(text, digest, _):
    root = json_field(text)
    key = json_field(root, "cnf", "jwk")
    json_field(root, "_sd").assert_contains(digest)
    return [json_field(root, "exp").integer(), *(json_field(key, x).string(43) for x in "xy")]


READINGS = {
    "JSON, the pass": lambda text, *_: json_field(text),
    "JSON, one key": lambda text, *_: json_field(text, "exp").integer(),
    "JSON, exp, cnf.jwk.x, cnf.jwk.y and one string of _sd": credential,
    "CBOR, the pass": lambda text, *_: cbor_field(text),
    "CBOR, one key": lambda text, *_: cbor_field(text, "exp").integer(),
    "CBOR, two long keys and a private one": lambda text, _, number: cbor_field(
        text, "valueDigests", NAMESPACE, number
    ).bytes(32),
    "RLP, one index": lambda text, _, number: rlp_item(text, number).bytes(32),
}


def committed_bits(reading):
    @bn.circuit
    def read(
        data: bn.Private[Annotated[bn.u8, SIZE]],
        length: bn.Private[bn.u32],
        digest: bn.Private[Annotated[bn.u8, 43]],
        number: bn.Private[bn.u32],
    ):
        reading(Text(data, length), digest, number)

    inputs = {"data": bytes(SIZE), "length": 0, "digest": bytes(43), "number": 0}
    return bn.stats(read, inputs).committed_bits


if __name__ == "__main__":
    for name, reading in READINGS.items():
        print(f"{committed_bits(reading) / 1e6:4.1f} Mbit  {name}")
