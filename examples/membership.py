"""Prove that you are in a list of 2^20 members without saying which, once for each topic.

A member's entry is the hash of their secret. The nullifier is the same whenever one secret is used
on one topic, so a second vote shows; but it links to no entry, and to no other topic.
"""

import argparse
import secrets
from typing import Annotated

from blake3 import blake3 as plain_blake3

import binius_py as bn
from binius_py.circuits import blake3, merkle_path_root

Digest = Annotated[bn.u8, 32]


@bn.circuit(demand=["root", "depth", "topic"])
def member(
    secret: bn.Private[Digest],
    index: bn.Private[Annotated[bn.u32, ()]],
    siblings: bn.Private[Annotated[bn.u8, None, 32]],
    topic: bn.Public[Digest],
    depth: int,
):
    if len(siblings) != depth:
        raise bn.CircuitError(f"the path must have {depth} siblings")
    return {
        "root": merkle_path_root(blake3(secret), index, siblings, blake3),
        "nullifier": blake3(bn.concatenate([b"nullifier", secret, topic])),
    }


def root_and_path(nodes, index):
    siblings = []
    while len(nodes) > 1:
        siblings.append(nodes[index ^ 1])
        nodes = [plain_blake3(nodes[i] + nodes[i + 1]).digest() for i in range(0, len(nodes), 2)]
        index //= 2
    return nodes[0], siblings


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=20)
    parser.add_argument("--backend", default="auto")
    options = parser.parse_args()

    entries = [secrets.token_bytes(32) for _ in range(2**options.depth)]
    secret, index = secrets.token_bytes(32), secrets.randbelow(len(entries))
    entries[index] = plain_blake3(secret).digest()
    root, siblings = root_and_path(entries, index)

    # The vote goes in the context, so that nobody can move the proof to another vote.
    public, vote = {"topic": plain_blake3(b"a new roof?").digest(), "depth": options.depth}, b"yes"
    private = {"secret": secret, "index": index, "siblings": siblings}
    statement, proof = bn.prove(member, public | private, backend=options.backend, context=vote)

    bn.verify(member, statement, proof, expect=public | {"root": root}, context=vote)
    nullifier = bytes(statement.outputs["nullifier"]).hex()
    print(f"One of {len(entries):,} members voted {vote.decode()}, with nullifier {nullifier}.")
    print(f"The proof has {len(proof):,} bytes.")
