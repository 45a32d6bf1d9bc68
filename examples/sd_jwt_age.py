"""Prove from an SD-JWT (RFC 9901) that its holder is over 18, and nothing else.

    python examples/sd_jwt_age.py prove presentation.sd-jwt REQUEST -o age.proof
    python examples/sd_jwt_age.py verify age.proof REQUEST

REQUEST is what the verifier asks for: --issuer, --nonce, --audience and --now. The holder's file is
the SD-JWT+KB that their wallet made for that nonce and audience.
"""

import argparse
import base64
import functools
import hashlib
import itertools
import json
import re
from pathlib import Path
from typing import Annotated

from age_command import check_fits, padded, run

import binius_py as bn
from binius_py.circuits import Text, base64_decode, base64_encode, ecdsa_verify, json_field, sha256

CLAIM = "_sd/age_over_18"
"""A path into the payload. The name that follows `_sd` is that of a disclosure."""

CAPACITY = 2560  # of the issuer's JWT and the disclosures together
BINDING, FIELD = 768, 192  # the capacities of the key binding JWT, and of its nonce and audience
SHORT, LONG = 160, 1024  # of a header or the last disclosure, and of one that holds others

Number = Annotated[bn.u32, ()]
Spellings = Annotated[bn.u8, 2, FIELD]


def steps(claim: str) -> list[tuple[str, int]]:
    """Each name of the path, and the capacity of its disclosure, or 0 if it has none."""
    if claim.split("/")[-1] in ("", "_sd"):
        raise ValueError(f"the claim must end in a name, as {CLAIM} does")
    *outer, last = (x for x in itertools.pairwise(["", *claim.split("/")]) if x[1] != "_sd")
    sized = [(*each, LONG) for each in outer] + [(*last, SHORT)]
    return [(name, size if before == "_sd" else 0) for before, name, size in sized]


@functools.cache
def over_18(issuer: bytes, claim: str, capacity: int):
    """The circuit. Every shape is fixed, so all holders' statements for one request are equal.

    The issuer's key is part of the circuit, which halves the cost of its signature.
    """
    path = steps(claim)

    @bn.circuit(demand=["nonce", "audience", "now"])
    def sd_jwt_age(
        nonce: bn.Public[Spellings],
        audience: bn.Public[Spellings],
        now: bn.Public[Annotated[bn.u64, ()]],
        shown: bn.Private[Annotated[bn.u8, capacity]],
        binding: bn.Private[Annotated[bn.u8, BINDING]],
        lengths: bn.Private[Annotated[bn.u32, 2]],
        signed_length: bn.Private[Number],
        dots: bn.Private[Annotated[bn.u32, 2]],
        signatures: bn.Private[Annotated[bn.u8, 2, 64]],
        disclosures: bn.Private[Annotated[bn.u32, len(path), 2]],
    ):
        shown, binding = Text(shown, lengths[0]), Text(binding, lengths[1])
        signed = shown.slice(0, signed_length)
        # A claim that is read must be there, so nbf comes from a default if the payload has none.
        both = json_field(b'[{"nbf":0},' + payload_of(signed, dots[0]) + b"]")
        payload = json_field(both, 1)
        start = json_field(both, payload.has("nbf").astype(bn.u32), "nbf").integer()
        bn.assert_true(now >= start, "the credential is not valid yet")
        bn.assert_true(now < json_field(payload, "exp").integer(), "the credential has expired")

        value = payload
        for (name, size), (offset, length) in zip(path, disclosures, strict=True):
            if size:
                value = disclosed(value, name, shown.slice(offset, length, size))
            else:
                value = json_field(value, name)
        bn.assert_true(value.text(32) == b"true", f"the claim {claim} is not true")

        check_binding(binding, dots[1], nonce, audience, shown)
        jwk = json_field(payload, "cnf", "jwk")
        holder = bn.concatenate([coordinate(json_field(jwk, axis)) for axis in "xy"])
        ecdsa_verify(issuer, sha256(signed.data, signed.length), signatures[0], curve="p256")
        ecdsa_verify(holder, sha256(binding.data, binding.length), signatures[1], curve="p256")

    return sd_jwt_age


def payload_of(signed: Text, dot: bn.u32) -> Text:
    """What is signed has one dot, between the header and the payload."""
    bn.assert_true(signed.startswith(b".", dot), "a payload must follow its header's dot")
    return base64_decode(signed.slice(dot + 1, signed.length - dot - 1), url=True)


def disclosed(parent, name: str, disclosure: Text):
    json_field(parent, "_sd").assert_contains(digest_of(disclosure))
    triple = json_field(base64_decode(disclosure, url=True))
    is_named = json_field(triple, 1).string(64) == name.encode()
    bn.assert_true(is_named, f"the disclosure is not of {name}")
    return json_field(triple, 2)


def check_binding(binding: Text, dot: bn.u32, nonce: bn.u8, audience: bn.u8, shown: Text) -> None:
    header = base64_decode(binding.slice(0, dot, SHORT), url=True)
    is_binding = json_field(header, "typ").string(32) == b"kb+jwt"
    bn.assert_true(is_binding, "the key binding's typ is not kb+jwt")
    payload = json_field(payload_of(binding, dot))
    for name, spellings in {"nonce": nonce, "aud": audience}.items():
        is_asked = (json_field(payload, name).text(FIELD).data == spellings).all(-1).any()
        bn.assert_true(is_asked, f"the key binding has another {name}")
    covers = json_field(payload, "sd_hash").string(43) == digest_of(shown)
    bn.assert_true(covers, "the key binding is for another presentation")


