"""The checks of a node's circuit, of its folding, and of an aggregate's verifier."""

from collections.abc import Iterator

from mutants import Mutant, mutant, requirements

NODES, FALSE, API = (
    f"tests/recursion/test_{topic}.py"
    for topic in ("lying_nodes", "false_aggregates", "aggregating")
)
OF_AGGREGATES = tuple(
    f"binius_py/{file}.py"
    for file in ("api/aggregates", "files/aggregate", "files/tree", "recursion/keys")
)
BATCH = "channel.batch(len(claimed))"
PROVERS_BATCH = "channel.batch(sum(claim.value.proofs for claim in claims))"


def changed(name: str, test: str, *edits: tuple[str, str, str]) -> Mutant:
    """A node's tests that begin so, or else that file; and edits to modules of `recursion`."""
    tests = (test,) if "/" in test else (f"{NODES}::test_{test}",)
    made = (mutant("", "", f"binius_py/recursion/{module}.py", *edit) for module, *edit in edits)
    return Mutant(f"node: {name}", tests, tuple(each.edits[0] for each in made))


def checks() -> Iterator[Mutant]:
    """An assertion is kept and made true, since tracing refuses a hint that none depends on."""
    sums = "a_false_sum_fails_the_folding_or_else_the_settling"
    for name, test, module, old, new in [
        (
            "any quotient",
            "a_wrong_quotient_that_hides_a_false_product_is_rejected",
            "arithmetic",
            "t * (r ^ 1) ^ r",
            "({}) * 0",
        ),
        (
            "any path",
            "a_committed_leaf_with_its_path_does_not_pass_at_another_position",
            "channel",
            "reached, root.view(u32),",
            "reached, reached,",
        ),
        (
            "a root's first word",
            "all_of_a_root_is_compared",
            "channel",
            "reached, root.view(u32),",
            "reached[..., :7], root.view(u32)[..., :7],",
        ),
        (
            "any nonce",
            "a_nonce_with_one_bit_too_little_work_is_rejected",
            "channel",
            "(1 << bits) - 1",
            "0",
        ),
        (
            "one bit less work",
            "a_nonce_with_one_bit_too_little_work_is_rejected",
            "channel",
            "(1 << bits) - 1",
            "{} >> 1",
        ),
        (
            "no check of a child",
            "each_child_of_a_group_is_checked",
            "channel",
            "wires.assert_zero(value",
            '{} * int("deferred" in failure)',
        ),
        (
            "only a group's first child",
            "each_child_of_a_group_is_checked",
            "wires",
            "bn.assert_eq(words,",
            "bn.assert_eq(bn.field_mul(words, u64([[i == 0, 0] for i in range(words.shape[-2])])),",
        ),
        (
            "no check of the folding",
            sums,
            "folding",
            "last ^ (coefficients * concatenate(weights)).sum()",
            "({}) * 0",
        ),
        (
            "no carried claims",
            "a_false_claim_stays_false_at_every_height_that_carries_it",
            "node",
            "claims += _carried(",
            "_carried(",
        ),
        (
            "no last carried claim",
            "a_false_claim_stays_false_at_every_height_that_carries_it",
            "node",
            "in enumerate(readings)",
            "in enumerate(readings[:-1])",
        ),
        (
            "the first group's carried claims",
            "a_carried_claim_counts_for_each_child",
            "node",
            "if group.kind.groups:",
            "if group.kind.groups and len(states) == 2:",
        ),
        (
            "a folding without the states",
            "the_foldings_challenges_follow_each_childs_last_message",
            "node",
            "append(transcript.state",
            "{} & 0",
        ),
        (
            "a folding without the groups",
            "one_hash_is_no_try_at_the_foldings_of_two_groupings",
            "node",
            "[u8(counts)[None]]",
            "[]",
        ),
        (
            "a folding without the values",
            "two_lies_cannot_be_fitted_to_the_foldings_challenges",
            "folding",
            ", claimed.words.view(u8).ravel()]",
            "]",
        ),
        (
            "a folding at 100 bits",
            "a_folding_that_grinds_for_100_bits_is_rejected_at_128",
            "node",
            "(states), self.security",
            "(states), 100",
        ),
        (
            "children at 100 bits",
            "a_nonce_with_one_bit_too_little_work_is_rejected",
            "node",
            "stop:], key.security",
            "stop:], 100",
        ),
        (
            "the strongest child's security",
            "a_nodes_key_is_the_same_whether_or_not_two_kinds_share_a_system",
            "node",
            "min(group.kind",
            "max(group.kind",
        ),
    ]:
        yield changed(name, test, (module, old, new))

    for name, test, chosen in [
        ("equal claims", "the_same_lie_about_two_children_does_not_cancel", "[0] * len(each)"),
    ]:
        new = f"(lambda each: each[{chosen}])({{}})"
        yield changed(name, test, ("folding", BATCH, new), ("folding", PROVERS_BATCH, new))

    # The claim is noted with a second hint of its value, which the child's checks do not use.
    for name, old, again in [
        (
            "readings",
            "ReadingClaim(value,",
            "lambda *known: reading.at(get_host(), *known), *given",
        ),
        (
            "sums of monomials",
            "TensorSum(value, [coefficients",
            "get_host().sum_monomials, coefficients, bases[:, 0], values",
        ),
        ("mapped sums", "TensorSum(value, [maps", "native, maps, r, values"),
    ]:
        new = old.replace("value", f"self._hint({again})")
        yield changed(f"{name} on trust", "a_lie_in_any_sum_fails", ("arithmetic", old, new))


def verifier() -> Iterator[Mutant]:
    for file in OF_AGGREGATES:
        yield from requirements(file, FALSE, API)
    api, keys = "binius_py/api/aggregates.py", "binius_py/recursion/keys.py"
    for name, tests, file, old, new in [
        ("no settling", FALSE, api, "    settle(top, found.statement)\n", ""),
        ("no proof", FALSE, api, "verify_bytes(top.key.system,", "(top.key.system,"),
        ("no expectations", FALSE, api, "check_expected(circuit,", "(circuit,"),
        ("any outline", FALSE, api, "key.require_fits(found)", "pass"),
        (
            "only the first reading",
            NODES,
            api,
            "in zip(readings, values, strict=True)",
            "in zip(readings[:1], values)",
        ),
        (
            "only the first kind's readings",
            NODES,
            api,
            "in zip(readings, values, strict=True)",
            "in zip(readings[:3], values)",
        ),
        ("any fingerprint", FALSE, api, "system_for(key, statement)[0]", "key.system"),
        ("levels taken on trust", FALSE, keys, "bounds.check(", "("),
        (
            "the leaves' security",
            FALSE,
            "binius_py/files/aggregate.py",
            "min(kind.key.security",
            "max(kind.key.security",
        ),
    ]:
        yield mutant(f"aggregate: {name}", tests, file, old, new)
    for part, kept in [("statements", ":, DIGEST_BYTES:"), ("contexts", ":, :DIGEST_BYTES")]:
        own = "blake3(context).digest()" if part == "statements" else "blake3(statement).digest()"
        edits = (
            (api, "blake3(statement).digest() + blake3(context).digest()", own),
            ("binius_py/recursion/node.py", "else digests)", f"else digests[{kept}])"),
        )
        yield Mutant(
            f"aggregate: a name without the {part}",
            (f"{FALSE}::test_other_statements_fail_by_the_name",),
            edits,
        )


def mutants() -> Iterator[Mutant]:
    yield from checks()
    yield from verifier()
