"""The cases of committing and transforming that only the CPU backend has."""

import itertools

import numpy as np
import pytest
from blake3 import blake3

from binius_py.core.domains import get_field
from binius_py.core.errors import TooLarge
from binius_py.cpu.commit.blake3 import _search, grind
from binius_py.cpu.commit.encoding import commit
from binius_py.cpu.ntt.transforms import CpuTransforms
from binius_py.cpu.runtime import memory, threads
from tests.model.field import random_elements


def test_a_code_too_long_for_short_twiddles_is_refused():
    with pytest.raises(TooLarge, match=r"2\^32"):
        commit(np.broadcast_to(np.uint64(0), (1, 1 << 27, 2)), 6)


def test_grinding_goes_on_past_32_bit_nonces():
    seed, start = bytes(range(32)), (1 << 32) + 64
    nonces = itertools.count(start)
    expected = next(n for n in nonces if blake3(seed + n.to_bytes(8, "little")).digest()[4] == 0)
    assert _search(start, start + (1 << 20), seed, 255 << 32) == expected


def test_threads_that_grind_together_find_the_least_nonce(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 4)
    for seed in (bytes([byte] * 32) for byte in range(20)):
        assert grind(seed, 16) == _search(0, 1 << 24, seed, (1 << 16) - 1)


def test_a_large_target_may_be_unaligned():
    field, source = get_field("ghash128"), random_elements(1, 1, memory.FAR)
    aligned, unaligned = memory.elements(1, memory.FAR), memory.elements(1, memory.FAR + 1)[:, 1:]
    for target in (aligned, unaligned):
        CpuTransforms().forward(field, source, target, 0)
    np.testing.assert_array_equal(unaligned, aligned)
