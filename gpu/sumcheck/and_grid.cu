// The 3^8 sums of weight·(a & b) on the grid of the lowest eight word variables.
//
// A *cube* is 256 consecutive words of a and of b, and cube q weighs monomials(t)[q]. A block owns
// a run of cubes. In shared memory, a cube becomes 243 *lines*, one for each point of digits 3 to
// 7, of eight words of a and eight of b. That takes three stages:
//   1. `spread` loads the cube and extends digits 5 to 7. A thread owns 32 bits of eight words.
//   2. `fill` extends digits 3 and 4 in place. A warp owns nine lines at a time.
//   3. `add` extends digits 0 to 2. A thread owns a line, and keeps its 27 sums in registers.
// With three buffers the stages work on three cubes at once, and the first two take issue slots
// that the multiplications leave free.
#include "sumcheck/grid.cuh"
#include "runtime/fraction.cuh"
#include "runtime/sums.cuh"
#include "runtime/tensor.cuh"

constexpr u32 THREADS = 256, CUBE = 256, LINES = GRID_SIZE<5>, POINTS = GRID_SIZE<3>;
constexpr u32 WEIGHTS = CLMAD ? THREADS : 64;  // made at a time; Turing has room for no more
constexpr u32 AHEAD = 3;                       // cubes that are on their way to the cache

template <u32 BUFFERS>
INLINE void and_grid(Sums* sums, const F* a, const F* b, u64 size, const Point& t) {
    extern __shared__ F shared[];
    __shared__ Factor weights[WEIGHTS];
    const auto words = reinterpret_cast<F(*)[16][LINES]>(shared);
    const u32 lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    const u64 cubes = (size + CUBE - 1) / CUBE, first = cubes * blockIdx.x / gridDim.x;
    const u32 steps = cubes * (blockIdx.x + 1) / gridDim.x - first;
    const u32 own_word = warp % 4 * 8 + lane / 4;
    const u32* source =
        reinterpret_cast<const u32*>((warp < 4 ? a : b) + first * CUBE + own_word) + lane % 4;
    int left = min(size - first * CUBE, u64(steps) * CUBE) - own_word;

    u32 loaded[8];
    const auto load = [&] {
#pragma unroll
        for (int j = 0; j < 8; j++) loaded[j] = 32 * j < left ? __ldg(source + 128 * j) : 0;
        const int later = AHEAD * CUBE + lane % 8 * 32;
        if (later < left) prefetch(source + 4 * later);
        source += 4 * CUBE;
        left -= CUBE;
    };
    const auto spread = [&](u32 buffer) {
        F* const line = words[buffer][warp / 4 * 8 + lane / 4] + warp % 2 + warp / 2 % 2 * 3;
        u32* const out = reinterpret_cast<u32*>(line) + lane % 4;
        visit_grid<3>(loaded, [&](u32 p, u32 bits) { out[4 * 9 * p] = bits; });
    };
    const auto fill = [&](u32 buffer, u32 turn) {
        const bool mine = turn < 3 || warp < 3;
        u64* const nine =
            reinterpret_cast<u64*>(words[buffer][lane / 2] + 9 * (8 * turn + warp)) + lane % 2;
        u64 corners[4];
#pragma unroll
        for (u32 i = 0; i < 4; i++) corners[i] = mine ? nine[2 * (i + i / 2)] : 0;
        visit_grid<2>(corners, [&](u32 p, u64 bits) {
            if (mine && (p % 3 == 2 || p > 5)) nine[2 * p] = bits;
        });
    };
    const auto fill_all = [&](u32 buffer) {
#pragma unroll
        for (u32 turn = 0; turn < 4; turn++) fill(buffer, turn);
    };

    load();
    if (BUFFERS == 3) {
        spread(0);
        load();
        spread(1);
        __syncthreads();
        fill_all(0);
    }
    FactorSum sum[POINTS] = {};
    for (u32 step = 0; step < steps; step++) {
        if (BUFFERS == 1 || step % WEIGHTS == 0) __syncthreads();
        if (step % WEIGHTS == 0 && threadIdx.x < WEIGHTS) {
            weights[threadIdx.x] = Factor::of(monomial(t.at, first + step + threadIdx.x));
        }
        if (BUFFERS == 1) {
            spread(0);
            __syncthreads();
            fill_all(0);
        }
        load();
        __syncthreads();

        // Each third of the points needs four corners, and eight at once would not fit in
        // registers.
        const Factor weight = weights[step % WEIGHTS];
        const F* const line = words[step % BUFFERS][0] + min(threadIdx.x, LINES - 1);
        const auto corner = [&](u32 i) { return Pair{line[i * LINES], line[(8 + i) * LINES]}; };
        Pair corners[4];
        const auto add = [&](u32 digit) {
            visit_grid<2>(corners, [&](u32 p, Pair v) {
                sum[9 * digit + p].add(v.a & v.b, weight);
            });
        };
#pragma unroll
        for (u32 i = 0; i < 4; i++) corners[i] = corner(i);
        if (BUFFERS == 3) fill((step + 1) % 3, 0), fill((step + 1) % 3, 1);
        add(0);
#pragma unroll
        for (u32 i = 0; i < 4; i++) corners[i] = corners[i] ^ corner(4 + i);
        if (BUFFERS == 3) fill((step + 1) % 3, 2), fill((step + 1) % 3, 3);
        add(2);
#pragma unroll
        for (u32 i = 0; i < 4; i++) corners[i] = corner(4 + i);
        if (BUFFERS == 3) spread((step + 2) % 3);
        add(1);
    }

    // Through shared memory, half at a time, so that a warp adds to consecutive addresses.
#pragma unroll
    for (u32 half = 0; half < 2; half++) {
        __syncthreads();
        if (threadIdx.x / 128 == half && threadIdx.x < LINES) {
#pragma unroll
            for (u32 p = 0; p < POINTS; p++)
                shared[threadIdx.x % 128 * POINTS + p] = sum[p].total();
        }
        __syncthreads();
        u64* const target = reinterpret_cast<u64*>(sums->at + half * 128 * POINTS);
        for (u32 k = threadIdx.x; k < 2 * POINTS * (half ? LINES - 128 : 128); k += THREADS) {
            atomicXor(target + k, reinterpret_cast<u64*>(shared)[k]);
        }
    }
}

#define AND_GRID(BUFFERS)                                                                    \
    KERNEL __launch_bounds__(THREADS, 1) and_grid##BUFFERS(                                  \
        Sums* sums, u32 count, F* mailbox, const F* a, const F* b, u64 size, POINT t) {      \
        and_grid<BUFFERS>(sums, a, b, size, t);                                              \
        deliver(sums, count, mailbox);                                                       \
    }

AND_GRID(1)
AND_GRID(3)
