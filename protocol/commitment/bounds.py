"""The soundness errors of a level. Only proved bounds are used, in the unique-decoding regime."""

from fractions import Fraction

from binius_py.protocol.commitment.levels import Level


def miss_probability(level: Level) -> Fraction:
    """That one query fails to notice a word outside the unique-decoding radius."""
    length = 1 << level.log_length
    return Fraction(length - (length - level.dimension) // 2, length)


def query_error(level: Level) -> Fraction:
    return miss_probability(level) ** level.queries / (1 << level.grinding)


def fold_error(level: Level) -> int:
    """For one folded variable of the level's lanes, or for β, in units of 2^-128."""
    return 1 << level.log_length
