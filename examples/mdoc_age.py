"""Prove from a mobile driving licence (ISO 18013-5) that its holder is over 18, and nothing else.

    python examples/mdoc_age.py prove response.cbor REQUEST -o age.proof
    python examples/mdoc_age.py verify age.proof REQUEST

REQUEST is what the verifier asks for: --issuer, --transcript and --now. The holder's file is the
DeviceResponse that their wallet made for that session. It needs cbor2 and cryptography.
"""

import argparse
import functools
import hashlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import cbor2
from age_command import padded, run
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec

import binius_py as bn
from binius_py.circuits import Text, cbor_field, ecdsa_verify, iso_time, sha256
from binius_py.circuits.readers.cbor import EMBEDDED, Tag

DOC_TYPE, NAMESPACE, ELEMENT = "org.iso.18013.5.1.mDL", "org.iso.18013.5.1", "age_over_18"
CAPACITY = 2528  # of the mobile security object (MSO), which the issuer signs
ITEM = 160  # the capacity of the element's item

ES256 = cbor2.dumps({1: -7})
BEFORE_PAYLOAD = cbor2.dumps(["Signature1", ES256, b"", None])[:-1]
"""COSE (RFC 9052) signs this array, with the payload as its last item."""

Number = Annotated[bn.u32, ()]


@functools.cache
def over_18(issuer: bytes, doc_type: str, namespace: str, capacity: int):
    """The circuit. Every shape is fixed, so all holders' statements for one request are equal.

    The issuer's key is part of the circuit, which halves the cost of its signature.
    """

    @bn.circuit(demand=["session", "now"])
    def mdoc_age(
        session: bn.Public[Annotated[bn.u8, 32]],
        now: bn.Public[Annotated[bn.i64, ()]],
        payload: bn.Private[Annotated[bn.u8, capacity]],
        item: bn.Private[Annotated[bn.u8, ITEM]],
        lengths: bn.Private[Annotated[bn.u32, 2]],
        signatures: bn.Private[Annotated[bn.u8, 2, 64]],
    ):
        payload, item = Text(payload, lengths[0]), Text(item, lengths[1])
        mso = cbor_field(payload, EMBEDDED, Tag(24), EMBEDDED)
        is_asked = cbor_field(mso, "docType").string(64) == doc_type.encode()
        bn.assert_true(is_asked, f"the docType is not {doc_type}")

        validity = cbor_field(mso, "validityInfo")
        times = (cbor_field(validity, name, Tag(0)) for name in ("validFrom", "validUntil"))
        start, end = (iso_time(time.string(32)) for time in times)
        bn.assert_true(now >= start, "the licence is not valid yet")
        bn.assert_true(now <= end, "the licence has expired")

        fields = cbor_field(item, Tag(24), EMBEDDED)
        is_named = cbor_field(fields, "elementIdentifier").string(32) == ELEMENT.encode()
        bn.assert_true(is_named, f"the element is not {ELEMENT}")
        is_true = cbor_field(fields, "elementValue").text(32) == cbor2.dumps(True)
        bn.assert_true(is_true, f"{ELEMENT} is not true")
        number = cbor_field(fields, "digestID").integer().astype(bn.u32)
        listed = cbor_field(mso, "valueDigests", namespace, number).bytes(32)
        bn.assert_true(listed == sha256(item.data, item.length), "the issuer did not sign the item")

        key = cbor_field(mso, "deviceKeyInfo", "deviceKey")
        device = bn.concatenate([cbor_field(key, label).bytes(32).data for label in (-2, -3)])
        signed = BEFORE_PAYLOAD + payload
        ecdsa_verify(issuer, sha256(signed.data, signed.length), signatures[0], curve="p256")
        ecdsa_verify(device, session, signatures[1], curve="p256")

    return mdoc_age


def request(transcript: bytes, now: int, doc_type: str = DOC_TYPE) -> dict:
    """The public inputs. All that the device signs is public, so the verifier hashes it."""
    match decoded(transcript, "the session transcript"):
        case [_, _, _]:
            parts = cbor2.dumps("DeviceAuthentication"), transcript, cbor2.dumps(doc_type)
            payload = embedded(b"\x84" + b"".join(parts) + embedded(cbor2.dumps({})))
            session = hashlib.sha256(BEFORE_PAYLOAD + cbor2.dumps(payload)).digest()
            return {"session": session, "now": now}
    raise ValueError("the session transcript must be a CBOR array of three items")


