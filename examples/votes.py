"""An election with secret voters, whose result anyone can check with one proof.

Each member proves that a vote is from someone on the list. The ballot shows the vote and a
nullifier, which is the same whenever one secret is used in one election, but links to no member.
A collector who knows no secret turns the ballots into one proof. It can leave a ballot out, so each
member should look for their own nullifier in what is published. It cannot add or change a vote.
"""

import argparse
import secrets
from collections import Counter
from typing import Annotated

from blake3 import blake3 as plain_blake3

import binius_py as bn
from binius_py.circuits import blake3, blake3_keyed, merkle_path_root

CHOICES = ("no", "yes", "abstain")

Digest = Annotated[bn.u8, 32]


@bn.circuit(demand=["root", "depth", "election"])
def ballot(
    secret: bn.Private[Digest],
    index: bn.Private[Annotated[bn.u32, ()]],
    siblings: bn.Private[Annotated[bn.u8, None, 32]],
    election: bn.Public[Digest],
    choice: bn.Public[Annotated[bn.u8, ()]],
    depth: int,
):
    if len(siblings) != depth:
        raise bn.CircuitError(f"the path must have {depth} siblings")
    bn.assert_true(choice < len(CHOICES))
    return {
        "root": merkle_path_root(blake3(secret), index, siblings, blake3),
        "nullifier": blake3_keyed(secret, election),
    }


def tree_of(entries: list[bytes]) -> list[list[bytes]]:
    """The public list, from its entries up to its root. An entry is the hash of a member's secret,
    and zeros fill the list to a power of two.
    """
    rows = [entries + [bytes(32)] * ((1 << (len(entries) - 1).bit_length()) - len(entries))]
    while len(row := rows[-1]) > 1:
        rows.append([plain_blake3(row[i] + row[i + 1]).digest() for i in range(0, len(row), 2)])
    return rows


def notice_of(tree: list[list[bytes]], question: str) -> dict:
    """What everyone agrees on beforehand. No two elections may have the same question."""
    election = plain_blake3(question.encode()).digest()
    return {"root": tree[-1][0], "depth": len(tree) - 1, "election": election}


def vote(secret: bytes, index: int, tree: list, notice: dict, choice: str, backend: str = "auto"):
    """A member's side."""
    siblings = [row[index >> height ^ 1] for height, row in enumerate(tree[:-1])]
    inputs = {"secret": secret, "index": index, "siblings": siblings, "depth": notice["depth"]}
    inputs |= {"election": notice["election"], "choice": CHOICES.index(choice)}
    return bn.prove(ballot, inputs, backend=backend)


def collect(ballots: list, notice: dict, backend: str = "auto") -> tuple[str, bytes]:
    """The collector's side. One bad ballot would spoil the result, so it keeps only each member's
    first valid one. It sorts them, since the order of their arrival could give a voter away.
    """
    kept: dict[bytes, tuple[bn.Statement, bytes]] = {}
    for statement, proof in ballots:
        try:
            bn.verify(ballot, statement, proof, expect=notice)
        except bn.InvalidProof as error:
            print(f"A ballot is left out: {error}")
        else:
            kept.setdefault(nullifier_of(statement), (statement, proof))
    pairs = [kept[nullifier] for nullifier in sorted(kept)]
    combined = bn.aggregate(ballot, pairs, small=True, backend=backend)
    return bn.statements_to_json(statement for statement, _ in pairs), combined


def tally(published: str, combined: bytes, notice: dict) -> Counter[str]:
    """Anyone's side. It does not trust the collector, who could aggregate one ballot twice."""
    statements = bn.statements_from_json(published)
    bn.verify_aggregate(ballot, statements, combined, expect=notice)
    if len(set(map(nullifier_of, statements))) < len(statements):
        raise bn.InvalidProof("a member has voted twice")
    return Counter(CHOICES[int(statement.public["choice"])] for statement in statements)


def nullifier_of(statement: bn.Statement) -> bytes:
    return statement.outputs["nullifier"].tobytes()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=100)
    parser.add_argument("--backend", default="auto")
    options = parser.parse_args()
    if options.members < 2:
        parser.error("an election needs at least two members")

    members = [secrets.token_bytes(32) for _ in range(options.members)]
    tree = tree_of([plain_blake3(secret).digest() for secret in members])
    notice = notice_of(tree, "Shall we buy a new roof this year?")
    ballots = [
        vote(secret, index, tree, notice, secrets.choice(CHOICES), options.backend)
        for index, secret in enumerate(members)
    ]
    published, combined = collect(ballots, notice, options.backend)

    counts = tally(published, combined, notice)
    print(f"{counts.total():,} members voted:", ", ".join(f"{counts[c]:,} {c}" for c in CHOICES))
    separate = sum(len(proof) for _, proof in ballots)
    print(f"Their proofs have {separate:,} bytes, and the aggregate has {len(combined):,}.")
