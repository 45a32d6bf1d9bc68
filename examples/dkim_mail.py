"""Prove that a domain sent a mail with some phrase in it, and show nothing else of the mail.

    python examples/dkim_mail.py prove mail.eml --key key.txt --phrase "You are hired" --to job
    python examples/dkim_mail.py verify job --key key.txt --phrase "You are hired" \\
        --domain example.com

The mail must have an rsa-sha256 DKIM signature (RFC 6376) by the domain of its From address. The
key file has that domain's DKIM record, as `dig +short TXT SELECTOR._domainkey.DOMAIN` prints it.
"""

import argparse
import base64
import hashlib
import re
import sys
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

import binius_py as bn
from binius_py.circuits import Text, base64_encode, regex, rsa_verify, sha256

# The prover names the capacities, and the verifier's time to compile grows with them.
LONGEST_HEADER, LONGEST_BODY = 2**15, 2**18

# What is signed is some fields of the header, each ending in CRLF, and then the signature's own
# field. A line that starts with a blank goes on with the field before it.
SPACE = rb"(?:[ \t]|\r\n[ \t])"
DOMAIN = rb"[a-zA-Z0-9.-]+"
QUOTED = rb'"(?:[^"\\\r\n]|\\[^\r\n]|\r\n[ \t])*"'
WORDS = rb'(?:[^"\\()<>@,;:\r\n]|\r\n[ \t]|%s)*' % QUOTED
COMMENT = rb"\((?:[^()\\\r\n]|\r\n[ \t])*\)"

# Outside quotes and the comment there is one @, so a name cannot pass for the address.
SENDER = rb"(?i)(?:\A|\r\n)from[ \t]*:(?:%s<)?%s@(%s)>?%s*(?:%s%s*)?\r\n[^ \t]"
SENDER %= (WORDS, WORDS, DOMAIN, SPACE, COMMENT, SPACE)
TWO_SENDERS = rb"(?ims)^from[ \t]*:.*^from[ \t]*:"

# Only the last field's tags count: other fields hold whatever the sender typed. `_` is for blanks.
TAG = rb"_*d_*=_*(%s)_*|_*bh_*=_*([a-zA-Z0-9+/]+)_*([a-zA-Z0-9+/]*=)_*" % DOMAIN
TAG = rb"(?:%s|(?:[^;\r\n]|\r\n[ \t])+)" % TAG.replace(b"_", SPACE)
OWN_FIELD = rb"\r\n(?i:dkim-signature)[ \t]*:"
TAGS = rb"%s(?:%s(?:;|\Z))+\Z" % (OWN_FIELD, TAG)

# A signer copies names of fields into h=, and a sender may name a field "x;bh=...;y".
AGAIN = [rb"_*%s_*=(?:[^\r\n]|\r\n[ \t])*".replace(b"_", SPACE) % name for name in (b"d", b"bh")]
TWO_TAGS = rb"(?:%s|;)(?:%s)\Z" % (OWN_FIELD, b"|".join(tag + b";" + tag for tag in AGAIN))


@bn.circuit(demand=["modulus", "domain", "phrase"])
def mailed(
    modulus: bn.Public[bn.u8],
    domain: bn.Public[bn.u8],
    phrase: bn.Public[bn.u8],
    signature: bn.Private[bn.u8],
    header: bn.Private[bn.u8],
    header_length: bn.Private[bn.u32],
    body: bn.Private[bn.u8],
    body_length: bn.Private[bn.u32],
    phrase_at: bn.Private[bn.u32],
):
    for name, text, longest in (("header", header, LONGEST_HEADER), ("body", body, LONGEST_BODY)):
        if len(text) > longest:
            raise ValueError(f"the signed {name} may have at most {longest:,} bytes")
    fields, content = Text(header, header_length), Text(body, body_length)
    rsa_verify(modulus, sha256(fields), signature)

    bn.assert_true(~regex.contains(TWO_SENDERS, fields), "two From fields are signed")
    sender = regex.search(SENDER, fields, "no From field with one address is signed")
    bn.assert_true(sender.group(1, 253).lower() == domain, "the From address has another domain")

    bn.assert_true(~regex.contains(TWO_TAGS, fields), "the signature repeats its d= or bh= tag")
    # One key may sign for many domains, so the signature must name this one too.
    tags = regex.search(TAGS, fields, "the signed header does not end in a signature's field")
    bn.assert_true(tags.group(1, 253).lower() == domain, "the signature is by another domain")
    signed_hash = tags.group(2, 44) + tags.group(3, 44)  # a line may end inside it
    bn.assert_true(signed_hash == base64_encode(sha256(content)), "the body is not the signed one")
    bn.assert_true(content.startswith(phrase, phrase_at), "the phrase is not in the signed body")


