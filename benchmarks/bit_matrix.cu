// The bit fold and the linear map, with TABLES of every 8 warps on look-up tables in shared memory
// and the others on the tensor cores. Every form loads, transposes and stores alike.
#include "runtime/types.cuh"

// Declared first, so that BitMatrix<1> finds it.
INLINE struct Counts common_bits(const u32 (&x)[1], const u32 (&y)[1], const u32 (&column)[1]);

#include "sumcheck/bit_matrix.cuh"
#include "sumcheck/byte_tables.cuh"

constexpr u32 THREADS = 512;

// The linear map's vectors have half the bits of the fold's.
INLINE Counts common_bits(const u32 (&x)[1], const u32 (&y)[1], const u32 (&column)[1]) {
    Counts c;
    asm("mma.sync.aligned.m16n8k128.row.col.s32.b1.b1.s32.and.popc"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %7, %7, %7};"
        : "=r"(c.at[0][0]), "=r"(c.at[0][1]), "=r"(c.at[1][0]), "=r"(c.at[1][1])
        : "r"(x[0]), "r"(y[0]), "r"(column[0]), "r"(0));
    return c;
}

INLINE bool on_tables() { return (threadIdx.x / WARP / 4 * 2 + 1) < TABLES; }

// Cubes of 256 words, two to a warp. Element v = 32·c + i of a cube's result is at place 4·i + c.
KERNEL __launch_bounds__(THREADS) fold(u32* out, const u32* words, u64 cubes, const F* images) {
    const auto place = [](u32 part, u32 lane, u32 i) { return 128 * part + 4 * i + lane; };
    extern __shared__ F shared[];
    const ByteTables tables(shared, TABLES ? 4 : 0, [&](u32 lane, u32 bit) {
        return images[place(bit / 32, lane, bit % 32)];
    });
    const auto run = [&](auto apply) {
        for (u64 cube = thread_index() / 16; cube < cubes; cube += thread_count() / 16) {
            const u32* in = words + cube * 1024 + threadIdx.x % 4 * 4 + threadIdx.x / 4 % 4;
            u32 m[2][32];
#pragma unroll
            for (u32 i = 0; i < 64; i++) m[i / 32][i % 32] = in[16 * i];
            transpose(m[0]);
            transpose(m[1]);
#pragma unroll
            for (u32 i = 0; i < 32; i += 2) {
                const u32 x[2] = {m[0][i], m[1][i]}, y[2] = {m[0][i + 1], m[1][i + 1]};
                const uint2 image = apply(x, y);
                out[cube * 512 + 16 * i + threadIdx.x % 16] = image.x;
                out[cube * 512 + 16 * i + 16 + threadIdx.x % 16] = image.y;
            }
        }
    };
    if (on_tables()) {
        const auto one = [&](auto& x) {
            return quad_sum(tables.apply(threadIdx.x % 4, u64(x[1]) << 32 | x[0]));
        };
        run([&](auto& x, auto& y) { return uint2{one(x), one(y)}; });
    } else {
        const BitMatrix<2> matrix(images, place);
        run([&](auto& x, auto& y) { return matrix.apply(x, y); });
    }
}

// The map of `count` elements, which repeat with `period`: as in a proof, only the output is large.
KERNEL __launch_bounds__(THREADS, 2)
    map(F* out, const F* in, u32 count, u32 period, const F* images) {
    extern __shared__ F shared[];
    const ByteTables tables(shared, TABLES ? 2 : 0, [&](u32 group, u32 bit) {
        return images[64 * group + bit];
    });
    if (on_tables()) {
#pragma unroll 2
        for (u32 i = thread_index(); i < count; i += thread_count()) {
            const F x = in[i & (period - 1)];
            out[i] = tables.apply(0, x.lo) ^ tables.apply(1, x.hi);
        }
        return;
    }
    const BitMatrix<1> matrix(images, [](u32, u32 lane, u32 i) { return 32 * lane + i; });
    const u32 lane = threadIdx.x % WARP;
    for (u32 i = thread_index() - lane; i < count; i += thread_count()) {
        const u32* x = reinterpret_cast<const u32*>(in + (i & (period - 1))) + lane;
        u32* y = reinterpret_cast<u32*>(out + i) + lane;
        const uint2 low = matrix.apply({x[0]}, {x[32]}), high = matrix.apply({x[64]}, {x[96]});
        y[0] = low.x, y[32] = low.y, y[64] = high.x, y[96] = high.y;
    }
}
