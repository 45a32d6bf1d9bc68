"""Issuers and wallets for the tests, made of sd-jwt, cbor2 and cryptography."""

import hashlib
import importlib
import json
import runpy
import secrets
from datetime import UTC, datetime, timedelta
from pathlib import Path

import cbor2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from jwcrypto.common import base64url_encode
from jwcrypto.jwk import JWK
from jwcrypto.jws import JWS
from sd_jwt.holder import SDJWTHolder
from sd_jwt.issuer import SDJWTIssuer

ISSUER, HOLDER, STRANGER = (ec.derive_private_key(3**k, ec.SECP256R1()) for k in (150, 151, 152))
NOW = datetime(2030, 1, 1, tzinfo=UTC)
SECOND, YEAR = timedelta(seconds=1), timedelta(days=365)
VALID = NOW - YEAR, NOW + YEAR
NONCE, AUDIENCE = "4f9c1e7a52d0b863", "https://shop.example"
DOC_TYPE, NAMESPACE = "org.iso.18013.5.1.mDL", "org.iso.18013.5.1"
TRANSCRIPT = cbor2.dumps([None, None, ["OpenID4VPHandover", hashlib.sha256(b"a visit").digest()]])
EXAMPLES = Path(__file__).parents[2] / "examples"


def load(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES)
        return importlib.import_module(name)


def command(example, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.argv", [example.__file__, *map(str, arguments)])
        example.main()


def benchmark(name):
    """In this process, which has already compiled the circuit."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES)
        patch.setattr("sys.argv", ["credentials", name, "--runs", "1"])
        runpy.run_module("benchmarks.credentials", run_name="__main__")


def jwk(key):
    return JWK(**{k: v for k, v in JWK.from_pyca(key).items() if k != "kid"})


def issue(claims, issuer=ISSUER, holder=HOLDER, **options):
    """An SD-JWT. A claim whose value is None is left out."""
    claims = {"iss": "https://issuer.example", "exp": int((NOW + YEAR).timestamp())} | claims
    claims = {name: value for name, value in claims.items() if value is not None}
    return SDJWTIssuer(claims, jwk(issuer), holder and jwk(holder), **options).sd_jwt_issuance


def present(credential, shown, holder=HOLDER, nonce=NONCE, audience=AUDIENCE):
    wallet = SDJWTHolder(credential)
    wallet.create_presentation(shown, nonce, audience, jwk(holder))
    return wallet.sd_jwt_presentation.encode()


def bind(shown, typ="kb+jwt", spell=json.dumps, **claims):
    """As a dishonest holder, who signs whatever they like."""
    sd_hash = base64url_encode(hashlib.sha256(shown).digest())
    binding = JWS(spell({"nonce": NONCE, "aud": AUDIENCE, "iat": 1, "sd_hash": sd_hash} | claims))
    binding.add_signature(jwk(HOLDER), protected={"alg": "ES256", "typ": typ})
    return shown + binding.serialize(compact=True).encode()


def sign(key, message):
    r, s = decode_dss_signature(key.sign(message, ec.ECDSA(hashes.SHA256())))
    return r.to_bytes(32) + s.to_bytes(32)


def certificate(key, encoding=serialization.Encoding.PEM):
    name = x509.Name.from_rfc4514_string("CN=Example document signer")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *VALID)
    return builder.sign(key, hashes.SHA256()).public_bytes(encoding)


def embedded(value):
    return cbor2.CBORTag(24, cbor2.dumps(value))


def cose_key(key):
    point = key.public_key().public_numbers()
    return {1: 2, -1: 1, -2: point.x.to_bytes(32), -3: point.y.to_bytes(32)}


def cose_sign(key, payload):
    protected = cbor2.dumps({1: -7})
    return [protected, {}, payload, sign(key, cbor2.dumps(["Signature1", protected, b"", payload]))]


def licence(elements, holder=HOLDER, issuer=ISSUER, transcript=TRANSCRIPT, valid=VALID, **mso):
    """A DeviceResponse that shows all the elements, which are given by namespace."""
    items = {
        namespace: [
            embedded(
                {
                    "digestID": number,
                    "random": secrets.token_bytes(16),
                    "elementIdentifier": name,
                    "elementValue": value,
                }
            )
            for number, (name, value) in enumerate(values.items())
        ]
        for namespace, values in elements.items()
    }
    security_object = {
        "version": "1.0",
        "digestAlgorithm": "SHA-256",
        "valueDigests": {
            namespace: {i: hashlib.sha256(cbor2.dumps(x)).digest() for i, x in enumerate(each)}
            for namespace, each in items.items()
        },
        "deviceKeyInfo": {"deviceKey": cose_key(HOLDER)},
        "docType": DOC_TYPE,
        "validityInfo": {"signed": valid[0], "validFrom": valid[0], "validUntil": valid[1]},
    } | mso
    issuer_auth = cose_sign(issuer, cbor2.dumps(embedded(security_object)))
    issuer_auth[1] = {33: certificate(issuer, serialization.Encoding.DER)}
    session = ["DeviceAuthentication", cbor2.loads(transcript), DOC_TYPE, embedded({})]
    device_auth = cose_sign(holder, cbor2.dumps(embedded(session)))
    device_auth[2] = None
    document = {
        "docType": DOC_TYPE,
        "issuerSigned": {"nameSpaces": items, "issuerAuth": issuer_auth},
        "deviceSigned": {
            "nameSpaces": embedded({}),
            "deviceAuth": {"deviceSignature": device_auth},
        },
    }
    return cbor2.dumps({"version": "1.0", "documents": [document], "status": 0})
