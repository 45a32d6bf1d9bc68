"""Fuzzes the readers of untrusted bytes with Atheris, which must be installed.

    python tools/fuzz.py TARGET [libFuzzer options, as -max_total_time=600]

The targets are proof, statement, key, key1, elf, aggregate, statements and aggregate_key.

Only InvalidProof or InputError may come out, within a second and a gigabyte. Nothing but the
original claim may verify. An input that fails is saved in the current folder; pass that file as an
option to run it again.
"""

import json
import random
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any
from unittest import mock

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

with atheris.instrument_imports(include=["binius_py"], exclude=["binius_py.cpu"]):
    import binius_py as bn
    from binius_py.api import bundles, verifying
    from binius_py.cli import describe, describe_aggregates
    from binius_py.core.errors import InputError, InvalidProof
    from binius_py.files import key
    from binius_py.protocol import verifier
    from binius_py.protocol.plan import plan_of
    from binius_py.vm import elf

from tests.vm.test_elf import WHOLE as ELF_FILE

LIMITS = ["-timeout=1", "-rss_limit_mb=1024", "-max_len=8192", "-len_control=0"]
LARGEST_VERIFIED = 1 << 16
"""A valid key may be for a large circuit, whose proofs rightly take longer than the limit."""


@bn.chip
def step(x: bn.u32, k: bn.u8, turns: int):
    total, carry = bn.add_carry(x, k.astype(bn.u32))
    bn.assert_eq(k >> 7, 0)
    return bn.where(carry, x << 1, total.rotl(turns) & 0xFFFF00), carry


@bn.circuit(batch=True)
def sample(x: bn.Private[Annotated[bn.u32, None]], k: bn.Public[bn.u8], turns: int):
    y, carry = step(x, k, turns)
    return {"y": y ^ 5, "carry": carry}


INPUTS = {"x": [1, 2, 3], "k": [4, 5, 6], "turns": 7}
STATEMENT, PROOF = bn.prove(sample, INPUTS, backend="cpu", seed=bytes(32))
WHOLE, BUNDLE = bn.prove_bundle(sample, INPUTS, 2, backend="cpu")
KEY = bn.VerifyingKey.of(sample, STATEMENT)
PAIRS = [(STATEMENT, PROOF), bn.prove(sample, INPUTS | {"x": [7, 8, 9]}, backend="cpu")]
STATEMENTS = [statement for statement, _ in PAIRS]
AGGREGATE = bn.aggregate(KEY, PAIRS, backend="cpu", workers=1)
OWN_KEY = bn.aggregate_key(KEY, STATEMENTS, AGGREGATE)
OWN_KEY_BYTES = OWN_KEY.to_bytes()
JOINED = bn.aggregate_bundle(sample, WHOLE, BUNDLE, backend="cpu", workers=1)
JOINED_KEY = bn.aggregate_key(sample, WHOLE, JOINED, shapes={"k": (3,)})


def edited(valid: bytes, edit: Any, head: int) -> bytes:
    """Random bytes fail at the header, so the input is an edit to a valid file."""
    start = edit.ConsumeIntInRange(0, edit.PickValueInList([head, len(valid)]))
    removed = edit.PickValueInList([0, None, edit.ConsumeIntInRange(0, len(valid))])
    inserted = edit.ConsumeBytes(edit.remaining_bytes())
    return (
        valid[:start] + inserted + valid[start + (len(inserted) if removed is None else removed) :]
    )


def fuzz_proof(data: bytes) -> None:
    edit = atheris.FuzzedDataProvider(data)
    verify, statement, valid = edit.PickValueInList(
        [(bn.verify, STATEMENT, PROOF), (bundles.verify_bundle, WHOLE, BUNDLE)]
    )
    proof = edited(valid, edit, 100)
    with suppress(InvalidProof):
        (describe.proof if valid is PROOF else describe._bundle)(proof)
    with suppress(InvalidProof):
        verify(sample, statement, proof)
        assert proof == valid, "a second encoding was accepted"


def fuzz_statement(data: bytes) -> None:
    try:
        statement = bn.Statement.from_json(data)
    except InputError:
        return
    assert bn.Statement.from_json(statement.to_json()) == statement
    small = all(0 < n < 1000 for shape in statement.shapes.values() for n in shape)
    for circuit in (KEY, sample) if small else (KEY,):
        with suppress(InvalidProof):
            bn.verify(circuit, statement, PROOF)
            assert statement == STATEMENT, "another statement was accepted"


def fuzz_key(data: bytes) -> None:
    """Anyone can mend a key's closing hash, so each valid system goes on to the verifier."""
    with mock.patch.object(key, "validate", wraps=key.validate) as validate:
        try:
            bn.VerifyingKey.from_bytes(data)
        except InputError as error:
            if "its own hash" not in str(error):
                return
    with suppress(InputError):
        mended = bn.VerifyingKey(*validate.call_args.args, KEY.terms).to_bytes()
        describe._key(mended)
        verify_with(mended)


