import base64
import hashlib
import re
import runpy
from pathlib import Path

import dkim
import pytest
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicNumbers
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    PublicFormat,
    load_pem_private_key,
)

import binius_py as bn
from examples import dkim_mail as example
from tests.examples.mails import BODY, PHRASE, Signer, mail

EXAMPLES = Path(example.__file__).parent
SIGNER = Signer()
KEY = example.read_key(SIGNER.record)
MODES = [b"relaxed/relaxed", b"simple/simple"]


def inputs_for(signed, phrase=PHRASE):
    return example.inputs_for(signed, KEY, phrase)


def claim(signed, domain=b"example.com", body=None, **changes):
    """Runs the circuit on what is truly signed, without the checks of an honest prover."""
    fields, whole_body = example.read_mail(signed)
    _, header, signed_body, signature = example.signed_parts(fields, whole_body, fields[0][1], KEY)
    body = signed_body if body is None else body
    private = example.private_inputs(header, body, signature, max(body.find(PHRASE), 0))
    bn.run(example.mailed, example.public_inputs(KEY, domain, PHRASE) | private | changes)


def test_a_proof_is_checked_with_public_values_alone(backend_name, tmp_path, monkeypatch, capsys):
    def command(*arguments, phrase="You are hired"):
        public = ["--key", str(EXAMPLES / "inputs/mail_key.txt"), "--phrase", phrase]
        monkeypatch.setattr("sys.argv", ["dkim_mail.py", *arguments, *public])
        example.main()

    monkeypatch.chdir(tmp_path)
    command("prove", str(EXAMPLES / "inputs/mail.eml"), "--backend", backend_name)
    command("verify", "mail", "--domain", "Example.com")
    assert "sent a mail with 'You are hired'" in capsys.readouterr().out
    assert b"alice" not in b"".join(path.read_bytes() for path in tmp_path.iterdir())
    with pytest.raises(bn.InvalidProof, match="domain"):
        command("verify", "mail", "--domain", "example.org")
    with pytest.raises(bn.InvalidProof, match="phrase"):
        command("verify", "mail", "--domain", "example.com", phrase="You are fired")


def test_the_command_names_an_error_without_a_traceback(monkeypatch):
    letter = str(EXAMPLES / "inputs/letter.txt")
    monkeypatch.setattr("sys.argv", ["", "prove", letter, "--key", letter, "--phrase", "a"])
    with pytest.raises(SystemExit, match="error: the key file must be a DKIM record"):
        runpy.run_path(example.__file__, run_name="__main__")


@pytest.mark.parametrize("modes", [*MODES, b"relaxed/simple", b"simple/relaxed"])
def test_a_mail_is_read_however_it_was_saved(modes):
    signed = SIGNER.sign(mail(subject=b" Two  \r\n\tlines "), modes=modes)
    inputs = inputs_for(signed)
    bn.run(example.mailed, inputs)
    for saved in (
        signed.replace(b"\r\n", b"\n"),
        b"\xef\xbb\xbf" + signed + b"\r\n",
        b"From - Mon Jan  4 09:00:00 2027\nReceived: by example.org\n" + signed,
        SIGNER.sign(signed, domain=b"relay.example"),
    ):
        assert inputs_for(saved) == inputs


@pytest.mark.parametrize("modes", MODES)
@pytest.mark.parametrize(
    "sender",
    [
        b"alice@example.com",
        b"alice+jobs@EXAMPLE.Com (Alice)",
        b'"Smith, \\"A\\" <a@b.example>"\r\n <alice@example.com> ',
        b"=?utf-8?q?Zo=C3=AB?= Zo\xc3\xab <zoe@example.com>",
    ],
)
def test_a_sender_may_be_written_in_any_usual_way(sender, modes):
    bn.run(example.mailed, inputs_for(SIGNER.sign(mail(sender), modes=modes)))


@pytest.mark.parametrize("modes", MODES)
def test_a_body_hash_may_be_folded(modes, monkeypatch):
    monkeypatch.setattr(
        dkim, "fold", lambda field, **_: re.sub(rb"bh=.{9}", rb"\g<0>\r\n\t", field)
    )
    bn.run(example.mailed, inputs_for(SIGNER.sign(mail(), modes=modes)))


@pytest.mark.parametrize("modes", MODES)
@pytest.mark.parametrize(
    "sender, subject",
    [
        (b'"ceo@example.com" <eve@evil.example>', b"Hello"),
        (b'"<ceo@example.com>" <eve@evil.example>', b"Hello"),
        (b"ceo@example.com <eve@evil.example>", b"Hello"),
        (b"<ceo@example.com>\r\n <eve@evil.example>", b"Hello"),
        (b"eve@evil.example, ceo@example.com", b"Hello"),
        (b"eve@evil.example (ceo@example.com)", b"Hello"),
        (b'"ceo@example.com"@evil.example', b"Hello"),
        (b"eve@evil.example", b"from:ceo@example.com"),
        (b"eve@evil.example", b"Hello\r\n from:ceo@example.com"),
        (b"eve@notexample.com", b"Hello"),
        (b"eve@mail.example.com", b"Hello"),
        (b"eve@example.com.evil.example", b"Hello"),
    ],
)
def test_a_domain_elsewhere_in_the_header_is_not_the_senders(sender, subject, modes):
    signed = SIGNER.sign(mail(sender, subject), modes=modes, include_headers=[b"subject", b"from"])
    with pytest.raises(bn.Unsatisfied, match="From"):
        claim(signed)


