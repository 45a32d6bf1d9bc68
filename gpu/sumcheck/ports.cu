// The two sides of the wiring's inner product. A thread owns one port value, or one row of an end.
#include "runtime/field.cuh"

// The port's bytes are `units` runs of `unit` bytes, each aligned, at offsets[first_offset ...].
struct Port {
    u64 start, chip, record_size, first_row, last_row, first_offset, units, unit;
};

template <class Unit>
INLINE F combine(const u8* record, const u32* offsets, u32 units, const F* coefficients) {
    constexpr u32 PER_ELEMENT = sizeof(F) / sizeof(Unit);
    Wide sum = {};
    for (u32 first = 0; first < units; first += PER_ELEMENT) {
        union {
            Unit parts[PER_ELEMENT];
            F whole;
        } element;
#pragma unroll
        for (u32 k = 0; k < PER_ELEMENT; k++) {
            element.parts[k] = first + k < units
                                   ? *reinterpret_cast<const Unit*>(record + offsets[first + k])
                                   : Unit{};
        }
        sum = mul_add(element.whole, *coefficients++, sum);
    }
    return reduce(sum);
}

// The addresses of the chips' records follow the coefficients.
KERNEL port_values(F* out, u64 size, const Port* ports, u32 count, const u32* offsets,
                   const F* coefficients, u32 coefficient_count) {
    const u64 i = thread_index();
    if (i >= size) return;
    while (count > 1) {
        const u32 half = count / 2;
        if (ports[half].start <= i) ports += half;
        count -= half;
    }
    const Port port = *ports;
    const auto* records = reinterpret_cast<const u8* const*>(coefficients + coefficient_count);
    const u64 row = min(port.first_row + i - port.start, port.last_row);
    const u8* record = records[port.chip] + row * port.record_size;
    offsets += port.first_offset;
    out[i] = port.unit == 16  ? combine<F>(record, offsets, port.units, coefficients)
             : port.unit == 4 ? combine<u32>(record, offsets, port.units, coefficients)
                              : combine<u8>(record, offsets, port.units, coefficients);
}

// Passed by value. Each scale that a tensor takes is one more variable.
struct Tensor {
    F factors[48][2];
};

// The table of a tensor's `low` lower variables, and then that of its upper ones, each with room for
// 2^low entries.
KERNEL tensor_halves(F* halves, const __grid_constant__ Tensor u, u32 variables, u32 low) {
    const u64 i = thread_index();
    if (i >= u64(2) << low) return;
    const u32 first = i >> low ? low : 0, stop = i >> low ? variables : low;
    F product = {1, 0};
#pragma unroll 1
    for (u32 j = first; j < stop; j++) product = product * u.factors[j][i >> (j - first) & 1];
    halves[i] = product;
}

// As in core/runs.py.
struct Run {
    i64 first, count, start, stride;
};
constexpr i64 LISTED = i64(u64(1) << 63);

struct NumberedRow {
    i64 number, place;
};

// The rows of all runs lie end to end, and no run is empty.
INLINE NumberedRow find_row(i64 row, const Run* __restrict__ runs, u32 count,
                            const i64* __restrict__ listed, const i64* __restrict__ rows_before) {
    u32 index = 0;
    while (count > 1) {
        const u32 half = count / 2;
        if (rows_before[index + half] <= row) index += half;
        count -= half;
    }
    const Run run = runs[index];
    const i64 i = row - rows_before[index];
    return {run.first + i, run.stride == LISTED ? listed[run.start + i] : run.start + run.stride * i};
}

// Adds to `out`.
KERNEL port_weights(const Run* runs, u32 count, const i64* listed, const i64* rows_before, i64 rows,
                    F* out, const F* __restrict__ halves, u32 low) {
    const i64 row = thread_index(), lower = i64(1) << low;
    if (row >= rows) return;
    const auto [number, place] = find_row(row, runs, count, listed, rows_before);
    atomic_add(out + place, halves[number & (lower - 1)] * halves[lower + (number >> low)]);
}

KERNEL gather(const Run* runs, u32 count, const i64* listed, const i64* rows_before, i64 rows,
              F* out, const F* __restrict__ values) {
    const i64 row = thread_index();
    if (row >= rows) return;
    const auto [number, place] = find_row(row, runs, count, listed, rows_before);
    out[number] = values[place];
}
