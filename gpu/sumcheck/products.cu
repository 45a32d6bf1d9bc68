// The sumcheck of a product, on two arrays shaped (n, inner) of `size` elements each.
#include "sumcheck/grid.cuh"
#include "runtime/sums.cuh"
#include "runtime/tensor.cuh"

constexpr u32 GRID_THREADS = 9 * WARP, LOADERS = 8 * WARP;

// The sums of a·b on the grid of the lowest DIGITS + `outer` row variables, for `outer` up to two.
//
// A *cube* is the elements that differ in those variables. Cubes are numbered by their inner index
// and then the other row variables, and cube q weighs monomials(t)[q] if `weighted`. A block owns
// one point of the outer digits, which it binds as it loads, and a run of *tiles* of 32 cubes.
// Those pass through shared memory, where a lane owns a cube and a warp a point of the next two
// digits.
template <int DIGITS, bool OUTER>
INLINE void product_grid(Sums* sums, const F* a, const F* b, u64 size, u32 log_inner, u64 tiles,
                         u32 outer, bool weighted, const Point& t) {
    constexpr u32 CORNERS = 1 << DIGITS, LOADS = CORNERS * WARP / LOADERS;
    constexpr u32 POINTS = GRID_SIZE<DIGITS - 2>;
    __shared__ F tile_a[CORNERS][WARP + 1], tile_b[CORNERS][WARP + 1], weights[LOADERS];
    const u32 lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    if (!OUTER) outer = 0;
    const u32 points = outer == 2 ? 9 : outer == 1 ? 3 : 1, point = blockIdx.x % points;
    const u32 run = blockIdx.x / points, runs = gridDim.x / points;
    const u64 first = tiles * run / runs, stop = tiles * (run + 1) / runs;

    // Loaders take a tile's elements in the order of their addresses.
    const u32 log_run = min(log_inner, 5u);
    const auto corner_of = [&](u32 slot) { return slot >> log_run & (CORNERS - 1); };
    const auto cube_of = [&](u32 slot) {
        return slot >> (log_run + DIGITS) << log_run | slot & ((1 << log_run) - 1);
    };
    Pair next[LOADS];
    const auto load = [&](u64 tile) {
#pragma unroll
        for (u32 k = 0; k < LOADS; k++) {
            const u32 slot = k * LOADERS + threadIdx.x;
            const u64 cube = tile * WARP + cube_of(slot), row = cube >> log_inner;
            const u64 skipped = row * ((CORNERS << outer) - 1) + corner_of(slot);
            const auto corner = [&](u64 number) {
                const u64 i = cube + (skipped + number * CORNERS << log_inner);
                return tile < stop && threadIdx.x < LOADERS && i < size ? Pair{a[i], b[i]} : Pair{};
            };
            Pair bound[1];
            bind_top_digits(point, corner, bound);
            next[k] = bound[0];
        }
    };

    Wide sum[POINTS] = {};
    load(first);
    for (u64 tile = first; tile < stop; tile++) {
        const u32 step = (tile - first) % LOADERS;
        if (weighted && step == 0 && threadIdx.x < min(u64(LOADERS), stop - tile)) {
            weights[threadIdx.x] = monomial(t.at + 5, tile + threadIdx.x);
        }
        __syncthreads();
        if (threadIdx.x < LOADERS) {
#pragma unroll
            for (u32 k = 0; k < LOADS; k++) {
                const u32 slot = k * LOADERS + threadIdx.x;
                if (weighted) next[k].a = next[k].a * weights[step];
                tile_a[corner_of(slot)][cube_of(slot)] = next[k].a;
                tile_b[corner_of(slot)][cube_of(slot)] = next[k].b;
            }
        }
        load(tile + 1);
        __syncthreads();
        Pair corners[CORNERS / 4];
        bind_top_digits(
            warp, [&](u32 i) { return Pair{tile_a[i][lane], tile_b[i][lane]}; }, corners);
        visit_grid<DIGITS - 2>(corners, [&](u32 p, Pair v) { sum[p] = mul_add(v.a, v.b, sum[p]); });
    }

    const F weight = monomial(t.at, weighted ? lane : 0);
#pragma unroll
    for (u32 p = 0; p < POINTS; p++) {
        const F total = warp_sum(reduce(sum[p]) * weight);
        if (lane == 0) atomic_add(sums->at + (9 * point + warp) * POINTS + p, total);
    }
}

#define PRODUCT_GRID(DIGITS, BLOCKS)                                                         \
    KERNEL __launch_bounds__(GRID_THREADS, BLOCKS) product_grid##DIGITS(                     \
        Sums* sums, u32 count, F* mailbox, const F* a, const F* b, u64 size, u32 log_inner,  \
        u64 tiles, u32 outer, u32 weighted, POINT t) {                                       \
        product_grid<DIGITS, DIGITS == 4>(sums, a, b, size, log_inner, tiles, outer,         \
                                          weighted, t);                                      \
        deliver(sums, count, mailbox);                                                       \
    }

PRODUCT_GRID(3, 3)
PRODUCT_GRID(4, 1)

// Binds the lowest row variables, at most six, to r. `out` is the results, for a and if the grid
// has two rows for b, of `out_size` each. A thread owns one of its elements.
KERNEL bind_rows(F* __restrict__ out, u64 out_size, const F* a, const F* b, u64 size, u32 log_inner,
                 u32 variables, POINT r) {
    __shared__ F weights[64];
    if (threadIdx.x < 1 << variables) weights[threadIdx.x] = eq(r.at, variables, threadIdx.x);
    __syncthreads();
    const u64 i = thread_index();
    if (i >= out_size) return;
    const u64 row = i >> log_inner << variables;
    const F* in = (blockIdx.y ? b : a) + (row << log_inner) + (i & ((1ull << log_inner) - 1));
    const u32 count = min(1ull << variables, (size >> log_inner) - row);
    Wide sum = {};
#pragma unroll 8
    for (u32 j = 0; j < count; j++) sum = mul_add(in[u64(j) << log_inner], weights[j], sum);
    out[blockIdx.y * out_size + i] = reduce(sum);
}
