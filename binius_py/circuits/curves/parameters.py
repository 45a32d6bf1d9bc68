"""The short Weierstrass curves of SEC 2 that the library knows, and their points as Python ints."""

from dataclasses import dataclass

from blake3 import blake3

from binius_py import frontend as bn
from binius_py.circuits.prime_field import PrimeField

Affine = tuple[int, int]

INFINITY = (0, 0)
"""Each group's order is odd, so no point has y = 0."""


@dataclass(frozen=True)
class Curve:
    """y² = x³ + a·x + b modulo a prime p = 3 mod 4. Its points form a group of prime order n."""

    name: str
    p: int
    a: int
    b: int
    n: int
    generator: Affine

    @property
    def limbs(self) -> int:
        return self.p.bit_length() // 32

    @property
    def field(self) -> PrimeField:
        return PrimeField(self.p)

    @property
    def scalars(self) -> PrimeField:
        return PrimeField(self.n)

    def contains(self, point: Affine) -> bool:
        x, y = point
        return max(point) < self.p and (x**3 + self.a * x + self.b - y * y) % self.p == 0

    def hashed_point(self, data: bytes) -> Affine:
        """A point of which nobody knows a relation to the points in the data."""
        x = int.from_bytes(blake3(data).digest(4 * self.limbs))
        while True:
            x = (x + 1) % self.p
            y = pow(x**3 + self.a * x + self.b, (self.p + 1) // 4, self.p)
            if self.contains((x, y)):
                return x, y

    def negate(self, point: Affine) -> Affine:
        return point[0], -point[1] % self.p

    def times(self, k: int, point: Affine) -> Affine:
        total = INFINITY
        for bit in f"{k:b}":
            total = self.add(self.add(total, total), point if bit == "1" else INFINITY)
        return total

    def add(self, first: Affine, second: Affine) -> Affine:
        (x1, y1), (x2, y2), p = first, second, self.p
        if INFINITY in (first, second):
            return x1 + x2, y1 + y2
        if x1 == x2 and y1 != y2:
            return INFINITY
        rise, run = (3 * x1 * x1 + self.a, 2 * y1) if x1 == x2 else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, p) % p
        x = (slope * slope - x1 - x2) % p
        return x, (slope * (x1 - x) - y1) % p


SECP256K1 = Curve(
    "secp256k1",
    p=2**256 - 2**32 - 977,
    a=0,
    b=7,
    n=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141,
    generator=(
        0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
        0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
    ),
)
P256 = Curve(
    "p256",
    p=2**256 - 2**224 + 2**192 + 2**96 - 1,
    a=-3,
    b=0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
    n=0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
    generator=(
        0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
        0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
    ),
)
P384 = Curve(
    "p384",
    p=2**384 - 2**128 - 2**96 + 2**32 - 1,
    a=-3,
    b=int(
        "B3312FA7E23EE7E4988E056BE3F82D19181D9C6EFE814112"
        "0314088F5013875AC656398D8A2ED19D2A85C8EDD3EC2AEF",
        16,
    ),
    n=2**384 - 0x389CB27E0BC8D220A7E5F24DB74F58851313E695333AD68D,
    generator=(
        int(
            "AA87CA22BE8B05378EB1C71EF320AD746E1D3B628BA79B98"
            "59F741E082542A385502F25DBF55296C3A545E3872760AB7",
            16,
        ),
        int(
            "3617DE4A96262C6F5D9E98BF9292DC29F8F41DBD289A147C"
            "E9DA3113B5F0B8C00A60B1CE1D7E819D7A431D7C90EA0E5F",
            16,
        ),
    ),
)

CURVES = {curve.name: curve for curve in (SECP256K1, P256, P384)}


def curve_named(name: str) -> Curve:
    if not isinstance(name, str) or name not in CURVES:
        raise bn.CircuitError(f"the curve must be one of {', '.join(map(repr, CURVES))}")
    return CURVES[name]
