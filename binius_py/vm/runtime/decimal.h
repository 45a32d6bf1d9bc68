/* A double's exact decimal digits, from integer arithmetic alone. */
#pragma once
#include <stdint.h>

/* digits[i] is worth 10^(low + i). The longest, 2^53 * 5^1074, has 767. */
typedef struct {
    int low, count;
    uint8_t digits[770];
} decimal;

static unsigned digit_at(const decimal *x, int power) {
    return power >= x->low && power - x->low < x->count ? x->digits[power - x->low] : 0;
}

static int leading_power(const decimal *x) { return x->count ? x->low + x->count - 1 : 0; }

/* To the digits from `first` on. The factor and the carry are at most 2^28. */
static void multiply_add(decimal *x, int first, uint32_t factor, uint32_t carry) {
    int i = first;
    for (; i < x->count || carry; i++, carry /= 10) {
        if (i < x->count) carry += x->digits[i] * factor;
        x->digits[i] = carry % 10;
    }
    x->count = i;
}

/* The bits are those of a finite double. Its sign is left out. */
static void expand(decimal *x, uint64_t bits) {
    int exponent = bits >> 52 & 0x7FF;
    uint64_t mantissa = (bits & ((1ull << 52) - 1)) | (uint64_t)(exponent != 0) << 52;
    exponent = mantissa ? exponent + (exponent == 0) - 1075 : 0;
    x->low = exponent < 0 ? exponent : 0, x->count = 0;
    multiply_add(x, 0, 1, mantissa >> 28);
    multiply_add(x, 0, 1 << 28, mantissa & ((1 << 28) - 1));
    uint32_t base = exponent < 0 ? 5 : 2;
    for (int left = exponent < 0 ? -exponent : exponent; left;) {
        uint32_t factor = 1;
        for (; left && factor < (1 << 28) / 5; left--) factor *= base;
        multiply_add(x, 0, factor, 0);
    }
}

/* To a multiple of 10^power, with ties to even. */
static void round_to(decimal *x, int power) {
    int dropped = power - x->low;
    if (dropped <= 0 || dropped > x->count) {
        if (dropped > 0) x->count = 0;
        return;
    }
    unsigned first = x->digits[dropped - 1], rest = digit_at(x, power) & 1;
    for (int i = 0; i < dropped - 1; i++) rest |= x->digits[i];
    for (int i = 0; i < dropped; i++) x->digits[i] = 0;
    multiply_add(x, dropped, 1, first > 5 || (first == 5 && rest));
    if (x->count == dropped) x->count = 0;
}
