"""Large uploads. One thread copies into pinned memory at a tenth of the bus's speed, so several do.

Each chunk crosses the bus as soon as it is staged.
"""

import ctypes
from concurrent.futures import ThreadPoolExecutor, wait

from binius_py.core.quotas import cpu_count
from binius_py.gpu.runtime import driver

THREADS = 8
CHUNK_BYTES = 4 << 20
WINDOW_BYTES = 64 << 20
"""The most pinned memory that one upload holds."""

_pool = ThreadPoolExecutor(min(THREADS, cpu_count()), thread_name_prefix="binius-upload")


def send(target: int, source: int, size: int, pinned: int) -> None:
    """Copies between addresses through min(size, WINDOW_BYTES) pinned bytes, and waits."""
    for start in range(0, size, WINDOW_BYTES):
        window = min(WINDOW_BYTES, size - start)
        chunks = [(at, min(CHUNK_BYTES, window - at)) for at in range(0, window, CHUNK_BYTES)]
        staged = [
            _pool.submit(ctypes.memmove, pinned + at, source + start + at, count)
            for at, count in chunks
        ]
        try:
            for (at, count), future in zip(chunks, staged, strict=True):
                future.result()
                driver.call(
                    "cuMemcpyAsync", target + start + at, pinned + at, count, driver.stream()
                )
        finally:
            # Even after Ctrl-C, no thread may be left with an address that the caller then frees.
            wait(staged)
            driver.synchronize()
