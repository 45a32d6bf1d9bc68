"""Chains whose segments check nothing, so that a prover can state any joints."""

from dataclasses import replace
from functools import cache
from typing import Annotated

import numpy as np

import binius_py as bn
from binius_py.api.verifying import statement_bytes, system_for
from binius_py.files.aggregate import Aggregate
from binius_py.files.tree import Group, Kind, readings_beneath
from binius_py.recursion.children import Child
from binius_py.recursion.tree import prove_tree

ZERO, J, K = bytes(32), b"j" * 32, b"k" * 32


@bn.circuit
def segment(ends: bn.Private[Annotated[bn.u8, None, 32]], x: bn.Private[bn.u8], segments: int):
    """With no segments, it is no chain's."""
    return {"before": x, **({"chain ends": ends} if segments else {}), "after": bn.u16(2)}


@cache
def pair(*ends, x=0, segments=2, security=100):
    inputs = {"ends": np.frombuffer(b"".join(ends), np.uint8).reshape(-1, 32), "x": x}
    return bn.prove(segment, {**inputs, "segments": segments}, security=security, backend="cpu")


def whole(x=0, ends=2, **options):
    statement, _ = pair(*[ZERO] * ends, x=x, **options)
    return replace(statement, outputs={n: statement.outputs[n] for n in ("before", "after")})


def key_of(statement):
    return bn.VerifyingKey(*system_for(segment, statement))


def forged(pairs, joints):
    """The key and the bytes of a true aggregate of these leaves, with any joints."""
    kinds = {each.fingerprint: Kind(key_of(each)) for each, _ in pairs}
    leaves = [
        Child.of(kind, statement_bytes(each, kind.key.system), proof)
        for each, proof in pairs
        for kind in [kinds[each.fingerprint]]
    ]
    top, made = prove_tree(leaves, False, None, {"backend": "cpu"})
    return bn.AggregateKey(top), made.to_bytes() + b"".join(joints)


@cache
def run(x=0, joint=J, security=100):
    options = {"x": x, "security": security}
    return forged([pair(ZERO, joint, **options), pair(joint, ZERO, **options)], [joint])


@cache
def mixed():
    """The key, statements and bytes of two chains on either side of a plain proof."""
    pairs = [(whole(), run()[1]), pair(ZERO, ZERO, segments=0), (whole(1), run(1, K)[1])]
    statements, combined = [each for each, _ in pairs], bn.aggregate(segment, pairs, backend="cpu")
    return bn.aggregate_key(segment, statements, combined), statements, combined


@bn.circuit
def idle(shown: bn.Public[Annotated[bn.u8, None]]):
    return {}


def key_over(*statements):
    """With a node that checks nothing, at 100 bits, over one leaf for each."""
    levels = run()[0].top.groups[0].levels
    groups = tuple(Group(Kind(key_of(each)), 1, levels) for each in statements)
    readings = readings_beneath(groups)
    size = 32 + 16 * (max(each.variables for each in readings) + len(readings))
    return bn.AggregateKey(Kind(bn.VerifyingKey.of(idle, {"shown": (size,)}), groups))


def under_an_idle_node(security):
    """The key, statement and proof of a chain that is true but for its node."""
    statement, found = whole(security=security), Aggregate.from_bytes(run(security=security)[1])
    key = key_over(statement, statement)
    proof = bn.prove(idle, {"shown": found.statement}, backend="cpu")[1]
    return key, statement, found._replace(outline=key.top.outline, proof=proof).to_bytes()


BROKEN_KEYS = {
    "too few leaves": (lambda: key_over(*[whole(segments=3)] * 2), "another number"),
    "too many leaves": (lambda: key_over(*[whole()] * 3), "another number"),
    "two kinds": (lambda: key_over(whole(), whole(segments=0)), "another number"),
    "one segment": (lambda: key_over(whole(segments=1)), "from 2 to"),
    "4,097 segments": (lambda: key_over(whole(segments=4097)), "from 2 to"),
    "three ends": (lambda: key_over(*[whole(ends=3)] * 2), "not two hashes"),
}

# What to make of the two joints of `mixed`.
FALSE_JOINTS = {
    "none": b"",
    "one": J,
    "swapped": K + J,
    "the same": J + J,
    "one more": J + K + K,
    "a byte more": J + K + b"\0",
}
