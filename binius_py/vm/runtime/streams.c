/* stdin, stdout and stderr. Only stdin has a buffer, so there is never anything to flush. */
#include <stdio.h>
#include <string.h>

#include "runtime.h"

struct __stream {
    int descriptor, ended, failed;
    unsigned char *next, *end; /* what has been read ahead */
};

FILE *const stdin = &(FILE){0}, *const stdout = &(FILE){1}, *const stderr = &(FILE){2};

static size_t read_some(FILE *stream, void *to, size_t n) {
    long got = stream == stdin ? call(READ, stream->descriptor, to, n) : -1;
    if (got > 0) return got;
    *(got ? &stream->failed : &stream->ended) = 1;
    return 0;
}

static inline size_t write_all(FILE *stream, const char *from, size_t n) {
    size_t done = 0;
    for (long put; done < n; done += put)
        if ((put = call(WRITE, stream->descriptor, from + done, n - done)) <= 0)
            return stream->failed = 1, done;
    return done;
}

/* The first word is room for ungetc. */
static word buffer[1 + 64];

WEAK int fgetc(FILE *stream) {
    if (stream->next == stream->end) {
        stream->next = (unsigned char *)(buffer + 1);
        stream->end = stream->next + read_some(stream, buffer + 1, sizeof buffer - 4);
        if (stream->next == stream->end) return EOF;
    }
    return *stream->next++;
}

WEAK int ungetc(int c, FILE *stream) {
    if (c == EOF || stream != stdin || stream->next == (unsigned char *)buffer) return EOF;
    if (!stream->next) stream->next = stream->end = (unsigned char *)(buffer + 1);
    stream->ended = 0;
    return *--stream->next = c;
}

WEAK size_t fread(void *to, size_t size, size_t count, FILE *stream) {
    size_t n = size * count, done = stream->end - stream->next;
    if (n == 0) return 0;
    if (done > n) done = n;
    memcpy(to, stream->next, done);
    stream->next += done;
    for (size_t got; done < n && (got = read_some(stream, (char *)to + done, n - done));)
        done += got;
    return done / size;
}

WEAK char *fgets(char *line, int size, FILE *stream) {
    int n = 0, c = 0;
    while (n + 1 < size && c != '\n' && (c = fgetc(stream)) != EOF) line[n++] = c;
    if (size < 1 || (n == 0 && c == EOF)) return NULL;
    line[n] = 0;
    return line;
}

WEAK size_t fwrite(const void *from, size_t size, size_t count, FILE *stream) {
    size_t n = size * count, done = write_all(stream, from, n);
    return n == 0 ? 0 : done == n ? count : done / size;
}

WEAK int fputc(int c, FILE *stream) {
    char byte = c;
    return write_all(stream, &byte, 1) ? (unsigned char)byte : EOF;
}

WEAK int fputs(const char *text, FILE *stream) {
    size_t n = strlen(text);
    return write_all(stream, text, n) == n ? 0 : EOF;
}

WEAK int getc(FILE *stream) { return fgetc(stream); }
WEAK int getchar(void) { return fgetc(stdin); }
WEAK int putc(int c, FILE *stream) { return fputc(c, stream); }
WEAK int putchar(int c) { return fputc(c, stdout); }
WEAK int puts(const char *text) { return fputs(text, stdout) == EOF ? EOF : putchar('\n'); }
WEAK int feof(FILE *stream) { return stream->ended; }
WEAK int ferror(FILE *stream) { return stream->failed; }
WEAK int fflush(FILE *stream) { return 0; }
