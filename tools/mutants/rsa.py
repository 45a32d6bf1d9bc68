"""RSA signatures, and the powers under them."""

from collections.abc import Iterator

from mutants import Mutant, mutant

FOLDER = "binius_py/circuits/signatures"
MULTIPLE = "bn.assert_eq(low ^ high,"


def mutants() -> Iterator[Mutant]:
    for name, file, old, new in [
        ("no check modulo 2^a - 1", "powers", MULTIPLE, "plus and {}"),
        ("no check modulo 2^a + 1", "powers", MULTIPLE, "plus or {}"),
        ("too few short moduli", "powers", "covered < 1 << 2 * bits", "covered < 1 << bits"),
        ("sums of digits that wrap", "powers", "(longest // a + 2) << a", "1 << a"),
        ("any residue as a power", "powers", "check_least(result, modulus)", "pass"),
        ("an even modulus", "rsa", " & modulus[0].bit(0)", ""),
        ("a modulus that starts with 0", "rsa", "(top != 0) & ", ""),
        ("a signature past the modulus", "rsa", "bigint.less(signature, modulus)", "top == top"),
        ("any PKCS#1 prefix", "rsa", "[u8(prefix), digest]", "[encoded[: len(prefix)], digest]"),
        ("a PSS encoding too long", "rsa", "encoded[0] & ~allowed, 0", "top, top"),
        ("any PSS trailer", "rsa", "bn.assert_eq(encoded[-1], 0xBC, _INVALID)", "pass"),
        ("any PSS padding", "rsa", "u8(padding), _INVALID", "block[: len(padding)]"),
        ("any PSS hash", "rsa", "hash(joined(bytes(8), digest, salt)), seed", "seed, seed"),
    ]:
        yield mutant(
            name, f"tests/circuits/signatures/test_{file}.py", f"{FOLDER}/{file}.py", old, new
        )