def verify_with(data: bytes) -> None:
    found = bn.VerifyingKey.from_bytes(data)
    system = found.system
    plan, size = plan_of(system), system.interface.statement_size
    if max(plan.ports.size, size) <= LARGEST_VERIFIED:
        statement = verifying.statement_bytes(STATEMENT, KEY.system).ljust(size, b"\0")[:size]
        with suppress(InvalidProof):
            verifier.verify(system, statement, PROOF, verifying.get_arithmetic())
            assert found.fingerprint == KEY.fingerprint, "another circuit was accepted"


def fuzz_aggregate(data: bytes) -> None:
    edit = atheris.FuzzedDataProvider(data)
    verify, own, stated, valid = edit.PickValueInList(
        [
            (bn.verify_aggregate, OWN_KEY, STATEMENTS, AGGREGATE),
            (bundles.verify_bundle, JOINED_KEY, WHOLE, JOINED),
        ]
    )
    combined = edited(valid, edit, 300)
    with suppress(InvalidProof):
        (describe_aggregates.aggregate if valid is AGGREGATE else describe._bundle)(combined)
    with suppress(InvalidProof):
        verify(own, stated, combined)
        assert combined == valid, "a second encoding was accepted"


def fuzz_statements(data: bytes) -> None:
    with suppress(InputError):
        describe._statement(data)
    try:
        statements = bn.statements_from_json(data)
    except InputError:
        return
    assert bn.statements_from_json(bn.statements_to_json(statements)) == statements
    with suppress(InvalidProof):
        bn.verify_aggregate(OWN_KEY, statements, AGGREGATE)
        assert statements == STATEMENTS, "other statements were accepted"


def fuzz_aggregate_key(data: bytes) -> None:
    """`fuzz_key` covers the keys inside it, so most edits are to the outline."""
    changed = edited(OWN_KEY_BYTES, atheris.FuzzedDataProvider(data), 120)
    with suppress(InputError):
        describe_aggregates.key(changed)
        assert changed == OWN_KEY_BYTES, "a second encoding was accepted"


def fuzz_elf(data: bytes) -> None:
    try:
        image = elf.load(data)
    except InputError:
        return
    ends = [address for segment in image.segments for address in (segment.address, segment.end)]
    assert ends == sorted(ends) and ends[-1] <= 2**32, "segments overlap"
    image.function_at(image.entry)


ODD_VALUES = [
    *(None, True, -1, 0, 1, 8, 1.0, float("nan"), 2**33, 2**60, 2**64, 10**400),
    *("", "x", "k", "u1", "u64", "0x", "-0", "00", "ff" * 8, "9" * 5000, "\ud800", "\x1b[2J"),
    *([], [0], [1] * 17, [1] * 65, [0, 2**33], [2**60], [[]], {}, {"shape": []}),
]


def changed(value: Any, draw: random.Random) -> Any:
    """The JSON value, with one part of it replaced, dropped, or repeated under another name."""
    if not isinstance(value, dict | list) or not value or draw.random() < 0.15:
        return draw.choice(ODD_VALUES)
    items = list(value.items() if isinstance(value, dict) else enumerate(value))
    name, part = items.pop(at := draw.randrange(len(items)))
    other = draw.choice([odd for odd in ODD_VALUES if isinstance(odd, str)])
    options = [[(name, changed(part, draw))], [], [(name, part), (other, part)]]
    items[at:at] = draw.choices(options, [8, 1, 1])[0]
    return dict(items) if isinstance(value, dict) else [part for _, part in items]


def mutate(data: bytes, limit: int, seed: int) -> bytes:
    """Changed bytes are seldom JSON still, so some changes are made to its structure."""
    draw = random.Random(seed)

    def edit(text: bytes) -> bytes:
        return json.dumps(changed(json.loads(text), draw)).encode()

    with suppress(ValueError, RecursionError):
        if draw.random() < 0.3 and not data.startswith(key.MAGIC):
            return edit(data)[:limit]
    return atheris.Mutate(data, limit)


TARGETS = {
    "proof": (fuzz_proof, bytes(16)),
    "statement": (fuzz_statement, STATEMENT.to_json().encode()),
    "key": (fuzz_key, KEY.to_bytes()),
    "key1": (fuzz_key, bn.VerifyingKey.of(sample, replace(STATEMENT, version=1)).to_bytes()),
    "elf": (fuzz_elf, ELF_FILE),
    "aggregate": (fuzz_aggregate, bytes(16)),
    "statements": (fuzz_statements, bn.statements_to_json(STATEMENTS).encode()),
    "aggregate_key": (fuzz_aggregate_key, bytes(16)),
}


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(__doc__)
    (target, example), options = TARGETS[sys.argv[1]], sys.argv[2:]
    bn.verify(sample, STATEMENT, PROOF)  # compiles the kernels, outside the time limit
    bn.verify_aggregate(OWN_KEY, STATEMENTS, AGGREGATE)
    with tempfile.TemporaryDirectory() as corpus:
        Path(corpus, "example").write_bytes(example)
        given = any(not option.startswith("-") for option in options)
        arguments = [sys.argv[0], *LIMITS, *options, *([] if given else [corpus])]
        atheris.Setup(arguments, target, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
