"""Turns Python functions into machine code for the vector form in use, and keeps it on disk.

Code is written at three levels:

- A `kernel` is called from Python, and numba compiles it. Its annotations are its one signature.
- A `helper` is called from kernels and helpers. numba compiles it, and LLVM inlines it.
- An `unrolled` function runs in Python while its caller compiles, and leaves straight-line code.
  It may use lists and any other Python. This is by far the quickest level to compile.

Compiled code has 64-bit integers, vectors, pointers and tuples. It cannot allocate or raise, and
checks no bounds. numba is imported only when something is missing from the cache.
"""

from binius_py.cpu.runtime.jit.decorators import brief_kernel, helper, kernel, unrolled

__all__ = ["brief_kernel", "helper", "kernel", "unrolled"]
