// The 3^8 sums of weight·(a & b) on the grid of the lowest eight word variables; and, since a & b
// is z at the grid's corners, each lane's sum of z under the monomials of its own variables.
//
// A *cube* is 256 consecutive words of a and of b, and cube q weighs monomials(t[8:])[q]. A block
// owns a run of cubes. In shared memory, a cube becomes 243 *lines*, one for each point of digits 3
// to 7, of eight words of a and eight of b. That takes three stages:
//   1. `spread` loads the cube and extends digits 5 to 7. A thread owns 32 bits of eight words.
//   2. `fill` extends digits 3 and 4 in place. A warp owns nine lines at a time.
//   3. `add` extends digits 0 to 2. A thread owns a line, and keeps its 27 sums in registers.
// With three buffers the stages work on three cubes at once, and the first two take issue slots
// that the multiplications leave free.
#include "runtime/fraction.cuh"
#include "runtime/sums.cuh"
#include "runtime/tensor.cuh"
#include "sumcheck/grid.cuh"

constexpr u32 LOG_CUBE = 8, CUBE = 1 << LOG_CUBE, LINES = GRID_SIZE<5>, POINTS = GRID_SIZE<8>;
constexpr u32 THREADS = 256;
constexpr u32 WEIGHTS = CLMAD ? 256 : 64;  // made at a time; Turing has room for no more
constexpr u32 AHEAD = 3;                   // cubes that are on their way to the cache

using Buffer = F[16][LINES];

// Some cubes of one lane.
struct Run {
    const F *a, *b;
    u32 words, steps;
    u32 first;  // counted within the lane
    u32 lane;
};

struct Spreader {
    const u32* source;
    int left;
    u32 loaded[8];

    INLINE Spreader(const Run& run) {
        const u32 word = threadIdx.x % 128 / 4;
        const F* const words = threadIdx.x < 128 ? run.a : run.b;
        source = reinterpret_cast<const u32*>(words + word) + threadIdx.x % 4;
        left = run.words - word;
    }

    INLINE void load() {
#pragma unroll
        for (int j = 0; j < 8; j++) loaded[j] = 32 * j < left ? __ldg(source + 128 * j) : 0;
        const int later = AHEAD * CUBE + threadIdx.x % 8 * 32;
        if (later < left) prefetch(source + 4 * later);
        source += 4 * CUBE, left -= CUBE;
    }

    INLINE void spread(Buffer& buffer) const {
        const u32 warp = threadIdx.x / WARP;
        F* const line = buffer[warp / 4 * 8 + threadIdx.x % WARP / 4] + warp % 2 + warp / 2 % 2 * 3;
        u32* const out = reinterpret_cast<u32*>(line) + threadIdx.x % 4;
        visit_grid<3>(loaded, [&](u32 p, u32 bits) { out[4 * 9 * p] = bits; });
    }
};

// The 27 groups of nine lines take the eight warps four turns.
constexpr u32 TURNS = 4;
INLINE void fill(Buffer& buffer, u32 first_turn, u32 stop_turn) {
    const u32 warp = threadIdx.x / WARP;
#pragma unroll
    for (u32 turn = first_turn; turn < stop_turn; turn++) {
        const bool mine = turn < 3 || warp < 3;
        F* const lines = buffer[threadIdx.x % WARP / 2] + 9 * (8 * turn + warp);
        u64* const nine = reinterpret_cast<u64*>(lines) + threadIdx.x % 2;
        u64 corners[4];
#pragma unroll
        for (u32 i = 0; i < 4; i++) corners[i] = mine ? nine[2 * (i + i / 2)] : 0;
        visit_grid<2>(corners, [&](u32 p, u64 bits) {
            if (mine && (p % 3 == 2 || p > 5)) nine[2 * p] = bits;
        });
    }
}

// The nine points of a line at one value of digit 2.
struct Square {
    u32 line, digit;
    FactorSum sums[9] = {};

    INLINE Pair corner(const Buffer& buffer, u32 i) const {
        return {buffer[i][min(line, LINES - 1)], buffer[8 + i][min(line, LINES - 1)]};
    }

    INLINE void add(const Pair (&corners)[4], const Factor& weight) {
        visit_grid<2>(corners, [&](u32 p, Pair v) { sums[p].add(v.a & v.b, weight); });
    }

    // Until they are delivered, the grid's sums are 64-bit halves at [point of the
    // line][half][line], so that a warp adds to consecutive addresses.
    INLINE void finish(F* grid, F* lane_sum, const Point& t, F lane_weight) const {
        u32 corner = digit;
        bool on_corners = digit < 2 && line < LINES;
        for (u32 rest = line, j = 1; rest; rest /= 3, j++) {
            on_corners &= rest % 3 < 2, corner |= rest % 3 << j;
        }
        if (digit < 2) {
            const auto along = [&](u32 p) {
                return mul_add(sums[p + 1].total(), t.at[0], sums[p].total());
            };
            const F own = mul_add(along(3), t.at[1], along(0));
            const F sum = warp_sum(on_corners ? own * monomial(t.at + 2, corner) : F{});
            if (threadIdx.x % WARP == 0) atomic_add(lane_sum, sum);
        }
        if (line >= LINES) return;
#pragma unroll
        for (u32 p = 0; p < 9; p++) {
            u64* const halves = reinterpret_cast<u64*>(grid + (9 * digit + p) * LINES) + line;
            const F sum = sums[p].total() * lane_weight;
            atomicXor(halves, sum.lo), atomicXor(halves + LINES, sum.hi);
        }
    }
};

