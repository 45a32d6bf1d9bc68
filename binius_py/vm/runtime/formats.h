/* What printf and scanf share. */
#pragma once
#include <stdarg.h>

/* Passes over the letters that give an integer's type, and gives its bits. */
static inline int read_size(const char **format) {
    char letter = **format;
    if (letter != 'h' && letter != 'l' && letter != 'j' && letter != 'z' && letter != 't')
        return 32;
    int doubled = *++*format == letter;
    *format += doubled;
    return letter == 'h' ? 16 >> doubled : letter == 'j' ? 64 : 32 << doubled;
}

/* The body of a function that hands what follows its `format` to one that takes a va_list. */
#define FORWARD(function, ...)                     \
    va_list arguments;                             \
    va_start(arguments, format);                   \
    int result = function(__VA_ARGS__, arguments); \
    va_end(arguments);                             \
    return result
