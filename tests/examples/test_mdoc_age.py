import base64

import pytest

import binius_py as bn

pytest.importorskip("sd_jwt")
cbor2 = pytest.importorskip("cbor2")

from tests.examples.credentials import (  # noqa: E402
    DOC_TYPE,
    EXAMPLES,
    HOLDER,
    ISSUER,
    NAMESPACE,
    NOW,
    SECOND,
    STRANGER,
    TRANSCRIPT,
    YEAR,
    benchmark,
    certificate,
    command,
    cose_key,
    licence,
    load,
)

example = load("mdoc_age")
KEY = example.read_key(certificate(ISSUER))
CIRCUIT = example.over_18(KEY, DOC_TYPE, NAMESPACE, example.CAPACITY)
PUBLIC = example.request(TRANSCRIPT, int(NOW.timestamp()))
AGE = {"age_over_18": True}
ADULT, MINOR = {NAMESPACE: AGE}, {NAMESPACE: {"age_over_18": False}}


def run(response, **changes):
    return bn.run(CIRCUIT, PUBLIC | example.read_response(response) | changes)


def items(response, namespace=NAMESPACE):
    return cbor2.loads(response)["documents"][0]["issuerSigned"]["nameSpaces"][namespace]


def cheat(response, item):
    """Gives the circuit a true licence, and an item that the holder chose."""
    item, length = cbor2.dumps(item), example.read_response(response)["lengths"][0]
    return run(response, item=item.ljust(example.ITEM, b"\0"), lengths=[length, len(item)])


def test_the_commands_prove_an_age_to_one_session_only(tmp_path, capsys):
    inputs, proof = EXAMPLES / "inputs", tmp_path / "age.proof"
    request = "--issuer", inputs / "licence_signer.pem", "--now", NOW.isoformat(), "--transcript"
    session, other_session = inputs / "licence_session.cbor", tmp_path / "other.cbor"
    command(example, "prove", inputs / "licence.cbor", *request, session, "-o", proof)
    command(example, "verify", proof, *request, session)
    assert "age_over_18 is true" in capsys.readouterr().out
    other_session.write_bytes(cbor2.dumps([None, None, "another"]))
    with pytest.raises(SystemExit, match=r"not valid.*session"):
        command(example, "verify", proof, *request, other_session)
    (tmp_path / "other.pem").write_bytes(certificate(STRANGER))
    with pytest.raises(SystemExit, match="not valid"):
        command(example, "verify", proof, *request, session, "--issuer", tmp_path / "other.pem")

    # Another holder, with another key and a licence of another length.
    other = licence(ADULT, STRANGER, deviceKeyInfo={"deviceKey": cose_key(STRANGER)})
    statement, _ = bn.prove(CIRCUIT, PUBLIC | example.read_response(other))
    assert statement.to_json() == (tmp_path / "age.statement.json").read_text()


def test_the_benchmark_runs_to_its_end(capsys):
    benchmark("mdoc")
    assert "mdoc, small" in capsys.readouterr().out


def test_a_licence_is_valid_from_its_first_second_to_its_last():
    assert run(licence(ADULT, valid=(NOW, NOW))) == {}


@pytest.mark.parametrize(
    "make, reason",
    [
        (lambda: licence(MINOR), "is not true"),
        (lambda: licence({NAMESPACE: {"age_over_18": b"\xf5"}}), "is not true"),
        (lambda: licence(ADULT, valid=(NOW - YEAR, NOW - SECOND)), "has expired"),
        (lambda: licence(ADULT, valid=(NOW + SECOND, NOW + YEAR)), "not valid yet"),
        (lambda: licence(ADULT, docType="org.iso.18013.5.1.mDL.test"), "docType is not"),
        (lambda: licence(ADULT, issuer=STRANGER), "signature"),
        (lambda: licence(ADULT, holder=STRANGER), "signature"),
        (lambda: licence(ADULT, transcript=cbor2.dumps([None, None, "another"])), "signature"),
    ],
)
def test_a_licence_or_a_session_that_does_not_hold_is_refused(make, reason):
    with pytest.raises(bn.Unsatisfied, match=reason):
        run(make())


def test_no_other_item_proves_the_age():
    response = licence({NAMESPACE: MINOR[NAMESPACE] | {"age_over_16": True}, "a.club": AGE})
    with pytest.raises(bn.Unsatisfied, match="element is not age_over_18"):
        cheat(response, items(response)[1])
    for item in (items(response, "a.club")[0], items(licence(ADULT))[0]):
        with pytest.raises(bn.Unsatisfied, match="did not sign the item"):
            cheat(response, item)


def test_a_key_elsewhere_in_the_mso_is_not_the_devices():
    keys = {"keyInfo": {"deviceKey": cose_key(STRANGER)}, "deviceKey": cose_key(HOLDER)}
    assert run(licence(ADULT, deviceKeyInfo=keys)) == {}
    with pytest.raises(bn.Unsatisfied, match="signature"):
        run(licence(ADULT, STRANGER, deviceKeyInfo=keys))


@pytest.mark.parametrize(
    "data, reason",
    [
        (b"", "not CBOR"),
        (base64.urlsafe_b64encode(licence(ADULT)), "not CBOR in binary"),
        (licence(ADULT).hex().encode(), "not CBOR in binary"),
        (licence(ADULT)[:-40], "cut short"),
        (cbor2.dumps({"version": "1.0", "status": 10}), "no documents"),
        (licence(ADULT).replace(b".mDL", b".mVR", 1), "no document of docType"),
        (licence(ADULT).replace(b"odeviceSignature", b"ideviceMac"), "no deviceSignature"),
        (licence(ADULT).replace(b"\x43\xa1\x01\x26", b"\x43\xa1\x01\x27"), "must be ES256"),
        (licence(ADULT, digestAlgorithm="SHA-384"), "not SHA-256"),
        (licence({"a.club": AGE}), "no org.iso.18013.5.1"),
        (licence({NAMESPACE: {"age_over_21": True}}), "does not show age_over_18"),
        (licence(ADULT, status=bytes(2500)), "past its capacity of 2,528"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_refused_with_its_cause(data, reason):
    with pytest.raises(ValueError, match=reason):
        example.read_response(data)


def test_a_malformed_request_is_refused_with_its_cause():
    with pytest.raises(ValueError, match="bytes after its end"):
        example.request(TRANSCRIPT + b"\n", 0)
    with pytest.raises(ValueError, match="array of three items"):
        example.request(cbor2.dumps(cbor2.CBORTag(24, TRANSCRIPT)), 0)
    with pytest.raises(ValueError, match="in PEM"):
        example.read_key(KEY)
