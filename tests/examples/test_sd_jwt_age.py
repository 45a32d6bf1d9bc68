import hashlib
import json

import pytest

import binius_py as bn

pytest.importorskip("sd_jwt")

from jwcrypto.common import base64url_decode, base64url_encode
from sd_jwt.common import SDObj

from tests.examples.credentials import (
    AUDIENCE,
    EXAMPLES,
    ISSUER,
    NONCE,
    NOW,
    STRANGER,
    benchmark,
    bind,
    command,
    issue,
    jwk,
    load,
    present,
)

example = load("sd_jwt_age")
KEY = example.read_key(jwk(ISSUER).export_public().encode())
CIRCUIT = example.over_18(KEY, example.CLAIM, example.CAPACITY)
TIME = int(NOW.timestamp())
PUBLIC = example.request(NONCE, AUDIENCE, TIME)
AGE = SDObj("age_over_18")
ADULT = issue({AGE: True, SDObj("name"): "Erika"})
SHOWN = present(ADULT, {"age_over_18": True})


def run(presentation, claim=example.CLAIM, **changes):
    inputs = PUBLIC | example.read_presentation(presentation, claim) | changes
    return bn.run(example.over_18(KEY, claim, example.CAPACITY), inputs)


def adult(**claims):
    return bind(issue({AGE: True} | claims).encode())


def cheat(claims, chosen, forged=b""):
    """Shows every disclosure of a true credential, and points the circuit at a chosen one."""
    shown = issue({SDObj("name"): "Erika"} | claims).encode() + forged
    (disclosure,) = (x for x in shown.split(b"~")[1:] if chosen in base64url_decode(x.decode()))
    inputs = example.read_presentation(bind(shown), "_sd/name")
    inputs["disclosures"] = [[shown.index(disclosure), len(disclosure)]]
    return bn.run(CIRCUIT, PUBLIC | inputs)


def test_the_commands_prove_an_age_to_one_request_only(tmp_path, capsys):
    inputs, proof = EXAMPLES / "inputs", tmp_path / "age.proof"
    request = "--issuer", inputs / "issuer.jwk", "--audience", AUDIENCE, "--now", NOW.isoformat()
    file = inputs / "presentation.sd-jwt"
    command(example, "prove", file, *request, "--nonce", NONCE, "-o", proof)
    command(example, "verify", proof, *request, "--nonce", NONCE)
    assert "age_over_18 is true" in capsys.readouterr().out
    with pytest.raises(SystemExit, match=r"not valid.*nonce"):
        command(example, "verify", proof, *request, "--nonce", "another")

    # Another holder, with another key and a credential of another length.
    other = present(issue({AGE: True}, holder=STRANGER), {"age_over_18": True}, STRANGER)
    statement, _ = bn.prove(CIRCUIT, PUBLIC | example.read_presentation(other))
    assert statement.to_json() == (tmp_path / "age.statement.json").read_text()


def test_the_benchmark_runs_to_its_end(capsys):
    benchmark("sd-jwt")
    assert "sd-jwt, small" in capsys.readouterr().out


def test_the_ways_that_issuers_and_wallets_write_are_accepted():
    assert cheat({AGE: True}, b"age_over_18") == {}
    assert run(adult(nbf=TIME, exp=TIME + 1)) == {}
    assert run(adult(note='"nbf": 9999999999, "exp": 1', old={"nbf": 2 * TIME, "exp": 1})) == {}
    tight = lambda claims: json.dumps(claims, separators=",:").replace("/", "\\/")  # noqa: E731
    assert run(bind(ADULT.encode(), spell=tight)) == {}


def test_a_file_reads_the_same_however_it_was_saved():
    wrapped = b"\r\n  ".join(SHOWN[i : i + 68] for i in range(0, len(SHOWN), 68))
    saved = b"\xef\xbb\xbf" + wrapped + b"\r\n"
    assert example.read_presentation(saved) == example.read_presentation(SHOWN)


FORGED = base64url_encode('["salt", "age_over_18", true]').encode() + b"~"


@pytest.mark.parametrize(
    "claims, chosen, forged, reason",
    [
        ({}, b"age_over_18", FORGED, "does not contain"),
        ({"parent": {AGE: True}}, b"age_over_18", b"", "does not contain"),
        ({"list": [SDObj(True)]}, b"true", b"", "does not contain"),
        ({AGE: False}, b"age_over_18", b"", "is not true"),
        ({AGE: "true"}, b"age_over_18", b"", "is not true"),
        ({AGE: False, SDObj("resident"): True}, b"resident", b"", "not of age_over_18"),
        ({SDObj("age_over_180"): True}, b"age_over_180", b"", "not of age_over_18"),
        ({SDObj("alias"): '", "age_over_18", true]'}, b"alias", b"", "not of age_over_18"),
    ],
)
def test_no_other_disclosure_proves_the_age(claims, chosen, forged, reason):
    with pytest.raises(bn.Unsatisfied, match=reason):
        cheat(claims, chosen, forged)


