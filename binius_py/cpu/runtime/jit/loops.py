"""Loops in the running code, for unrolled functions."""

from collections.abc import Iterator
from contextlib import contextmanager

from binius_py.cpu.runtime.jit.values import Index, Int, builder, i64, integer


@contextmanager
def repeat(stop: Index, step: int = 1) -> Iterator[Int]:
    """Runs the block's code for each index of range(0, stop, step), and at least once."""
    code = builder()
    before, body, after = code.block, code.append_basic_block(), code.append_basic_block()
    code.branch(body)
    code.position_at_end(body)
    index = code.phi(i64)
    yield Int(index)
    following = code.add(index, i64(step))
    index.add_incoming(i64(0), before)
    index.add_incoming(following, code.block)
    code.cbranch(code.icmp_signed("<", following, integer(stop)), body, after)
    code.position_at_end(after)
