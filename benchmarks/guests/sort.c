/* Reads a count and that many words, sorts them, and writes the sum of each times its rank. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void insertion_sort(uint32_t *first, uint32_t *end) {
    for (uint32_t *next = first + 1; next < end; next++) {
        uint32_t value = *next, *hole = next;
        for (; hole > first && hole[-1] > value; hole--) *hole = hole[-1];
        *hole = value;
    }
}

static void quicksort(uint32_t *first, uint32_t *end) {
    while (end - first > 12) {
        uint32_t pivot = first[(end - first) / 2], *low = first, *high = end - 1;
        while (low <= high) {
            while (*low < pivot) low++;
            while (*high > pivot) high--;
            if (low <= high) {
                uint32_t held = *low;
                *low++ = *high;
                *high-- = held;
            }
        }
        quicksort(first, high + 1);
        first = low;
    }
    insertion_sort(first, end);
}

int main(void) {
    uint32_t count, sum = 0;
    if (fread(&count, 4, 1, stdin) != 1) return 1;
    uint32_t *words = calloc(count, 4);
    if (!words || fread(words, 4, count, stdin) != count) return 1;
    quicksort(words, words + count);
    for (uint32_t i = 0; i < count; i++) sum += (i + 1) * words[i];
    fwrite(&sum, 4, 1, stdout);
}
