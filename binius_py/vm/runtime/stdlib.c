/* Integers from text, sorting and searching. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "runtime.h"

WEAK int abs(int x) { return x < 0 ? -x : x; }
WEAK long labs(long x) { return x < 0 ? -x : x; }
WEAK long long llabs(long long x) { return x < 0 ? -x : x; }

/* `most` is the type's greatest value. */
static uint64_t parse(const char *text, char **end, unsigned base, uint64_t most, int is_signed) {
    const char *t = text;
    while (isspace(*t)) t++;
    int negative = *t == '-', overflow = 0;
    if (negative || *t == '+') t++;
    if ((base == 0 || base == 16) && *t == '0' && (t[1] | 32) == 'x' && isxdigit(t[2]))
        t += 2, base = 16;
    if (base == 0) base = *t == '0' ? 8 : 10;
    if (base == 1 || base > 36) errno = EINVAL, base = 0;
    const char *first = t;
    uint64_t value = 0;
    for (; digit_value(*t) < base; t++) {
        overflow |= __builtin_mul_overflow(value, base, &value);
        overflow |= __builtin_add_overflow(value, digit_value(*t), &value);
    }
    if (end) *end = (char *)(t == first ? text : t);
    most += is_signed && negative;
    if (overflow || value > most) return errno = ERANGE, most;
    return negative ? -value : value;
}

WEAK long strtol(const char *text, char **end, int base) {
    return parse(text, end, base, LONG_MAX, 1);
}

WEAK long long strtoll(const char *text, char **end, int base) {
    return parse(text, end, base, LLONG_MAX, 1);
}

WEAK unsigned long strtoul(const char *text, char **end, int base) {
    return parse(text, end, base, ULONG_MAX, 0);
}

WEAK unsigned long long strtoull(const char *text, char **end, int base) {
    return parse(text, end, base, ULLONG_MAX, 0);
}

WEAK int atoi(const char *text) { return strtol(text, NULL, 10); }
WEAK long atol(const char *text) { return strtol(text, NULL, 10); }
WEAK long long atoll(const char *text) { return strtoll(text, NULL, 10); }

typedef int (*comparison)(const void *, const void *);

static inline void swap(char *a, char *b, size_t size) {
    char *end = a + size;
    if (aligned((void *)((uintptr_t)a | size)))
        for (word held; a != end; a += 4, b += 4)
            held = *(word *)a, *(word *)a = *(word *)b, *(word *)b = held;
    else
        for (char held; a != end; a++, b++) held = *a, *a = *b, *b = held;
}

/* `parent` and `end` count bytes. */
static void sift(char *heap, size_t parent, size_t end, size_t size, comparison compare) {
    for (size_t child; (child = 2 * parent + size) < end; parent = child) {
        if (child + size < end && compare(heap + child, heap + child + size) < 0) child += size;
        if (compare(heap + parent, heap + child) >= 0) return;
        swap(heap + parent, heap + child, size);
    }
}

/* A heap sort, since a budget of cycles must cover the worst input. */
WEAK void qsort(void *items, size_t count, size_t size, comparison compare) {
    size_t end = count * size;
    for (size_t i = count / 2; i--;) sift(items, i * size, end, size, compare);
    while (end > size) {
        swap(items, (char *)items + (end -= size), size);
        sift(items, 0, end, size, compare);
    }
}

WEAK void *bsearch(const void *key, const void *items, size_t count, size_t size,
                   comparison compare) {
    while (count) {
        const char *middle = (const char *)items + count / 2 * size;
        int order = compare(key, middle);
        if (order == 0) return (void *)middle;
        if (order > 0) items = middle + size, count--;
        count /= 2;
    }
    return NULL;
}