def test_a_digest_in_a_claim_that_the_holder_chose_is_no_disclosure():
    digest = base64url_encode(hashlib.sha256(FORGED[:-1]).digest())
    with pytest.raises(bn.Unsatisfied, match="does not contain"):
        cheat({"alias": digest, "aliases": [digest]}, b"age_over_18", FORGED)


def moved_binding():
    return ADULT.encode() + SHOWN.rpartition(b"~")[2]


@pytest.mark.parametrize(
    "make, reason",
    [
        (lambda: adult(exp=TIME), "has expired"),
        (lambda: adult(exp=TIME, renewed={"exp": 2 * TIME}), "has expired"),
        (lambda: adult(exp=None), "lacks the key 'exp'"),
        (lambda: adult(nbf=TIME + 1), "not valid yet"),
        (lambda: bind(issue({AGE: True}, issuer=STRANGER).encode()), "signature"),
        (lambda: bind(issue({AGE: True}, holder=None).encode()), "lacks the key 'cnf'"),
        (lambda: present(ADULT, {"age_over_18": True}, holder=STRANGER), "signature"),
        (lambda: present(ADULT, {"age_over_18": True}, nonce=NONCE + "0"), "another nonce"),
        (lambda: present(ADULT, {"age_over_18": True}, audience=AUDIENCE[:-1]), "another aud"),
        (lambda: bind(ADULT.encode(), typ="JWT"), "typ is not"),
        (moved_binding, "another presentation"),
    ],
)
def test_a_credential_or_a_key_binding_that_does_not_hold_is_refused(make, reason):
    with pytest.raises(bn.Unsatisfied, match=reason):
        run(make())


def test_the_prover_cannot_choose_what_is_signed_or_where_the_payload_starts():
    honest = example.read_presentation(SHOWN)
    with pytest.raises(bn.Unsatisfied, match="header's dot"):
        run(SHOWN, dots=[honest["dots"][0] - 4, honest["dots"][1]])
    minor = example.read_presentation(bind(issue({AGE: False}).encode()))
    with pytest.raises(bn.Unsatisfied, match="signature"):
        run(SHOWN, signatures=[minor["signatures"][0], honest["signatures"][1]])


def with_header(header):
    return base64url_encode(header).encode() + SHOWN[SHOWN.index(b".") :]


@pytest.mark.parametrize(
    "data, reason",
    [
        (b"", "compact form"),
        (SHOWN.decode().encode("utf-16"), "not UTF-8"),
        (SHOWN.partition(b"~")[0], "compact form"),
        (ADULT.encode(), "no key binding"),
        (SHOWN[:-100], "key binding JWT must have three parts"),
        (SHOWN[:-10], "does not have 64 bytes"),
        (with_header("{"), "issuer's JWT does not hold JSON"),
        (with_header('{"alg": "none"}'), "algorithm ES256"),
        (present(ADULT, {"name": True}), "does not show 'age_over_18'"),
        (bind(ADULT.encode(), typ="x" * 120), "header has"),
        (bind(issue({AGE: "x" * 120}).encode()), "disclosure of 'age_over_18' has"),
        (adult(portrait="x" * 2000), "past its capacity of 2,560"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_refused_with_its_cause(data, reason):
    with pytest.raises(ValueError, match=reason):
        example.read_presentation(data)


def test_a_malformed_request_is_refused_with_its_cause():
    key = jwk(ISSUER).export_public(as_dict=True)
    for wrong, reason in (({"keys": [key]}, "one JWK"), (key | {"x": "AA=="}, "32 bytes")):
        with pytest.raises(ValueError, match=reason):
            example.read_key(json.dumps(wrong).encode())
    with pytest.raises(ValueError, match="the nonce has"):
        example.request("n" * 191, AUDIENCE, TIME)
    with pytest.raises(ValueError, match="must end in a name"):
        example.over_18(KEY, "age/_sd", example.CAPACITY)


def test_a_claim_may_lie_in_plain_objects_and_in_other_disclosures():
    ages = {SDObj("ages"): {SDObj("18"): True, SDObj("65"): False}}
    presentation = bind(issue({"person": ages}).encode())
    assert run(presentation, "person/_sd/ages/_sd/18") == {}
