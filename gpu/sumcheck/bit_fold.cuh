// The bit fold: of a *cube* of 256 words, the 128 elements Σ_j eq(r)[j]·bit_v(word[j]).
//
// A warp folds two cubes at once, one in each half. Within a half, quad c owns the 32 values of v
// in 32-bit word c of an element, and its lane k loads and transposes the words j ≡ k mod 4.
#pragma once
#include "runtime/tensor.cuh"
#include "sumcheck/transpose.cuh"

constexpr u32 LOG_CUBE = 8, CUBE = 1 << LOG_CUBE, FOLD_WARPS = 4, FOLD_THREADS = FOLD_WARPS * WARP;

// The word j of a cube that lane k of a quad has as bit i of its `part`.
INLINE u32 place_in_cube(u32 part, u32 k, u32 i) { return 128 * part + 4 * i + k; }

// `cube_map(r).apply` takes two vectors of a cube's 256 bits, each shared out over a quad, and
// gives word k of their sums under eq(r) to its lane k. The whole block calls `cube_map`.
//
// The one-bit matrix product that this needs came with sm_80, and from sm_100 on it is emulated.
#define ON_TABLES (!CLMAD || __CUDA_ARCH__ >= 1000)
#if !ON_TABLES
#include "sumcheck/bit_matrix.cuh"

using CubeMap = BitMatrix<2>;

INLINE CubeMap cube_map(const Point& r) {
    __shared__ F weights[CUBE];
    const F low = eq(r.at, LOG_CUBE - 1, threadIdx.x), high = low * r.at[LOG_CUBE - 1];
    weights[threadIdx.x] = low ^ high;
    weights[threadIdx.x + FOLD_THREADS] = high;
    __syncthreads();
    return {weights, [](u32 part, u32 k, u32 i) { return place_in_cube(part, k, i); }};
}

#else
#include "sumcheck/byte_tables.cuh"

// The four lanes share one group of tables, and differ by a factor.
struct CubeMap {
    const ByteTables tables;
    const F factor;

    INLINE u32 apply(const u32 (&x)[2]) const {
        return quad_sum(tables.apply(0, u64(x[1]) << 32 | x[0]) * factor);
    }

    INLINE uint2 apply(const u32 (&x)[2], const u32 (&y)[2]) const { return {apply(x), apply(y)}; }
};

INLINE CubeMap cube_map(const Point& r) {
    extern __shared__ F shared[];
    __shared__ F weights[CUBE / 4];
    if (threadIdx.x < CUBE / 4) weights[threadIdx.x] = eq(r.at + 2, LOG_CUBE - 2, threadIdx.x);
    __syncthreads();
    const ByteTables tables(shared, 1, [&](u32, u32 bit) { return weights[bit]; });
    return {tables, eq(r.at, 2, threadIdx.x % 4)};
}

#endif

struct BitFold {
    const CubeMap map;
    F (*const results)[WARP + 1];

    // The whole block calls this.
    static INLINE BitFold at(const Point& r) {
        __shared__ F results[FOLD_WARPS][8][WARP + 1];
        return {cube_map(r), results[threadIdx.x / WARP]};
    }

    // The lane's share of its half's cube, given 32-bit word c of each word j as bits(j, c).
    template <class Bits>
    static INLINE void load(u32 (&m)[2][32], Bits bits) {
#pragma unroll
        for (u32 i = 0; i < 64; i++) {
            const u32 j = place_in_cube(i / 32, threadIdx.x % 4, i % 32);
            m[i / 32][i % 32] = bits(j, threadIdx.x / 4 % 4);
        }
    }

    INLINE void fold(u32 (&m)[2][32]) const {
        transpose(m[0]);
        transpose(m[1]);
        u32* const out = reinterpret_cast<u32*>(results[threadIdx.x % WARP / 4]) + threadIdx.x % 4;
        __syncwarp();
#pragma unroll
        for (u32 v = 0; v < 32; v += 2) {
            const uint2 images = map.apply({m[0][v], m[1][v]}, {m[0][v + 1], m[1][v + 1]});
            out[4 * v] = images.x;
            out[4 * v + 4] = images.y;
        }
        __syncwarp();
    }

    // After `fold`, a half's element v = 32·c + the caller's lane.
    INLINE F result(u32 half, u32 c) const { return results[4 * half + c][threadIdx.x % WARP]; }
};

INLINE u32 word_of(const F* element, u32 c) { return reinterpret_cast<const u32*>(element)[c]; }
