// Runs consecutive steps of one buffer in one launch. The tables are those of pieces.py and of
// core/routes.py.
//
// A block owns a piece: all its threads make the copies, and then thread i runs row i. Blocks draw
// pieces in order from a counter, and one waits until all pieces of earlier steps are done. Those
// were drawn by blocks that are running, so the wait ends however few blocks the device runs at once.
#pragma once
#include "chips/chip.cuh"

struct Piece {
    u64 first_of_step, first_row, stop_row, first_task, stop_task;
};

struct Task {
    u64 route, first_pair, stop_pair;
};

// With no axes, `first_row` is the index of the route's first pair.
struct Route {
    i64 target, stride, source, first_move, stop_move, unit, first_axis, stop_axis, first_row,
        first_source;
};
constexpr i64 COUNTER = -1;

struct Axis {
    i64 count, target, source;
};

struct alignas(16) Ends {
    i64 target, source;
};

struct Tables {
    const Piece* pieces;
    const Task* tasks;
    const Route* routes;
    const Axis* axes;
    const Ends *pairs, *moves;
};

struct Progress {
    u32 drawn, done;
};

// Completes a record, and gives nonzero if an assertion fails.
INLINE Word run(Chunk* record);

INLINE Ends pair_at(const Route& route, u32 index, const Tables& tables) {
    if (route.first_axis == route.stop_axis) return tables.pairs[route.first_row + index];
    Ends pair = {route.first_row, route.first_source};
#pragma unroll 1
    for (i64 number = route.stop_axis - 1; number >= route.first_axis; number--) {
        const Axis axis = tables.axes[number];
        const u32 outer = number == route.first_axis ? 0 : index / u32(axis.count);
        const i64 own = index - outer * u32(axis.count);
        pair.target += own * axis.target;
        pair.source += own * axis.source;
        index = outer;
    }
    return pair;
}

// `read(start, offset)` gives the unit at that offset in the source's row.
template <class Unit, class Read>
INLINE void copy(u8* target, const Route& route, const Task& task, const Tables& tables, Read read) {
    constexpr u32 IN_FLIGHT = 4;
    const u32 moves = route.stop_move - route.first_move;
    const u32 count = (task.stop_pair - task.first_pair) * moves;
    for (u32 first = threadIdx.x; first < count; first += IN_FLIGHT * THREADS) {
        Unit values[IN_FLIGHT];
        i64 places[IN_FLIGHT];
#pragma unroll
        for (u32 i = 0; i < IN_FLIGHT; i++) {
            const u32 item = first + i * THREADS < count ? first + i * THREADS : first;
            const Ends pair = pair_at(route, task.first_pair + item / moves, tables);
            const Ends move = tables.moves[route.first_move + item % moves];
            places[i] = pair.target * route.stride + move.target;
            values[i] = read(pair.source, move.source);
        }
#pragma unroll
        for (u32 i = 0; i < IN_FLIGHT; i++)
            if (first + i * THREADS < count) *reinterpret_cast<Unit*>(target + places[i]) = values[i];
    }
}

template <class Unit>
INLINE void copy_stored(u8* const* bases, const Route& route, const Task& task, const Tables& tables) {
    const u8* source = bases[route.source];
    copy<Unit>(bases[route.target], route, task, tables, [=](i64 start, i64 offset) {
        return *reinterpret_cast<const Unit*>(source + (start + offset));
    });
}

// Copies from other buffers do not depend on this launch, so they come before the wait.
INLINE void copy_all(const Piece& piece, bool own, const Tables& tables, u8* const* bases) {
    for (u64 index = piece.first_task; index < piece.stop_task; index++) {
        const Task task = tables.tasks[index];
        const Route route = tables.routes[task.route];
        if ((route.source == route.target) != own) continue;
        if (route.source == COUNTER) {
            copy<u8>(bases[route.target], route, task, tables,
                     [](i64 number, i64 offset) { return u8(number >> 8 * offset); });
        } else if (route.unit == 16) copy_stored<Chunk>(bases, route, task, tables);
        else if (route.unit == 8) copy_stored<u64>(bases, route, task, tables);
        else if (route.unit == 4) copy_stored<u32>(bases, route, task, tables);
        else if (route.unit == 2) copy_stored<u16>(bases, route, task, tables);
        else copy_stored<u8>(bases, route, task, tables);
    }
}

INLINE void wait_for(const volatile u32* done, u32 count) {
    if (threadIdx.x == 0 && count > 0) {
        while (*done < count) {}
        __threadfence();
    }
    __syncthreads();
}

KERNEL __launch_bounds__(THREADS)
    evaluate(const Tables tables, u8* const* bases, u32* failed, Progress* progress,
             u64 first_piece, u32 count, u8* records, u64 stride) {
    __shared__ u32 drawn;
    while (true) {
        if (threadIdx.x == 0) drawn = atomicAdd(&progress->drawn, 1u);
        __syncthreads();
        if (drawn >= count) return;
        const Piece piece = tables.pieces[first_piece + drawn];
#pragma unroll 1
        for (u32 own = 0; own < 2; own++) {
            copy_all(piece, own, tables, bases);
            wait_for(&progress->done, own ? 0 : piece.first_of_step - first_piece);
        }
        const u64 row = piece.first_row + threadIdx.x;
        if (row < piece.stop_row && run(reinterpret_cast<Chunk*>(records + row * stride)))
            atomicOr(failed, 1u);
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            atomicAdd(&progress->done, 1u);
        }
    }
}
