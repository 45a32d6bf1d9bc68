import runpy
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLES / "inputs/slh_dsa", tmp_path, dirs_exist_ok=True)
    shutil.copy(EXAMPLES / "inputs/letter.txt", tmp_path)
    (tmp_path / "other.txt").write_bytes((tmp_path / "letter.txt").read_bytes().upper())
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr("sys.argv", ["slh_dsa_batch", *line.split()])
        runpy.run_path(str(EXAMPLES / "slh_dsa_batch.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_a_proof_stands_for_just_its_signers_and_its_file(command, backend_name):
    command(f"prove letter.txt signer0.pem signer1.pem --backend {backend_name}")
    for signature in Path().glob("*.sig"):
        signature.unlink()
    assert "All 2 keys signed" in command("verify letter.txt signer0.pem signer1.pem")
    with pytest.raises(SystemExit, match="message"):
        command("verify other.txt signer0.pem signer1.pem")
    with pytest.raises(SystemExit, match="keys"):
        command("verify letter.txt signer0.pem signer2.pem")


def test_a_false_claim_cannot_be_proved(command):
    with pytest.raises(SystemExit, match="not valid"):
        command("prove other.txt signer0.pem signer1.pem")
    shutil.copy("signer0.sig", "signer1.sig")
    with pytest.raises(SystemExit, match="not valid"):
        command("prove letter.txt signer0.pem signer1.pem")
    with pytest.raises(SystemExit, match="given twice"):
        command("prove letter.txt signer0.pem signer0.pem")


def test_a_malformed_file_is_named(command):
    with pytest.raises(SystemExit, match=r"signer0\.sig must hold one public key"):
        command("prove letter.txt signer0.sig")
    Path("signer0.sig").write_text(Path("signer0.sig").read_bytes().hex())
    with pytest.raises(SystemExit, match="not a raw signature"):
        command("prove letter.txt signer0.pem")
