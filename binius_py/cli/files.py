"""Reads inputs up to a limit, and writes outputs whole or not at all."""

import contextlib
import os
import secrets
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

from binius_py.core.errors import InputError, TooLarge

STDIN = Path("-")

_CHUNK_BYTES = 1 << 24


class Files:
    """Remembers what one command has read, so that it writes over none of it."""

    def __init__(self) -> None:
        self._read: set[tuple[int, int]] = set()
        self._read_stdin = False

    def protect(self, path: Path) -> None:
        self._protect(path.stat())

    def _protect(self, status: os.stat_result) -> None:
        self._read.add((status.st_dev, status.st_ino))

    def was_read(self, path: Path) -> bool:
        return (path.stat().st_dev, path.stat().st_ino) in self._read

    def read(self, path: Path, limit: int) -> bytes:
        if path != STDIN:
            with path.open("rb") as file:
                self._protect(status := os.fstat(file.fileno()))
                return _read_all(file, str(path), limit, status.st_size)
        if sys.stdin is None:
            raise InputError("standard input is closed")
        if self._read_stdin:
            raise InputError("standard input can give only one value")
        self._read_stdin = True
        with contextlib.suppress(OSError):  # it may be no file
            self._protect(os.fstat(sys.stdin.fileno()))
        return _read_all(sys.stdin.buffer, "standard input", limit, 0)

    def check_outputs(self, paths: Iterable[Path]) -> None:
        """Call it before the work too, so that a bad path is found early."""
        seen = set()
        for path in paths:
            if path == STDIN:
                raise InputError("outputs go to files, not to standard output")
            if (target := _real_path(path)) in seen:
                raise InputError(f"two outputs would both be written to {path}")
            seen.add(target)
            if not target.parent.is_dir():
                raise InputError(f"cannot write {path}: its directory does not exist")
            if not os.access(target.parent, os.W_OK):
                raise InputError(f"cannot write {path}: its directory is read-only")
            if target.exists() or target.is_symlink():
                if not target.is_file():
                    raise InputError(f"cannot write {path}: it is not a regular file")
                if self.was_read(target):
                    raise InputError(f"{path} is an input, so it cannot be an output too")

    def write(self, contents: Mapping[Path, bytes], executable: bool = False) -> None:
        """No file is replaced until all the new ones are complete."""
        self.check_outputs(contents)
        drafts = {}
        try:
            for path, data in contents.items():
                draft = _real_path(path).with_name(f".binius-{secrets.token_hex(8)}.tmp")
                drafts[draft] = _real_path(path)
                try:
                    draft.touch(0o777 if executable else 0o666)
                    draft.write_bytes(data)
                except OSError as error:
                    raise InputError(f"cannot write {path}: {error.strerror}") from None
            for draft, target in drafts.items():
                draft.replace(target)
        finally:
            for draft in filter(Path.exists, drafts):
                draft.unlink()


def _read_all(file: BinaryIO, name: str, limit: int, known_size: int) -> bytes:
    """A pipe's size is unknown, so it is read in pieces, never far past the limit."""
    chunks: list[bytes] = []
    size = 0
    while max(size, known_size) <= limit:
        if not (chunk := file.read(max(known_size - size, _CHUNK_BYTES))):
            return b"".join(chunks)
        chunks.append(chunk)
        size += len(chunk)
    raise TooLarge(f"{name} is past the limit of {limit:,} bytes")


def _real_path(path: Path) -> Path:
    """Before Python 3.13, `Path.resolve` raises RuntimeError at a loop of links."""
    return Path(os.path.realpath(path))


def beside(proof: Path, suffix: str) -> Path:
    return proof.with_name(proof.name.removesuffix(".proof") + suffix)


def statement_path(proof: Path) -> Path:
    return beside(proof, ".statement.json")


def statements_path(aggregate: Path) -> Path:
    return beside(aggregate, ".statements.json")
