"""The checks, challenges and masks of shuffles and products."""

from collections.abc import Iterator

from mutants import Mutant, mutant
from mutants.protocol import HIDING, MALFORMED, REFERENCE, changed

FALSE = "tests/soundness/test_shuffles_and_products.py"
MASKS = "tests/soundness/test_mask_products.py"
STRONGEST = f"{REFERENCE}[relations at 128 bits]"
COVERED = f"{HIDING}::test_the_masks_cover_the_masked_messages_and_the_epsilons"

SHIFTS = "masks.channel.challenges(len(self.bounds) - 1, self.left.count)"
POINT = "masks.channel.challenges(variables, 2 * variables)"
CLAIMS = "masks.channel.batch(len(claims))"
RHO = "masks.channel.batch(masks.products)"
ZEROED = "masks.scale(0, {})"
SIDE, PARITY = "[masks.channel.challenge(2)]", "side, masks.channel.challenge(2)"


def first_for_all(drawn: str) -> str:
    return f"(lambda each: each[[0] * len(each)])({drawn})"


def checks_and_claims() -> Iterator[Mutant]:
    layer = "masks.reduce(summed, exchange, t) ^ product"
    yield changed("no check of any layer", FALSE, "products", layer, ZEROED)
    for count, name in enumerate(["first", "second", "third", "fourth", "fifth", "product's"]):
        new = f"masks.scale(int(len(masks.checks) != {count}), {{}})"
        yield changed(f"no check of the {name} layer", FALSE, "products", layer, new)

    for place, name in enumerate(["the leaves", "a product's A", "a product's B", "a product's C"]):
        kept = f"field.to_array(int(i != {place}) for i in range(len(claims)))"
        new = f"masks.host.multiply({{}}, {kept})"
        yield changed(f"no claim on {name}", FALSE, "wiring", CLAIMS, new)

    tie = "masks.on_masks(first, in_tie)"
    yield changed("no check of w", MASKS, "mask_products", tie, ZEROED)
    yield changed(
        "no check of ε", MASKS, "mask_products", "opened ^ masks.constant(epsilon)", ZEROED
    )


def challenges() -> Iterator[Mutant]:
    for name, tests, module, old, new in [
        ("γ = 0", FALSE, "shuffles", SHIFTS, "{} * 0"),
        ("one γ for all shuffles", FALSE, "shuffles", SHIFTS, first_for_all(SHIFTS)),
        ("only the left side's top", FALSE, "shuffles", SIDE, "[0 * masks.channel.challenge(2)]"),
        ("only a layer's even entries", FALSE, "shuffles", PARITY, "{} * 0"),
        ("only the first product", FALSE, "products", POINT, "{} * 0"),
        ("one coordinate for all products", FALSE, "products", POINT, first_for_all(POINT)),
        ("equal port claims", FALSE, "wiring", CLAIMS, first_for_all(CLAIMS)),
        ("ρ = 1", MASKS, "mask_products", RHO, "{} * 0 ^ field.POWERS_OF_X[0]"),
        ("one ρ for all layers", MASKS, "mask_products", RHO, first_for_all(RHO)),
    ]:
        yield changed(name, tests, module, old, new)


def grinding() -> Iterator[Mutant]:
    """Both sides grind less, so only a verifier that was written apart can tell."""
    for name, module, old, new in [
        ("κ", "wiring", "ports.longest, compared)", "ports.longest)"),
        ("γ", "shuffles", "- 1, self.left.count)", "- 1, 1)"),
        ("the side", "shuffles", SIDE, "[masks.channel.challenge(1)]"),
        ("the parity", "shuffles", PARITY, "side, masks.channel.challenge(1)"),
        ("a layer's rounds", "products", "degree=3", "degree=2"),
        ("the products' point", "products", "2 * variables", "variables"),
    ]:
        yield changed(f"too little grinding for {name}", STRONGEST, module, old, new)


def masks() -> Iterator[Mutant]:
    before = "        p[:] = host.multiply(k, m)"
    for name, change in [
        ("an unmasked top", "masks[0] = 0"),
        ("unmasked left factors", "k[:] = 0"),
        ("unmasked right factors", "m[:] = 0"),
        ("one mask for both factors", "m[:] = k"),
        ("nothing to hide the masks in ε", "u[:] = 0"),
        ("one u for all layers", "u[:] = u[0]"),
    ]:
        yield changed(name, COVERED, "mask_products", before, f"        {change}\n{{}}")


def validation() -> Iterator[Mutant]:
    for name, old, new in [
        ("public relations", "require(in_chips", "require(True"),
        ("relations of two widths", "for span in spans}) <= 1", "for span in spans}) <= 2"),
        ("uneven shuffles", "left == right > 0", "right > 0"),
        ("empty shuffles", "left == right > 0", "left == right"),
        ("narrow products", "len(product.a.offsets) == BYTES", "True"),
        ("uneven products", "for span in product}) == 1", "for span in product}) >= 1"),
    ]:
        yield mutant(name, MALFORMED, "binius_py/core/validation.py", old, new)
    for kind in ("shuffles", "products"):
        checked = f"__import__('dataclasses').replace(system, {kind}=()).spans()"
        yield mutant(
            f"{kind} anywhere", MALFORMED, "binius_py/core/validation.py", "system.spans()", checked
        )


def mutants() -> Iterator[Mutant]:
    for group in (checks_and_claims, challenges, grinding, masks, validation):
        yield from group()
