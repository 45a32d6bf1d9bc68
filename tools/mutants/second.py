"""Documents that are truly signed, but can be read in a second way."""

from collections.abc import Iterator

from mutants import Mutant, mutant

MAIL = "tests/examples/test_dkim_mail.py", "examples/dkim_mail.py"


def mutants() -> Iterator[Mutant]:
    yield mutant("a second d= tag", *MAIL, '(b"d", b"bh")', '(b"bh",)')
    yield mutant("a second bh= tag", *MAIL, '(b"d", b"bh")', '(b"d",)')
    yield mutant("a DKIM key of any size", *MAIL, "key.key_size < 1024", "False")
    yield mutant("a mail of any capacity", *MAIL, "len(text) > longest", "False")
