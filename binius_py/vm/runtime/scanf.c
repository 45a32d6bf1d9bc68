/* The scanf family, for integers, %c, %s and %[. */
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "formats.h"
#include "runtime.h"

/* A stream, or else a text. `left` is what the present field may still take. */
typedef struct {
    FILE *stream;
    const char *text;
    int left;
} source;

static int peek(source *s) {
    if (s->left == 0) return EOF;
    if (s->stream) return ungetc(fgetc(s->stream), s->stream);
    return *s->text ? (unsigned char)*s->text : EOF;
}

static int take(source *s) {
    s->left--;
    return s->stream ? fgetc(s->stream) : *s->text++;
}

static int accept(source *s, int c) { return peek(s) == c && (take(s), 1); }

static void skip_spaces(source *s) {
    while (isspace(peek(s))) take(s);
}

static int scan_integer(source *s, unsigned base, int bits, void *to) {
    int negative = accept(s, '-');
    if (!negative) accept(s, '+');
    int found = accept(s, '0');
    if (found && base % 16 == 0 && (accept(s, 'x') || accept(s, 'X'))) base = 16;
    if (base == 0) base = found ? 8 : 10;
    uint64_t value = 0;
    for (; digit_value(peek(s)) < base; found = 1) value = value * base + digit_value(take(s));
    if (negative) value = -value;
    if (found && to) memcpy(to, &value, bits / 8);
    return found;
}

/* `set` follows a [, and `end` is the ] that closes it. */
static int in_set(int c, const char *set, const char *end) {
    int inverted = *set == '^';
    for (set += inverted; set < end; set++) {
        unsigned char first = *set, last = set[1] == '-' && set + 2 < end ? *(set += 2) : first;
        if (first <= c && c <= last) return !inverted;
    }
    return inverted;
}

static int scan_text(source *s, const char *set, const char *end, char *to, int terminate) {
    int n = 0;
    for (int c; (c = peek(s)) != EOF && in_set(c, set, end); n++) {
        take(s);
        if (to) to[n] = c;
    }
    if (n && to && terminate) to[n] = 0;
    return n;
}

static int convert(source *s, const char **format, int bits, void *to) {
    const char *set = ++*format;
    switch (set[-1]) {
    case 'd': case 'u': return scan_integer(s, 10, bits, to);
    case 'x': case 'X': return scan_integer(s, 16, bits, to);
    case 'o': return scan_integer(s, 8, bits, to);
    case 'i': return scan_integer(s, 0, bits, to);
    case 'c': return set = "^", scan_text(s, set, set + 1, to, 0);
    case 's': return set = "^\t-\r ", scan_text(s, set, set + 5, to, 1);
    case '[':
        if ((*format = strchr(set + 1 + (*set == '^'), ']')))
            return scan_text(s, set, (*format)++, to, 1);
    }
    __fail("scanf: this conversion is not supported");
}

static int scan(source *s, const char *format, va_list arguments) {
    int assigned = 0;
    while (s->left = INT_MAX, *format) {
        unsigned char c = *format++;
        if (isspace(c)) {
            skip_spaces(s);
        } else if (c != '%' || *format == '%') {
            if (c == '%') format++, skip_spaces(s);
            if (!accept(s, c)) return assigned || peek(s) != EOF ? assigned : EOF;
        } else {
            void *to = *format == '*' ? (format++, NULL) : va_arg(arguments, void *);
            int width = 0;
            while (isdigit(*format)) width = 10 * width + *format++ - '0';
            int bits = read_size(&format);
            if (*format != 'c' && *format != '[') skip_spaces(s);
            if (peek(s) == EOF) return assigned ? assigned : EOF;
            s->left = width ? width : *format == 'c' ? 1 : INT_MAX;
            if (!convert(s, &format, bits, to)) break;
            assigned += to != NULL;
        }
    }
    return assigned;
}

WEAK int scanf(const char *format, ...) { FORWARD(scan, &(source){.stream = stdin}, format); }

WEAK int fscanf(FILE *stream, const char *format, ...) {
    FORWARD(scan, &(source){.stream = stream}, format);
}

WEAK int sscanf(const char *text, const char *format, ...) {
    FORWARD(scan, &(source){.text = text}, format);
}