def digest_of(text: Text) -> Text:
    return base64_encode(sha256(text.data, text.length), url=True)


def coordinate(value) -> bn.u8:
    return base64_decode(value.string(43), url=True).data


def request(nonce: str, audience: str, now: int) -> dict:
    """The public inputs. Some wallets write a slash as \\/, so each string is given both ways."""
    public = {"now": now}
    for name, value in {"nonce": nonce, "audience": audience}.items():
        plain = json.dumps(value).encode()
        spellings = plain, plain.replace(b"/", rb"\/")
        public[name] = [padded(each, FIELD, f"the {name}") for each in spellings]
    return public


def read_presentation(data: bytes, claim: str = CLAIM, capacity: int = CAPACITY) -> dict:
    """The private inputs."""
    text = "".join(data.decode("utf-8-sig", "replace").split()).encode()
    if not re.fullmatch(rb"[\w.-]+~[\w.~-]*", text):
        raise ValueError("this is not UTF-8 text in the compact form JWT~disclosure~...~KB-JWT")
    jwt, *found, binding = text.split(b"~")
    if not binding:
        raise ValueError("it has no key binding: have the wallet present it for this request")
    shown = text.removesuffix(binding)
    filled = padded(shown, capacity, "the issuer's JWT with its disclosures")
    signed, signature, value = read_jwt(jwt, "the issuer's JWT")
    bound, bound_signature, _ = read_jwt(binding, "the key binding JWT")
    check_fits(bound.partition(b".")[0], SHORT, "the key binding's header")
    if value.get("_sd_alg", "sha-256") != "sha-256":
        raise ValueError("its _sd_alg is not sha-256")
    places = []
    for name, size in steps(claim):
        members = {}
        if isinstance(value, dict):
            members = disclosed_in(value, found) if size else value
        if name not in members:
            raise ValueError(f"it does not show {name!r} where the claim {claim} expects it")
        value, disclosure = members[name] if size else (members[name], b"")
        check_fits(disclosure, size, f"the disclosure of {name!r}")
        places.append([shown.index(b"~" + disclosure) + 1, len(disclosure)])
    return {
        "shown": filled,
        "binding": padded(bound, BINDING, "the key binding JWT"),
        "lengths": [len(shown), len(bound)],
        "signed_length": len(signed),
        "dots": [signed.index(b"."), bound.index(b".")],
        "signatures": [signature, bound_signature],
        "disclosures": places,
    }


def disclosed_in(parent: dict, disclosures: list[bytes]) -> dict:
    """For each name that the object's `_sd` hides: its value and its disclosure."""
    members, digests = {}, parent.get("_sd")
    for disclosure in disclosures if isinstance(digests, list) else ():
        if base64.urlsafe_b64encode(hashlib.sha256(disclosure).digest())[:-1].decode() in digests:
            match read_json(disclosure, "a disclosure"):
                case [_, str(name), value]:
                    members[name] = value, disclosure
    return members


def read_jwt(jwt: bytes, what: str) -> tuple[bytes, bytes, dict]:
    """What is signed, the signature and the payload."""
    if jwt.count(b".") != 2:
        raise ValueError(f"{what} must have three parts, with dots between them")
    signed, _, signature = jwt.rpartition(b".")
    match [read_json(part, what) for part in signed.split(b".")]:
        case [{"alg": "ES256"}, dict(payload)] if len(signature) == 86:
            return signed, from_base64url(signature), payload
        case [{"alg": "ES256"}, dict()]:
            raise ValueError(f"the signature of {what} does not have 64 bytes")
    raise ValueError(f"{what} must have the algorithm ES256, and an object as its payload")


def read_key(data: bytes) -> bytes:
    match read_json(data, "the issuer's key", bytes):
        case {"kty": "EC", "crv": "P-256", "x": str(x), "y": str(y)}:
            if not all(re.fullmatch(r"[\w-]{43}", each, re.ASCII) for each in (x, y)):
                raise ValueError("x and y of the issuer's key must each be 32 bytes in base64url")
            return from_base64url(x.encode()) + from_base64url(y.encode())
    raise ValueError("the issuer's key must be one JWK, on the curve P-256")


def from_base64url(text: bytes) -> bytes:
    return base64.urlsafe_b64decode(text + b"==")


def read_json(data: bytes, what: str, decode=from_base64url):
    try:
        return json.loads(decode(data))
    except (ValueError, RecursionError):
        raise ValueError(f"{what} does not hold JSON") from None


def prepare(options: argparse.Namespace):
    form = options.claim, options.capacity
    issuer = read_key(options.issuer.read_bytes())
    public = request(options.nonce, options.audience, options.now)
    return over_18(issuer, *form), public, lambda data: read_presentation(data, *form)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("--issuer", type=Path, required=True, help="the issuer's key, as a JWK")
    parser.add_argument("--nonce", required=True)
    parser.add_argument("--audience", required=True)
    parser.add_argument("--claim", default=CLAIM, help=f"what must be true; {CLAIM} by default")
    run(parser, prepare, CAPACITY)


if __name__ == "__main__":
    main()
