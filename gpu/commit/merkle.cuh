// A Merkle tree, all in the launch that hashes its leaves.
//
// `nodes` is the tree as a heap: node n has children 2n and 2n + 1. A block climbs from its nodes
// of one level for as long as that fills a warp. Of the blocks whose results then make SUBTREE
// adjacent nodes, the last to finish climbs on from those. A block with a whole level climbs to the
// root.
#pragma once
#include "commit/blake3.cuh"

constexpr u32 LOG_SUBTREE = 9, SUBTREE = 1 << LOG_SUBTREE, THREADS = SUBTREE / 2;

struct Tree {
    Digest key;
    Digest *nodes, *root;  // the root is also sent to the host
    u32* arrivals;         // by the node that the blocks meet under; zero between launches
};

// One block of a leaf, from lane `first` on. There are at most 64 lanes, so a leaf is one chunk.
INLINE Digest absorb_lanes(Digest chain, Block message, u32 first, u32 lanes) {
    const u32 flags = (first ? 0 : CHUNK_START) | (first + 4 < lanes ? 0 : CHUNK_END | ROOT);
    return compress(chain, message, 0, min(lanes - first, 4u) * sizeof(F), flags).halves[0];
}

// All the threads of a row of blocks share this.
INLINE void copy_digests(const Digest* nodes, const u64* wanted, u32 count, F* answer) {
    for (u32 i = thread_index(); i < 2 * count; i += thread_count()) {
        answer[i] = nodes[wanted[i / 2]].elements[i % 2];
    }
}

// The block has `width` nodes from node `first` on at subtree[width ...].
INLINE void climb(const Tree& tree, Digest* subtree, u64 first, u32 width) {
    __shared__ bool last;
    while (true) {
        for (; width > (first == width ? 1 : WARP); width /= 2, first /= 2) {
            __syncthreads();
            if (threadIdx.x >= width / 2) continue;
            const u32 own = width / 2 + threadIdx.x;
            const Block children = {.halves = {subtree[2 * own], subtree[2 * own + 1]}};
            const Block parent = compress(tree.key, children, 0, 64, ONLY_BLOCK | KEYED_HASH);
            tree.nodes[first / 2 + threadIdx.x] = subtree[own] = parent.halves[0];
        }
        if (first == 1) break;

        width = first >= SUBTREE ? SUBTREE : 1u << 31 - __clz(first);
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0) {
            const u32 others = width / WARP - 1;
            last = atomicInc(tree.arrivals + first / width, others) == others;
            __threadfence();
        }
        __syncthreads();
        if (!last) return;
        first -= first % width;
        const auto* const level = reinterpret_cast<const ulonglong2*>(tree.nodes + first);
        for (u32 i = threadIdx.x; i < 2 * width; i += THREADS) {
            reinterpret_cast<ulonglong2*>(subtree + width)[i] = __ldcg(level + i);
        }
    }
    if (threadIdx.x == 0) *tree.root = subtree[1];
}
