"""The folder that `--each` fills. It keeps a list of the files that it has written, by name and
hash, so that it can take back a stale proof and never deletes anyone else's file.
"""

import hashlib
import logging
import re
from collections.abc import Collection
from pathlib import Path

from binius_py.cli.files import Files, statement_path
from binius_py.core.errors import InputError

LEDGER = ".binius-each"

_PROOF_OR_STATEMENT = re.compile(r"([0-9]{6,})\.(proof|statement\.json)")


class ProofFolder:
    def __init__(self, path: Path, files: Files) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(f"cannot write in {path}: it is not a directory")
        self.path, self._files, self._ledger = path, files, path / LEDGER
        self._written = set(self._ledger.read_bytes().split()) if self._ledger.exists() else set()

    def proof_path(self, line: int) -> Path:
        return self.path / f"{line:06}.proof"

    def write(self, line: int, statement: bytes, proof: bytes) -> None:
        """The list comes first, so that an interrupted run leaves no file that it lacks."""
        path = self.proof_path(line)
        contents = {statement_path(path): statement, path: proof}
        entries = [_entry(*item) for item in contents.items()]
        self.path.mkdir(parents=True, exist_ok=True)
        self._files.check_outputs([self._ledger, *contents])
        with self._ledger.open("ab") as ledger:
            ledger.write(b"\n".join([b"", *entries]))
        self._written.update(entries)
        self._files.write(contents)

    def remove(self, line: int) -> None:
        for path in (self.proof_path(line), statement_path(self.proof_path(line))):
            if not path.is_file():
                continue
            if _entry(path, path.read_bytes()) in self._written and not self._files.was_read(path):
                path.unlink()
            else:
                logging.getLogger("binius_py").warning(
                    "%s proves none of these jobs, and stays: it is an input, or --each has no "
                    "record of writing it",
                    path,
                )

    def lines(self) -> set[int]:
        """Those that have a proof or a statement here."""
        names = (_PROOF_OR_STATEMENT.fullmatch(path.name) for path in self.path.glob("*"))
        return {int(name[1]) for name in names if name}

    def remove_all_but(self, lines: Collection[int]) -> None:
        for line in sorted(self.lines().difference(lines)):
            self.remove(line)


def _entry(path: Path, data: bytes) -> bytes:
    return f"{path.name}:{hashlib.sha256(data).hexdigest()}".encode()
