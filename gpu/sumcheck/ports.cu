// The two sides of the wiring's inner product. A thread owns one port value, or one linked pair.
#include "runtime/tensor.cuh"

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

// `out` starts as zeros. A public end is negative.
KERNEL __launch_bounds__(SWEEP_THREADS)
    port_weights(F* out, const i64* __restrict__ left, const i64* __restrict__ right, u64 pairs,
                 POINT t) {
    sweep_monomials(t, pairs, [&](u64 i, F weight) {
        atomic_add(out + left[i], weight);
        if (right[i] >= 0) atomic_add(out + right[i], weight);
    });
}
