import io

from hypothesis import given
from hypothesis import strategies as st

from binius_py.protocol.commitment.levels import Level, decode, encode


def test_a_level_takes_nine_bytes():
    level = Level(46, 19, 1, 18, masks=300, queries=176, multiplicity=64)
    assert encode([level]).hex(" ") == "01 2e 13 01 12 2c 01 b0 00 40"


@given(st.integers(0, 255), st.randoms())
def test_any_bytes_decode_to_levels_that_encode_to_them(count, draw):
    data = bytes([count]) + draw.randbytes(9 * count)
    stream = io.BytesIO(data + b"the next message")
    assert encode(decode(stream.read)) == data
    assert stream.read() == b"the next message"
