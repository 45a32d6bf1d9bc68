// A shuffle's tree of products. A layer has its even entries and then, `half` elements on, its odd
// ones, each entry as its two sides. A thread owns one side of one entry, or of the filler 1.
#include "runtime/field.cuh"

INLINE F& side_of(F* layer, u64 half, u64 thread) {
    return layer[(thread >> 1 & 1) * half + (thread >> 2 << 1) + (thread & 1)];
}

KERNEL leaves(F* layer, u64 half, u64 entries, const F* __restrict__ left,
              const F* __restrict__ right, const i64* __restrict__ bounds,
              const F* __restrict__ shifts, u32 shuffles) {
    const u64 thread = thread_index(), i = thread >> 1;
    if (i >= half) return;
    u32 shuffle = 0;
    while (shuffles > 1) {
        const u32 step = shuffles / 2;
        if (u64(bounds[shuffle + step]) <= i) shuffle += step;
        shuffles -= step;
    }
    side_of(layer, half, thread) =
        i < entries ? (thread & 1 ? right : left)[i] ^ shifts[shuffle] : F{1, 0};
}

KERNEL next_layer(F* layer, u64 half, u64 entries, const F* __restrict__ below) {
    const u64 thread = thread_index(), i = thread >> 1;
    if (i >= half) return;
    side_of(layer, half, thread) = i < entries ? below[thread] * below[2 * entries + thread] : F{1, 0};
}
