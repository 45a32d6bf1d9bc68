// Extends multilinears from {0, 1}^k to the grid {0, 1, ∞}^k, where a digit 2 stands for ∞.
#pragma once
#include "runtime/field.cuh"

template <int DIGITS>
constexpr u32 GRID_SIZE = 3 * GRID_SIZE<DIGITS - 1>;
template <>
constexpr u32 GRID_SIZE<0> = 1;

// Calls visit(index, value) at each point, given the 2^DIGITS corners.
template <int DIGITS, class T, class Visit>
INLINE void visit_grid(const T* corners, Visit visit, u32 index = 0) {
    if constexpr (DIGITS == 0) {
        visit(index, corners[0]);
    } else {
        constexpr u32 HALF = 1 << (DIGITS - 1);
        visit_grid<DIGITS - 1>(corners, visit, 3 * index);
        visit_grid<DIGITS - 1>(corners + HALF, visit, 3 * index + 1);
        T sums[HALF];
#pragma unroll
        for (u32 i = 0; i < HALF; i++) sums[i] = corners[i] ^ corners[HALF + i];
        visit_grid<DIGITS - 1>(sums, visit, 3 * index + 2);
    }
}

// Of 4·COUNT corners, binds the top two variables to one of their nine points.
template <u32 COUNT, class T, class Load>
INLINE void bind_top_digits(u32 point, Load corner, T (&out)[COUNT]) {
    const u32 low = point % 3, high = point / 3, first = (low & 1) + 2 * (high & 1);
    const auto add = [&](u32 quarter) {
#pragma unroll
        for (u32 i = 0; i < COUNT; i++) out[i] = out[i] ^ corner(quarter * COUNT + i);
    };
#pragma unroll
    for (u32 i = 0; i < COUNT; i++) out[i] = corner(first * COUNT + i);
    if (low == 2) add(first + 1);
    if (high == 2) add(first + 2);
    if (point == 8) add(3);
}

// A corner of both factors.
struct Pair {
    F a, b;
};

INLINE Pair operator^(Pair x, Pair y) { return {x.a ^ y.a, x.b ^ y.b}; }
