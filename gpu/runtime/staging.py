"""Large uploads. One thread copies into pinned memory at a tenth of the bus's speed, so several do.

Each has a slot of its own, and fills it while the others' chunks cross the bus.
"""

import contextlib
import ctypes
from collections import deque
from concurrent.futures import ThreadPoolExecutor, wait

from binius_py.core.quotas import cpu_count
from binius_py.gpu.runtime import driver

THREADS = 12
CHUNK_BYTES = 4 << 20
WINDOW_BYTES = THREADS * CHUNK_BYTES
"""The pinned memory that one upload holds."""

_pool = ThreadPoolExecutor(min(THREADS, cpu_count()), thread_name_prefix="binius-upload")


def send(target: int, source: int, size: int, pinned: int) -> None:
    """Copies between addresses through min(size, WINDOW_BYTES) pinned bytes, and waits."""
    pending = deque(range(0, size, CHUNK_BYTES))

    def carry(slot: int) -> None:
        with contextlib.suppress(IndexError):
            while True:
                at = pending.popleft()
                count = min(CHUNK_BYTES, size - at)
                ctypes.memmove(slot, source + at, count)
                driver.call("cuMemcpyAsync", target + at, slot, count, driver.stream())
                driver.synchronize()

    driver.synchronize()  # the threads have streams of their own, and the target may be in use
    carriers = []
    try:
        for slot in range(min(THREADS, len(pending))):
            carriers.append(_pool.submit(carry, pinned + slot * CHUNK_BYTES))
        for each in carriers:
            each.result()
    finally:
        # Even after Ctrl-C, no thread may be left with an address that the caller then frees.
        pending.clear()
        wait(carriers)
