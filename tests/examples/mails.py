"""Mails that dkimpy signs."""

import base64

import dkim
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

PHRASE = b"You are hired"
BODY = b"Dear  Bob, \r\n\r\n" + PHRASE + b".\r\n\t\r\n\r\n"


class Signer:
    def __init__(self, bits=2048):
        key = rsa.generate_private_key(65537, bits)
        self.pem = key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
        der = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        record = b"v=DKIM1; k=rsa; p=" + base64.b64encode(der)
        self.record = b'"%s" "%s"\n' % (record[:200], record[200:])

    def sign(self, mail, domain=b"example.com", modes=b"relaxed/relaxed", **options):
        return (
            dkim.sign(mail, b"s", domain, self.pem, canonicalize=modes.split(b"/"), **options)
            + mail
        )


def mail(sender=b"Alice <alice@example.com>", subject=b"News", body=BODY):
    others = b"To: bob@example.org\r\nDate: Mon, 4 Jan 2027 09:00:00 +0000\r\n"
    return b"From: %s\r\n%sSubject: %s\r\n\r\n%s" % (sender, others, subject, body)
