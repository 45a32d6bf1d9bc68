"""Captures of TLS 1.3 sessions between OpenSSL's client and server, made in memory."""

import ssl
from contextlib import suppress
from datetime import datetime

import dpkt
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

CLIENT, SERVER = (bytes([192, 0, 2, 1]), 50000), (bytes([192, 0, 2, 2]), 443)
FIRST = 2**32 - 700  # TCP's numbers wrap in the handshake


def identity():
    key, name = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=bank.example")
    dates = datetime(2020, 1, 1), datetime(2040, 1, 1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates).sign(key, None)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem) + secret


def session(folder, request, responses):
    """What each side sent. The key log goes to keylog.txt."""
    (folder / "server.pem").write_bytes(identity())
    client, server = map(ssl.SSLContext, (ssl.PROTOCOL_TLS_CLIENT, ssl.PROTOCOL_TLS_SERVER))
    client.check_hostname, client.verify_mode = False, ssl.CERT_NONE
    client.keylog_filename = folder / "keylog.txt"
    server.load_cert_chain(folder / "server.pem")
    sent = {CLIENT: b"", SERVER: b""}
    incoming, outgoing = ({end: ssl.MemoryBIO() for end in sent} for _ in range(2))
    sides = {
        end: context.wrap_bio(incoming[end], outgoing[end], end is SERVER)
        for end, context in ((CLIENT, client), (SERVER, server))
    }
    for end, other in [(CLIENT, SERVER), (SERVER, CLIENT)] * 2:
        with suppress(ssl.SSLWantReadError):
            sides[end].do_handshake()
        sent[end] += (data := outgoing[end].read())
        incoming[other].write(data)
    for end, messages in ((CLIENT, [request]), (SERVER, responses)):
        for message in messages:
            sides[end].write(message)
        sent[end] += outgoing[end].read()
    return sent


def write_capture(path, sent, writer=dpkt.pcap.Writer, order=list):
    with path.open("wb") as file:
        capture = writer(file)
        for end, other in (CLIENT, SERVER), (SERVER, CLIENT):
            starts = order(range(0, len(sent[end]), 500))
            segments = [(dpkt.tcp.TH_ACK, at, sent[end][at : at + 500]) for at in starts]
            for flags, at, data in [(dpkt.tcp.TH_SYN, -1, b""), *segments]:
                seq = (FIRST + at) % 2**32
                tcp = dpkt.tcp.TCP(sport=end[1], dport=other[1], seq=seq, flags=flags, data=data)
                ip = dpkt.ip.IP(src=end[0], dst=other[0], p=dpkt.ip.IP_PROTO_TCP, data=tcp)
                capture.writepkt(bytes(dpkt.ethernet.Ethernet(data=ip)), 0)