@pytest.mark.parametrize("modes", MODES)
def test_a_second_from_field_proves_nothing(modes):
    both = b"From: ceo@example.com\r\n" + mail(b"eve@evil.example")
    for fields, reason in (([b"from"], "another domain"), ([b"from"] * 2, "two From fields")):
        with pytest.raises(bn.Unsatisfied, match=reason):
            claim(SIGNER.sign(both, modes=modes, include_headers=fields))


def test_a_key_that_signed_for_another_domain_proves_nothing():
    signed = SIGNER.sign(mail(subject=b"; d=example.com;"), domain=b"evil.example")
    with pytest.raises(bn.Unsatisfied, match="by another domain"):
        claim(signed)


@pytest.mark.parametrize("field", [b"Subject", b"DKIM-Signature"])
def test_a_body_hash_in_another_field_is_not_the_signed_one(field, monkeypatch):
    monkeypatch.setattr(dkim.DKIM, "SHOULD_NOT", ())  # RFC 6376 lets one signature cover another
    digest = base64.b64encode(hashlib.sha256(PHRASE).digest())
    planted = b"%s: d=example.com; bh=%s;\r\n" % (field, digest)
    rest = mail(body=b"No.\r\n").replace(b"Subject", b"Comments")
    signed = SIGNER.sign(planted + rest, include_headers=[b"from", field])
    with pytest.raises(bn.Unsatisfied, match="not the signed one"):
        claim(signed, body=PHRASE)


@pytest.mark.parametrize(
    "tags",
    [
        b"d=example.com; bh=NO; h=from:x;bh=YES;y; b=",
        b"bh\r\n =NO; d=example.com; h=from:\r\n\tx; bh=YES",
        b"d=evil.example; bh=YES; h=from:x;d=example.com;y; b=",
    ],
)
def test_a_tag_planted_in_a_fields_name_proves_nothing(tags):
    for name, body in ((b"NO", b"No.\r\n"), (b"YES", PHRASE)):
        tags = tags.replace(b"=" + name, b"=" + base64.b64encode(hashlib.sha256(body).digest()), 1)
    header = b"From: ceo@example.com\r\nDKIM-Signature: " + tags
    signature = load_pem_private_key(SIGNER.pem, None).sign(header, PKCS1v15(), SHA256())
    private = example.private_inputs(header, PHRASE, signature, 0)
    with pytest.raises(bn.Unsatisfied, match="repeats"):
        bn.run(example.mailed, example.public_inputs(KEY, b"example.com", PHRASE) | private)


@pytest.mark.parametrize("name, longest", [("header", 2**15), ("body", 2**18)])
def test_a_capacity_that_would_stall_the_verifier_is_refused(name, longest):
    inputs = inputs_for(SIGNER.sign(mail()))
    with pytest.raises(ValueError, match=f"{name} may have at most"):
        bn.run(example.mailed, inputs | {name: inputs[name].ljust(longest + 1, b"\0")})


def test_a_key_is_read_after_an_alias():
    bare = SIGNER.record.replace(b"v=DKIM1; k=rsa; ", b"")
    for record in (b"s.dkim.mailer.example.\n" + bare, bare.replace(b'"', b"")):
        assert example.read_key(record) == KEY


def test_a_key_that_can_be_factored_is_refused():
    key = RSAPublicNumbers(65537, 2**1023 - 1).public_key()
    der = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    with pytest.raises(ValueError, match="only 1023 bits"):
        example.read_key(b"p=" + base64.b64encode(der))


def test_text_past_the_signed_bytes_proves_nothing():
    no = b"You are fired\r\n"
    signed = SIGNER.sign(mail(body=no), length=True) + PHRASE
    bn.run(example.mailed, inputs_for(signed, no.strip()))
    with pytest.raises(ValueError, match="not in the signed body"):
        inputs_for(signed)
    for changes, reason in (
        ({"body": no + PHRASE}, "not the signed one"),
        ({"body": no + PHRASE, "body_length": len(no)}, "must be zero"),
        ({"phrase_at": len(no), "phrase": bytes(len(PHRASE))}, "not in the signed body"),
        ({}, "not in the signed body"),
    ):
        with pytest.raises(bn.Unsatisfied, match=reason):
            claim(signed, **changes)


def test_a_header_is_only_what_was_signed():
    inputs = inputs_for(SIGNER.sign(mail()))
    for header, reason in (
        (inputs["header"].replace(b"alice@", b"carol@"), "signature is not valid"),
        (inputs["header"][:-30] + b"\r\nfrom:ceo@example.com\r\n".ljust(30), "must be zero"),
    ):
        with pytest.raises(bn.Unsatisfied, match=reason):
            bn.run(example.mailed, inputs | {"header": header})


@pytest.mark.parametrize(
    "old, new, reason",
    [
        (b"DKIM-Signature", b"X-Signature", "no DKIM-Signature"),
        (b"To:", b"To", "field 3 of its header has no name"),
        (b"To:", b"From:", "this has 2"),
        (b"From:", b"Sender:", "this has 0"),
        (b"<alice@example.com>", b"alice", "one address"),
        (b"rsa-sha256", b"ed25519-sha256", "not rsa-sha256"),
        (b"relaxed/relaxed", b"loose", "canonicalization"),
        (b"v=1", b"l=-1", "not a number"),
        (b"bh=", b"x=", "no bh= tag"),
        (b"Subject: News", b"Subject: Olds", "header has changed"),
        (BODY, PHRASE, "body has changed"),
    ],
)
def test_a_malformed_mail_gets_its_cause(old, new, reason):
    with pytest.raises(ValueError, match=reason):
        inputs_for(SIGNER.sign(mail()).replace(old, new))
