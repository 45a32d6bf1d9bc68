"""The checks of a node's circuit, of its folding, and of an aggregate's verifier."""

from collections.abc import Iterator

from mutants import Mutant, mutant, requirements

NODES, FALSE, CALLS = (
    f"tests/recursion/test_{topic}.py"
    for topic in ("lying_nodes", "false_aggregates", "aggregating")
)
CHAINS = "tests/recursion/test_chains.py"
FILES = "tests/recursion/test_malformed_files.py"
OF_AGGREGATES = API, AGGREGATE, TREE, CHAIN, KEYS = tuple(
    f"binius_py/{file}.py"
    for file in ("api/aggregates", "files/aggregate", "files/tree", "files/chain", "recursion/keys")
)

_FIRST_PROOF = "u64([[i == 0, 0] for i in range(words.shape[-2])])"
_FIRST_CLAIM = "any(claim[2] is reading for claim in self.claims) or {}"

# By the test that catches them: a name, a module of `recursion`, and an edit to it. An assertion is
# made true and not removed, since tracing refuses a hint that no assertion depends on.
_OF_NODES = {
    "a_wrong_quotient_that_hides_a_false_product_is_rejected": [
        ("any quotient", "arithmetic", "t * (r ^ 1) ^ r", "({}) * 0"),
    ],
    "a_committed_leaf_with_its_path_does_not_pass_at_another_position": [
        ("any path", "channel", "reached, root.view(u32),", "reached, reached,"),
    ],
    "all_of_a_root_is_compared": [
        ("a short root", "channel", "reached, root.view(u32),", "*(x[..., 1:] for x in ({})),"),
    ],
    "a_nonce_with_one_bit_too_little_work_is_rejected": [
        ("any nonce", "channel", "(1 << bits) - 1", "0"),
        ("one bit less work", "channel", "(1 << bits) - 1", "{} >> 1"),
    ],
    "each_child_of_a_group_is_checked": [
        ("no child's checks", "channel", "wires.assert_zero(value", '{} * ("deferred" in failure)'),
        ("one child's checks", "wires", "eq(words,", f"eq(bn.field_mul(words, {_FIRST_PROOF}),"),
    ],
    "a_false_sum_fails_the_folding_or_else_the_settling": [
        (
            "any folding",
            "folding",
            "last ^ (coefficients * concatenate(weights)).sum()",
            "({}) * 0",
        ),
        ("one claim on a reading", "arithmetic", "self.claims.append(ReadingClaim", _FIRST_CLAIM),
        (
            "any sum of monomials",
            "arithmetic",
            "self.claims.append(TensorSum(value, [c",
            "0 and {}",
        ),
        ("any mapped sum", "arithmetic", "self.claims.append(\n", "0 and {}"),
    ],
    "a_carried_claim_counts_for_each_child": [
        ("no carried claims", "node", "claims += _carried(", "_carried("),
        ("no last carried claim", "node", "in enumerate(readings)", "in enumerate(readings[:-1])"),
        (
            "one group's carried claims",
            "node",
            "if group.kind.groups:",
            "if len(states) == 2 and group.kind.groups:",
        ),
    ],
    "the_foldings_challenges_follow_each_childs_last_message": [
        ("a folding without the states", "node", "append(transcript.state", "{} & 0"),
    ],
    "one_hash_is_no_try_at_the_foldings_of_two_groupings": [
        ("a folding without the groups", "node", "[u8(counts)[None]]", "[]"),
    ],
    "two_lies_cannot_be_fitted_to_the_foldings_challenges": [
        ("a folding without the values", "folding", ", claimed.words.view(u8).ravel()]", "]"),
    ],
    "a_folding_that_grinds_for_100_bits_is_rejected_at_128": [
        ("a folding at 100 bits", "node", "(states), self.security", "(states), 100"),
    ],
    "a_child_that_grinds_for_100_bits_is_rejected_at_128": [
        ("children at 100 bits", "node", "stop:], key.security", "stop:], 100"),
    ],
    "a_nodes_key_is_the_same_whether_or_not_two_kinds_share_a_system": [
        ("the strongest child's security", "node", "min(group.kind", "max(group.kind"),
    ],
}


