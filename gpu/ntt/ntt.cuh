// Layers of the additive NTT on one tile, which one block owns.
//
// Layer j pairs the entries whose indexes differ in bit j. Its twiddle is W_j of the lower one's
// point, and since W_j is linear that is a sum of three shares: the tile's, the thread's and the
// register's.
//
// The tile lives in registers. A thread holds the HELD entries whose places in the tile differ in a
// window of LOG_HELD adjacent bits, and does those bits' layers alone. Shared memory serves only to
// move the window. The windows are fixed, so that every address in it is a constant offset.
#pragma once
#include "ntt/elements.cuh"

constexpr u32 LOG_DOMAIN = 40;
constexpr u32 HELD = 1 << LOG_HELD;
static_assert(HELD * sizeof(Element) == 128, "a thread's entries span the banks once");
constexpr u32 THREADS = 1 << LOG_THREADS;
constexpr u32 LOG_TILE = LOG_HELD + LOG_THREADS;

// A window is named by its lowest bit. The forward transform starts in the top one.
constexpr u32 TOP_WINDOW = LOG_THREADS;

// In this window and all below it, a warp holds the same entries.
constexpr u32 WARP_WINDOW = 5;

// The place of the thread's first entry in a window. Its entry k is k << window places further.
INLINE u32 first_place(u32 window) {
    const u32 below = threadIdx.x & (1 << window) - 1;
    return (threadIdx.x - below) * HELD + below;
}

struct Twiddles {
    Stored subspaces[LOG_DOMAIN][LOG_DOMAIN];      // W_j(2^b) at [j][b]
    Twiddle shares[LOG_DOMAIN][LOG_HELD][THREADS];  // W_j(i << j + 1 + d) at [j][d][i]
};

// Entries are numbered row by row in the target. Bit b of a place in the tile is bit b of the
// entry's number if b < columns, and otherwise bit b - columns + first_layer.
struct Pass {
    u64 size;  // the target's entries
    const Twiddles* twiddles;
    const Stored *map_in, *map_out;  // the changes of basis, or null
    u32 log_source, log_target;      // the lengths of a row
    u32 columns, first_layer, layers;
    u32 backwards;  // whether the first block takes the last tile
    u64 ahead;      // how many blocks later the tile is that a block prefetches, or 0
    u64 source_steps[LOG_TILE], target_steps[LOG_TILE];  // the bytes for each bit of a place
    alignas(16) Stored origin[LOG_DOMAIN];               // W_j of the first point

    INLINE u64 point_mask() const { return (1ull << log_target) - 1; }
};

template <typename T> INLINE T sum_over_warp(T value) {
    if constexpr (sizeof(T) == sizeof(F)) {
        return warp_sum(value);
    } else {
        return warp_sum({value, 0}).lo;
    }
}

// The shares that a block has in common, for the layer on each bit of a place: the tile's, and then
// that of each higher bit of the layer's window.
using Shares = Twiddle[LOG_TILE][LOG_HELD];

// `corner` is the tile's first entry, whose bits under LOG_TILE are zero or lie below the layers.
// A barrier must follow.
INLINE void find_shares(const Pass& pass, u64 corner, Shares& shares) {
    const u32 lane = threadIdx.x % WARP;
    const bool set = (corner & pass.point_mask()) >> LOG_TILE + lane & 1;
    for (u32 layer = threadIdx.x / WARP; layer < pass.layers; layer += THREADS / WARP) {
        const u32 j = pass.first_layer + layer;
        Twiddle share = {};
        if (lane < LOG_HELD && j + lane < pass.log_target) {
            share = pass.twiddles->shares[j][0][1 << lane >> 1];
        }
        const Element term = set ? pass.twiddles->subspaces[j][LOG_TILE + lane] : Stored{};
        const Element sum = sum_over_warp(term) ^ pass.origin[j];
        if (lane < LOG_HELD) shares[pass.columns + layer][lane] = lane ? share : to_twiddle(sum);
    }
}

