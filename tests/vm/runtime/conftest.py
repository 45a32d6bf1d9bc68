import shutil
import subprocess
from pathlib import Path

import pytest

from binius_py.vm.compiling import build


@pytest.fixture(params=["qemu"])
def run(request, tmp_path):
    """Builds a file of this folder, or else the text, and gives what it writes."""
    if request.param == "qemu" and not shutil.which("qemu-riscv32"):
        pytest.skip("qemu-user is not installed")

    def built_and_run(source, given=b""):
        path = Path(__file__).with_name(source) if source.endswith(".c") else tmp_path / "main.c"
        if not source.endswith(".c"):
            path.write_text(source)
        program = tmp_path / "program.elf"
        program.write_bytes(build([path]))
        program.chmod(0o700)
        command = ["qemu-riscv32", program]
        return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout

    return built_and_run
