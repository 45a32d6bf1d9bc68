"""Authenticated encryption, SLH-DSA and the TLS example."""

from collections.abc import Iterator

from mutants import Mutant, mutant

SEALED = "tests/circuits/ciphers/test_authenticated.py"
SIGNED = "tests/circuits/signatures/test_slh_dsa.py"
TLS = "tests/examples/test_tls_field.py"


def mutants() -> Iterator[Mutant]:
    for name, tests, file, old, new in [
        ("any GCM tag", SEALED, "ciphers/gcm", "assert_eq(tag,", "assert_eq(expected,"),
        ("any Poly1305 tag", SEALED, "ciphers/poly1305", "assert_eq(tag,", "assert_eq(expected,"),
        ("no last reduction", SEALED, "ciphers/poly1305", "total, reduced", "total, total"),
        ("any length", SEALED, "byte_strings", "if lengths and", "if False and"),
        ("any root", SIGNED, "signatures/slh_dsa", "root, public_key[..., 16:]", "root, root"),
        (
            "chains that start anywhere",
            SIGNED,
            "signatures/winternitz",
            "signed.reshape(*batch, -1, 16)",
            "value_at(walks.start.reshape(*batch, -1))",
        ),
        (
            "any step",
            SIGNED,
            "signatures/winternitz",
            "chain_step(state, position, name, before)",
            "after",
        ),
        ("steps past the pool", SIGNED, "signatures/winternitz", "[..., steps]", "[..., -1]"),
    ]:
        yield mutant(f"ciphers: {name}", tests, f"binius_py/circuits/{file}.py", old, new)
    for name, old, new in [
        ("any type of record", "plaintext[end], APPLICATION_DATA", "end, end"),
        ("any status", "response.startswith(STATUS)", "response.length >= 0"),
        ("any blank line", "response.capacity).min()", "0).max()"),
        ("any sequence number", "> records.index(record)", "< 0"),
    ]:
        yield mutant(f"TLS: {name}", TLS, "examples/tls_field.py", old, new)