def read_key(record: bytes) -> rsa.RSAPublicKey:
    # DNS cuts a long record into quoted strings, and dig prints any alias before them.
    found = re.search(rb'(?:^|[;"])p=([^;]+)', re.sub(rb"\s", b"", record).replace(b'""', b""))
    try:
        key = serialization.load_der_public_key(base64.b64decode(found[1] if found else b""))
    except (ValueError, UnsupportedAlgorithm):
        raise ValueError("the key file must be a DKIM record with a key in its p= tag") from None
    if not isinstance(key, rsa.RSAPublicKey) or key.public_numbers().e != 65537:
        raise ValueError("the key must be for RSA, with the exponent 65537")
    if key.key_size < 1024:  # RFC 8301
        raise ValueError(f"the key has only {key.key_size} bits, so anyone could sign with it")
    return key


def read_mail(mail: bytes) -> tuple[list[tuple[bytes, bytes]], bytes]:
    """Each field's name in small letters with its whole text, and the body."""
    header, _, body = re.sub(rb"\r?\n", b"\r\n", mail).partition(b"\r\n\r\n")
    # An editor may add a byte order mark, and a mailbox its "From " line.
    header = re.sub(rb"\A(?:\xef\xbb\xbf)?(?:From [^\s:].*\n)?", b"", header).removesuffix(b"\r\n")
    fields = []
    for number, field in enumerate(re.split(rb"\r\n(?![ \t])", header), 1):
        if not (name := re.match(rb"([!-9;-~]+)[ \t]*:", field)):
            raise ValueError(f"this is not a mail: field {number} of its header has no name")
        fields.append((name[1].lower(), field))
    return fields, body


def canonical_field(field: bytes, relaxed: bool) -> bytes:
    if not relaxed:
        return field
    name, value = re.sub(SPACE + b"+", b" ", field).split(b":", 1)
    return name.rstrip().lower() + b":" + value.strip(b" ")


def canonical_body(body: bytes, relaxed: bool) -> bytes:
    lines = body.split(b"\r\n")
    if relaxed:
        lines = [re.sub(rb"[ \t]+", b" ", line).rstrip(b" ") for line in lines]
    while lines and not lines[-1]:
        lines.pop()
    return b"".join(line + b"\r\n" for line in lines) or (b"" if relaxed else b"\r\n")


def signed_parts(fields, body: bytes, own: bytes, key: rsa.RSAPublicKey):
    """The header and the body as the DKIM-Signature field `own` signs them, and its signature."""
    pairs = re.sub(rb"\s", b"", own.split(b":", 1)[1]).split(b";")
    tags = dict(pair.partition(b"=")[::2] for pair in pairs)
    if missing := [name for name in ("a", "b", "bh", "d", "h") if name.encode() not in tags]:
        raise ValueError(f"it has no {missing[0]}= tag")
    if tags[b"a"] != b"rsa-sha256":
        raise ValueError("its algorithm is not rsa-sha256")
    if not (
        modes := re.fullmatch(rb"(simple|relaxed)(?:/(simple|relaxed))?", tags.get(b"c", b"simple"))
    ):
        raise ValueError("its c= tag names an unknown canonicalization")
    if not tags.get(b"l", b"0").isdigit():
        raise ValueError("its l= tag is not a number")

    unused = {}
    for name, field in fields:
        if field is not own:
            unused.setdefault(name, []).append(field)
    chosen = [unused[name].pop() for name in tags[b"h"].lower().split(b":") if unused.get(name)]
    chosen.append(re.sub(rb"((?:\A[^:]*:|;)\s*b\s*=)[^;]*", rb"\1", own))
    header = b"\r\n".join(canonical_field(field, modes[1] == b"relaxed") for field in chosen)
    try:
        signature = base64.b64decode(tags[b"b"])
        key.verify(signature, header, padding.PKCS1v15(), hashes.SHA256())
    except (ValueError, InvalidSignature):
        raise ValueError("it is by another key, or the header has changed") from None

    body = canonical_body(body, modes[2] == b"relaxed")
    body = body[: int(tags.get(b"l", len(body)))]
    if base64.b64encode(hashlib.sha256(body).digest()) != tags[b"bh"]:
        raise ValueError("the body has changed since it was signed")
    return tags[b"d"].lower(), header, body, signature


