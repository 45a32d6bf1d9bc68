// The bit fold: of a *cube* of 256 words, the 128 elements Σ_j eq(r)[j]·bit_v(word[j]).
//
// A warp folds two cubes at once, one in each half. Within a half, quad c owns the 32 values of v
// in 32-bit word c of an element, and its lane k loads and transposes the words j ≡ k mod 4.
#pragma once
#include "sumcheck/bit_matrix.cuh"
#include "runtime/tensor.cuh"

constexpr u32 LOG_CUBE = 8, CUBE = 1 << LOG_CUBE, FOLD_WARPS = 4, FOLD_THREADS = FOLD_WARPS * WARP;

struct BitFold {
    const BitMatrix<2> matrix;
    F (*const results)[WARP + 1];

    static INLINE u32 place(u32 part, u32 lane, u32 i) { return 128 * part + 4 * i + lane; }

    // The whole block calls this.
    static INLINE BitFold at(const Point& r) {
        __shared__ F weights[CUBE], results[FOLD_WARPS][8][WARP + 1];
        const F low = eq(r.at, LOG_CUBE - 1, threadIdx.x), high = low * r.at[LOG_CUBE - 1];
        weights[threadIdx.x] = low ^ high;
        weights[threadIdx.x + FOLD_THREADS] = high;
        __syncthreads();
        const auto places = [](u32 part, u32 lane, u32 i) { return place(part, lane, i); };
        return {BitMatrix<2>(weights, places), results[threadIdx.x / WARP]};
    }

    // The lane's share of its half's cube, given 32-bit word c of each word j as bits(j, c).
    template <class Bits>
    static INLINE void load(u32 (&m)[2][32], Bits bits) {
#pragma unroll
        for (u32 i = 0; i < 64; i++) {
            m[i / 32][i % 32] = bits(place(i / 32, threadIdx.x % 4, i % 32), threadIdx.x / 4 % 4);
        }
    }

    INLINE void fold(u32 (&m)[2][32]) const {
        transpose(m[0]);
        transpose(m[1]);
        u32* const out = reinterpret_cast<u32*>(results[threadIdx.x % WARP / 4]) + threadIdx.x % 4;
        __syncwarp();
#pragma unroll
        for (u32 v = 0; v < 32; v += 2) {
            const uint2 images = matrix.apply({m[0][v], m[1][v]}, {m[0][v + 1], m[1][v + 1]});
            out[4 * v] = images.x;
            out[4 * v + 4] = images.y;
        }
        __syncwarp();
    }

    // After `fold`, a half's element v = 32·c + the caller's lane.
    INLINE F result(u32 half, u32 c) const { return results[4 * half + c][threadIdx.x % WARP]; }
};

INLINE u32 word_of(const F* element, u32 c) { return reinterpret_cast<const u32*>(element)[c]; }
