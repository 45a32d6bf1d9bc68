"""Prove a balance or a storage slot under an Ethereum state root, without showing the address.

    python ethereum_state.py prove answer.json --root 0x7b3d...710e --at-least 1000
    python ethereum_state.py verify state --root 0x7b3d...710e --at-least 1000

It reads a node's answer to `eth_getProof`. The proof shows nothing of the path through the tries,
but anyone who has the state can search it for a rare value. `--at-least` shows only a bound.

The statement has a salted hash of the address, to which other proofs can refer. It does not show
that the prover owns the account. The salt is random unless `--salt` gives one.
"""

import argparse
import json
import sys
from pathlib import Path
from secrets import token_bytes
from typing import Annotated

import binius_py as bn
from binius_py.circuits import Text, keccak256, rlp_item, trie_lookup
from binius_py.circuits.readers.trie import EMPTY_ROOT, LONGEST_NODE

DEPTH = 16  # every proof is filled to this many nodes, so that its own number stays hidden
LARGEST = 2**256 - 1
LONGEST_ACCOUNT = 110
NO_ACCOUNT = b"\xe4\x80\x80\xa0" + EMPTY_ROOT + b"\x80"  # no nonce, balance, storage or code

Word = bn.Public[Annotated[bn.u8, 32]]
Address = bn.Private[Annotated[bn.u8, 20]]
Salt = bn.Private[Annotated[bn.u8, 32]]
Nodes = bn.Private[Annotated[bn.u8, None, LONGEST_NODE]]
Lengths = bn.Private[Annotated[bn.u32, None]]


@bn.circuit(demand=["root", "least", "most"])
def balance(
    root: Word,
    least: Word,
    most: Word,
    address: Address,
    salt: Salt,
    nodes: Nodes,
    lengths: Lengths,
):
    account, present = find_account(root, address, Text(nodes, lengths))
    assert_between(least, rlp_item(account, 1).big_endian(32), most)
    return {"present": present, "commitment": keccak256(bn.concatenate([salt, address]))}


@bn.circuit(demand=["root", "slot", "least", "most"])
def storage(
    root: Word,
    slot: Word,
    least: Word,
    most: Word,
    address: Address,
    salt: Salt,
    nodes: Nodes,
    lengths: Lengths,
    slot_nodes: Nodes,
    slot_lengths: Lengths,
):
    account, _ = find_account(root, address, Text(nodes, lengths))
    storage_root = rlp_item(account, 2).bytes(32).data
    found = trie_lookup(storage_root, keccak256(slot), Text(slot_nodes, slot_lengths), 33)
    assert_between(least, rlp_item(or_else(found, b"\x80")).big_endian(32), most)
    return {"present": found.length != 0, "commitment": keccak256(bn.concatenate([salt, address]))}


def find_account(root, address, nodes):
    found = trie_lookup(root, keccak256(address), nodes, LONGEST_ACCOUNT)
    return or_else(found, NO_ACCOUNT), found.length != 0


def or_else(text, default):
    absent = text.length == 0
    data = bn.where(absent, default.ljust(text.capacity, b"\0"), text.data)
    return Text(data, bn.where(absent, len(default), text.length))


def assert_between(least, value, most):
    value = Text.of(value)  # texts of one length are in the order of big-endian numbers
    bn.assert_true((value >= least) & (value <= most), "the state does not have the claimed value")


def verify(statement, proof, root, least, most, slot=None):
    """The verifier's side. It must take `root` from a block that it trusts."""
    expect = {"root": root, "least": least.to_bytes(32, "big"), "most": most.to_bytes(32, "big")}
    if slot is None:
        bn.verify(balance, statement, proof, expect=expect)
    else:
        bn.verify(storage, statement, proof, expect=expect | {"slot": slot.to_bytes(32, "big")})


def field(parent, name, kind=str):
    if not isinstance(parent, dict) or not isinstance(parent.get(name), kind):
        raise ValueError(f"the answer's {name} is missing, or has the wrong type")
    return parent[name]


def hex_bytes(text, name, size=None):
    try:
        data = bytes.fromhex(text.removeprefix("0x"))
    except (AttributeError, ValueError):
        raise ValueError(f"{name} is not bytes in hexadecimal") from None
    if size not in (None, len(data)):
        raise ValueError(f"{name} must have {size} bytes, and has {len(data)}")
    return data


def quantity(parent, name):
    digits = field(parent, name).removeprefix("0x")
    return int.from_bytes(hex_bytes(digits.zfill(64), name, 32), "big")


