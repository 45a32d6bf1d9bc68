// Thread i owns row i of a chip, counted through all its tables with their padding. A warp's store
// to a column is 512 adjacent bytes.
#pragma once
#include "chips/chip.cuh"

struct Table {
    u64 first_row, height, start;
};

struct Rows {
    u64 count, last_record, record_size;
    Table tables[MAX_TABLES];
};

// A row's record, and its place in z, a and b.
struct Row {
    const u8* record;
    Chunk *z, *a, *b;
    u64 height;

    INLINE void write(u32 column, const Chunk x, const Chunk y) const {
        Chunk product;
        for (u32 i = 0; i < PARTS; i++) product.parts[i] = x.parts[i] & y.parts[i];
        const u64 at = column * height;
        z[at] = product, a[at] = x, b[at] = y;
    }
};

INLINE Row find_row(u64 row, const Rows& rows, const u8* records, Chunk* z, Chunk* a, Chunk* b) {
    Table table = {};
#pragma unroll
    for (const Table& next : rows.tables)
        if (row - next.first_row < next.height) table = next;
    const u64 at = table.start + row - table.first_row;
    const u64 record = row < rows.last_record ? row : rows.last_record;
    return {records + record * rows.record_size, z + at, a + at, b + at, table.height};
}

#ifdef INTERPRET
// For a chip that is not compiled. A block is one warp, with its slots in shared memory: slot s of
// lane l is word s·WARP + l. INTERPRET has the cases of the instructions that give a value.
struct alignas(8) Instruction {
    u32 op, out, x, y;
    u64 k;
};

KERNEL __launch_bounds__(WARP) trace(const Rows rows, const u8* records, Chunk* z, Chunk* a,
                                     Chunk* b, const Instruction* code, u64 length) {
    extern __shared__ Word all_slots[];
    __shared__ Instruction batch[WARP];
    Word* const slots = all_slots + threadIdx.x;
    const Row row = find_row(thread_index(), rows, records, z, a, b);
    const bool live = thread_index() < rows.count;
    Chunk left = {}, right = {};
    u32 parts = 0;

    // The code is padded to whole batches, with a spare one, so each is fetched a batch ahead.
    Instruction ahead = code[threadIdx.x];
    for (u64 start = 0; start < length; start += WARP) {
        __syncwarp();
        batch[threadIdx.x] = ahead;
        __syncwarp();
        ahead = code[start + WARP + threadIdx.x];
#pragma unroll 2
        for (const Instruction next : batch) {
            const Word x = slots[next.x * WARP], y = slots[next.y * WARP], k = next.k;
            Word& out = slots[next.out * WARP];
            switch (next.op) {
                INTERPRET
            case COLUMN:
                for (u32 i = 0; i + 1 < PARTS; i++)
                    left.parts[i] = left.parts[i + 1], right.parts[i] = right.parts[i + 1];
                left.parts[PARTS - 1] = x, right.parts[PARTS - 1] = y;
                if (++parts % PARTS == 0 && live) row.write(k, left, right);
            }
        }
    }
}
#else
INLINE void run(const Chunk* record, const Row row);

KERNEL __launch_bounds__(THREADS)
    trace(const Rows rows, const u8* records, Chunk* z, Chunk* a, Chunk* b) {
    if (thread_index() >= rows.count) return;
    const Row row = find_row(thread_index(), rows, records, z, a, b);
    run(reinterpret_cast<const Chunk*>(row.record), row);
}
#endif
