// The operations of core/operations.py, on the records of one step. A thread owns one row, or one
// *item*: 32 bits to sort by, above a position. Items are distinct, so any sort of them is stable.
#include "runtime/field.cuh"

// Field 0 starts the record.
struct Records {
    u8* data;
    u64 count, stride, second, third;

    INLINE u8* at(u64 row) const { return data + row * stride; }
};

// The step's first row is `row` rows into the share of the memory at `data`.
struct Cells {
    u8* data;
    u64 length, share, row, address_bytes, operand_bytes, width;

    INLINE u8* at(u64 cell) const { return data + cell * width; }
};

template <class Unit>
INLINE void move_units(u8* target, const u8* source, u32 size) {
    for (u32 at = 0; at < size; at += sizeof(Unit))
        *reinterpret_cast<Unit*>(target + at) = *reinterpret_cast<const Unit*>(source + at);
}

INLINE void move(u8* target, const u8* source, u32 size) {
    if (size % 16 == 0) move_units<F>(target, source, size);
    else if (size % 8 == 0) move_units<u64>(target, source, size);
    else if (size % 4 == 0) move_units<u32>(target, source, size);
    else move_units<u8>(target, source, size);
}

// A field of up to 8 bytes.
INLINE u64 number(const u8* place, u32 size) {
    if (size == 8) return *reinterpret_cast<const u64*>(place);
    if (size == 4 && u64(place) % 4 == 0) return *reinterpret_cast<const u32*>(place);
    u64 value = 0;
    for (u32 i = 0; i < size; i++) value |= u64(place[i]) << 8 * i;
    return value;
}

// Sums have 4 or 8 bytes.
INLINE void put_sum(u8* place, u32 size, u64 value) {
    if (size == 8) *reinterpret_cast<u64*>(place) = value;
    else *reinterpret_cast<u32*>(place) = value;
}

INLINE u64 cell_of(const Records& records, const Cells& cells, u64 row, u32* failed) {
    const u64 address = number(records.at(row), cells.address_bytes);
    if (address < cells.length) return u32(cells.row + row) / u32(cells.share) * cells.length + address;
    atomicOr(failed, 1u);
    return 0;
}

KERNEL load(const Records records, const Cells cells, u32* failed) {
    const u64 row = thread_index();
    if (row >= records.count) return;
    move(records.at(row) + records.third, cells.at(cell_of(records, cells, row, failed)), cells.width);
}

KERNEL list_cells(const Records records, const Cells cells, u64* items, u32* failed) {
    const u64 row = thread_index();
    if (row < records.count) items[row] = cell_of(records, cells, row, failed) << 32 | row;
}

// From here on the items are sorted, so those of a cell are together and in the order of time.
KERNEL read_swapped(const Records records, const Cells cells, const u64* items) {
    const u64 i = thread_index();
    if (i >= records.count) return;
    const bool follows = i > 0 && items[i - 1] >> 32 == items[i] >> 32;
    const u8* old = follows ? records.at(u32(items[i - 1])) + records.second : cells.at(items[i] >> 32);
    move(records.at(u32(items[i])) + records.third, old, cells.width);
}

KERNEL list_operands(const Records records, const Cells cells, const u64* items, u64* operands) {
    const u64 i = thread_index();
    if (i < records.count)
        operands[i] = number(records.at(u32(items[i])) + records.second, cells.operand_bytes);
}

// Replaces each value by the sum of those before it in its block.
KERNEL sum_blocks(u64* values, u64 count, u64* totals) {
    __shared__ u64 of_warps[WARP];
    const u64 i = thread_index(), own = i < count ? values[i] : 0;
    u64 sum = own;
    for (u32 step = 1; step < WARP; step *= 2) {
        const u64 lower = __shfl_up_sync(ALL_LANES, sum, step);
        if (threadIdx.x % WARP >= step) sum += lower;
    }
    if (threadIdx.x % WARP == WARP - 1) of_warps[threadIdx.x / WARP] = sum;
    __syncthreads();
    for (u32 warp = 0; warp < threadIdx.x / WARP; warp++) sum += of_warps[warp];
    if (i < count) values[i] = sum - own;
    if (threadIdx.x == blockDim.x - 1) totals[blockIdx.x] = sum;
}

KERNEL add_totals(u64* values, u64 count, const u64* totals) {
    if (thread_index() < count) values[thread_index()] += totals[blockIdx.x];
}

KERNEL read_added(const Records records, const Cells cells, const u64* items, const u64* sums) {
    const u64 i = thread_index();
    if (i >= records.count) return;
    const u64 cell = items[i] >> 32;
    u64 first = 0;
    for (u64 stop = i; first < stop;) {
        const u64 middle = (first + stop) / 2;
        if (items[middle] >> 32 < cell) first = middle + 1;
        else stop = middle;
    }
    const u64 old = number(cells.at(cell), cells.width) + sums[i] - sums[first];
    put_sum(records.at(u32(items[i])) + records.third, cells.width, old);
}

KERNEL write_last(const Records records, const Cells cells, const u64* items, u32 adds) {
    const u64 i = thread_index();
    if (i >= records.count || (i + 1 < records.count && items[i + 1] >> 32 == items[i] >> 32)) return;
    const u8* record = records.at(u32(items[i]));
    u8* cell = cells.at(items[i] >> 32);
    if (adds) {
        const u64 operand = number(record + records.second, cells.operand_bytes);
        put_sum(cell, cells.width, number(record + records.third, cells.width) + operand);
    } else {
        move(cell, record + records.second, cells.width);
    }
}

// `order` has the rows as they stand so far, or is null at first. With no `size` bytes of the key,
// they are sorted by their run.
KERNEL list_keys(const Records records, const u32* order, u64* items, u32 at, u32 size, u32 sign,
                 u32 length) {
    const u64 i = thread_index();
    if (i >= records.count) return;
    const u32 row = order ? order[i] : i;
    items[i] = (size ? number(records.at(row) + at, size) ^ sign : row / length) << 32 | i;
}

KERNEL reorder(u64 count, const u32* order, const u64* items, u32* next) {
    const u64 i = thread_index();
    if (i < count) next[i] = order ? order[u32(items[i])] : u32(items[i]);
}

KERNEL write_sorted(const Records records, const u32* order, u32 size, u32 length) {
    const u64 i = thread_index();
    if (i >= records.count) return;
    move(records.at(i) + records.second, records.at(order[i]), size);
    *reinterpret_cast<u32*>(records.at(i) + records.third) = order[i] % length;
}

KERNEL multiply(const Records records) {
    if (thread_index() >= records.count) return;
    F* record = reinterpret_cast<F*>(records.at(thread_index()));
    record[2] = record[0] * record[1];
}
