// Linear maps over GF(2) into F, on the tensor cores' one-bit matrix product.
//
// A *quad* is four consecutive lanes. It holds an input vector, 32·PARTS bits in each lane, and
// gets the image, an element, with 32-bit word k in the quad's lane k.
#pragma once
#include "sumcheck/transpose.cuh"

struct Counts {
    u32 at[2][2];  // by input vector, and by column
};

// For two vectors a quad and eight columns a warp, how many set bits each pair has in common.
// Quad c supplies column c, and lane k of each quad gets columns 2k and 2k + 1.
INLINE Counts common_bits(const u32 (&x)[2], const u32 (&y)[2], const u32 (&column)[2]) {
    Counts c;
    asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %10, %10, %10};"
        : "=r"(c.at[0][0]), "=r"(c.at[0][1]), "=r"(c.at[1][0]), "=r"(c.at[1][1])
        : "r"(x[0]), "r"(y[0]), "r"(x[1]), "r"(y[1]), "r"(column[0]), "r"(column[1]), "r"(0));
    return c;
}

template <u32 PARTS>
struct BitMatrix {
    u32 columns[16][PARTS];

    // images[place(part, lane, i)] is the image of bit i of that lane's part of a vector.
    template <class Place>
    INLINE BitMatrix(const F* images, Place place) {
        const u32 lane = threadIdx.x % 4, quad = threadIdx.x % WARP / 4;
#pragma unroll
        for (u32 part = 0; part < PARTS; part++) {
            u32 m[32];
#pragma unroll
            for (u32 i = 0; i < 32; i++) {
                m[i] = reinterpret_cast<const u32*>(images + place(part, lane, i))[quad / 2];
            }
            transpose(m);
#pragma unroll
            for (u32 n = 0; n < 16; n++) columns[n][part] = quad % 2 ? m[2 * n + 1] : m[2 * n];
        }
    }

    // The images of two vectors. A bit of an image is the parity of a count.
    INLINE uint2 apply(const u32 (&x)[PARTS], const u32 (&y)[PARTS]) const {
        u32 image[2] = {};
#pragma unroll
        for (u32 n = 0; n < 16; n++) {
            const Counts c = common_bits(x, y, columns[n]);
#pragma unroll
            for (u32 k = 0; k < 2; k++) {
                image[k] = __funnelshift_r(__funnelshift_r(image[k], c.at[k][0], 1), c.at[k][1], 1);
            }
        }
        return {image[0], image[1]};
    }
};
