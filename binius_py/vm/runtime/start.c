/* Start-up, exit, and the calls that read and write. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime.h"

typedef void (*constructor)(void);
extern constructor __init_array_start[], __init_array_end[];
int main(int argc, char **argv);

WEAK int errno;

__attribute__((used)) static void start(void) {
    char *no_arguments[] = {NULL};
    for (constructor *each = __init_array_start; each < __init_array_end; each++) (*each)();
    exit(main(0, no_arguments));
}

/* Relaxed, the first load would go through gp itself. */
WEAK __attribute__((naked)) void _start(void) {
    __asm__(".option push\n.option norelax\nla gp, __global_pointer$\n.option pop\n"
            "tail start");
}

WEAK void _exit(int status) {
    call(EXIT, status, NULL, 0);
    __builtin_unreachable();
}

WEAK void exit(int status) { _exit(status); }

WEAK void abort(void) { __abort(); }

void __complain(const char *message) { call(WRITE, STDERR_FILENO, message, strlen(message)); }

static ssize_t checked(long result) { return result < 0 ? (errno = -result, -1) : result; }

WEAK ssize_t read(int descriptor, void *to, size_t n) {
    return checked(call(READ, descriptor, to, n));
}

WEAK ssize_t write(int descriptor, const void *from, size_t n) {
    return checked(call(WRITE, descriptor, from, n));
}
