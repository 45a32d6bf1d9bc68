#pragma once
#include <stddef.h>

#define STDIN_FILENO 0  /* the private input */
#define STDOUT_FILENO 1 /* the public output */
#define STDERR_FILENO 2 /* shown by `binius run`, and in no proof */

typedef int ssize_t;

ssize_t read(int descriptor, void *to, size_t n);
ssize_t write(int descriptor, const void *from, size_t n);
_Noreturn void _exit(int status);
