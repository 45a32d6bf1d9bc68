/* Compares the word-wise functions with loops over bytes, at every pair of alignments. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 104 };
static _Alignas(4) char a[SIZE], b[SIZE];
static volatile char model[SIZE];

static void fill(void) {
    for (int i = 0; i < SIZE; i++) model[i] = a[i] = 129 + i, b[i] = 1 + i;
}

static int as_model(void) {
    for (int i = 0; i < SIZE; i++)
        if (a[i] != model[i]) return 0;
    return 1;
}

static void check(int to, int from, int n) {
    fill();
    for (int i = 0; i < n; i++) model[to + i] = b[from + i];
    assert(memcpy(a + to, b + from, n) == a + to && as_model());

    assert(memcmp(a + to, b + from, n) == 0 && memcmp(a + to, b + from, n + 1) > 0);
    a[to + n] = b[from + n] = 0;
    assert(strlen(a + to) == n && strnlen(a + to, n / 2) == n / 2 && !strcmp(a + to, b + from));
    assert(memchr(a + to, 0, n + 1) == a + to + n && !memchr(a + to, 0, n));
    if (n > 2) {
        a[to + n / 2] = 200, a[to + n / 2 + 1] = 1;
        assert(memcmp(b + from, a + to, n) < 0 && strcmp(a + to, b + from) > 0);
        assert(!strncmp(a + to, b + from, n / 2) && strncmp(a + to, b + from, n / 2 + 1) > 0);
        assert(memchr(a + to, 200 - 256, n) == a + to + n / 2);
    }

    fill();
    for (int i = 0; i < n; i++) model[to + i] = 129 + from + i;
    assert(memmove(a + to, a + from, n) == a + to && as_model());

    for (int i = 0; i < n; i++) model[to + i] = 0xA5;
    assert(memset(a + to, 0x1A5, n) == a + to && as_model());
}

int main(void) {
    static const int LENGTHS[] = {0, 1, 3, 7, 8, 9, 14, 31, 32, 35, 36, 63, 67, 68, 90};
    int checked = 0;
    for (int to = 0; to < 8; to++)
        for (int from = 0; from < 8; from++)
            for (int i = 0; i < sizeof LENGTHS / sizeof *LENGTHS; i++, checked++)
                check(to, from, LENGTHS[i]);
    printf("%d", checked);
}
