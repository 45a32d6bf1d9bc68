// A linear map over GF(2) from 64-bit *groups* into F, by look-ups in shared memory.
//
// Each byte of a group has a table of 256 images. Byte b's is in the b-th four of the 32 banks, and
// the eight lanes that are served together start from different bytes, so no look-ups conflict.
#pragma once
#include "runtime/field.cuh"

struct ByteTables {
    static constexpr u32 GROUP_ENTRIES = 8 * 256;
    F* const entries;

    // The whole block calls this. image(group, bit) is the image of that bit.
    template <class Image>
    INLINE ByteTables(F* shared, u32 groups, Image image) : entries(shared) {
        // A thread makes the 16 entries that share a table and a high nibble.
        for (u32 i = threadIdx.x; i < groups * 128; i += blockDim.x) {
            const u32 group = i / 128, byte = i % 8, high = i / 8 % 16;
            F sum = {};
#pragma unroll
            for (u32 bit = 0; bit < 4; bit++) {
                if (high >> bit & 1) sum ^= image(group, 8 * byte + 4 + bit);
            }
#pragma unroll
            for (u32 step = 0; step < 16; step++) {
                if (step) sum ^= image(group, 8 * byte + __ffs(step) - 1);
                entries[group * GROUP_ENTRIES + 8 * (16 * high + (step ^ step / 2)) + byte] = sum;
            }
        }
        __syncthreads();
    }

    INLINE F apply(u32 group, u64 bits) const {
        F sum = {};
#pragma unroll
        for (u32 step = 0; step < 8; step++) {
            const u32 byte = (step ^ threadIdx.x) % 8,
                      value = __byte_perm(bits, bits >> 32, byte) & 255;
            sum ^= entries[group * GROUP_ENTRIES + 8 * value + byte];
        }
        return sum;
    }
};

// Word k of the quad's sum, in its lane k.
INLINE u32 quad_sum(F a) {
    const bool high = threadIdx.x & 2, odd = threadIdx.x & 1;
    const u64 half = (high ? a.hi : a.lo) ^ __shfl_xor_sync(ALL_LANES, high ? a.lo : a.hi, 2);
    return u32(odd ? half >> 32 : half) ^
           __shfl_xor_sync(ALL_LANES, u32(odd ? half : half >> 32), 1);
}