def read_response(
    data: bytes, doc_type: str = DOC_TYPE, namespace: str = NAMESPACE, capacity: int = CAPACITY
) -> dict:
    """The private inputs."""
    documents = member(decoded(data, "the DeviceResponse"), "documents", list | tuple)
    document = next((x for x in documents if member(x, "docType", str) == doc_type), None)
    if document is None:
        raise ValueError(f"the DeviceResponse has no document of docType {doc_type}")
    by_issuer, by_device = member(document, "issuerSigned"), member(document, "deviceSigned")
    if member(by_device, "nameSpaces", cbor2.CBORTag).value != cbor2.dumps({}):
        raise ValueError("the device signed elements of its own, which the verifier does not know")
    payload, signature = read_signed(by_issuer, "issuerAuth")
    _, device_signature = read_signed(member(by_device, "deviceAuth"), "deviceSignature")
    if member(unwrapped(decoded(payload, "the MSO")), "digestAlgorithm", str) != "SHA-256":
        raise ValueError("the MSO's digestAlgorithm is not SHA-256")
    items = member(member(by_issuer, "nameSpaces"), namespace, list | tuple)
    item = next((x for x in items if member(unwrapped(x), "elementIdentifier", str) == ELEMENT), 0)
    if not item:
        raise ValueError(f"the DeviceResponse does not show {ELEMENT} in {namespace}")
    payload, item = cbor2.dumps(payload), cbor2.dumps(item)
    return {
        "payload": padded(payload, capacity, "the MSO"),
        "item": padded(item, ITEM, f"the item of {ELEMENT}"),
        "lengths": [len(payload), len(item)],
        "signatures": [signature, device_signature],
    }


def read_signed(parent, name: str) -> tuple[bytes, bytes]:
    """A COSE_Sign1's payload and signature."""
    match member(parent, name, list | tuple):
        case [header, _, bytes() | None as payload, bytes(signature)]:
            if header != ES256 or len(signature) != 64:
                raise ValueError(f"{name} must be ES256, with nothing else in its protected header")
            return payload or b"", signature
    raise ValueError(f"{name} is not a COSE_Sign1")


def read_key(data: bytes) -> bytes:
    try:
        key = x509.load_pem_x509_certificate(data).public_key()
    except (ValueError, x509.InvalidVersion):
        raise ValueError("the issuer's certificate is not X.509 in PEM") from None
    except UnsupportedAlgorithm:
        key = None
    if not isinstance(key, ec.EllipticCurvePublicKey) or key.curve.name != "secp256r1":
        raise ValueError("the issuer's key must be on the curve P-256")
    return key.public_numbers().x.to_bytes(32) + key.public_numbers().y.to_bytes(32)


def member(parent, name: str, kind=Mapping):
    if not isinstance(parent, Mapping) or not isinstance(parent.get(name), kind):
        raise ValueError(f"the DeviceResponse has no {name} of the right type")
    return parent[name]


def decoded(data: bytes, what: str):
    stream = io.BytesIO(data)
    try:
        item = cbor2.load(stream)
    except cbor2.CBORDecodeError:
        raise ValueError(f"{what} is not CBOR in binary, or is cut short") from None
    if stream.read(1):
        raise ValueError(f"{what} is not CBOR in binary, or has bytes after its end")
    return item


def embedded(data: bytes) -> bytes:
    return cbor2.dumps(cbor2.CBORTag(24, data))


def unwrapped(tagged):
    match tagged:
        case cbor2.CBORTag(tag=24, value=bytes(data)):
            return decoded(data, "an item or the MSO")
    raise ValueError("an item or the MSO is not a byte string under tag 24")


def prepare(options: argparse.Namespace):
    form = options.doc_type, options.namespace, options.capacity
    issuer, transcript = read_key(options.issuer.read_bytes()), options.transcript.read_bytes()
    public = request(transcript, options.now, options.doc_type)
    return over_18(issuer, *form), public, lambda data: read_response(data, *form)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("--issuer", type=Path, required=True, help="the signer's PEM certificate")
    parser.add_argument("--transcript", type=Path, required=True, help="the SessionTranscript")
    parser.add_argument("--doc-type", default=DOC_TYPE)
    parser.add_argument("--namespace", default=NAMESPACE)
    parser.set_defaults(claim="age_over_18")
    run(parser, prepare, CAPACITY)


if __name__ == "__main__":
    main()
