import runpy
from pathlib import Path

import dpkt
import pytest
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

import binius_py as bn
from examples import tls_field
from tests.examples.tls_sessions import session, write_capture

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n"
BODY = b'{"memo": "\\"balance\\": 7", "old": {"balance": 8},\r\n\r\n"balance": 1250}'
SAMPLE = Path(tls_field.__file__).parent / "inputs/tls"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        monkeypatch.setattr("sys.argv", ["tls_field", *line.split(), *map(str, more)])
        runpy.run_path(tls_field.__file__, run_name="__main__")
        return capsys.readouterr().out

    return run


def capture(*responses, request=b"GET / HTTP/1.1\r\n\r\n", name="a.pcap", **options):
    write_capture(Path(name), session(Path(), request, responses), **options)


def test_a_proof_stands_for_just_its_field_and_its_record(command, backend_name):
    capture(HEAD + BODY)
    command(f"prove a.pcap balance --backend {backend_name}")
    Path("keylog.txt").unlink()
    assert command("verify a.pcap balance") == "192.0.2.2 port 443 sent balance = 1250\n"
    with pytest.raises(SystemExit, match="error"):
        command("verify a.pcap old.balance")
    capture(HEAD + BODY, name="b.pcap")
    with pytest.raises(SystemExit, match="no server sent"):
        command("verify b.pcap balance")
    stated = Path("field.statement.json")
    stated.write_text(stated.read_text().replace(b"1250".hex(), b"9250".hex()))
    with pytest.raises(SystemExit, match="error"):
        command("verify a.pcap balance")


def test_the_stored_sample_has_its_field():
    path = ["accounts", 0, "balance"]
    assert tls_field.find(SAMPLE / "capture.pcap", SAMPLE / "keylog.txt", path, False)


def test_pcapng_with_repeated_and_late_segments_reads_the_same(tmp_path):
    sent, paths = session(tmp_path, b"?", [BODY]), (tmp_path / "a", tmp_path / "b")
    write_capture(paths[0], sent)
    write_capture(paths[1], sent, dpkt.pcapng.Writer, lambda starts: [*starts[::-1], *starts])
    assert tls_field.connections(paths[0]) == tls_field.connections(paths[1])


def test_a_file_that_cannot_serve_gets_its_reason(command):
    capture(HEAD, BODY, request=HEAD + b'{"mine": 1}')
    for line, reason in [
        ("prove a.pcap balance", "--bare"),
        ("prove a.pcap mine --bare", "with that field"),
        ("prove keylog.txt balance", "not a whole pcap"),
        ("prove a.pcap balance --keylog server.pem", "no SERVER_TRAFFIC_SECRET_0"),
    ]:
        with pytest.raises(SystemExit, match=reason):
            command(line)


@pytest.mark.parametrize(
    "responses, reason",
    [
        ([HEAD + BODY, b"HTTP/1.1 404 Not Found\r\n\r\n"], "with that field"),
        ([HEAD + b"[" * 16000], "with that field"),
        ([b"\0\0\0\4\0\0\0\0\0"], "HTTP/2"),  # its first frame, of settings
    ],
)
def test_a_response_without_the_field_gets_its_own_reason(command, responses, reason):
    capture(*responses)
    with pytest.raises(SystemExit, match=reason):
        command("prove a.pcap balanse")


def test_a_key_log_may_end_in_half_a_line(tmp_path):
    lines, keylog = (SAMPLE / "keylog.txt").read_text(), tmp_path / "keylog.txt"
    keylog.write_text(f"{lines}SERVER_TRAFFIC_SECRET_0 {'0' * 64} abc")
    assert tls_field.find(SAMPLE / "capture.pcap", keylog, ["accounts"], False)


def sealed(plaintext, suite=0x1301, sequence=1):
    """A record of a fixed size, under a key schedule written from RFC 8446."""
    _, key_bytes, cipher = tls_field.SUITES[suite]
    secret, header = bytes(range(32)), bytes([23, 3, 3, 0, 160 + 16])
    key = HKDFExpand(SHA256(), key_bytes, b"\0%c\x09tls13 key\0" % key_bytes).derive(secret)
    iv = HKDFExpand(SHA256(), 12, b"\0\x0c\x08tls13 iv\0").derive(secret)
    nonce = iv[:-1] + bytes([iv[-1] ^ sequence])
    record = header + cipher(key).encrypt(nonce, plaintext.ljust(160, b"\0"), header)
    return {"secret": secret + bytes(16), "sequence": sequence, "record": record, "suite": suite}


BALANCE = tls_field.circuit_for(["balance"], bare=False)


def test_a_padded_record_opens_in_the_other_suites():
    bare = tls_field.circuit_for(["balance"], bare=True)
    for circuit, inputs in [
        (BALANCE, sealed(HEAD + BODY + b"\x17")),
        (bare, sealed(BODY + b"\x17", 0x1303)),
    ]:
        assert bytes(bn.run(circuit, inputs)["value"]).rstrip(b"\0") == b"1250"


@pytest.mark.parametrize(
    "plaintext, changes, reason",
    [
        (HEAD + BODY + b"\x17", {"secret": bytes(48)}, "tag does not match"),
        (HEAD + BODY + b"\x17", {"sequence": 0}, "tag does not match"),
        (HEAD + BODY + b"\x16", {}, "not application data"),
        (HEAD.replace(b"200", b"400") + BODY + b"\x17", {}, "successful"),
        (HEAD[:-2] + b'X-Echo: {"balance": 9}\x17', {}, "headers do not end"),
        (HEAD + b'[1,\r\n\r\n{"balance": 9}\x17', {}, "ends before"),
        (HEAD + b'{"old": {"balance": 9}}\x17', {}, "lacks the key"),
    ],
)
def test_a_false_claim_about_a_record_is_unsatisfiable(plaintext, changes, reason):
    with pytest.raises(bn.Unsatisfied, match=reason):
        bn.run(BALANCE, sealed(plaintext) | changes)


def test_a_sequence_number_must_fit_the_records_place(monkeypatch):
    inputs = sealed(HEAD + BODY + b"\x17", sequence=1)
    only = tls_field.Connection("", b"", inputs["suite"], [inputs["record"]])
    monkeypatch.setattr(tls_field, "connections", lambda _: [only])
    with pytest.raises(bn.InvalidProof, match="sequence number"):
        tls_field.verify(BALANCE, *bn.prove(BALANCE, inputs), None)
