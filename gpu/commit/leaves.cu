// The Merkle tree over a codeword shaped (lanes, length). tiles.cu has the same two kernels.
#include "commit/basis.cuh"
#include "commit/merkle.cuh"

// A thread owns a leaf.
KERNEL __launch_bounds__(THREADS)
    hash_leaves(const F* __restrict__ codeword, u32 lanes, u64 length, const Subspaces*,
                const __grid_constant__ Tree tree) {
    __shared__ Digest subtree[2 * SUBTREE];
    const u32 width = min(length, u64(THREADS));
    if (threadIdx.x < width) {
        const auto read = [&](u32 first) {
            Block block;
#pragma unroll
            for (u32 k = 0; k < 4; k++) {
                const u64 entry = (first + k) * length + thread_index();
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
            chain = absorb_lanes(chain, message, first, lanes);
        }
        tree.nodes[length + thread_index()] = subtree[width + threadIdx.x] = chain;
    }
    climb(tree, subtree, length + u64(blockIdx.x) * THREADS, width);
}

// Block q owns position q, and a thread one lane.
KERNEL open_leaves(const F* codeword, u32 lanes, u64 length, const Subspaces*, const Digest* nodes,
                   const u64* wanted, u32 positions, u32 digests, F* answer) {
    copy_digests(nodes, wanted + positions, digests, answer + positions * lanes);
    if (blockIdx.x < positions && threadIdx.x < lanes) {
        const u64 entry = threadIdx.x * length + wanted[blockIdx.x];
        answer[blockIdx.x * lanes + threadIdx.x] = codeword[entry];
    }
}
