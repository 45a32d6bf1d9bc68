"""Three NTT layers over GF(2^32) as one 256 x 256 bit matrix on tensor cores, against butterflies.

    python benchmarks/ntt_tensor_cores.py

Both kernels apply an 8-point transform to vectors in registers, many times over, so neither waits
for memory. That flatters the tensor cores: all the vectors share one matrix here, which in a real
transform holds for the highest layers only. BINIUS_GPU_FORM=software compares with the butterflies
of a card that has no carry-less multiply. Needs sm_80 or later.
"""

import statistics

import cupy
import numpy as np

from binius_py.core.domains import polynomial_field
from binius_py.gpu.ntt import elements
from binius_py.gpu.ntt.transforms import GpuTransforms
from binius_py.gpu.runtime.modules import Module

VECTORS, ROUNDS, START, THREADS = 1 << 21, 64, 0x9E3779B8, 256

KERNELS = r"""
#include "ntt/elements.cuh"

// A warp owns 16 vectors, as the rows of A. Product m gives each thread two bits of each of its two
// vectors' words, in the layout in which the next round takes them.
KERNEL on_tensor_cores(u32* vectors, const u32* matrix, u32 rounds) {
    const u32 group = threadIdx.x % WARP / 4, member = threadIdx.x % 4;
    u32 b[32][2], a[4];
#pragma unroll
    for (u32 m = 0; m < 32; m++) {
        const u32 output_bit = 32 * (group / 2 + m / 16 * 4) + 2 * (m % 16) + group % 2;
        b[m][0] = matrix[8 * output_bit + member], b[m][1] = matrix[8 * output_bit + 4 + member];
    }
    u32* mine = vectors + thread_index() / WARP * 128 + 8 * group + member;
    a[0] = mine[0], a[1] = mine[64], a[2] = mine[4], a[3] = mine[68];
    for (u32 round = 0; round < rounds; round++) {
        u32 next[4] = {};
#pragma unroll
        for (u32 m = 0; m < 32; m++) {
            u32 d[4];
            asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
                "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %10, %10, %10};"
                : "=r"(d[0]), "=r"(d[1]), "=r"(d[2]), "=r"(d[3])
                : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[m][0]), "r"(b[m][1]), "r"(0));
#pragma unroll
            for (u32 i = 0; i < 4; i++) {
                u32& word = next[m / 16 * 2 + i / 2];
                word = __funnelshift_r(word, d[i], 1);
            }
        }
#pragma unroll
        for (u32 i = 0; i < 4; i++) a[i] = next[i];
    }
    mine[0] = a[0], mine[64] = a[1], mine[4] = a[2], mine[68] = a[3];
}

// A thread owns one vector. The twiddles are a heap, with the highest layer's at 1.
KERNEL with_butterflies(u32* vectors, const u32* twiddles, u32 rounds) {
    Twiddle heap[8];
    u32 x[8];
#pragma unroll
    for (u32 i = 0; i < 8; i++) {
        heap[i] = to_twiddle(twiddles[i]);
        x[i] = vectors[8 * thread_index() + i];
    }
    for (u32 round = 0; round < rounds; round++) {
#pragma unroll
        for (u32 n = 0; n < 24; n++) {
            const u32 j = 2 - n / 8, i = n % 8;
            if (i >> j & 1) continue;
            x[i] = multiply_add(x[i | 1 << j], heap[8 + i >> j + 1], x[i]);
            x[i | 1 << j] ^= x[i];
        }
    }
#pragma unroll
    for (u32 i = 0; i < 8; i++) vectors[8 * thread_index() + i] = x[i];
}
"""
MODULE = Module("".join(f"#define {k} {v}\n" for k, v in elements.defines(32).items()) + KERNELS)


def main() -> None:
    field, ops = polynomial_field(32), GpuTransforms()

    def transform(vectors: np.ndarray, rounds: int) -> np.ndarray:
        on_device = ops.upload(vectors)
        for _ in range(rounds):
            ops.forward(field, on_device, on_device, START)
        return ops.download(on_device)

    def pack(bits: np.ndarray) -> np.ndarray:
        return np.packbits(bits, axis=1, bitorder="little").copy().view(np.uint32)

    images = transform(pack(np.eye(256, dtype=np.uint8)), 1)
    matrix = pack(np.unpackbits(images.view(np.uint8), axis=1, bitorder="little").T)
    heap = [field.subspace_values(START + i)[j] for j in (2, 1, 0) for i in range(0, 8, 2 << j)]
    vectors = np.random.default_rng(1).integers(0, 2**32, (VECTORS, 8), np.uint32)
    expected = transform(vectors, ROUNDS)

    for name, threads, table in (
        ("on_tensor_cores", 2 * VECTORS, matrix),
        ("with_butterflies", VECTORS, field.to_array([0, *heap])),
    ):
        on_device, table, times = ops.upload(vectors), ops.upload(table), []
        MODULE[name](threads // THREADS, THREADS, on_device, table, ROUNDS)
        assert np.array_equal(ops.download(on_device), expected), name
        for _ in range(9):
            start, stop = cupy.cuda.Event(), cupy.cuda.Event()
            start.record()
            MODULE[name](threads // THREADS, THREADS, on_device, table, ROUNDS)
            stop.record()
            stop.synchronize()
            times.append(cupy.cuda.get_elapsed_time(start, stop))
        rate = 12 * VECTORS * ROUNDS / statistics.median(times) / 1e6
        print(f"{name:18}{rate:8.0f} G butterflies/s")


if __name__ == "__main__":
    main()
