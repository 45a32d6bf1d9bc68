// Runs consecutive steps of one buffer in one launch. The tables are those of core/plan.py.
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
    u64 target, source, first_pair, stop_pair, first_move, stop_move, unit;
};

struct alignas(16) Ends {
    i64 target, source;
};

struct Tables {
    const Piece* pieces;
    const Task* tasks;
    const Ends *pairs, *moves;
};

struct Progress {
    u32 drawn, done;
};

// Completes a record, and gives nonzero if an assertion fails.
INLINE Word run(Chunk* record);

template <class Unit>
INLINE void copy(u8* target, const u8* source, const Task& task, const Tables& tables) {
    constexpr u32 IN_FLIGHT = 4;
    const u32 moves = task.stop_move - task.first_move;
    const u32 count = (task.stop_pair - task.first_pair) * moves;
    for (u32 first = threadIdx.x; first < count; first += IN_FLIGHT * THREADS) {
        Unit values[IN_FLIGHT];
        i64 places[IN_FLIGHT];
#pragma unroll
        for (u32 i = 0; i < IN_FLIGHT; i++) {
            const u32 item = first + i * THREADS < count ? first + i * THREADS : first;
            const Ends pair = tables.pairs[task.first_pair + item / moves];
            const Ends move = tables.moves[task.first_move + item % moves];
            places[i] = pair.target + move.target;
            values[i] = *reinterpret_cast<const Unit*>(source + (pair.source + move.source));
        }
#pragma unroll
        for (u32 i = 0; i < IN_FLIGHT; i++)
            if (first + i * THREADS < count) *reinterpret_cast<Unit*>(target + places[i]) = values[i];
    }
}

// Copies from other buffers do not depend on this launch, so they come before the wait.
INLINE void copy_all(const Piece& piece, bool own, const Tables& tables, u8* const* bases) {
    for (u64 index = piece.first_task; index < piece.stop_task; index++) {
        const Task task = tables.tasks[index];
        if ((task.source == task.target) != own) continue;
        u8 *target = bases[task.target], *source = bases[task.source];
        if (task.unit == 16) copy<Chunk>(target, source, task, tables);
        else if (task.unit == 8) copy<u64>(target, source, task, tables);
        else if (task.unit == 4) copy<u32>(target, source, task, tables);
        else if (task.unit == 2) copy<u16>(target, source, task, tables);
        else copy<u8>(target, source, task, tables);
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
