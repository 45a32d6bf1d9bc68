// Division of each run of 2^(high+1) coefficients by x^(2^high) + x^(2^low), in place.
//
// A run's upper half is added into the run, 2^high - 2^low places down. Only its last 2^low entries
// land in the upper half again, and the thread that owns where one lands moves it. So there is a
// thread for each entry of the upper half, and no two touch the same entry.
#include "ntt/elements.cuh"

constexpr u32 LOG_TILE = 11;
constexpr u32 MAX_STEPS = 256;

INLINE void divide_one(Stored* array, u64 owner, u32 high, u32 low, bool undo) {
    const u64 half = 1ull << high, distance = half - (1ull << low), k = owner & half - 1;
    if (k >= distance) return;
    Stored* entry = array + 2 * (owner - k) + half + k;
    const bool receives = k >> low == 0;
    if (receives && !undo) *entry ^= entry[distance];
    *(entry - distance) ^= *entry;
    if (receives && undo) *entry ^= entry[distance];
}

KERNEL divide(Stored* array, u64 count, u32 high, u32 low, u32 undo) {
    if (2 * thread_index() < count) divide_one(array, thread_index(), high, low, undo);
}

struct Steps {
    u8 high_and_low[MAX_STEPS][2];
};

// Several divisions whose runs fit a tile, which a block keeps in shared memory.
KERNEL divide_tiles(Stored* array, u64 count, const __grid_constant__ Steps steps, u32 step_count,
                    u32 undo) {
    __shared__ Stored tile[1 << LOG_TILE];
    const u64 first = u64(blockIdx.x) << LOG_TILE;
    const u32 size = min(count - first, 1ull << LOG_TILE);
    for (u32 i = threadIdx.x; i < size; i += blockDim.x) tile[i] = array[first + i];
    for (u32 step = 0; step < step_count; step++) {
        __syncthreads();
        const u32 high = steps.high_and_low[step][0], low = steps.high_and_low[step][1];
        for (u32 i = threadIdx.x; 2 * i < size; i += blockDim.x) {
            divide_one(tile, i, high, low, undo);
        }
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < size; i += blockDim.x) array[first + i] = tile[i];
}
