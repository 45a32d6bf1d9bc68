/* The mem and str functions. They may read the rest of an aligned word past the last byte. */
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

typedef unsigned char byte;

static const word ONES = 0x01010101;
static word has_zero_byte(word x) { return (x - ONES) & ~x & ONES << 7; }
static int aligned_alike(const void *a, const void *b) {
    return ((uintptr_t)a ^ (uintptr_t)b) % 4 == 0;
}

/* It goes upward, so `to` may overlap `from` from below. */
static void *copy_up(void *to, const void *from, size_t n) {
    byte *t = to, *end = t + n;
    const byte *f = from;
    if (n >= 8) {
        while (!aligned(t)) *t++ = *f++;
        byte *words_end = (byte *)((uintptr_t)end & -4);
        if (aligned(f)) {
            for (byte *stop = t + ((end - t) & -32); t != stop; t += 32, f += 32)
#pragma unroll
                for (int i = 0; i < 8; i++) ((word *)t)[i] = ((word *)f)[i];
            for (; t != words_end; t += 4, f += 4) *(word *)t = *(word *)f;
        } else {
            unsigned shift = (uintptr_t)f % 4 * 8;
            const word *source = (const word *)((uintptr_t)f & -4);
            f += words_end - t;
            for (word low = *source, high; t != words_end; t += 4, low = high) {
                high = *++source;
                *(word *)t = low >> shift | high << (32 - shift);
            }
        }
    }
    while (t != end) *t++ = *f++;
    return to;
}

WEAK void *memcpy(void *restrict to, const void *restrict from, size_t n) {
    return copy_up(to, from, n);
}

WEAK void *memmove(void *to, const void *from, size_t n) {
    if ((uintptr_t)to - (uintptr_t)from >= n) return copy_up(to, from, n);
    byte *t = (byte *)to + n;
    const byte *f = (const byte *)from + n;
    if (n >= 8 && aligned_alike(t, f)) {
        while (!aligned(t)) *--t = *--f;
        for (byte *stop = (byte *)to + 4; t >= stop;) *(word *)(t -= 4) = *(word *)(f -= 4);
    }
    while (t != to) *--t = *--f;
    return to;
}

WEAK void *memset(void *to, int value, size_t n) {
    byte *t = to, *end = t + n;
    if (n >= 8) {
        word filled = (byte)value * ONES;
        while (!aligned(t)) *t++ = value;
        for (byte *stop = t + ((end - t) & -64); t != stop; t += 64)
#pragma unroll
            for (int i = 0; i < 16; i++) ((word *)t)[i] = filled;
        for (byte *stop = t + ((end - t) & -4); t != stop; t += 4) *(word *)t = filled;
    }
    while (t != end) *t++ = value;
    return to;
}

WEAK int memcmp(const void *first, const void *second, size_t n) {
    const byte *a = first, *b = second, *end = a + n;
    if (n >= 8 && aligned_alike(a, b)) {
        for (; !aligned(a); a++, b++)
            if (*a != *b) return *a - *b;
        for (const byte *stop = a + ((end - a) & -4); a != stop && *(word *)a == *(word *)b;)
            a += 4, b += 4;
    }
    for (; a != end; a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

/* Compilers call it in place of a memcmp whose sign is not used. */
WEAK int bcmp(const void *a, const void *b, size_t n) { return memcmp(a, b, n); }

WEAK void *memchr(const void *memory, int value, size_t n) {
    const byte *m = memory, wanted = value;
    for (; n && !aligned(m) && *m != wanted; n--) m++;
    if (aligned(m))
        for (; n >= 4 && !has_zero_byte(*(word *)m ^ wanted * ONES); n -= 4) m += 4;
    for (; n && *m != wanted; n--) m++;
    return n ? (void *)m : NULL;
}

WEAK size_t strlen(const char *text) {
    const char *t = text;
    for (; !aligned(t); t++)
        if (!*t) return t - text;
    while (!has_zero_byte(*(word *)t)) t += 4;
    while (*t) t++;
    return t - text;
}

WEAK size_t strnlen(const char *text, size_t n) {
    const char *end = memchr(text, 0, n);
    return end ? (size_t)(end - text) : n;
}

WEAK int strcmp(const char *a, const char *b) {
    if (aligned(a) && aligned(b))
        while (*(word *)a == *(word *)b && !has_zero_byte(*(word *)a)) a += 4, b += 4;
    while (*a && *a == *b) a++, b++;
    return (byte)*a - (byte)*b;
}

WEAK int strncmp(const char *a, const char *b, size_t n) {
    for (; n && *a && *a == *b; n--) a++, b++;
    return n ? (byte)*a - (byte)*b : 0;
}

WEAK char *strcpy(char *restrict to, const char *restrict from) {
    return memcpy(to, from, strlen(from) + 1);
}

WEAK char *strncpy(char *restrict to, const char *restrict from, size_t n) {
    size_t length = strnlen(from, n);
    memset(to + length, 0, n - length);
    return memcpy(to, from, length);
}

WEAK char *strncat(char *restrict to, const char *restrict from, size_t n) {
    char *end = to + strlen(to);
    end[n = strnlen(from, n)] = 0;
    memcpy(end, from, n);
    return to;
}

WEAK char *strcat(char *restrict to, const char *restrict from) {
    return strncat(to, from, SIZE_MAX);
}

WEAK char *strndup(const char *text, size_t n) {
    char *copy = malloc((n = strnlen(text, n)) + 1);
    if (!copy) return NULL;
    copy[n] = 0;
    return memcpy(copy, text, n);
}

WEAK char *strdup(const char *text) { return strndup(text, SIZE_MAX); }

WEAK char *strchr(const char *text, int c) {
    for (; *text != (char)c; text++)
        if (!*text) return NULL;
    return (char *)text;
}

WEAK char *strrchr(const char *text, int c) {
    for (const char *t = text + strlen(text) + 1; t != text;)
        if (*--t == (char)c) return (char *)t;
    return NULL;
}

WEAK char *strstr(const char *text, const char *part) {
    size_t n = strlen(part);
    while (n && (text = strchr(text, *part)) && strncmp(text, part, n)) text++;
    return (char *)text;
}

WEAK size_t strspn(const char *text, const char *set) {
    size_t n = 0;
    while (text[n] && strchr(set, text[n])) n++;
    return n;
}

WEAK size_t strcspn(const char *text, const char *set) {
    size_t n = 0;
    while (!strchr(set, text[n])) n++;
    return n;
}

WEAK char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

WEAK char *strtok(char *restrict text, const char *restrict separators) {
    static char *rest = "";
    if (!text) text = rest;
    text += strspn(text, separators);
    rest = text + strcspn(text, separators);
    if (*rest) *rest++ = 0;
    return *text ? text : NULL;
}
