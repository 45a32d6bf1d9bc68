// To the short form that binius_py/core/segments.py describes, and back.
#include "runtime/tensor.cuh"
#include "sumcheck/byte_tables.cuh"

struct Shape {
    u64 tall, short_size;  // the elements in each kind of column
    u32 log_lane, log_segment;

    INLINE u64 lane_mask() const { return (1ull << log_lane) - 1; }
    INLINE u32 segments() const { return 1 << log_lane - log_segment; }
};

struct Column {
    u64 start, log_height;
};

// Grid (inner / 128, lanes). `out` is shaped (2, lanes, inner). The columns' weights follow the
// 128 images.
KERNEL __launch_bounds__(128)
    shorten(F* __restrict__ out, const Shape shape, const F* z, const F* folds,
            const Column* columns, u32 count, const F* given, POINT r) {
    __shared__ F images[128], fold[128];
    const u32 u = threadIdx.x;
    const bool whole = blockIdx.x < shape.segments();
    const u64 lane_start = u64(blockIdx.y) << shape.log_lane;
    const u64 rank = u64(blockIdx.x - shape.segments()) * 128 + u;  // among the short elements
    const u64 at = lane_start + (whole ? u64(blockIdx.x) << shape.log_segment
                                       : shape.tall + rank & shape.lane_mask());
    images[u] = given[u];
    if (whole) fold[u] = folds[(at >> shape.log_segment) * 128 + u];
    __syncthreads();
    const auto bit = [](F x, u32 v) { return (v < 64 ? x.lo : x.hi) >> v % 64 & 1; };

    F weight = {}, data = {};
    if (whole ? at < shape.tall : rank < shape.short_size && at == shape.tall + rank) {
        u32 column = 0;
        for (; count > 1; count -= count / 2) {
            if (columns[column + count / 2].start <= at) column += count / 2;
        }
        const u32 low = whole ? shape.log_segment : 0;
        F e = given[128 + column] * eq(r.at + low, columns[column].log_height - low, at >> low);
        if (whole) e = e * F{u64(u < 64) << u % 64, u64(u >= 64) << u % 64};
        for (u32 v = 0; v < 128; v++) {
            if (bit(e, v)) weight ^= images[v];
        }
    }
    if (whole) {
        for (u32 v = 0; v < 64; v++) {
            data ^= {bit(fold[v], u) << v, bit(fold[64 + v], u) << v};
        }
    } else if (rank < shape.short_size) {
        data = z[at];
    }
    out[blockIdx.y * thread_count() + thread_index()] = weight;
    out[(gridDim.y + blockIdx.y) * thread_count() + thread_index()] = data;
}

constexpr u32 LOG_THREADS = 9, LOG_STEPS = 3;

// One lane's weights from their short form. A block owns 4096 of them, which lie in one segment.
KERNEL __launch_bounds__(1 << LOG_THREADS, 2)
    lengthen(F* __restrict__ out, const Shape shape, const F* short_form, POINT r) {
    extern __shared__ F shared[];
    const u64 first = u64(blockIdx.x) << LOG_THREADS + LOG_STEPS;
    const F* const images = short_form + (first >> shape.log_segment) * 128;
    const ByteTables tables(shared, 2,
                            [&](u32 group, u32 bit) { return images[64 * group + bit]; });
    const F own = eq(r.at, LOG_THREADS, threadIdx.x);
    const F step_weights = eq(r.at + LOG_THREADS, shape.log_segment - LOG_THREADS,
                              (first >> LOG_THREADS) + threadIdx.x % (1 << LOG_STEPS));
#pragma unroll 4
    for (u32 step = 0; step < 1 << LOG_STEPS; step++) {
        const u64 i = first + (step << LOG_THREADS) + threadIdx.x;
        const u64 rank = i - shape.tall & shape.lane_mask();
        const F x = own * shuffle(step_weights, step);
        const F rest = rank < shape.short_size ? short_form[shape.segments() * 128 + rank] : F{};
        out[i] = tables.apply(0, x.lo) ^ tables.apply(1, x.hi) ^ rest;
    }
}
