// The end of the encoding, and the Merkle tree over its result. leaves.cu has the same two kernels.
//
// `rows` is shaped (lanes, length), and lacks the NTT's lowest six layers. So each *tile* of 64
// entries has the coefficients of a polynomial whose values are the codeword there. The codeword is
// never stored: hashing finishes a tile in shared memory, and an opening evaluates it again.
#include "commit/basis.cuh"
#include "commit/merkle.cuh"
#include "runtime/tensor.cuh"

constexpr u32 LOG_TILE = 6, TILE = 1 << LOG_TILE;

// A message block has four lanes, so a quarter of the threads take each. A thread holds the eight
// entries whose places differ in a *window* of three bits, and does those bits' layers alone.
constexpr u32 HELD = 8, QUARTER = THREADS / 4;

// A window's twiddles: for each value of the bits above it, a heap of seven.
template <u32 window>
struct Twiddles {
    static constexpr u32 COUNT = SUBTREE / HELD >> window;
    F heaps[HELD - 1][COUNT];

    // `corners` has W_j of the block's first point.
    INLINE void fill(const Subspaces& subspaces, const F* corners) {
        for (u32 i = threadIdx.x; i < (HELD - 1) * COUNT; i += THREADS) {
            const u32 node = 1 + i / COUNT, depth = 31 - __clz(node), j = window + 2 - depth;
            const u32 above = i % COUNT << depth | node - (1 << depth);
            F sum = corners[j];
#pragma unroll
            for (u32 b = 0; b < LOG_SUBTREE - 1 - window; b++) {
                if (above >> b & 1) sum ^= subspaces.values[j][j + 1 + b];
            }
            heaps[i / COUNT][i % COUNT] = sum;
        }
    }

    INLINE void butterflies(F (&x)[HELD]) const {
#pragma unroll
        for (u32 node = 1; node < HELD; node++) {
            const u32 half = node < 2 ? 4 : node < 4 ? 2 : 1, first = 2 * half * node - HELD;
            const F twiddle = heaps[node - 1][threadIdx.x % QUARTER >> window];
#pragma unroll
            for (u32 k = first; k < first + half; k++) {
                x[k] = mul_add(x[k + half], twiddle, x[k]);
                x[k + half] ^= x[k];
            }
        }
    }
};

// With a gap after every eight places, any window fills the banks.
struct Tiles {
    F entries[4][SUBTREE + SUBTREE / HELD];

    static INLINE u32 padded(u32 place) { return place + place / HELD; }

    // The place of the thread's first entry.
    template <u32 window> static INLINE u32 first_place() {
        const u32 own = threadIdx.x % QUARTER, below = own % (1 << window);
        return (own - below) * HELD + below;
    }

    template <u32 window> INLINE F& slot(u32 k) {
        F* const first = entries[threadIdx.x / QUARTER] + padded(first_place<window>());
        return first[padded(k << window)];
    }

    template <u32 window> INLINE void write(const F (&x)[HELD]) {
#pragma unroll
        for (u32 k = 0; k < HELD; k++) slot<window>(k) = x[k];
    }
};

// A block owns SUBTREE entries of every lane, and a thread two of its leaves.
KERNEL __launch_bounds__(THREADS, 3)
    hash_leaves(const F* __restrict__ rows, u32 lanes, u64 length, const Subspaces* subspaces,
                const __grid_constant__ Tree tree) {
    __shared__ Tiles tiles;
    __shared__ Twiddles<3> top;
    __shared__ Twiddles<0> bottom;
    __shared__ F corners[LOG_TILE];
    const u64 start = u64(blockIdx.x) * SUBTREE;
    const u32 own = threadIdx.x % QUARTER;
    subspaces->tabulate(corners, LOG_TILE, length + start);
    top.fill(*subspaces, corners), bottom.fill(*subspaces, corners);
    __syncthreads();

    Digest chain = initial_value(), other = chain;
    const F* source = rows + threadIdx.x / QUARTER * length + start;
#pragma unroll 1
    for (u32 first = 0; first < lanes; first += 4, source += 4 * length) {
        const u32 lane = first + threadIdx.x / QUARTER;
        F x[HELD] = {};
        if (lane < lanes) {
#pragma unroll
            for (u32 k = 0; k < HELD; k++) x[k] = source[Tiles::first_place<3>() + k * HELD];
            if (lane + 4 < lanes) prefetch(source + 4 * length + HELD * own);
            top.butterflies(x);
        }
        __syncthreads();
        tiles.write<3>(x);
        __syncwarp();
        if (lane < lanes) {
#pragma unroll
            for (u32 k = 0; k < HELD; k++) x[k] = tiles.slot<0>(k);
            bottom.butterflies(x);
            tiles.write<0>(x);
        }
        __syncthreads();
#pragma unroll 1
        for (u32 leaf = threadIdx.x; leaf < SUBTREE; leaf += THREADS) {
            Block message;
#pragma unroll
            for (u32 k = 0; k < 4; k++) message.elements[k] = tiles.entries[k][Tiles::padded(leaf)];
            const Digest next = absorb_lanes(chain, message, first, lanes);
            chain = other, other = next;
        }
    }

    __syncthreads();
    Digest* const subtree = reinterpret_cast<Digest*>(&tiles);
    for (u32 leaf = threadIdx.x; leaf < SUBTREE; leaf += THREADS, chain = other) {
        tree.nodes[length + start + leaf] = subtree[SUBTREE + leaf] = chain;
    }
    climb(tree, subtree, length + start, SUBTREE);
}

// Block q owns position q, and a warp one lane at a time.
KERNEL __launch_bounds__(THREADS)
    open_leaves(const F* __restrict__ rows, u32 lanes, u64 length, const Subspaces* subspaces,
                const Digest* nodes, const u64* wanted, u32 positions, u32 digests, F* answer) {
    __shared__ F factors[LOG_TILE], leaf[64];
    copy_digests(nodes, wanted + positions, digests, answer + positions * lanes);
    if (blockIdx.x >= positions) return;
    const u64 position = wanted[blockIdx.x];
    const u32 own = threadIdx.x % WARP;
    subspaces->tabulate(factors, LOG_TILE, length + position);
    const F weight = monomial(factors, own);
#pragma unroll 2
    for (u32 lane = threadIdx.x / WARP; lane < lanes; lane += THREADS / WARP) {
        const F* const tile = rows + lane * length + position / TILE * TILE;
        const F value = warp_sum(mul_add(tile[WARP + own], factors[5], tile[own]) * weight);
        if (own == 0) leaf[lane] = value;
    }
    __syncthreads();
    if (threadIdx.x < lanes) answer[blockIdx.x * lanes + threadIdx.x] = leaf[threadIdx.x];
}
