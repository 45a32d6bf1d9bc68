import shutil
import subprocess
from pathlib import Path

import pytest

import binius_py as bn
from binius_py.vm import Program, build


@pytest.fixture(params=["machine", "qemu"])
def run(request, tmp_path):
    """Builds a file of this folder, or else the text, and gives what it writes."""
    if request.param == "qemu" and not shutil.which("qemu-riscv32"):
        pytest.skip("qemu-user is not installed")

    def built_and_run(source, given=b""):
        path = Path(__file__).with_name(source) if source.endswith(".c") else tmp_path / "main.c"
        if not source.endswith(".c"):
            path.write_text(source)
        if request.param == "machine":
            return bn.run(Program(build([path])), {"input": given})["output"].tobytes()
        program = tmp_path / "program.elf"
        program.write_bytes(build([path]))
        program.chmod(0o700)
        command = ["qemu-riscv32", program]
        return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout

    return built_and_run
