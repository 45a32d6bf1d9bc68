"""`binius circuits` and `binius info`."""

import inspect
from typing import TYPE_CHECKING, Any

from binius_py.cli import console, options

if TYPE_CHECKING:
    from binius_py.frontend import Circuit

_DEMANDED = "  (the verifier must give it)"


def circuits(as_json: options.Json = False) -> None:
    """List the built-in circuits and their inputs."""
    with console.command(as_json):
        from binius_py.circuits.builtins import BUILTINS

        document = {name: _describe(circuit) for name, circuit in BUILTINS.items()}
        lines = []
        for name, entry in document.items():
            lines.append(f"{name}: {entry['summary']}")
            for p in entry["inputs"]:
                demanded = _DEMANDED * p["demanded"]
                lines.append(f"  {p['kind']:8}  {p['name']}: {p['type']}{demanded}")
            for output in entry["demanded_outputs"]:
                lines.append(f"  output    {output}{_DEMANDED}")
        console.report(as_json, document, lines)


def _describe(circuit: "Circuit") -> dict[str, Any]:
    from binius_py.cli.claims import type_name

    inputs = [
        {
            "name": p.name,
            "kind": p.kind,
            "type": "int" if p.kind == "constant" else type_name(p.word, p.shape or ()),
            "demanded": p.name in circuit.demands,
        }
        for p in circuit.parameters
    ]
    summary = (inspect.getdoc(circuit) or "").partition("\n\n")[0].replace("\n", " ")
    outputs = [name for name in circuit.demands if all(name != p["name"] for p in inputs)]
    return {"summary": summary, "inputs": inputs, "demanded_outputs": outputs}


def info(as_json: options.Json = False) -> None:
    """Show which forms of the kernels this machine uses, and what would make it faster."""
    with console.command(as_json):
        from binius_py.backends import describe_backends

        document = describe_backends()
        lines = [
            f"{part} {name:9} {value}"
            for part, facts in document.items()
            for name, value in facts.items()
        ]
        console.report(as_json, document, lines)
