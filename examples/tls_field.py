"""Show one JSON field of a server's TLS 1.3 record, and hide the rest of it.

    python examples/tls_field.py prove capture.pcap account.balance --keylog keylog.txt
    python examples/tls_field.py verify capture.pcap account.balance

The capture is pcap or pcapng, and the key log is what SSLKEYLOGFILE makes. The client knows the
server's key, and could write any record itself. So the verifier must make its own capture, on a
path to the server that it trusts. docs/encryption.md has the other limits. It needs dpkt and
cryptography.
"""

import argparse
import hashlib
import hmac
import ipaddress
import json
import re
from collections import defaultdict
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Annotated, NamedTuple

import dpkt
import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

import binius_py as bn
from binius_py import circuits
from binius_py.circuits import Text
from binius_py.circuits.readers.json import json_field

HANDSHAKE, APPLICATION_DATA, SERVER_HELLO = 22, 23, 2
STATUS, BLANK_LINE = b"HTTP/1.1 200 ", b"\r\n\r\n"
VALUE_CAPACITY = 128
KEY_LINE = r"(?i)SERVER_TRAFFIC_SECRET_0 ([0-9a-f]{64}) ([0-9a-f]{96}|[0-9a-f]{64})"

# By a cipher suite's number: its hash, the bytes in its key, and its cipher.
SUITES = {
    0x1301: ("sha256", 16, AESGCM),
    0x1302: ("sha384", 32, AESGCM),
    0x1303: ("sha256", 32, ChaCha20Poly1305),
}
IN_CIRCUIT = {
    "sha256": circuits.sha256,
    "sha384": circuits.sha384,
    AESGCM: circuits.aes_gcm_decrypt,
    ChaCha20Poly1305: circuits.chacha20_poly1305_decrypt,
}


def label(name, length):
    """HKDF-Expand-Label (RFC 8446, section 7.1) is the start of this message's HMAC."""
    return bytes([0, length, 6 + len(name)]) + b"tls13 " + name + b"\0\1"


def decrypt(secret, sequence, record, suite):
    """With a free choice of key and nonce, 2^32 tries would open any record in a second way."""
    hash, key_bytes, cipher = SUITES[suite]
    key, iv = (
        circuits.hmac(secret, bn.u8(label(name, length)), hash=IN_CIRCUIT[hash])[:length]
        for name, length in ((b"key", key_bytes), (b"iv", 12))
    )
    nonce = bn.concatenate([iv[:8], iv[8:] ^ sequence[None].view(bn.u8, "big")])
    return IN_CIRCUIT[cipher](key, nonce, record[5:-16], record[-16:], record[:5])


def content_of(plaintext):
    """The content is followed by its type, and then by any number of zeros."""
    end = bn.where(plaintext != 0, bn.u32(np.arange(len(plaintext))), 0).max()
    bn.assert_eq(plaintext[end], APPLICATION_DATA, "the record is not application data")
    return Text.prefix(plaintext, end)


def body_of(response):
    bn.assert_true(response.startswith(STATUS), "the record does not start a successful response")
    stops = np.arange(4, response.capacity + 1)
    fours = response.data[stops[:, None] + np.arange(-4, 0)].view(bn.u32)[:, 0]
    blank = fours == bn.u8(BLANK_LINE).view(bn.u32)
    bn.assert_true(blank.any(), "the response's headers do not end in this record")
    start = bn.where(blank, bn.u32(stops), response.capacity).min()
    return response.slice(start, response.length - start)


def circuit_for(path, bare):
    @bn.circuit(demand=["record", "suite"])
    def field(
        secret: bn.Private[Annotated[bn.u8, 48]],
        sequence: bn.Public[bn.u32],
        record: bn.Public[bn.u8],
        suite: int,
    ):
        secret = secret[: hashlib.new(SUITES[suite][0]).digest_size]
        content = content_of(decrypt(secret, sequence, record, suite))
        value = json_field(content if bare else body_of(content), *path).text(VALUE_CAPACITY)
        return {"value": value.data, "length": value.length}

    return field


class Connection(NamedTuple):
    server: str
    client_random: bytes
    suite: int
    records: list[bytes]  # the server's encrypted ones, with their headers


LINKS = {
    0: dpkt.loopback.Loopback,
    1: dpkt.ethernet.Ethernet,
    113: dpkt.sll.SLL,
    276: dpkt.sll2.SLL2,
}


def tcp_streams(path):
    """By sender and receiver, the bytes from a connection's start to its first gap."""
    firsts, segments = {}, defaultdict(list)
    with path.open("rb") as file:
        try:
            reader = dpkt.pcap.UniversalReader(file)
            frames = [frame for _, frame in reader]
        except (ValueError, dpkt.Error):
            raise ValueError(f"{path} is not a whole pcap or pcapng file") from None
    if reader.datalink() not in LINKS:
        raise ValueError(f"{path} has link type {reader.datalink()}, not one of {list(LINKS)}")
    for frame in frames:
        with suppress(dpkt.Error):
            ip = LINKS[reader.datalink()](frame).data
            if isinstance(tcp := getattr(ip, "data", None), dpkt.tcp.TCP):
                ends = (ip.src, tcp.sport), (ip.dst, tcp.dport)
                if tcp.flags & dpkt.tcp.TH_SYN:
                    firsts.setdefault(ends, tcp.seq + 1)
                elif ends in firsts:
                    segments[ends].append(((tcp.seq - firsts[ends]) % 2**32, tcp.data))
    streams = defaultdict(bytearray)
    for ends, parts in segments.items():
        for offset, data in sorted(parts, key=lambda part: part[0]):
            if offset <= len(streams[ends]):
                streams[ends] += data[len(streams[ends]) - offset :]
    return {ends: bytes(stream) for ends, stream in streams.items()}


