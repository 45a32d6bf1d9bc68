from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from binius_py.core import rows
from binius_py.core.validation import validate
from binius_py.frontend.linking import addresses, blocks, grids
from binius_py.frontend.tracing import calls
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.versions import fingerprint
from tests.frontend.linking.arrangements import arrangement
from tests.soundness.compiled import assert_links_enforce_copies

circuits = st.tuples(
    st.integers(0, 2**32), st.sampled_from([1, 12, 35, 64, 120]), st.integers(1, 4)
)


def compiled_with(few, circuit, small, wide):
    """With `few` at its least, small arrays take the paths that are kept for large ones."""
    with (
        mock.patch.object(addresses, "SMALL", small),
        mock.patch.object(calls, "WIDE", wide),
        mock.patch.object(grids, "FEW", few),
        mock.patch.object(blocks, "_LONG", few),
    ):
        circuit, shapes = arrangement(*circuit)
        compiled = circuit.compile(shapes, {})
        return compiled, compiled.system_in(1), compiled.system_in(2), compiled.program


def copied(program):
    """Each byte that is copied, and where from. Constants go by their values."""
    found = []
    for copy in program.copies:
        target, source = (
            np.add.outer(s.rows.listed() * program.buffers[s.buffer].stride, s.offsets).ravel()
            for s in (copy.target, copy.source)
        )
        if copy.source.buffer == 0:
            source = np.frombuffer(program.constants, np.uint8)[source]
        found.append(
            [target + (copy.target.buffer << 40), source + np.int64(copy.source.buffer << 40)]
        )
    pairs = np.concatenate(found, axis=1)
    return pairs[:, pairs[0].argsort()]


@settings(max_examples=60)
@given(circuits, st.sampled_from([2, 4, 16]), st.sampled_from([0, 64]), st.sampled_from([2, 256]))
def test_lattices_link_what_lists_do(circuit, few, small, wide):
    _, listed, _, plain = compiled_with(2**60, circuit, small, wide)
    with mock.patch.object(rows, "CHUNK", 50):
        compiled, first, second, program = compiled_with(few, circuit, small, wide)
    assert np.array_equal(copied(program), copied(plain))
    assert fingerprint(first, Terms(1)) == fingerprint(listed, Terms(1))
    for system in (first, second):
        validate(system)
        assert_links_enforce_copies(compiled, system)
