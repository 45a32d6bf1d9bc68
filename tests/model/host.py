"""The operations that only the host has."""

import itertools

import numpy as np

from tests.model import field
from tests.model.backend import ModelBackend, bits
from tests.model.field import array, ints, total


class ModelHost(ModelBackend):
    def empty(self, *shape):
        return np.empty((*shape, 2), np.uint64)

    def outer(self, a, b):
        return self.multiply(a[:, None], b)

    def combine(self, matrix, vector):
        return self.dot(matrix.swapaxes(0, 1), vector)

    def add_at(self, target, places, values):
        np.bitwise_xor.at(target, places, values)

    def map_bits(self, images, elements):
        return array(total(itertools.compress(ints(images), bits(y))) for y in ints(elements))

    def monomials_at(self, bases, point):
        return self.monomial_sums(bases, array(field.eq(point)))

    def monomial_sums(self, bases, values):
        tables = (field.monomials(ints(column)) for column in bases.swapaxes(0, 1))
        return array(field.dot(table[: len(values)], ints(values)) for table in tables)

    def distinct(self, draws, mask):
        return np.unique(np.frombuffer(draws, "<u4").astype(np.int64) & mask, return_inverse=True)

    def pull_back(self, chip, columns, a_bits, b_bits, record, assertions, out):
        out[:], constant = super().pull_back(chip, columns, a_bits, b_bits, record, assertions)
        return constant
