// Division of each run of 2^(high+1) coefficients by x^(2^high) + x^(2^low), in place.
//
// A run's upper half is added into the run, 2^high - 2^low places down. Only its last 2^low entries
// land in the upper half again, and the thread that owns where one lands moves it. So there is a
// thread for each entry of the upper half, and no two touch the same entry.
#include "ntt/elements.cuh"

constexpr u32 LOG_HELD = 4, HELD = 1 << LOG_HELD;
constexpr u32 TILE = 1 << LOG_TILE, THREADS = TILE / HELD;

// `at` gives the entry with an index.
template <typename Index, typename At>
INLINE void divide_one(At at, Index owner, u32 high, u32 low, bool undo) {
    const Index half = Index(1) << high, distance = half - (Index(1) << low), k = owner & half - 1;
    if (k >= distance) return;
    const Index i = 2 * (owner - k) + half + k;
    const bool receives = k >> low == 0;
    if (receives && !undo) at(i) ^= at(i + distance);
    at(i - distance) ^= at(i);
    if (receives && undo) at(i) ^= at(i + distance);
}

KERNEL divide(Stored* array, u64 count, u32 high, u32 low, u32 undo) {
    const auto at = [&](u64 i) -> Stored& { return array[i]; };
    if (2 * thread_index() < count) divide_one(at, thread_index(), high, low, undo);
}

// One division, or else a chain of up to three on neighbouring bits, which a thread makes on the
// HELD entries whose places differ in a window of bits from `low` up.
struct Step {
    u32 high, low;
    u32 chain;  // bit b is set for the division on bits b and b - 1 of the window
    u32 scaled;
    Stored scales[HELD / 2];  // of entries 2k and 2k + 1, for the whole chain
};

template <bool undo> INLINE void divide_chain(Element (&x)[HELD], const Step& step) {
    const auto scale = [&] {
#pragma unroll
        for (u32 k = 2; k < HELD; k += 2) {
            if (!step.scaled || !(k & step.chain)) continue;
            const Twiddle factor = to_twiddle(step.scales[k / 2]);
            x[k] = multiply_add(x[k], factor, {});
            x[k + 1] = multiply_add(x[k + 1], factor, {});
        }
    };
    if (undo) scale();
#pragma unroll
    for (u32 i = 1; i < LOG_HELD; i++) {
        const u32 high = 1 << (undo ? i : LOG_HELD - i), low = high / 2;
        if (!(step.chain & high)) continue;
#pragma unroll
        for (u32 k = 0; k < HELD; k++) {
            if (k & (high | low)) continue;
            if (!undo) x[k | high] ^= x[k | high | low];
            x[k | low] ^= x[k | high];
            if (undo) x[k | high] ^= x[k | high | low];
        }
    }
    if (!undo) scale();
}

// A block keeps a tile in shared memory. Bit b of a place in it is bit b of the index if
// b < LOG_RUN, and otherwise bit b + gap.
template <bool undo>
INLINE void divide_tile(Element* tile, Stored* array, u64 count, u32 gap, const Step* steps,
                        u32 step_count) {
    // This order spreads the threads of a warp over the banks, in any window.
    const auto slot = [](u32 place) { return place ^ place / HELD % (128 / sizeof(Element)); };

    const u64 across = blockIdx.x & (1ull << gap) - 1;
    const u64 corner = (blockIdx.x - across) * TILE + (across << LOG_RUN);
    const u64 first = corner + (u64(threadIdx.x >> LOG_RUN) << LOG_RUN + gap) +
                      threadIdx.x % (1 << LOG_RUN);
    const u64 stride = u64(THREADS) << gap;
    Element x[HELD];
#pragma unroll
    for (u32 k = 0; k < HELD; k++) {
        x[k] = first + k * stride < count ? array[first + k * stride] : Stored{};
    }
#pragma unroll
    for (u32 k = 0; k < HELD; k++) tile[slot(k * THREADS + threadIdx.x)] = x[k];

    for (const Step* step = steps; step < steps + step_count; step++) {
        const u32 low = step->low;
        __syncthreads();
        if (!step->chain) {
            const auto at = [&](u32 place) -> Element& { return tile[slot(place)]; };
            for (u32 i = threadIdx.x; i < TILE / 2; i += THREADS) {
                divide_one(at, i, step->high, low, undo);
            }
            continue;
        }
        const u32 below = threadIdx.x & (1 << low) - 1;
        u32 slots[HELD] = {u32(slot((threadIdx.x - below) * HELD + below))};
#pragma unroll
        for (u32 k = 0; k < HELD; k++) {
            if (k) slots[k] = slots[k & k - 1] ^ slot((k & -k) << low);
            x[k] = tile[slots[k]];
        }
        divide_chain<undo>(x, *step);
#pragma unroll
        for (u32 k = 0; k < HELD; k++) tile[slots[k]] = x[k];
    }

    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < HELD; k++) {
        const Element entry = tile[slot(k * THREADS + threadIdx.x)];
        if (first + k * stride < count) array[first + k * stride] = entry;
    }
}

KERNEL __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    divide_tiles(Stored* array, u64 count, u32 gap, const Step* __restrict__ steps, u32 step_count,
                 u32 undo) {
    __shared__ Element tile[TILE];
    if (undo) {
        divide_tile<true>(tile, array, count, gap, steps, step_count);
    } else {
        divide_tile<false>(tile, array, count, gap, steps, step_count);
    }
}
