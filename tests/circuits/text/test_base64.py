import base64
from typing import Annotated

import pytest
from hypothesis import given
from hypothesis import strategies as st

import binius_py as bn
from binius_py.circuits import base64_decode, base64_encode
from binius_py.circuits.text import base64 as gadgets
from tests.circuits.text.texts import OnTexts, batches

VARIANTS = [{}, {"url": True}, {"url": True, "padded": True}]
PIECES = st.sampled_from([b"QQ", b"QUI", b"/", b"-", b"=", b"\0", b"\n", b"A" * 7])


def there_and_back(text):
    encoded = [base64_encode(text, **each) for each in VARIANTS]
    return encoded + [base64_decode(x, **each) for x, each in zip(encoded, VARIANTS, strict=True)]


both_ways = OnTexts(there_and_back, 50)
standard = OnTexts(base64_decode, 41)
for_urls = OnTexts(lambda text: base64_decode(text, url=True), 41)


@given(batches(st.binary(max_size=50) | st.binary(min_size=46, max_size=50)))
def test_bytes_encode_as_in_python_and_decode_again(texts):
    url = list(map(base64.urlsafe_b64encode, texts))
    encoded = [list(map(base64.b64encode, texts)), [x.rstrip(b"=") for x in url], url]
    assert both_ways(texts) == encoded + [texts] * 3


@given(st.lists(PIECES, max_size=5).map(b"".join))
def test_only_what_encoding_gives_is_decoded(text):
    try:
        expected = base64.b64decode(text, validate=True)
    except ValueError:
        expected = None
    if expected is not None and base64.b64encode(expected) == text:
        assert standard([text]) == [[expected]]
    else:
        with pytest.raises(bn.Unsatisfied, match="not canonical base64"):
            standard([text])


@pytest.mark.parametrize(
    "decode, text",
    [(standard, x) for x in (b"QR==", b"QUJ=", b"QQ", b"QQ=", b"QQ==QQ==", b"QQ==\0", b"-_-_")]
    + [(for_urls, x) for x in (b"QR", b"QQ==", b"Q", b"+/+/", b"QQ\0", b"A" * 41)],
)
def test_a_second_encoding_is_refused(decode, text):
    with pytest.raises(bn.Unsatisfied, match="not canonical base64"):
        decode([text])


@pytest.mark.parametrize(
    "text, data, length",
    [
        (b"QQ", b"B", 1),
        (b"QQ", b"A", 2),
        (b"QQ", b"A\0\0hidden", 1),
        (b"QR", b"A\x10", 1),
        (b"A" * 32, b"", 24 + 2**30),  # whose encoding's length wraps round to 32
    ],
)
def test_a_prover_cannot_decode_to_other_bytes(text, data, length, monkeypatch):
    @bn.chip
    def lie(block: Annotated[bn.u8, 32], url: bool):
        return bn.u8(data.ljust(24, b"\0")), bn.u32(length)

    monkeypatch.setattr(gadgets, "_decode", lie)
    decode = OnTexts(lambda text: base64_decode(text, url=True), 32)
    with pytest.raises(bn.Unsatisfied, match="not canonical base64"):
        decode([text])


def test_decoding_is_proved():
    standard.prove_and_verify([b"QUI="])
