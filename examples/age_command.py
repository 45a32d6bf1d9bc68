"""What sd_jwt_age.py and mdoc_age.py share: the commands `prove` and `verify`, and their files."""

import argparse
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import binius_py as bn


def run(request: argparse.ArgumentParser, prepare: Callable, capacity: int) -> None:
    """`request` has the format's own options. From them all, `prepare` gives the circuit, the
    public inputs, and a function that turns the holder's file into the private inputs.
    """
    request.add_argument("--now", type=unix_time, required=True, help="as 2030-01-01T00:00Z")
    request.add_argument("--capacity", type=int, default=capacity, help="in bytes")
    parser = argparse.ArgumentParser(
        description=request.description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    proving = commands.add_parser("prove", parents=[request], help="the holder's side")
    proving.add_argument("file", type=Path)
    proving.add_argument("-o", "--output", dest="proof", type=Path, default=Path("age.proof"))
    proving.add_argument("--small", action="store_true", help="a shorter proof, made more slowly")
    proving.add_argument("--backend", default="auto")
    proving.set_defaults(command=prove)
    verifying = commands.add_parser("verify", parents=[request], help="the verifier's side")
    verifying.add_argument("proof", type=Path)
    verifying.set_defaults(command=verify)
    options = parser.parse_args()
    try:
        if not 1024 <= options.capacity < 2**16:
            raise ValueError("--capacity must be from 1,024 to 65,535")
        options.command(options, *prepare(options))
    except bn.InvalidProof as error:
        sys.exit(f"The proof is not valid: {error}")
    except (OSError, ValueError, bn.Unsatisfied, bn.CircuitError, bn.BackendUnavailable) as error:
        parser.exit(2, f"error: {error}\n")


def prove(options: argparse.Namespace, circuit, public: dict, read: Callable) -> None:
    inputs = public | read(options.file.read_bytes())
    statement, proof = bn.prove(circuit, inputs, small=options.small, backend=options.backend)
    options.proof.write_bytes(proof)
    statement_file(options.proof).write_text(statement.to_json())
    print(f"Wrote {options.proof}, of {len(proof):,} bytes, and {statement_file(options.proof)}.")


def verify(options: argparse.Namespace, circuit, public: dict, _: Callable) -> None:
    statement = bn.Statement.from_json(statement_file(options.proof).read_bytes())
    bn.verify(circuit, statement, options.proof.read_bytes(), expect=public)
    print(f"The proof is valid: the holder's credential says that {options.claim} is true.")


def statement_file(proof: Path) -> Path:
    return proof.with_name(proof.name.removesuffix(".proof") + ".statement.json")


def unix_time(text: str) -> int:
    time = datetime.fromisoformat(text)
    if time.tzinfo is None:
        raise argparse.ArgumentTypeError("the time needs its zone, such as Z for UTC")
    return int(time.timestamp())


def check_fits(data: bytes, capacity: int, what: str) -> None:
    if len(data) > capacity:
        raise ValueError(f"{what} has {len(data):,} bytes, past its capacity of {capacity:,}")


def padded(data: bytes, capacity: int, what: str) -> bytes:
    check_fits(data, capacity, what)
    return data.ljust(capacity, b"\0")
