/* The printf family, without %a, %n, wide characters and long doubles. */
#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "decimal.h"
#include "formats.h"
#include "runtime.h"

/* A stream, or else `room` bytes of text. `length` counts what did not fit too. */
typedef struct {
    FILE *stream;
    char *text;
    size_t room, length;
} sink;

static const char FLAGS[] = "-0+ #";
enum { LEFT = 1, ZEROS = 2, PLUS = 4, SPACE = 8, ALTERNATE = 16 };

typedef struct {
    int flags, width, precision; /* the last is negative if none is given */
    char letter;
} field;

static void put(sink *s, const char *bytes, size_t n) {
    size_t room = s->length < s->room ? s->room - s->length : 0;
    if (s->stream) fwrite(bytes, 1, n, s->stream);
    else if (room) memcpy(s->text + s->length, bytes, n < room ? n : room);
    s->length += n;
}

static void repeat(sink *s, char c, int count) {
    for (; count > 0; count--) put(s, &c, 1);
}

/* Puts what precedes a body of `length`, and gives the number of spaces that follow it. */
static int open_field(sink *s, field f, const char *prefix, int length) {
    int n = strlen(prefix), gap = f.width - n - length;
    if (!(f.flags & (LEFT | ZEROS))) repeat(s, ' ', gap);
    if (n) put(s, prefix, n);
    if ((f.flags & (LEFT | ZEROS)) == ZEROS) repeat(s, '0', gap);
    return f.flags & LEFT ? gap : 0;
}

static void put_field(sink *s, field f, const char *prefix, int zeros, const char *body, int n) {
    int gap = open_field(s, f, prefix, zeros + n);
    repeat(s, '0', zeros);
    put(s, body, n);
    repeat(s, ' ', gap);
}

static const char *sign(field f, int negative) {
    return negative ? "-" : f.flags & PLUS ? "+" : f.flags & SPACE ? " " : "";
}

static void put_integer(sink *s, field f, const char *prefix, uint64_t value) {
    unsigned base = f.letter == 'o' ? 8 : (f.letter | 32) == 'x' ? 16 : 10;
    const char *symbols = f.letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    if (f.flags & ALTERNATE && base == 16 && value) prefix = f.letter == 'X' ? "0X" : "0x";
    char digits[22], *end = digits + sizeof digits, *first = end;
    for (; value >> 32; value /= base) *--first = symbols[value % base];
    for (uint32_t low = value; low; low /= base) *--first = symbols[low % base];
    if (f.precision >= 0) f.flags &= ~ZEROS;
    int zeros = (f.precision < 0 ? 1 : f.precision) - (end - first);
    if (zeros <= 0) zeros = f.flags & ALTERNATE && base == 8;
    put_field(s, f, prefix, zeros, first, end - first);
}

static void put_double(sink *s, field f, uint64_t bits) {
    const char *prefix = sign(f, bits >> 63);
    int upper = isupper(f.letter), style = f.letter | 32;
    if ((bits >> 52 & 0x7FF) == 0x7FF) {
        f.flags &= ~ZEROS;
        return put_field(s, f, prefix, 0, &"infnanINFNAN"[6 * upper + 3 * (bits << 12 != 0)], 3);
    }
    decimal x;
    expand(&x, bits);
    int places = f.precision < 0 ? 6 : f.precision;
    if (style == 'g' && places) places--;
    round_to(&x, (style == 'f' ? 0 : leading_power(&x)) - places);
    int lead = leading_power(&x);
    int scientific = style == 'e' || (style == 'g' && (lead < -4 || lead > places));
    int unit = scientific ? lead : 0; /* the power of the digit before the point */
    if (style == 'g') {
        places += unit - lead;
        while (!(f.flags & ALTERNATE) && places && !digit_at(&x, unit - places)) places--;
    }
    char exponent[6];
    int n = scientific ? snprintf(exponent, sizeof exponent, "%c%+03d", "eE"[upper], lead) : 0;
    int first = lead > unit ? lead : unit, point = places || f.flags & ALTERNATE;
    int gap = open_field(s, f, prefix, first - unit + 1 + point + places + n);
    for (int power = first; power >= unit - places; power--) {
        repeat(s, '0' + digit_at(&x, power), 1);
        if (power == unit) repeat(s, '.', point);
    }
    put(s, exponent, n);
    repeat(s, ' ', gap);
}

static int read_count(const char **format, va_list *arguments) {
    if (**format == '*') return ++*format, va_arg(*arguments, int);
    int count = 0;
    while (isdigit(**format)) count = 10 * count + *(*format)++ - '0';
    return count;
}

static void convert(sink *s, field f, int bits, va_list *arguments) {
    switch (f.letter) {
    case '%': return put(s, "%", 1);
    case 'c': return put_field(s, f, "", 0, &(char){va_arg(*arguments, int)}, 1);
    case 's': {
        const char *text = va_arg(*arguments, const char *);
        return put_field(s, f, "", 0, text, strnlen(text, f.precision));
    }
    case 'p': f.letter = 'x'; return put_integer(s, f, "0x", va_arg(*arguments, uintptr_t));
    case 'd': case 'i': {
        int64_t value = bits == 64 ? va_arg(*arguments, int64_t) : va_arg(*arguments, int);
        if (bits < 32) value = bits == 8 ? (int8_t)value : (int16_t)value;
        return put_integer(s, f, sign(f, value < 0), value < 0 ? -(uint64_t)value : value);
    }
    case 'u': case 'o': case 'x': case 'X':
        if (bits == 64) return put_integer(s, f, "", va_arg(*arguments, uint64_t));
        return put_integer(s, f, "", va_arg(*arguments, unsigned) & -1u >> (32 - bits));
    case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        return put_double(s, f, __builtin_bit_cast(uint64_t, va_arg(*arguments, double)));
    default: __fail("printf: this conversion is not supported");
    }
}

static int print(sink *s, const char *format, va_list arguments) {
    for (;;) {
        const char *start = format;
        while (*format && *format != '%') format++;
        if (format != start) put(s, start, format - start);
        if (!*format++) return s->length;
        field f = {.precision = -1};
        for (const char *flag; *format && *format <= '0' && (flag = strchr(FLAGS, *format));)
            f.flags |= 1 << (flag - FLAGS), format++;
        if ((f.width = read_count(&format, &arguments)) < 0) f.flags |= LEFT, f.width = -f.width;
        if (*format == '.') format++, f.precision = read_count(&format, &arguments);
        int bits = read_size(&format);
        f.letter = *format++;
        convert(s, f, bits, &arguments);
    }
}

WEAK int vfprintf(FILE *stream, const char *format, va_list arguments) {
    return print(&(sink){.stream = stream}, format, arguments);
}

WEAK int vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
    size_t room = size ? size - 1 : 0;
    size_t length = print(&(sink){.text = text, .room = room}, format, arguments);
    if (size) text[length < room ? length : room] = 0;
    return length;
}

WEAK int vprintf(const char *format, va_list arguments) {
    return vfprintf(stdout, format, arguments);
}

WEAK int printf(const char *format, ...) { FORWARD(vfprintf, stdout, format); }
WEAK int fprintf(FILE *stream, const char *format, ...) { FORWARD(vfprintf, stream, format); }
WEAK int sprintf(char *text, const char *format, ...) { FORWARD(vsnprintf, text, -1, format); }
WEAK int snprintf(char *text, size_t size, const char *format, ...) {
    FORWARD(vsnprintf, text, size, format);
}
