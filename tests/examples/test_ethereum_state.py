import json
import runpy
from pathlib import Path

import pytest
import rlp
from eth_hash.auto import keccak
from trie import HexaryTrie

import binius_py as bn

EXAMPLES = Path(__file__).parents[2] / "examples"
example = runpy.run_path(str(EXAMPLES / "ethereum_state.py"))
SALT, DEPTH = bytes(32), 5


def address(number):
    return keccak(b"account %d" % number)[:20]


def word(number):
    return number.to_bytes(32, "big")


class State:
    """Account i has i ether, and account 7 has storage. It answers as a node does."""

    def __init__(self):
        self.accounts, self.slots = HexaryTrie({}), HexaryTrie({})
        self.values = {0: 1, 1: 2**256 - 1, 2: 1000, 3: 127, 4: 128}
        for slot, value in self.values.items():
            self.slots[keccak(word(slot))] = rlp.encode(value)
        for i in range(60):
            account = [1, i * 10**18, self.storage(i).root_hash, keccak(b"")]
            self.accounts[keccak(address(i))] = rlp.encode(account)
        self.root = self.accounts.root_hash

    def storage(self, i):
        return self.slots if i == 7 else HexaryTrie({})

    def answer(self, i, slot=2):
        def proof(trie, key):
            return ["0x" + rlp.encode(node).hex() for node in trie.get_proof(keccak(key))]

        entry = {"key": hex(slot), "value": hex(self.values.get(slot, 0) * (i == 7))}
        result = {
            "address": "0x" + address(i).hex(),
            "accountProof": proof(self.accounts, address(i)),
            "balance": hex(i * 10**18 * (i < 60)),
            "codeHash": "0x" + keccak(b"").hex(),
            "nonce": hex(i < 60),
            "storageHash": "0x" + self.storage(i).root_hash.hex(),
            "storageProof": [entry | {"proof": proof(self.storage(i), word(slot))}],
        }
        return {"jsonrpc": "2.0", "id": 1, "result": result}


STATE = State()
ROOT = "--root", "0x" + STATE.root.hex()


def run(answer, slot=None, **changes):
    inputs, value = example["read_answer"](answer, slot, DEPTH)
    inputs |= {"root": STATE.root, "least": word(value), "most": word(value), "salt": SALT}
    return bn.run(example["balance" if slot is None else "storage"], inputs | changes)


def command(monkeypatch, *arguments):
    monkeypatch.setattr("sys.argv", ["ethereum_state", *map(str, arguments), *ROOT])
    example["main"]()


def test_the_commands_prove_and_verify_the_samples_slot(
    backend_name, tmp_path, monkeypatch, capsys
):
    sample, claim = EXAMPLES / "inputs/ethereum_state.json", ["--slot", 2, "--at-least", 900]
    assert json.loads(sample.read_bytes()) == STATE.answer(7)
    monkeypatch.chdir(tmp_path)
    command(monkeypatch, "prove", sample, *claim, "--depth", DEPTH, "--backend", backend_name)
    command(monkeypatch, "verify", "state", *claim)
    assert "a hidden address has at least 900 in slot 0x2." in capsys.readouterr().out
    for other in (["--slot", 3, "--at-least", 900], ["--slot", 2, "--exactly", 900]):
        with pytest.raises(bn.InvalidProof):
            command(monkeypatch, "verify", "state", *other)


def test_accounts_are_found_or_shown_to_be_absent():
    for i in range(50, 70):
        outputs = run(STATE.answer(i))
        assert outputs["present"] == (i < 60)
        assert outputs["commitment"].tobytes() == keccak(SALT + address(i))


def test_slots_are_found_or_shown_to_be_absent():
    for i, slot in [*((7, slot) for slot in range(8)), (8, 2), (60, 2)]:
        assert run(STATE.answer(i, slot), slot)["present"] == (i == 7 and slot < 5)


def test_a_false_claim_about_a_true_answer_is_unsatisfiable():
    ether, answer = 10**18, STATE.answer(7)
    for slot, changes, cause in (
        (None, {"least": word(7 * ether + 1), "most": word(2**255)}, "claimed value"),
        (None, {"least": word(0), "most": word(7 * ether - 1)}, "claimed value"),
        (None, {"address": address(8)}, "not under this root"),
        (None, {"root": STATE.slots.root_hash}, "not under this root"),
        (2, {"least": word(0), "most": word(0)}, "claimed value"),
    ):
        with pytest.raises(bn.Unsatisfied, match=cause):
            run(answer, slot, **changes)
    borrowed = STATE.answer(8)
    borrowed["result"]["storageProof"] = answer["result"]["storageProof"]
    with pytest.raises(bn.Unsatisfied, match="claimed value"):
        run(borrowed, 2)


def test_a_statement_shows_no_path_and_holds_only_for_its_claim():
    answers = {len(STATE.answer(i)["result"]["accountProof"]): i for i in range(1, 60)}
    proved = []
    for i in (answers[min(answers)], answers[max(answers)]):
        inputs, _ = example["read_answer"](STATE.answer(i), None, DEPTH)
        proved.append(example["prove"](inputs, STATE.root, 1, 2**255, SALT))
    assert len(answers) > 1
    first, second = (json.loads(statement.to_json()) for statement, _ in proved)
    assert first.pop("outputs") != second.pop("outputs") and first == second
    example["verify"](*proved[0], STATE.root, 1, 2**255)
    for claim in ((bytes(32), 1, 2**255), (STATE.root, 2, 2**255)):
        with pytest.raises(bn.InvalidProof):
            example["verify"](*proved[0], *claim)


def changed(**fields):
    return json.dumps(STATE.answer(7)["result"] | fields)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("{", "not JSON"),
        ("[]", "address is missing"),
        ('{"error": {"message": "missing trie node"}}', "missing trie node"),
        (changed(address="0x12"), "address must have 20 bytes"),
        (changed(accountProof=None), "accountProof is missing"),
        (changed(accountProof=["0xzz"]), "not bytes in hexadecimal"),
        (changed(accountProof=["0x80"] * 17), "more than 16 nodes"),
        (changed(accountProof=["00" * 533]), "more than 532 bytes"),
        (changed(storageProof=[]), "no proof of slot 0x2"),
    ],
    ids=range(9),
)
def test_a_malformed_answer_gets_its_cause(text, cause, tmp_path, monkeypatch):
    (tmp_path / "answer.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        command(monkeypatch, "prove", tmp_path / "answer.json", "--slot", 2)
