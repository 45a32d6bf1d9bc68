"""Prove a balance or a storage slot under an Ethereum state root, without showing the address.

It reads a node's answer to `eth_getProof`. The proof shows nothing of the path through the tries,
but anyone who has the state can search it for a rare value. `--at-least` shows only a bound.

The statement has a salted hash of the address, to which other proofs can refer. It does not show
that the prover owns the account. inputs/ethereum_state.json is an answer from a made-up state.
"""

import argparse
import json
import secrets
import sys
from pathlib import Path
from typing import Annotated

import numpy as np

import binius_py as bn
from binius_py.circuits import Text, keccak256
from binius_py.circuits.readers.rlp import rlp_item
from binius_py.circuits.readers.trie import EMPTY_ROOT, LONGEST_NODE, trie_lookup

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
        raise ValueError(f"the answer has no {kind.__name__} named {name}")
    return parent[name]


def hex_bytes(text, name, size=None):
    try:
        data = bytes.fromhex(text.removeprefix("0x"))
    except (AttributeError, ValueError):
        raise ValueError(f"{name} is not bytes in hexadecimal") from None
    if size not in (None, len(data)):
        raise ValueError(f"{name} has {len(data)} bytes, not {size}")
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


@bn.circuit
def top_hash(node: bn.Private[Annotated[bn.u8, LONGEST_NODE]], length: bn.Private[bn.u32]):
    return {"root": bn.where(length == 0, EMPTY_ROOT, keccak256(node, length))}


def prove(inputs, root, least, most, salt, backend="auto"):
    bounds = {"least": least.to_bytes(32, "big"), "most": most.to_bytes(32, "big")}
    circuit = storage if "slot" in inputs else balance
    return bn.prove(circuit, inputs | bounds | {"root": root, "salt": salt}, backend=backend)


def number(text):
    if not 0 <= (value := int(text, 0)) <= LARGEST:
        raise ValueError
    return value


def main(options):
    try:
        answer = json.loads(options.file.read_bytes())
    except ValueError as error:
        raise ValueError(f"the file is not JSON: {error}") from None
    if options.depth < 1:
        raise ValueError("--depth must be 1 or more")
    inputs, value = read_answer(answer, options.slot, options.depth)
    if options.root is None:
        top = {"node": inputs["nodes"][0], "length": inputs["lengths"][0]}
        root = np.asarray(bn.run(top_hash, top)["root"]).tobytes()
    else:
        root = hex_bytes(options.root, "--root", 32)
    salt = (
        secrets.token_bytes(32) if options.salt is None else hex_bytes(options.salt, "--salt", 32)
    )
    least, most = (value, value) if options.at_least is None else (options.at_least, LARGEST)
    statement, proof = prove(inputs, root, least, most, salt, options.backend)

    verify(statement, proof, root, least, most, options.slot)
    amount = f"{least:,}" if least == most else f"at least {least:,}"
    claim = f"{amount} wei" if options.slot is None else f"{amount} in slot {options.slot:#x}"
    absence = "" if statement.outputs["present"] else ", since the trie has no such entry"
    print(f"Under the state root 0x{root.hex()}, a hidden address has {claim}{absence}.")
    print(f"Its salted hash is 0x{statement.outputs['commitment'].tobytes().hex()}.")
    print(f"The proof has {len(proof):,} bytes.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    sample = Path(__file__).parent / "inputs/ethereum_state.json"
    parser.add_argument("file", nargs="?", type=Path, default=sample)
    parser.add_argument("--root", help="the block's stateRoot; by default, the first node's hash")
    parser.add_argument("--slot", type=number, help="prove this storage slot, not the balance")
    parser.add_argument("--at-least", type=number, help="show this bound, not the value")
    parser.add_argument("--salt", help="32 secret bytes in hexadecimal; by default, random ones")
    parser.add_argument("--depth", type=int, default=DEPTH, help="the most nodes in a path")
    parser.add_argument("--backend", default="auto")
    try:
        main(parser.parse_args())
    except (OSError, ValueError, bn.Unsatisfied) as error:
        sys.exit(f"error: {error}")