def public_inputs(key: rsa.RSAPublicKey, domain: bytes, phrase: bytes) -> dict:
    if not phrase or not domain:
        raise ValueError("the phrase and the domain cannot be empty")
    modulus = key.public_numbers().n.to_bytes(-(-key.key_size // 8))
    return {"modulus": modulus, "domain": domain.lower(), "phrase": phrase}


def private_inputs(header: bytes, body: bytes, signature: bytes, phrase_at: int) -> dict:
    inputs = {"signature": signature, "phrase_at": phrase_at}
    for name, text in (("header", header), ("body", body)):
        # The proof shows the capacity, so that is the next power of two, from 1,024.
        capacity = max(1 << (len(text) - 1).bit_length(), 1024)
        inputs |= {name: text.ljust(capacity, b"\0"), f"{name}_length": len(text)}
    return inputs


def inputs_for(mail: bytes, key: rsa.RSAPublicKey, phrase: bytes) -> dict:
    fields, whole_body = read_mail(mail)
    senders = [field for name, field in fields if name == b"from"]
    if len(senders) != 1:
        raise ValueError(f"a mail must have one From field, and this has {len(senders)}")
    if not (sender := re.match(SENDER, senders[0] + b"\r\n.")):
        raise ValueError("the From field must have one address, with an ASCII domain")
    reasons = []
    for number, own in enumerate((x for name, x in fields if name == b"dkim-signature"), 1):
        try:
            domain, header, body, signature = signed_parts(fields, whole_body, own, key)
            if domain != sender[1].lower():
                raise ValueError("its d= is not the domain of the From address")
            if phrase not in body:
                raise ValueError("the phrase is not in the signed body, as the file spells that")
        except ValueError as error:
            reasons.append(f"signature {number}: {error}")
        else:
            private = private_inputs(header, body, signature, body.index(phrase))
            return public_inputs(key, domain, phrase) | private
    raise ValueError("; ".join(reasons) or "the mail has no DKIM-Signature field")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    sides = parser.add_subparsers(dest="side", required=True)
    prove, verify = sides.add_parser("prove"), sides.add_parser("verify")
    prove.add_argument("mail", type=Path)
    prove.add_argument(
        "--to", dest="name", default="mail", help="writes NAME.proof and NAME.statement.json"
    )
    prove.add_argument("--backend", default="auto")
    verify.add_argument("name", help="reads NAME.proof and NAME.statement.json")
    verify.add_argument("--domain", required=True)
    for side in (prove, verify):
        side.add_argument("--key", type=Path, required=True)
        side.add_argument("--phrase", type=str.encode, required=True)
    options = parser.parse_args()
    statement_file, proof_file = (Path(f"{options.name}.{x}") for x in ("statement.json", "proof"))
    key = read_key(options.key.read_bytes())

    if options.side == "prove":
        inputs = inputs_for(options.mail.read_bytes(), key, options.phrase)
        statement, proof = bn.prove(mailed, inputs, backend=options.backend)
        statement_file.write_text(statement.to_json())
        proof_file.write_bytes(proof)
        print(f"Wrote {proof_file} ({len(proof):,} bytes), for {inputs['domain'].decode()}.")
    else:
        expect = public_inputs(key, options.domain.encode("idna"), options.phrase)
        statement = bn.Statement.from_json(statement_file.read_bytes())
        bn.verify(mailed, statement, proof_file.read_bytes(), expect=expect)
        print(f"Someone at {options.domain} sent a mail with {options.phrase.decode()!r} in it.")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, bn.InvalidProof, bn.Unsatisfied) as error:
        sys.exit(f"error: {error}")
