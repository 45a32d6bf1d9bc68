/* Parses each line of JSON into a tree, and writes three words: the number of values, the sum of
 * the numbers' whole parts, and the UTF-16 length of the strings. Lines are ASCII. */
#include <assert.h>
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct node {
    enum { LITERAL, NUMBER, STRING, ARRAY, OBJECT } kind;
    int32_t value; /* a string's is its length */
    struct node *first, *next; /* an object's children are its keys and values in turn */
} node;

static const char *at;

static void skip_spaces(void) {
    while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n') at++;
}

static int accept(char c) {
    skip_spaces();
    return *at == c && at++;
}

static void expect(char c) {
    if (!accept(c)) abort();
}

static uint32_t digits(void) {
    uint32_t value = 0;
    assert(isdigit(*at));
    while (isdigit(*at)) value = 10 * value + (*at++ - '0');
    return value;
}

static int32_t number(void) {
    int negative = accept('-');
    uint32_t whole = digits();
    if (*at == '.') at++, digits();
    return negative ? -whole : whole;
}

static int32_t string(void) {
    int32_t length = 0;
    for (; *at != '"'; at++, length++) {
        assert(*at >= ' ');
        if (*at != '\\') continue;
        if (*++at != 'u') assert(*at && strchr("\"\\/bfnrt", *at));
        else for (int i = 0; i < 4; i++) at++, assert(isxdigit(*at));
    }
    at++;
    return length;
}

static node *parse(void);

static void children(node *parent, char closing) {
    if (accept(closing)) return;
    node **last = &parent->first;
    do {
        if (parent->kind == OBJECT) {
            *last = parse();
            assert((*last)->kind == STRING);
            last = &(*last)->next;
            expect(':');
        }
        *last = parse();
        last = &(*last)->next;
    } while (accept(','));
    expect(closing);
}

static node *parse(void) {
    node *n = malloc(sizeof *n);
    assert(n);
    *n = (node){LITERAL};
    if (accept('"')) n->kind = STRING, n->value = string();
    else if (accept('[')) n->kind = ARRAY, children(n, ']');
    else if (accept('{')) n->kind = OBJECT, children(n, '}');
    else if (!strncmp(at, "true", 4) || !strncmp(at, "null", 4)) at += 4;
    else if (!strncmp(at, "false", 5)) at += 5;
    else n->kind = NUMBER, n->value = number();
    return n;
}

static void total_and_free(node *n, uint32_t totals[3]) {
    for (node *next; n; n = next) {
        totals[0]++;
        if (n->kind == NUMBER) totals[1] += n->value;
        if (n->kind == STRING) totals[2] += n->value;
        total_and_free(n->first, totals);
        next = n->next;
        free(n);
    }
}

int main(void) {
    static char line[4096];
    uint32_t totals[3] = {0};
    while ((at = fgets(line, sizeof line, stdin))) {
        total_and_free(parse(), totals);
        expect('\0');
    }
    fwrite(totals, 4, 3, stdout);
}