template <u32 BUFFERS>
INLINE void sum_run(F* sums, const Run& run, u32 log_lane, const Point& t, Factor* weights) {
    extern __shared__ F shared[];
    Buffer* const buffers = reinterpret_cast<Buffer*>(shared);
    Square squares[3] = {{threadIdx.x, 0}, {threadIdx.x, 1}, {threadIdx.x, 2}};
    Spreader spreader(run);

    spreader.load();
    __syncthreads();
    if (BUFFERS == 3) {
        spreader.spread(buffers[0]), spreader.load(), spreader.spread(buffers[1]);
        __syncthreads();
        fill(buffers[0], 0, TURNS);
    }
    for (u32 step = 0, now = 0; step < run.steps; step++) {
        if (BUFFERS == 1 || step % WEIGHTS == 0) __syncthreads();
        if (step % WEIGHTS == 0 && threadIdx.x < min(WEIGHTS, run.steps - step)) {
            const F weight = monomial(t.at + LOG_CUBE, run.first + step + threadIdx.x);
            weights[threadIdx.x] = Factor::of(weight);
        }
        if (BUFFERS == 1) {
            spreader.spread(buffers[0]);
            __syncthreads();
            fill(buffers[0], 0, TURNS);
        }
        spreader.load();
        __syncthreads();

        // A square needs four corners, and eight at once would not fit in registers.
        const u32 next = now == BUFFERS - 1 ? 0 : now + 1, after = now ? now - 1 : BUFFERS - 1;
        const Factor weight = weights[step % WEIGHTS];
        const auto corner = [&](u32 i) { return squares[0].corner(buffers[now], i); };
        Pair corners[4];
#pragma unroll
        for (u32 i = 0; i < 4; i++) corners[i] = corner(i);
        if (BUFFERS == 3) fill(buffers[next], 0, TURNS / 2);
        squares[0].add(corners, weight);
#pragma unroll
        for (u32 i = 0; i < 4; i++) corners[i] = corners[i] ^ corner(4 + i);
        if (BUFFERS == 3) fill(buffers[next], TURNS / 2, TURNS);
        squares[2].add(corners, weight);
#pragma unroll
        for (u32 i = 0; i < 4; i++) corners[i] = corner(4 + i);
        if (BUFFERS == 3) spreader.spread(buffers[after]);
        squares[1].add(corners, weight);
        now = next;
    }

    const F lane_weight = monomial(t.at + log_lane, run.lane);
#pragma unroll
    for (const Square& square : squares) {
        square.finish(sums, sums + POINTS + run.lane, t, lane_weight);
    }
}

// The mailbox gets the grid, and then the lanes' sums. A lane has at least one cube.
template <u32 BUFFERS>
INLINE void and_grid(Sums* sums, u32 count, F* mailbox, const F* a, const F* b, u64 size,
                     u32 log_lane, const Point& t) {
    __shared__ Factor weights[WEIGHTS];
    const u64 cubes = (size + CUBE - 1) / CUBE;
    const u32 stop = cubes * (blockIdx.x + 1) / gridDim.x, lane_cubes = 1 << log_lane - LOG_CUBE;
    for (u32 cube = cubes * blockIdx.x / gridDim.x; cube < stop;) {
        const u32 first = cube & lane_cubes - 1, steps = min(stop - cube, lane_cubes - first);
        const u64 start = u64(cube) * CUBE;
        const u32 words = min(size - start, u64(steps) * CUBE);
        const Run run = {a + start, b + start, words, steps, first, u32(start >> log_lane)};
        sum_run<BUFFERS>(sums->at, run, log_lane, t, weights);
        cube += steps;
    }
    deliver(sums, count, mailbox, [](u32 i) {
        const u32 low = i % 27 * 2 * LINES + i / 27;
        return i < POINTS ? uint2{low, low + LINES} : uint2{2 * i, 2 * i + 1};
    });
}

#define AND_GRID(BUFFERS)                                                                       \
    KERNEL __launch_bounds__(THREADS, 1) and_grid##BUFFERS(                                     \
        Sums* sums, u32 count, F* mailbox, const F* a, const F* b, u64 size, u32 log_lane,      \
        POINT t) {                                                                              \
        and_grid<BUFFERS>(sums, count, mailbox, a, b, size, log_lane, t);                       \
    }

AND_GRID(1)
AND_GRID(3)