def whole_records(stream):
    start = 0
    while (stop := start + 5 + int.from_bytes(stream[start + 3 : start + 5], "big")) <= len(stream):
        yield stream[start:stop]
        start = stop


def connections(path):
    streams, found = tcp_streams(path), []
    for (server, client), stream in streams.items():
        if len(stream) > 43 and (stream[0], stream[5]) == (HANDSHAKE, SERVER_HELLO):
            # In either hello, the random is bytes 11 to 42, and the session's ID follows it.
            suite = int.from_bytes(stream[44 + stream[43] :][:2], "big")
            records = [each for each in whole_records(stream) if each[0] == APPLICATION_DATA]
            address = f"{ipaddress.ip_address(server[0])} port {server[1]}"
            if suite in SUITES and (hello := streams.get((client, server))):
                found.append(Connection(address, hello[11:43], suite, records))
    if not found:
        raise ValueError(f"{path} has no TLS 1.3 connection from its start")
    return found


def opened(capture, keylog):
    """Each record that the log's secrets open: the circuit's inputs, and the plaintext."""
    lines = re.findall(KEY_LINE, keylog.read_text("utf-8-sig"))
    secrets = {bytes.fromhex(random): bytes.fromhex(secret) for random, secret in lines}
    known = [each for each in connections(capture) if each.client_random in secrets]
    if not known:
        raise ValueError(f"{keylog} has no SERVER_TRAFFIC_SECRET_0 for a connection in {capture}")
    for _, client_random, suite, records in known:
        secret, (hash, key_bytes, cipher), sequence = secrets[client_random], SUITES[suite], 0
        key = hmac.digest(secret, label(b"key", key_bytes), hash)[:key_bytes]
        iv = int.from_bytes(hmac.digest(secret, label(b"iv", 12), hash)[:12], "big")
        for record in records:
            with suppress(InvalidTag):  # the handshake's records have another key
                nonce = (iv ^ sequence).to_bytes(12, "big")
                plaintext = cipher(key).decrypt(nonce, record[5:], record[:5])
                public = {"sequence": sequence, "record": record, "suite": suite}
                yield public | {"secret": secret.ljust(48, b"\0")}, plaintext
                sequence += 1


def find(capture, keylog, path, bare):
    """The circuit's inputs for the first record that has the field."""
    records = [(inputs, text.rstrip(b"\0")) for inputs, text in opened(capture, keylog)]
    records = [(x, text[:-1]) for x, text in records if text[-1:] == bytes([APPLICATION_DATA])]
    if not records:
        raise ValueError("the key log's secret opens no application data")
    if not bare:
        records = [
            (x, text.partition(BLANK_LINE)[2]) for x, text in records if text.startswith(STATUS)
        ]
        if not records:
            raise ValueError(
                f"no record starts with {STATUS.decode()!r}. "
                "HTTP/2 is not supported, and --bare takes JSON alone"
            )
    for inputs, text in records:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            reduce(getitem, path, json.loads(text))
            return inputs
    advice = "" if bare else "; --bare takes a record of JSON alone"
    raise ValueError(
        f"no record has whole JSON, neither chunked nor compressed, with that field{advice}"
    )


def main(options):
    path = [int(step) if step.isdecimal() else step for step in options.field.split(".")]
    circuit = circuit_for(path, options.bare)
    stated, proved = Path(f"{options.output}.statement.json"), Path(f"{options.output}.proof")
    if options.side == "prove":
        inputs = find(options.capture, options.keylog, path, options.bare)
        statement, proof = bn.prove(circuit, inputs, backend=options.backend)
        stated.write_text(statement.to_json())
        proved.write_bytes(proof)
        print(f"Proved {options.field} = {shown(statement)}, in {len(proof):,} bytes.")
    else:
        statement = bn.Statement.from_json(stated.read_bytes())
        server = verify(circuit, statement, proved.read_bytes(), options.capture)
        print(f"{server} sent {options.field} = {shown(statement)}")


def verify(circuit, statement, proof, capture):
    record = np.asarray(statement.public.get("record", ())).tobytes()
    for server, _, suite, records in connections(capture):
        if record in records:
            bn.verify(circuit, statement, proof, expect={"record": record, "suite": suite})
            if statement.public["sequence"] > records.index(record):
                raise bn.InvalidProof("the sequence number is past the record's place")
            return server
    raise bn.InvalidProof(f"no server sent the proof's record in {capture}")


def shown(statement):
    """The value as JSON, with only printable ASCII."""
    text = bytes(statement.outputs["value"][: statement.outputs["length"]]).decode()
    return re.sub(r"[^ -~]", lambda c: " " if c[0] in "\t\r\n" else json.dumps(c[0])[1:-1], text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("side", choices=["prove", "verify"])
    parser.add_argument("capture", type=Path)
    parser.add_argument("field", help="keys and indices, joined by dots")
    parser.add_argument("--keylog", type=Path, default=Path("keylog.txt"))
    parser.add_argument("--bare", action="store_true", help="the record is JSON, with no headers")
    parser.add_argument("-o", "--output", default="field", help="the stem of the proof's files")
    parser.add_argument("--backend", default="auto")
    try:
        main(parser.parse_args())
    except (OSError, ValueError, bn.Unsatisfied, bn.InvalidProof) as error:
        raise SystemExit(f"error: {error}") from None
