/* What the runtime's files share. Every instruction that runs must be proved, so they count
 * instructions, and work on whole words where they can. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A program's own function of the same name takes its place. */
#define WEAK __attribute__((weak))

typedef uint32_t __attribute__((may_alias)) word;

static inline int aligned(const void *address) { return (uintptr_t)address % 4 == 0; }

enum call {
    READ = 63,
    WRITE = 64,
    EXIT = 93,
    BRK = 214,
    SHA256_COMPRESS = 0x10000,
    KECCAK_F = 0x10001,
    BLAKE3_COMPRESS = 0x10002,
};

/* A result below zero is minus an error's number. The machine learns which hashes a program needs
 * from the `li` that stands directly before each `ecall`. */
__attribute__((always_inline)) static inline long call(enum call number, long x, const void *y,
                                                       long z) {
    register long a0 __asm__("a0") = x, a2 __asm__("a2") = z;
    register const void *a1 __asm__("a1") = y;
    __asm__ volatile("li a7, %1\necall"
                     : "+r"(a0)
                     : "i"(number), "r"(a1), "r"(a2)
                     : "a7", "memory");
    return a0;
}

/* The value of a digit, and 36 for any other character. */
static inline unsigned digit_value(int c) {
    unsigned digit = c - '0', letter = (c | 32) - 'a';
    return digit < 10 ? digit : letter < 26 ? letter + 10 : 36;
}

/* Stands in for a call of the machine under Linux. It never runs in a proof, but a program's length
 * has a cost too. */
#define SOFTWARE __attribute__((cold, noinline, minsize))
