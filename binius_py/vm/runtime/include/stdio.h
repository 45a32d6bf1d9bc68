/* There are three streams and no files. */
#pragma once
#include <stdarg.h>
#include <stddef.h>

#define EOF (-1)
#define BUFSIZ 1024

typedef struct __stream FILE;
extern FILE *const stdin, *const stdout, *const stderr;

size_t fread(void *to, size_t size, size_t count, FILE *stream);
char *fgets(char *line, int size, FILE *stream);
int fgetc(FILE *stream), getc(FILE *stream), getchar(void), ungetc(int c, FILE *stream);
int feof(FILE *stream), ferror(FILE *stream);

size_t fwrite(const void *from, size_t size, size_t count, FILE *stream);
int fputs(const char *text, FILE *stream), puts(const char *text);
int fputc(int c, FILE *stream), putc(int c, FILE *stream), putchar(int c);
int fflush(FILE *stream);

int printf(const char *format, ...);
int fprintf(FILE *stream, const char *format, ...);
int sprintf(char *text, const char *format, ...);
int snprintf(char *text, size_t size, const char *format, ...);
int vprintf(const char *format, va_list arguments);
int vfprintf(FILE *stream, const char *format, va_list arguments);
int vsnprintf(char *text, size_t size, const char *format, va_list arguments);

int scanf(const char *format, ...);
int fscanf(FILE *stream, const char *format, ...);
int sscanf(const char *text, const char *format, ...);