def read_nodes(parent, name, depth):
    nodes = [hex_bytes(node, f"a node of {name}") for node in field(parent, name, list)]
    if len(nodes) > depth:
        raise ValueError(f"{name} has more than {depth} nodes; pass a larger --depth")
    if any(len(node) > LONGEST_NODE for node in nodes):
        raise ValueError(f"a node of {name} has more than {LONGEST_NODE} bytes")
    nodes += [b""] * (depth - len(nodes))
    return [node.ljust(LONGEST_NODE, b"\0") for node in nodes], [len(node) for node in nodes]


def read_answer(answer, slot=None, depth=DEPTH):
    """The private inputs, and the value that the answer claims."""
    if isinstance(answer, dict) and answer.get("error"):
        raise ValueError(f"the node answered with an error: {json.dumps(answer['error'])}")
    answer = answer.get("result", answer) if isinstance(answer, dict) else answer
    inputs = {"address": hex_bytes(field(answer, "address"), "address", 20)}
    inputs["nodes"], inputs["lengths"] = read_nodes(answer, "accountProof", depth)
    if slot is None:
        return inputs, quantity(answer, "balance")
    for entry in field(answer, "storageProof", list):
        if quantity(entry, "key") == slot:
            inputs["slot_nodes"], inputs["slot_lengths"] = read_nodes(entry, "proof", depth)
            return inputs | {"slot": slot.to_bytes(32, "big")}, quantity(entry, "value")
    raise ValueError(f"the answer has no proof of slot {slot:#x}")


def prove(inputs, root, least, most, salt, backend="auto"):
    claim = {"least": least.to_bytes(32, "big"), "most": most.to_bytes(32, "big")}
    circuit = storage if "slot" in inputs else balance
    return bn.prove(circuit, inputs | claim | {"root": root, "salt": salt}, backend=backend)


def bounds(value, at_least):
    return (value, value) if at_least is None else (at_least, LARGEST)


def number(text):
    if not 0 <= (value := int(text, 0)) <= LARGEST:
        raise ValueError
    return value


def run_prover(options, statement_file, proof_file):
    try:
        answer = json.loads(options.answer.read_bytes())
    except ValueError as error:
        raise ValueError(f"the answer is not JSON: {error}") from None
    if options.depth < 1:
        raise ValueError("--depth must be 1 or more")
    inputs, value = read_answer(answer, options.slot, options.depth)
    root = hex_bytes(options.root, "--root", 32)
    salt = hex_bytes(options.salt.read_text(), "the salt", 32) if options.salt else token_bytes(32)
    least, most = bounds(value, options.at_least)
    statement, proof = prove(inputs, root, least, most, salt, options.backend)
    statement_file.write_text(statement.to_json())
    proof_file.write_bytes(proof)
    print(f"Wrote {statement_file} and {proof_file} ({len(proof):,} bytes).")


def run_verifier(options, statement_file, proof_file):
    statement = bn.Statement.from_json(statement_file.read_bytes())
    root = hex_bytes(options.root, "--root", 32)
    least, most = bounds(options.exactly, options.at_least)
    verify(statement, proof_file.read_bytes(), root, least, most, options.slot)
    amount = f"{least:,}" if least == most else f"at least {least:,}"
    claim = f"{amount} wei" if options.slot is None else f"{amount} in slot {options.slot:#x}"
    absence = "" if statement.outputs["present"] else ", since the trie has no such entry"
    print(f"Under that root, a hidden address has {claim}{absence}.")
    print(f"Its salted hash is 0x{statement.outputs['commitment'].tobytes().hex()}.")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    sides = parser.add_subparsers(required=True, dest="side")
    prover, verifier = sides.add_parser("prove"), sides.add_parser("verify")
    prover.add_argument("answer", type=Path)
    prover.add_argument("--to", dest="name", default="state", help="the stem of the proof's files")
    prover.add_argument("--at-least", type=number, help="show this bound, not the value")
    prover.add_argument("--salt", type=Path, help="a file with 32 secret bytes in hexadecimal")
    prover.add_argument("--depth", type=int, default=DEPTH, help="the most nodes in a path")
    prover.add_argument("--backend", default="auto")
    verifier.add_argument("name", help="reads NAME.proof and NAME.statement.json")
    claim = verifier.add_mutually_exclusive_group(required=True)
    claim.add_argument("--exactly", type=number)
    claim.add_argument("--at-least", type=number)
    for side in (prover, verifier):
        side.add_argument("--root", required=True, help="the block's stateRoot")
        side.add_argument("--slot", type=number, help="a storage slot, in place of the balance")
    options = parser.parse_args()
    files = (Path(f"{options.name}.{ending}") for ending in ("statement.json", "proof"))
    (run_prover if options.side == "prove" else run_verifier)(options, *files)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, bn.InvalidProof, bn.Unsatisfied) as error:
        sys.exit(f"error: {error}")