struct Tile {
    const Pass& pass;
    const Shares& shares;
    Element* shared;  // with a gap after every HELD places, so that any window fills the banks
    Element x[HELD];

    template <u32 window> INLINE Element& slot(u32 k) {
        const auto padded = [](u32 place) { return place + place / HELD; };
        return (shared + padded(first_place(window)))[padded(k << window)];
    }

    // A thread writes just the slots that it read last, so only the reads need a barrier.
    template <u32 from, u32 to> INLINE void move_window() {
#pragma unroll
        for (u32 k = 0; k < HELD; k++) slot<from>(k) = x[k];
        from <= WARP_WINDOW && to <= WARP_WINDOW ? __syncwarp() : __syncthreads();
#pragma unroll
        for (u32 k = 0; k < HELD; k++) x[k] = slot<to>(k);
    }

    INLINE bool has_layer(u32 bit) const {
        return pass.columns <= bit && bit < pass.columns + pass.layers;
    }

    static constexpr INLINE u32 next_window(u32 window) {
        return window > LOG_HELD ? window - LOG_HELD : 0;
    }

    // Where the forward transform ends, and the inverse starts: at the lowest layer, unless a warp
    // would then reach memory in runs that are too short.
    template <u32 window = TOP_WINDOW> INLINE u32 bottom_window() const {
        if constexpr (window < LOG_RUN) {
            return WARP_WINDOW;
        } else {
            return pass.columns < window ? bottom_window<next_window(window)>() : window;
        }
    }

    template <u32 window, u32 bit> INLINE Twiddle thread_share() const {
        if (window == TOP_WINDOW) return {};
        const int j = pass.first_layer + window - pass.columns;  // of the window's bit 0
        // The highest bits of a place count rows, if those are shorter than the tile.
        const u32 i = threadIdx.x >> window & u32(pass.point_mask() >> j + LOG_HELD);
        return pass.twiddles->shares[j + bit][LOG_HELD - 1 - bit][i];
    }

    // The layer on bit `bit` of the window.
    template <bool inverse, u32 window, u32 bit> INLINE void butterflies() {
        constexpr u32 above = LOG_HELD - 1 - bit;
        Twiddle twiddle = thread_share<window, bit>();
        twiddle ^= shares[window + bit][0];
        // In Gray code order, each twiddle is one addition away from the one before.
#pragma unroll
        for (u32 i = 0; i < 1 << above; i++) {
#pragma unroll
            for (u32 b = 1; b < LOG_HELD; b++) {
                if ((i & -i) == 1 << b - 1) twiddle ^= shares[window + bit][b];
            }
#pragma unroll
            for (u32 k = 0; k < 1 << bit; k++) {
                const u32 low = (i ^ i >> 1) << bit + 1 | k;
                Element &u = x[low], &v = x[low | 1 << bit];
                if (inverse) v ^= u;
                u = multiply_add(v, twiddle, u);
                if (!inverse) v ^= u;
            }
        }
    }

    // The layers on the window's lowest `count` bits.
    template <bool inverse, u32 window, u32 count> INLINE void window_layers() {
        if constexpr (count > 0) {
            if (inverse) window_layers<inverse, window, count - 1>();
            if (has_layer(window + count - 1)) butterflies<inverse, window, count - 1>();
            if (!inverse) window_layers<inverse, window, count - 1>();
        }
    }

    // The layers on the bits under `top`, from this window to the bottom one, or back.
    template <bool inverse, u32 window = TOP_WINDOW, u32 top = LOG_TILE> INLINE void transform() {
        constexpr u32 next = next_window(window);
        if (!inverse) window_layers<inverse, window, top - window>();
        if (window > 0 && pass.columns < window) {
            if (!inverse) move_window<window, next>();
            if constexpr (window > 0) transform<inverse, next, window>();
            if (inverse) move_window<next, window>();
        } else if (window < LOG_RUN) {
            inverse ? move_window<WARP_WINDOW, window>() : move_window<window, WARP_WINDOW>();
        }
        if (inverse) window_layers<inverse, window, top - window>();
    }
};
