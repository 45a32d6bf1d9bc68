// One pass of the additive NTT over memory: a block reads a tile, does its layers, and writes it.
//
// Source and target are rows of 2^log_source and 2^log_target entries. Where the target's are
// longer, the first pass reads the source once for each coset. A pass over the lowest layers has
// tiles of adjacent entries. Any other pass has tiles of runs of 2^columns adjacent entries.
#include "ntt/ntt.cuh"

// Grid (LOG_DOMAIN, LOG_HELD).
KERNEL tabulate(Twiddles* twiddles) {
    const u32 j = blockIdx.x, lowest = j + 1 + blockIdx.y;
    Element sum = {};
    for (u32 b = 0; b < LOG_THREADS && lowest + b < LOG_DOMAIN; b++) {
        if (threadIdx.x >> b & 1) sum ^= twiddles->subspaces[j][lowest + b];
    }
    twiddles->shares[j][blockIdx.y][threadIdx.x] = to_twiddle(sum);
}

// The number of an entry, less that of the tile's corner.
INLINE u64 target_offset(const Pass& pass, u32 place) {
    return u64(place >> pass.columns) << pass.first_layer | place & (1 << pass.columns) - 1;
}

INLINE u64 source_of(const Pass& pass, u64 entry) {
    return entry >> pass.log_target << pass.log_source | entry & (1ull << pass.log_source) - 1;
}

// Tiles that read the same source go to adjacent blocks, so that all but one find it in the cache.
INLINE u64 find_corner(const Pass& pass, u32 block) {
    u64 rest = pass.backwards ? gridDim.x - 1 - block : block;
    if (pass.first_layer == pass.columns) return rest << LOG_TILE;
    const auto take = [&](u32 bits) {
        const u64 taken = rest & (1ull << bits) - 1;
        rest >>= bits;
        return taken;
    };
    const u32 top = pass.first_layer + pass.layers, log_cosets = pass.log_target - pass.log_source;
    const u64 coset = take(log_cosets), run = take(pass.first_layer - pass.columns);
    return (rest << log_cosets | coset) << top | run << pass.columns;
}

// Calls visit(k, entry) for each of the thread's entries in a window, as far as the tile has
// `places`. The one with k = 0 is at `first`.
template <typename T, typename Visit>
INLINE void for_each_entry(T* first, const u64* steps, u32 window, u32 places, Visit visit) {
    const auto walk = [&](auto exists) {
        char* addresses[HELD] = {(char*)first};
#pragma unroll
        for (u32 k = 0; k < HELD; k++) {
#pragma unroll
            for (u32 b = 0; b < LOG_HELD; b++) {
                if ((k & -k) == 1 << b) addresses[k] = addresses[k & k - 1] + steps[window + b];
            }
            if (exists(first_place(window) + (k << window))) visit(k, *(T*)addresses[k]);
        }
    };
    // A second copy of the loop pays only where a thread has many entries to check.
    if (HELD > 8 && places == HELD * THREADS) {
        walk([](u32) { return true; });
    } else {
        walk([&](u32 place) { return place < places; });
    }
}

// The source's rows go on for `length` more coefficients, which take the factor W_log_source.
struct Tails {
    const Stored* coefficients;
    u32 length;

    INLINE void add_to(Element& x, const Pass& pass, u64 entry) const {
        const u64 i = entry & (1ull << pass.log_source) - 1;
        if (i >= length || entry >= pass.size) return;
        Element factor = pass.origin[pass.log_source];
#pragma unroll 1
        for (u32 b = pass.log_source; b < pass.log_target; b++) {
            if (entry >> b & 1) factor ^= pass.twiddles->subspaces[pass.log_source][b];
        }
        x ^= multiply(factor, coefficients[(entry >> pass.log_target) * length + i]);
    }
};

// Starts a later block's tile on its way to the L2 cache.
INLINE void prefetch(const Pass& pass, const Stored* source) {
    if (!pass.ahead || blockIdx.x + pass.ahead >= gridDim.x) return;
    const u64 corner = find_corner(pass, blockIdx.x + pass.ahead);
#pragma unroll
    for (u32 k = 0; k < HELD >> LOG_RUN; k++) {
        const u64 entry = corner + target_offset(pass, k * THREADS + threadIdx.x << LOG_RUN);
        if (entry >= pass.size) return;
        asm volatile("prefetch.global.L2 [%0];" ::"l"(source + source_of(pass, entry)));
    }
}

template <bool inverse>
INLINE void run_pass(const Pass& pass, const Stored* source, Stored* target, Tails tails) {
    extern __shared__ F shared[];
    __shared__ Shares shares;
    const u64 corner = find_corner(pass, blockIdx.x);
    // Only a tile of adjacent entries can reach past the end.
    const u32 places = min(pass.size - corner, u64(HELD * THREADS));

    Tile tile = {pass, shares, reinterpret_cast<Element*>(shared)};
    const u32 bottom = tile.bottom_window();
    const u32 in = inverse ? bottom : TOP_WINDOW, out = inverse ? TOP_WINDOW : bottom;
    // The shares come first, so that the barrier does not wait behind the tile's reads. Each warp
    // then starts when its own entries arrive, and different warps keep different units busy.
    find_shares(pass, corner, shares);
    for_each_entry(source + source_of(pass, corner + target_offset(pass, first_place(in))),
                   pass.source_steps, in, places,
                   [&](u32 k, const Stored& entry) { tile.x[k] = entry; });
    __syncthreads();
    prefetch(pass, source);
    if (TOWER && pass.map_in) apply_map(pass.map_in, tile.x);
    if (!TOWER && (corner & (1ull << pass.log_source) - 1) < tails.length) {
#pragma unroll
        for (u32 k = 0; k < HELD; k++) {
            tails.add_to(tile.x[k], pass, corner + target_offset(pass, k * THREADS + threadIdx.x));
        }
    }

    tile.transform<inverse>();

    if (TOWER && pass.map_out) apply_map(pass.map_out, tile.x);
    for_each_entry(target + corner + target_offset(pass, first_place(out)), pass.target_steps, out,
                   places, [&](u32 k, Stored& entry) { entry = tile.x[k]; });
}

KERNEL __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    forward(const __grid_constant__ Pass pass, const Stored* source, Stored* target,
            const Stored* tails, u32 tail_length) {
    run_pass<false>(pass, source, target, {tails, tail_length});
}

KERNEL __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    inverse(const __grid_constant__ Pass pass, const Stored* source, Stored* target) {
    run_pass<true>(pass, source, target, {});
}
