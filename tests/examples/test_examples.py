import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from blake3 import blake3

import binius_py as bn

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "name, arguments, expected",
    [
        ("sudoku", [], "has a solution"),
        ("erasure_code", [], "from share 2 of 4"),
        ("file_digest", ["--backend"], "has a file with digest"),
        ("membership", ["--depth", "5", "--backend"], "One of 32 members"),
        (
            "bitcoin_headers",
            ["--backend"],
            "000000008d9dc510f23c2657fc4f67bea30078cc05a90eb89e84cc475c080805",
        ),
        ("group_statistics", ["--backend"], "Gentoo: 123 birds, mean 5076 g, median 5000 g"),
        ("ethereum_signature", ["--backend"], "0x2c7536e3605d9c16a7a3d7b1898e529396a65c23 signed"),
    ],
)
def test_an_example_runs(name, arguments, expected, backend_name, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [name, *arguments, backend_name])
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    assert expected in capsys.readouterr().out


def load(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def test_a_wrong_sudoku_is_unsatisfiable():
    sudoku, inputs = (
        load("sudoku")["sudoku"],
        json.loads((EXAMPLES / "inputs/sudoku.json").read_text()),
    )
    relabelled = [[digit % 9 + 1 for digit in row] for row in inputs["solution"]]
    with pytest.raises(bn.Unsatisfied, match="clue"):
        bn.run(sudoku, inputs | {"solution": relabelled})
    latin_square = [[(row + column) % 9 + 1 for column in range(9)] for row in range(9)]
    wrapped = [[digit + 16 for digit in row] for row in inputs["solution"]]
    for solution in (latin_square, wrapped):
        with pytest.raises(bn.Unsatisfied, match="lacks a digit"):
            bn.run(sudoku, {"puzzle": [[0] * 9] * 9, "solution": solution})


def test_a_nullifier_depends_on_the_secret_and_the_topic_alone():
    secret, topic = bytes(range(32)), bytes(32)
    inputs = {"secret": secret, "index": 1, "siblings": [bytes(32)], "topic": topic, "depth": 1}
    outputs = bn.run(load("membership")["member"], inputs)
    assert bytes(outputs["nullifier"]) == blake3(b"nullifier" + secret + topic).digest()


def test_the_statistics_of_groups_are_numpys_and_need_large_groups():
    example = load("group_statistics")
    table = example["read_table"]()
    found = bn.run(example["weights"], {"table": table, "salt": bytes(32)})
    groups = [np.sort(table[table[:, 1] == species, 0]) for species in range(3)]
    assert found["total"].tolist() == [group.sum() for group in groups]
    assert found["median"].tolist() == [group[len(group) // 2] for group in groups]
    with pytest.raises(bn.Unsatisfied, match="so small"):
        bn.run(example["weights"], {"table": table[::20], "salt": bytes(32)})


def test_headers_need_their_order_and_their_work():
    chain = load("bitcoin_headers")["chain"]
    headers = list(
        map(bytes.fromhex, (EXAMPLES / "inputs/bitcoin_headers.txt").read_text().split())
    )
    for wrong, reason in (
        ([headers[0], headers[2]], "does not follow"),
        ([headers[0], headers[1][:-1] + b"\0"], "above its target"),
    ):
        with pytest.raises(bn.Unsatisfied, match=reason):
            bn.run(chain, {"headers": wrong, "bits": 0x1D00FFFF, "count": 2})


def test_a_member_cannot_bring_their_own_list():
    member, public = load("membership")["member"], {"topic": bytes(32), "depth": 1}
    proved = bn.prove(member, {"secret": bytes(32), "index": 1, "siblings": [bytes(32)], **public})
    with pytest.raises(bn.InputError, match="depends on 'root'"):
        bn.verify(member, *proved, expect=public)
