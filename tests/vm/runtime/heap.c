/* Allocates, resizes and frees at random. Blocks keep their bytes, and all join at the end. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 48, STEPS = 6000 };

/* Through these, the compiler can assume nothing of what they give. */
static void *(*volatile allocate)(size_t) = malloc, *(*volatile zeros)(size_t, size_t) = calloc;
static void *(*volatile resize)(void *, size_t) = realloc;

static uint32_t draw(void) {
    static uint32_t x = 1;
    return x ^= x << 13, x ^= x >> 17, x ^= x << 5;
}

static int all(const unsigned char *bytes, size_t n, int value) {
    while (n && bytes[n - 1] == value) n--;
    return n == 0;
}

int main(void) {
    static unsigned char *blocks[SLOTS];
    static size_t sizes[SLOTS];
    char *first = allocate(1);
    free(first);
    for (int step = 0; step < STEPS; step++) {
        unsigned slot = draw() % SLOTS, action = draw() % 4, size = draw() % (4 << draw() % 10);
        unsigned char *block = blocks[slot];
        assert(all(block, sizes[slot], slot + 1));
        if (action == 0) {
            block = resize(block, size);
            assert(all(block, size < sizes[slot] ? size : sizes[slot], slot + 1));
        } else {
            free(block);
            if (action == 1) block = allocate(size);
            if (action == 2) block = zeros(size, 1), assert(all(block, size, 0));
            if (action == 3) block = NULL, size = 0;
        }
        assert((block || action == 3) && (uintptr_t)block % 16 == 0);
        assert(!block || (char *)block < first + (1 << 16));
        if (block) memset(block, slot + 1, size);
        blocks[slot] = block, sizes[slot] = size;
    }
    for (int slot = 0; slot < SLOTS; slot++) free(blocks[slot]);
    assert(!allocate(-1) && !allocate(-20) && !zeros(1 << 16, 1 << 16));
    assert(allocate(15 << 20) == first && !resize(first, -1));
    printf("whole");
}
