"""Prove the mean and the median weight of each species, from a table that stays private.

The table's keeper has published its salted digest. The proof shows that the figures are that
table's, and shows nothing else of it but its number of rows.

inputs/penguins.csv is the Palmer penguins data set, under CC0. Kristen Gorman and the Palmer
Station Long Term Ecological Research program collected it, and Allison Horst, Alison Hill and
Kristen Gorman published it in this form. See Gorman, Williams and Fraser (2014), PLoS ONE 9(3),
e90081.
"""

import argparse
import csv
import hashlib
import secrets
from pathlib import Path
from typing import Annotated

import numpy as np

import binius_py as bn
from binius_py.circuits import sha256

SPECIES = ["Adelie", "Chinstrap", "Gentoo"]
SMALLEST_GROUP = 10


@bn.circuit(demand=["digest"])
def weights(table: bn.Private[Annotated[bn.u16, None, 2]], salt: bn.Private[Annotated[bn.u8, 32]]):
    grams, species = table[:, 0], table[:, 1]
    count = bn.bincount(species, length=len(SPECIES))
    bn.assert_true(count >= SMALLEST_GROUP, "a group is so small that it would show its rows")

    # As one word, a row has its species in the high half. So this sorts by species, then by weight.
    ordered = bn.sort(table.view(bn.u32)[:, 0])
    middle = count.cumsum() - count + (count >> 1)
    return {
        "digest": sha256(bn.concatenate([salt, table.view(bn.u8).ravel()])),
        "count": count,
        "total": bn.bincount(species, grams, length=len(SPECIES)),
        "median": ordered[middle].astype(bn.u16),  # the higher one, if the count is even
    }


def read_table():
    with (Path(__file__).parent / "inputs/penguins.csv").open(newline="") as file:
        weighed = [row for row in csv.DictReader(file) if row["body_mass_g"] != "NA"]
    return np.array(
        [(int(row["body_mass_g"]), SPECIES.index(row["species"])) for row in weighed], "<u2"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    options = parser.parse_args()

    # Without the salt, someone who knew all rows but one could find that one from the digest.
    table, salt = read_table(), secrets.token_bytes(32)
    published = hashlib.sha256(salt + table.tobytes()).digest()
    statement, proof = bn.prove(weights, {"table": table, "salt": salt}, backend=options.backend)

    bn.verify(weights, statement, proof, expect={"digest": published})
    figures = (statement.outputs[name] for name in ("count", "total", "median"))
    for name, count, total, median in zip(SPECIES, *figures, strict=True):
        print(f"{name}: {count} birds, mean {total / count:.0f} g, median {median} g")
    print(f"The proof has {len(proof):,} bytes.")
