import numpy as np
import pytest

from binius_py.gpu.runtime import memory, staging


@pytest.mark.gpu
@pytest.mark.parametrize("size", [2 * staging.CHUNK_BYTES + 1, staging.WINDOW_BYTES + 12345])
def test_large_uploads_arrive_whole_though_the_source_then_changes(size):
    data = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    source = data.copy()
    uploaded = memory.upload(source)
    source[:] = 0
    assert np.array_equal(memory.download(uploaded), data)
