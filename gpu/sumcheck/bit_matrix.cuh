// Linear maps over GF(2) into F, on the tensor cores' one-bit matrix product.
//
// A *quad* is four consecutive lanes. It holds an input vector, 32·PARTS bits in each lane, and
// gets the image, an element, with 32-bit word k in the quad's lane k.
#pragma once
#include "runtime/field.cuh"

struct Counts {
    u32 at[2][2];  // by input vector, and by column
};

#if CLMAD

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

#else

// Turing only counts the bits that differ. Twice |x & y| is |x| + |y| - |x ^ y|.
template <u32 PARTS>
INLINE Counts common_bits(const u32 (&x)[PARTS], const u32 (&y)[PARTS],
                          const u32 (&column)[PARTS]) {
    const auto distance = [](const u32* vector, const u32* column) {
        uint2 d = {0, 0};
#pragma unroll
        for (u32 part = 0; part < PARTS; part++) {
            asm("mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor.popc {%0, %1}, {%2}, {%3}, "
                "{%0, %1};"
                : "+r"(d.x), "+r"(d.y)
                : "r"(vector[part]), "r"(column[part]));
        }
        return d;
    };
    const u32 zero[PARTS] = {};
    const uint2 column_size = distance(zero, column);
    Counts c;
#pragma unroll
    for (u32 k = 0; k < 2; k++) {
        const uint2 size = distance(k ? y : x, zero), apart = distance(k ? y : x, column);
        c.at[k][0] = (size.x + column_size.x - apart.x) / 2;
        c.at[k][1] = (size.y + column_size.y - apart.y) / 2;
    }
    return c;
}

#endif

// Exchanges bit j of m[i] with bit i of m[j].
INLINE void transpose(u32 (&m)[32]) {
#pragma unroll
    for (u32 stage = 0; stage < 5; stage++) {
        const u32 width = 16 >> stage, mask = 0xffffffff / ((1 << width) + 1);
#pragma unroll
        for (u32 i = 0; i < 32; i++) {
            if (i & width) continue;
            const u32 x = m[i], y = m[i + width];
            if (width >= 8) {
                m[i] = __byte_perm(x, y, width == 16 ? 0x5410 : 0x6240);
                m[i + width] = __byte_perm(x, y, width == 16 ? 0x7632 : 0x7351);
            } else {
                // One instruction, which the compiler does not find from the masks.
                const auto select = [&](u32 inside, u32 outside) {
                    u32 d;
                    asm("lop3.b32 %0, %1, %2, %3, 0xe4;"
                        : "=r"(d)
                        : "r"(inside), "r"(outside), "r"(mask));
                    return d;
                };
                m[i] = select(x, y << width);
                m[i + width] = select(x >> width, y);
            }
        }
    }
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
