// The transpose of a matrix of bits in one thread's registers.
#pragma once
#include "runtime/field.cuh"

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
