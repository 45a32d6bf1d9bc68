// The Merkle tree over a codeword shaped (lanes, positions).
//
// `nodes` is the tree as a heap: node n has children 2n and 2n + 1. A thread makes one node of the
// lowest level that its launch makes, and its block goes on up until it has made a level of
// `last_width` nodes. The widths of the levels and of the blocks are powers of two.
#include "commit/blake3.cuh"

constexpr u32 MAX_THREADS = 512;

INLINE Digest parent_of(Digest key, const Digest* children) {
    Block message;
    message.halves[0] = children[0], message.halves[1] = children[1];
    return compress(key, message, 0, sizeof(Block), ONLY_BLOCK | KEYED_HASH).halves[0];
}

// Stores the thread's node, and its share of the levels above.
INLINE void climb(Digest digest, Digest key, u32 last_width, Digest* nodes, Digest* root) {
    extern __shared__ F shared[];  // the block's subtree, as a heap
    Digest* subtree = reinterpret_cast<Digest*>(shared);
    for (u32 width = blockDim.x;; width /= 2) {
        if (threadIdx.x < width) {
            if (width < blockDim.x) digest = parent_of(key, subtree + 2 * (width + threadIdx.x));
            const u64 node = u64(gridDim.x + blockIdx.x) * width + threadIdx.x;
            nodes[node] = subtree[width + threadIdx.x] = digest;
            if (node == 1) *root = digest;
        }
        if (width == last_width) return;
        __syncthreads();
    }
}

// At most 64 lanes, so that a leaf is one BLAKE3 chunk.
KERNEL __launch_bounds__(MAX_THREADS)
    hash_leaves(const F* __restrict__ codeword, u32 lanes, Digest key, u32 last_width,
                Digest* nodes, Digest* root) {
    const auto read = [&](u32 first) {
        Block block;
#pragma unroll
        for (u32 k = 0; k < 4; k++) {
            const u64 entry = (first + k) * thread_count() + thread_index();
            block.elements[k] = first + k < lanes ? codeword[entry] : F{};
        }
        return block;
    };
    Digest chain = initial_value();
    Block next = read(0);
#pragma unroll 1
    for (u32 first = 0; first < lanes; first += 4) {
        const Block message = next;
        next = read(first + 4);
        const u32 flags = (first ? 0 : CHUNK_START) | (first + 4 < lanes ? 0 : CHUNK_END | ROOT);
        chain = compress(chain, message, 0, min(lanes - first, 4u) * sizeof(F), flags).halves[0];
    }
    climb(chain, key, last_width, nodes, root);
}

KERNEL __launch_bounds__(MAX_THREADS)
    hash_nodes(Digest key, u32 last_width, Digest* nodes, Digest* root) {
    const Digest digest = parent_of(key, nodes + 2 * (thread_count() + thread_index()));
    climb(digest, key, last_width, nodes, root);
}

// `wanted` has the positions and then the nodes. A thread copies one element of the answer.
KERNEL gather(const F* codeword, u64 length, u32 lanes, const Digest* nodes, const u64* wanted,
              u32 positions, u32 count, F* answer) {
    const u32 i = thread_index(), leaves = positions * lanes;
    if (i < leaves) {
        answer[i] = codeword[i % lanes * length + wanted[i / lanes]];
    } else if (i < count) {
        answer[i] = nodes[wanted[positions + (i - leaves) / 2]].elements[(i - leaves) % 2];
    }
}
