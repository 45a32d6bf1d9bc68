/* A power modulo an odd number of 1,024 bits, by Montgomery's multiplication. It reads the modulus,
 * 2^2048 modulo it, the base, and then the exponent, whose highest byte comes first. */
#include <stdint.h>
#include <stdio.h>

enum { LIMBS = 32 };

typedef struct {
    uint32_t limbs[LIMBS];
} number;

static number modulus;
static uint32_t inverse; /* of minus the modulus, modulo 2^32 */

static uint32_t add_multiple(uint32_t *sum, const number *x, uint32_t factor) {
    uint32_t carry = 0;
    for (int i = 0; i < LIMBS; i++) {
        uint64_t wide = (uint64_t)x->limbs[i] * factor + sum[i] + carry;
        sum[i] = wide, carry = wide >> 32;
    }
    return carry;
}

/* x * y / 2^1024 */
static number multiply(const number *x, const number *y) {
    uint32_t wide[2 * LIMBS] = {0}, top = 0, borrow = 0;
    for (int i = 0; i < LIMBS; i++) {
        uint64_t carry = (uint64_t)top + add_multiple(wide + i, x, y->limbs[i]);
        carry += add_multiple(wide + i, &modulus, wide[i] * inverse);
        wide[LIMBS + i] = carry, top = carry >> 32;
    }
    number whole, reduced;
    for (int i = 0; i < LIMBS; i++) {
        uint64_t difference = (uint64_t)wide[LIMBS + i] - modulus.limbs[i] - borrow;
        whole.limbs[i] = wide[LIMBS + i], reduced.limbs[i] = difference, borrow = difference >> 63;
    }
    return borrow > top ? whole : reduced;
}

int main(void) {
    number square, base, one = {{1}};
    number *inputs[] = {&modulus, &square, &base};
    for (int i = 0; i < 3; i++)
        if (fread(inputs[i], sizeof(number), 1, stdin) != 1) return 1;
    inverse = 1;
    for (int i = 0; i < 5; i++) inverse *= 2 + modulus.limbs[0] * inverse;
    base = multiply(&base, &square);
    number power = multiply(&one, &square);
    for (int byte; (byte = getchar()) != EOF;)
        for (int bit = 7; bit >= 0; bit--) {
            power = multiply(&power, &power);
            if (byte >> bit & 1) power = multiply(&power, &base);
        }
    power = multiply(&power, &one);
    fwrite(&power, sizeof power, 1, stdout);
}
