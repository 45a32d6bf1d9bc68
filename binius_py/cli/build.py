"""`binius build`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from binius_py.cli import console, options
from binius_py.cli.files import Files
from binius_py.core.errors import InputError


def build(
    sources: Annotated[
        list[Path], Argument(metavar="SOURCE...", help="C files, or assembly in .s or .S.")
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The ELF file. [default: named after the first source]"),
    ] = None,
    include: Annotated[
        list[Path] | None, Option("--include", "-I", help="A folder of headers.")
    ] = None,
    define: Annotated[
        list[str] | None, Option("--define", "-D", metavar="NAME[=VALUE]", help="A macro.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Compile C into a RISC-V program, which the other commands take as a circuit."""
    with console.command(as_json):
        from binius_py.vm import compiling, elf

        files, path = Files(), output or Path(f"{sources[0].stem}.elf")
        for source in sources:
            files.protect(source)
        if path.suffix in (*compiling.SUFFIXES, ".h"):
            raise InputError(f"{path} is named as source code, so it cannot be the output")
        files.check_outputs([path])
        with console.progress("compiling"):
            data = compiling.build(sources, include=include or (), define=define or ())
        segments = elf.load(data).segments
        code = sum(len(segment.data) for segment in segments if segment.executable)
        loaded = sum(len(segment.data) for segment in segments if not segment.executable)
        files.write({path: data}, executable=True)
        document = {"program_file": str(path), "instructions": code // 4, "data_bytes": loaded}
        wrote = f"wrote {path} ({code // 4:,} instructions and {loaded:,} bytes of data)"
        console.report(as_json, document, [wrote])