def nodes() -> Iterator[Mutant]:
    for test, edits in _OF_NODES.items():
        for name, module, old, new in edits:
            file = f"binius_py/recursion/{module}.py"
            yield mutant(f"node: {name}", f"{NODES}::test_{test}", file, old, new)

    test = "tests/recursion/test_node.py::test_each_row_of_a_long_statement_counts"
    for name, old, new in [
        ("long runs", "yield _of_run(", "_of_run("),
        ("short runs", "if not sliced.all():", "if False:"),
        ("a run's first row", ", rows, zeros(", ", zeros(1, width), rows[1:], zeros("),
        ("a run's last row", ", rows, zeros(", ", rows[:-1], zeros(1, width), zeros("),
    ]:
        file = "binius_py/recursion/statements.py"
        yield mutant(f"node: a statement without {name}", test, file, old, new)

    drawn = "len(claimed)", "sum(claim.value.proofs for claim in claims)"
    yield Mutant(
        "node: equal claims",
        (f"{NODES}::test_the_same_lie_about_two_children_does_not_cancel",),
        tuple(
            ("binius_py/recursion/folding.py", f"batch({count})", f"batch({count})[[0] * {count}]")
            for count in drawn
        ),
    )


def verifier() -> Iterator[Mutant]:
    yield from requirements(API, CHAINS, FALSE)
    yield from requirements(KEYS, FALSE, CALLS)
    for file in (AGGREGATE, TREE):
        yield from requirements(file, FILES, CHAINS, FALSE, CALLS)
    settled, readings = (
        f"{NODES}::test_each_value_of_a_node_is_settled",
        "readings, values, strict=True",
    )
    for name, tests, file, old, new in [
        ("no settling", FALSE, API, "    settle(top, found.statement)\n", ""),
        ("no proof", FALSE, API, "verify_bytes(top.key.system,", "(top.key.system,"),
        ("no expectations", FALSE, API, "check_expected(circuit,", "(circuit,"),
        ("only the first reading", settled, API, readings, "readings[:1], values"),
        ("no last reading", settled, API, readings, "readings[:-1], values"),
        ("any fingerprint", FALSE, API, "system_for(own, statement)[0]", "own.system"),
        ("levels taken on trust", FALSE, KEYS, "bounds.check(", "("),
        ("the strongest key's security", FALSE, AGGREGATE, "min(kind.key.sec", "max(kind.key.sec"),
    ]:
        yield mutant(f"aggregate: {name}", tests, file, old, new)

    for name, hashed, half in [
        ("statements", "context", "DIGEST_BYTES:"),
        ("contexts", "statement", ":DIGEST_BYTES"),
    ]:
        both = "blake3(statement).digest() + blake3(context).digest()"
        edits = (
            (API, both, f"blake3({hashed}).digest()"),
            ("binius_py/recursion/node.py", "else digests)", f"else digests[:, {half}])"),
        )
        test = f"{FALSE}::test_other_statements_fail_by_the_name_or_else_by_the_proof"
        yield Mutant(f"aggregate: a name without the {name}", (test,), edits)


def chains() -> Iterator[Mutant]:
    yield from requirements(CHAIN, CHAINS)
    for name, file, old, new in [
        ("a segment verified", "api/expecting", "    require_whole(statement)\n", ""),
        ("a segment aggregated", "recursion/aggregating", "require_whole(each)", "pass"),
        ("segments of any kind", "files/chain", "each.fingerprint == key.fingerprint", "True"),
        ("any number of joints", "files/aggregate", "min(MAX_JOINTS, found", "min(1e9, found"),
    ]:
        yield mutant(f"chain: {name}", CHAINS, f"binius_py/{file}.py", old, new)


def mutants() -> Iterator[Mutant]:
    yield from nodes()
    yield from verifier()
    yield from chains()
