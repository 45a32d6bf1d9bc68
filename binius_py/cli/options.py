"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

CircuitName = Annotated[
    str,
    Argument(
        metavar="CIRCUIT", help="A built-in (see `binius circuits`), file.py:name, or an ELF file."
    ),
]
CircuitOrKey = Annotated[
    str, Argument(metavar="CIRCUIT", help="A built-in, file.py:name, an ELF file or a key.")
]
Assignments = Annotated[
    list[str] | None,
    Argument(
        metavar="[NAME=VALUE]...",
        help="A decimal, hex, a list (1,2,3), array.npy, @file for its bytes, or @- for stdin's.",
    ),
]
InputFiles = Annotated[
    list[Path] | None,
    Option("--inputs", "-i", help="A JSON object of inputs, or - to read one from stdin."),
]
ShapeOptions = Annotated[
    list[str] | None,
    Option("--shape", metavar="NAME=LENGTHS", help="The shape that an input must have: x=20,32."),
]
StatementFile = Annotated[
    Path,
    Argument(
        metavar="STATEMENT",
        help="A .statement.json file. For an aggregate, a .statements.json file or a folder.",
    ),
]
BackendName = Annotated[str, Option("--backend", help="auto, cpu or gpu.")]
Context = Annotated[str, Option(help="Text that binds the proof to one use; both sides give it.")]
Security = Annotated[int, Option(help="Bits of soundness, from 100 to 128.")]
Small = Annotated[bool, Option("--small", help="A shorter proof, for up to three times the time.")]
ShowValues = Annotated[
    bool, Option("--show-values", help="Show private values at a failed assertion or trap.")
]
TlsAuthority = Annotated[Path | None, Option(help="The cluster's certificate authority.")]
TlsCertificate = Annotated[Path | None, Option(help="This client's certificate.")]
TlsKey = Annotated[Path | None, Option(help="This client's private key.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
