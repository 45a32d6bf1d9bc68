/* Blocks lie end to end below `top`. Each is a multiple of 16 bytes, and starts with its size, 4
 * bytes before a multiple of 16. A free block is in the list for its size, and ends with its size
 * too, so that the next can find it. No free block touches another, or the top. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

enum { FREE = 1, AFTER_FREE = 2, HEADER = 4, LISTS = 32, PAGE = 4096 };

typedef struct block {
    word header;
    struct block *next, **link; /* only while it is free; *link points to it */
} block;

static char *top, *limit;
static char *fresh; /* from here or the top, whichever is higher, all is still 0 */
static block *lists[LISTS];
static uint32_t used_lists; /* a list that is not empty has its bit */

static size_t size_of(block *b) { return b->header & -16; }
static block *at(void *address, ptrdiff_t offset) { return (block *)((char *)address + offset); }

static size_t block_size(size_t bytes) {
    return bytes > INT32_MAX ? (size_t)-16 : (bytes + HEADER + 15) & -16;
}

/* One size to a list below 256 bytes, and then one power of two. */
static unsigned list_for(size_t size) {
    if (size < 256) return size / 16;
    unsigned list = 16;
    for (; size >= 512 && list < LISTS - 1; size /= 2) list++;
    return list;
}

/* Raises the top, if the heap has room. */
static int grow(size_t size) {
    if (size > (size_t)(limit - top)) {
        if (!top) top = (char *)((call(BRK, 0, NULL, 0) + 15) & -16) + 16 - HEADER, limit = top;
        uintptr_t wanted = ((uintptr_t)top + size + PAGE - 1) & -PAGE;
        if (wanted < (uintptr_t)top || wanted - (uintptr_t)top < size) return 0;
        if ((uintptr_t)call(BRK, wanted, NULL, 0) != wanted) return 0;
        limit = (char *)wanted;
    }
    top += size;
    return 1;
}

static void unlist(block *b) {
    if ((*b->link = b->next)) b->next->link = b->link;
}

/* The bytes follow a block that is in use. */
static void release(block *b, size_t size) {
    block *after = at(b, size);
    if ((char *)after == top) {
        if (fresh < top) fresh = top;
        top = (char *)b;
        return;
    }
    if (after->header & FREE) {
        unlist(after);
        size += size_of(after);
    }
    unsigned list = list_for(size);
    *b = (block){size | FREE, lists[list], &lists[list]};
    if (b->next) b->next->link = &b->next;
    lists[list] = b;
    used_lists |= 1u << list;
    at(b, size - HEADER)->header = size;
    at(b, size)->header |= AFTER_FREE;
}

/* Puts the first `size` of a block's `room` bytes to use, and frees the rest. */
static void *use(block *b, size_t size, size_t room) {
    b->header = size | (b->header & AFTER_FREE);
    if (size < room) release(at(b, size), room - size);
    else if ((char *)b + size != top) at(b, size)->header &= ~AFTER_FREE;
    return at(b, HEADER);
}

WEAK void *malloc(size_t bytes) {
    size_t size = block_size(bytes);
    for (unsigned list = list_for(size); list < LISTS && used_lists >> list; list++) {
        for (block *b = lists[list]; b; b = b->next) {
            if (size_of(b) < size) continue;
            unlist(b);
            return use(b, size, size_of(b));
        }
        if (!lists[list]) used_lists &= ~(1u << list);
    }
    if (!grow(size)) return errno = ENOMEM, NULL;
    block *b = at(top, -size);
    b->header = size;
    return at(b, HEADER);
}

WEAK void free(void *memory) {
    if (!memory) return;
    block *b = at(memory, -HEADER);
    size_t size = size_of(b);
    if (b->header & AFTER_FREE) {
        size_t before = at(b, -HEADER)->header;
        unlist(b = at(b, -before));
        size += before;
    }
    release(b, size);
}

WEAK void *calloc(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) return errno = ENOMEM, NULL;
    char *zeros = fresh > top ? fresh : top, *memory = malloc(bytes);
    if (!memory) return NULL;
    /* A program's own malloc leaves the top at NULL. */
    size_t dirty = !top ? bytes : memory < zeros ? zeros - memory : 0;
    memset(memory, 0, dirty < bytes ? dirty : bytes);
    return memory;
}

WEAK void *realloc(void *memory, size_t bytes) {
    if (!memory) return malloc(bytes);
    block *b = at(memory, -HEADER);
    size_t size = block_size(bytes), room = size_of(b);
    block *after = at(b, room);
    if (size <= room) return use(b, size, room);
    if ((char *)after == top) {
        if (grow(size - room)) return use(b, size, size);
    } else if (after->header & FREE && size - room <= size_of(after)) {
        unlist(after);
        return use(b, size, room + size_of(after));
    }
    void *moved = malloc(bytes);
    if (moved) {
        memcpy(moved, memory, room - HEADER);
        free(memory);
    }
    return moved;
}
