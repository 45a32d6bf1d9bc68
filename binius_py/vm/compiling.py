"""Builds a program from C, with the Clang and the linker that the `ziglang` package holds."""

import importlib.metadata
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from blake3 import blake3

from binius_py.core import disk_cache
from binius_py.core.errors import InputError
from binius_py.core.text import escaped

RUNTIME = Path(__file__).with_name("runtime")
SUFFIXES = (".c", ".s", ".S")

_SECTIONS = ("-ffunction-sections", "-fdata-sections")
_COMPILER = (
    *("clang", "-c", "--target=riscv32-unknown-elf", "-march=rv32im", "-mabi=ilp32", *_SECTIONS),
    *("-O2", "-msmall-data-limit=8", "-nostdinc", "-fno-crash-diagnostics"),
    # There is one thread. An atomic update does not link, where compiler-rt's would never return.
    *("-Xclang=-target-feature", "-Xclang=+forced-atomics", "-D_Thread_local=", "-D__thread="),
    # A date or a folder would make two builds differ.
    *("-Werror=date-time", "-D__FILE__=__FILE_NAME__", "-Wno-builtin-macro-redefined"),
)
_LINKER = ("ld.lld", "--gc-sections", "--relax-gp", "--discard-locals")
# compiler-rt has long division and floating point. Without -fno-builtin, memset would call itself.
_LIBRARY = (
    *("build-lib", "-target", "riscv32-freestanding", "-mcpu=generic_rv32+m+relax", *_SECTIONS),
    *("-OReleaseFast", "-fcompiler-rt", "-fstrip", "-fomit-frame-pointer", "-fno-unwind-tables"),
    *("-cflags", "-O2", "-fno-builtin", "-msmall-data-limit=8", "--"),
)

_log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


def build(
    sources: Iterable[PathLike], *, include: Iterable[PathLike] = (), define: Iterable[str] = ()
) -> bytes:
    """The ELF file of these C or assembly files, with the runtime.

    `include` names folders of headers, and `define` macros, as NAME or NAME=VALUE. What the
    compiler says is logged as warnings, and its first error raises InputError.
    """
    paths = [_source(Path(source)) for source in sources]
    if not paths:
        raise InputError("there is no source file to build")
    zig = _zig()
    headers = [RUNTIME / "include", zig.locate_file("ziglang/lib/include")]
    flags = [*_COMPILER, *(f"-isystem{folder}" for folder in headers)]
    flags += [f"-I{_operand(Path(folder))}" for folder in include]
    flags += [f"-D{_macro(macro)}" for macro in define]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        objects = [f"{number}-{Path(path).stem}.o" for number, path in enumerate(paths, 1)]
        for path, made in zip(paths, objects, strict=True):
            _run([*flags, path, "-o", scratch / made], f"{os.path.normpath(path)} does not compile")
        (scratch / "runtime.a").write_bytes(_runtime(zig.version, scratch))
        linking = [*_LINKER, f"-T{RUNTIME / 'link.ld'}", *objects, "--whole-archive", "runtime.a"]
        _run([*linking, "-o", "program.elf"], "the program does not link", scratch)
        return (scratch / "program.elf").read_bytes()


def _source(path: Path) -> str:
    if path.suffix not in SUFFIXES:
        raise InputError(f"{path} is not C or assembly: its name must end in .c, .s or .S")
    path.open("rb").close()
    return _operand(path)


def _operand(path: Path) -> str:
    """The compiler would take a leading - as an option, and a leading @ as a file of options."""
    return os.path.join(os.curdir, path)


def _macro(text: str) -> str:
    if not text.partition("=")[0].partition("(")[0].isidentifier():
        raise InputError(f"write a macro as NAME or NAME=VALUE, not as {text!r}")
    return text


def _zig() -> importlib.metadata.Distribution:
    try:
        return importlib.metadata.distribution("ziglang")
    except importlib.metadata.PackageNotFoundError:
        raise InputError('building C needs the extra: pip install "binius-py[vm]"') from None


def _runtime(version: str, scratch: Path) -> bytes:
    """An archive, which is built once for each version of the runtime and of the compiler."""
    files = sorted(RUNTIME.rglob("*.[ch]"))
    key = blake3(repr((version, _LIBRARY, [file.read_bytes() for file in files])).encode())

    def archive() -> bytes:
        caches = ["--cache-dir", "cache", "--global-cache-dir", "cache"]
        sources = [str(file) for file in files if file.suffix == ".c"]
        command = [*_LIBRARY, *sources, f"-I{RUNTIME / 'include'}", *caches, "--name", "runtime"]
        _run(command, "the runtime does not compile", scratch)
        return (scratch / "libruntime.a").read_bytes()

    return disk_cache.cached("runtime", key.hexdigest(), archive)


def _run(arguments: Sequence[PathLike], failure: str, folder: Path | None = None) -> None:
    done = subprocess.run(
        [sys.executable, "-P", "-m", "ziglang", *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    lines = [escaped(line) for line in done.stdout.splitlines()]
    for line in lines:
        _log.warning("%s", line)
    if done.returncode:
        reason = next((line for line in lines if "error: " in line), f"status {done.returncode}")
        raise InputError(f"{failure}: {reason.partition('error: ')[2] or reason}")
