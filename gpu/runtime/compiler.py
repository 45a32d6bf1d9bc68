"""Compiles CUDA source with NVRTC, through a cache on disk. Needs neither a GPU nor CuPy."""

import ctypes
import logging
import re
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from blake3 import blake3

from binius_py.core import disk_cache
from binius_py.core.errors import BackendUnavailable

INSTALL = "install the extra `gpu`, with `pip install '.[gpu]'` in binius-py's source"
CLMAD_ARCH = 80
CLMAD_VERSION = (13, 3)
SOURCES = Path(__file__).parents[1]

_log = logging.getLogger("binius_py")


class Target(NamedTuple):
    arch: int
    clmad: bool

    @classmethod
    def best(cls, arch: int) -> "Target":
        """Raises BackendUnavailable without NVRTC, whatever the card."""
        return cls(arch, version() >= CLMAD_VERSION and arch >= CLMAD_ARCH)


class CompileError(RuntimeError):
    """NVRTC refused a kernel."""


@cache
def _nvrtc() -> ctypes.CDLL:
    """Loads the wheel's library by its path, since by name an older one may be found first."""
    try:
        files = metadata.files("nvidia-cuda-nvrtc") or []
    except metadata.PackageNotFoundError:
        files = []
    # NVRTC opens its builtins by name, which finds them only if they are already loaded.
    patterns = (
        r"(lib)?nvrtc-builtins(\.so|64_)[\d.]+(dll)?",
        r"(lib)?nvrtc(\.so|64_)[\d._]+(dll)?",
    )
    paths = [str(file.locate()) for p in patterns for file in files if re.fullmatch(p, file.name)]
    try:
        return [ctypes.CDLL(path) for path in paths or ["libnvrtc.so.13"]][-1]
    except OSError as error:
        raise BackendUnavailable(f"the GPU backend needs NVRTC: {INSTALL}") from error


@cache
def version() -> tuple[int, int]:
    major, minor = ctypes.c_int(), ctypes.c_int()
    _nvrtc().nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    return major.value, minor.value


def headers_of(source: str) -> dict[str, str]:
    """The text of each header that the source includes, directly or not."""
    headers: dict[str, str] = {}
    pending = [source]
    while pending:
        for name in re.findall(r'^#include "(.+)"', pending.pop(), re.MULTILINE):
            if name not in headers:
                headers[name] = (SOURCES / name).read_text("utf-8")
                pending.append(headers[name])
    return headers


def compile_source(source: str, target: Target, *flags: str) -> tuple[bytes, str]:
    """The machine code and the compiler's log. `--ptxas-options=-v` adds resource use to that."""
    nvrtc, program, headers = _nvrtc(), ctypes.c_void_p(), headers_of(source)
    options = [f"-arch=sm_{target.arch}", f"-DCLMAD={target.clmad:d}", "-std=c++20", *flags]

    def strings(texts: list[str]) -> ctypes.Array[ctypes.c_char_p]:
        return (ctypes.c_char_p * len(texts))(*(text.encode() for text in texts))

    def output(name: str) -> bytes:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{name}Size")(program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{name}")(program, buffer)
        return buffer.raw

    texts, names = strings([*headers.values()]), strings([*headers])
    nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), source.encode(), b"kernel.cu", len(headers), texts, names
    )
    try:
        status = nvrtc.nvrtcCompileProgram(program, len(options), strings(options))
        log = output("ProgramLog").rstrip(b"\0").decode()
        if status:
            raise CompileError(f"NVRTC failed with status {status}\n{log}")
        return output("CUBIN"), log
    finally:
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))


def machine_code(source: str, target: Target) -> bytes:
    """As `compile_source`, through the cache."""

    def build() -> bytes:
        _log.info("compiling GPU kernels", extra={"compiling": "gpu"})
        return compile_source(source, target)[0]

    key = blake3(repr((source, headers_of(source), target, version())).encode()).hexdigest()
    return disk_cache.cached("gpu", key, build)
