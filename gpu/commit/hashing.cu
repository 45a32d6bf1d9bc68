// BLAKE3 as a source of randomness and as a proof of work.
#include "commit/blake3.cuh"
#include "runtime/sums.cuh"

// Thread i owns elements 4i .. 4i + 3.
KERNEL fill_random(F* out, u64 count, Digest key) {
    const Block block = compress(key, Block{}, thread_index(), 0, ONLY_BLOCK | KEYED_HASH);
#pragma unroll
    for (u32 k = 0; k < 4; k++) {
        if (4 * thread_index() + k < count) out[4 * thread_index() + k] = block.elements[k];
    }
}

// Warps take the nonces in order, `batch` for each thread at a time, until they pass the least that
// any has found. Delivers that nonce's complement, which can start at zero.
KERNEL grind(Sums* sums, u32 count, F* mailbox, Digest seed, u64 mask, u32 batch) {
    volatile u64& complement = sums->at[0].lo;
    const u32 lane = threadIdx.x % WARP;
    while (true) {
        u64 nonce = lane ? 0 : atomicAdd(&sums->at[0].hi, u64(batch * WARP));
        nonce = __shfl_sync(ALL_LANES, nonce, 0) + lane;
        if (!__any_sync(ALL_LANES, nonce < ~complement)) break;
#pragma unroll 1
        for (u32 tried = 0; tried < batch; tried++, nonce += WARP) {
            if (nonce_works(seed, nonce, mask)) atomicMax(&sums->at[0].lo, ~nonce);
        }
    }
    deliver(sums, count, mailbox);
}
