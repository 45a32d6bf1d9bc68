"""Text, what reads it, and the example of a signed mail."""

from collections.abc import Iterator

from mutants import Mutant, mutant

MAIL = "examples/dkim_mail.py", "tests/examples/test_dkim_mail.py"


def mutants() -> Iterator[Mutant]:
    for name, file, old, new in [
        (
            "any bytes past the end",
            "strings",
            "_zero_past(block, start, length), block",
            "block, block",
        ),
        ("any length", "strings", "text.length <= text.capacity", "True"),
        ("any smaller capacity", "strings", "self.length <= capacity", "True"),
        ("a slice past the end", "strings", "_assert_within(start, length, self.length)", "pass"),
        (
            "a slice that wraps",
            "strings",
            "~wraps & (end <= total)",
            "(wraps | ~wraps) & (end <= total)",
        ),
        ("equal at any lengths", "strings", " & (self.length == other.length)", ""),
        ("any decoded length", "base64", "length <= data.shape[-1]", "True"),
        ("any bytes after the decoded", "base64", "assert_zero_past(*split", "(*split"),
        (
            "any decoded bytes",
            "base64",
            "padded=padded) == text",
            "padded=padded).length == text.length",
        ),
        ("any count of digits", "numbers", "length - 1 < len(data)", "True"),
        ("any digit", "numbers", "digit < 10", "True"),
        ("a number that wraps", "numbers", "~present | fits", "{} | ~fits"),
        ("a date of any length", "numbers", "bn.assert_eq(length, len(form), message)", "pass"),
        ("any digit in a date", "numbers", 'byte ^ ord("0") < 10', "True"),
        ("any punctuation", "numbers", "bn.assert_eq(byte, ord(letter), message)", "pass"),
        ("any month", "numbers", " & (month <= 12)", ""),
        ("any day", "numbers", "day - 1 < days", "day < 99"),
        ("any hour", "numbers", "hour < 24", "hour < 99"),
        ("no match", "regex", "found.has(0)", "True"),
        ("a group that is absent", "regex", "assert_true(self.has(group)", "assert_true(True"),
        ("a match past the end", "regex", "offsets[0] ^ offsets[END]", "0"),
    ]:
        source, tests = f"binius_py/circuits/text/{file}.py", f"tests/circuits/text/test_{file}.py"
        yield mutant(f"text: {name}", tests, source, old, new)
    for name, old, new in [
        ("no signature", "rsa_verify(modulus, sha256(fields), signature)", "pass"),
        ("two senders", "~regex.contains(TWO_SENDERS, fields)", "True"),
        ("a sender in any line", r"(?:\A|\r\n)from", "from"),
        (
            "a suffix of the sender",
            "sender.group(1, 253).lower() == domain",
            "sender.group(1, 253).lower().endswith(domain)",
        ),
        ("any signer", "tags.group(1, 253).lower() == domain", "True"),
        ("tags of any field", r'(?:;|\Z))+\Z"', r'(?:;|\Z))+"'),
        ("any body", "signed_hash == base64_encode(sha256(content))", "True"),
        ("any phrase", "content.startswith(phrase, phrase_at)", "True"),
    ]:
        yield mutant(f"mail: {name}", MAIL[1], MAIL[0], old, new)
