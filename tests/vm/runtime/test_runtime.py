"""The C library, on the machine and under qemu, which takes the hashes' software paths."""

import hashlib
import json
import math
import random
import struct

from blake3 import blake3
from Crypto.Hash import keccak

HEADERS = "assert ctype errno inttypes limits math stdio stdlib string unistd"


def program(*statements, before=""):
    includes = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
    return f"{includes}{before}\nint main(void) {{ {'; '.join(statements)}; }}"


def results(run, expressions, before=""):
    """`T` hides a text from the compiler, which would otherwise work out the call itself."""
    before += "\nstatic char *T(char *volatile text) { return text; }"
    prints = [f'printf("%lld\\n", (long long)({each}))' for each in expressions]
    return dict(
        zip(expressions, map(int, run(program(*prints, before=before)).split()), strict=True)
    )


def test_word_wise_functions_agree_with_loops_over_bytes(run):
    assert run("strings.c") == b"960"


def test_the_heap_keeps_blocks_apart_and_joins_them_again(run):
    assert run("heap.c") == b"whole"


def test_the_hashes_agree_with_other_libraries(run):
    lengths = [0, 1, 55, 56, 64, 119, 135, 136, 137, 1024, 1025, 2048, 2049, 3073, 7169]
    cases = [(offset, length) for length in lengths for offset in (0, 1)]
    expected = b""
    for offset, length in cases:
        message = bytes(i % 251 for i in range(offset, offset + length))
        hashes = hashlib.sha256(message), keccak.new(data=message, digest_bits=256), blake3(message)
        expected += b"".join(each.digest() for each in hashes)
    assert run("hashes.c", "".join(f"{a} {b}\n" for a, b in cases).encode()) == expected


def test_printf_writes_doubles_exactly(run):
    draw = random.Random(0)
    values = [0.0, -0.0, 0.5, 1.5, 2.5, 0.05, 9.9999999, 999999.5, 1e-5, 0.0001, 1e22, 5e-324]
    values += [1.7976931348623157e308, -math.inf, *(draw.uniform(-1e4, 1e4) for _ in range(8))]
    formats = "%f %.0f %#.0f %+12.3f %-12.1f| %.30f %e %.0E %g %.0g %#g %.17G % 9.2g"
    arguments = ", x" * formats.count("%")
    source = program(
        f'for (double x; fread(&x, 8, 1, stdin);) printf("{formats}\\n"{arguments})',
    )
    written = run(source, struct.pack(f"<{len(values)}d", *values)).decode()
    assert written.splitlines() == [formats % ((x,) * formats.count("%")) for x in values]


def test_printf_writes_integers_and_text(run):
    cases = {
        '"%d %i %u", INT_MIN, 0, -1': "-2147483648 0 4294967295",
        '"%5d|%-5d|%05d|%+d|% d|%.3d|%05.3d|%.0d", 1, 2, -3, 4, 5, 6, 7, 0': (
            "    1|2    |-0003|+4| 5|006|  007|"
        ),
        '"%x %#X %#o %#x %08" PRIx32, 255, 255, 8, 0, 48879': "ff 0XFF 010 0 0000beef",
        '"%lld %" PRIu64 " %llo", LLONG_MIN, UINT64_MAX, ULLONG_MAX': (
            f"{-(2**63)} {2**64 - 1} {2**64 - 1:o}"
        ),
        '"%hhd %hu %zu %ld", (char)200, (short)-1, sizeof(long), -5L': "-56 65535 4 -5",
        '"%c|%3s|%-3s|%.2s|%*d|%%", 65, "a", "b", "cde", -3, 1': "A|  a|b  |cd|1  |%",
        '"%p %08.2f %f", (void *)4096, -1.5, NAN': "0x1000 -0001.50 nan",
    }
    source = program(*(f"printf({case}); putchar(10)" for case in cases))
    assert run(source).decode().splitlines() == list(cases.values())


def test_text_is_searched_and_parsed_as_the_standard_says(run):
    cases = {
        'snprintf(s, 4, T("%d"), 12345) * 1000 + atoi(s)': 5123,
        'snprintf(NULL, 0, T("%5s"), "")': 5,
        'strtol(T(" -0x1Fg"), &end, 0) * *end': -31 * ord("g"),
        'strtol(T("0x"), &end, 16) + *end': ord("x"),
        'strtol(T("017"), 0, 0) + strtoul(T("zz"), 0, 36)': 15 + 1295,
        'errno = 0, strtol(T("-2147483648"), 0, 10) + errno': -(2**31),
        'strtol(T("2147483648"), 0, 10) - (errno == ERANGE)': 2**31 - 2,
        'strtoll(T("-99999999999999999999"), 0, 10)': -(2**63),
        'strtoul(T("-1"), 0, 10)': 2**32 - 1,
        'strcmp(strncat(strcat(strcpy(s, T("ab")), T("c")), T("def"), 2), "abcde")': 0,
        'memcmp(strncpy(s, T("x"), 3), "x\\0\\0de", 6)': 0,
        'strlen(strstr(T("aababc"), T("abc"))) + !strstr(T("ab"), T("abc"))': 4,
        "strlen(strrchr(T(\"a/b/c\"), '/')) + 10 * strlen(strchr(T(\"a/b/c\"), '/'))": 42,
        'strspn(T("abxa"), T("ba")) + 10 * strcspn(T("abc"), T("z"))': 32,
        '*strtok(strdup(T(",a,,b")), ",") + *strtok(0, ",") + !strtok(0, ",")': 97 + 98 + 1,
        'sscanf(T(" -12,0x1f 010"), "%d,%x%lli", &i, &j, &k) * 10000 + i * j + k': 30000 - 372 + 8,
        'sscanf(T("12345 x"), "%2d%*1d%d%d", &i, &j, &j) * 10000 + 100 * i + j': 21245,
        'sscanf(T("ab-c d"), "%[a-b]-%c %3s", s, s + 3, s + 4) + !memcmp(s, "ab\\0cd", 6)': 4,
        'sscanf(T("  "), "%d", &i)': -1,
        'sqrt(*T("y")) * 1000 + sin(*T("\\1")) * 1000': 11841,
        '(1ll << 62) / *T("a")': 2**62 // 97,
    }
    assert results(run, cases, "char s[16], *end; int i, j; long long k;") == cases


def test_characters_are_classed_as_python_classes_bytes(run):
    names = ["isalnum", "isalpha", "isdigit", "islower", "isspace", "isupper"]
    calls = [*(f"putchar(!!{name}(c))" for name in names), "putchar(toupper(c))"]
    expected = b"".join(
        bytes(getattr(byte, name)() for name in names) + byte.upper()
        for byte in (bytes([c]) for c in range(256))
    )
    assert run(program(f"for (int c = 0; c < 256; c++) {', '.join(calls)}")) == expected


def test_records_of_any_size_are_sorted_and_found(run):
    source = program(
        "static _Alignas(4) char items[1200]",
        "fread(items, 1, 1200, stdin)",
        "for (size = 3; size < 5; size++) qsort(items, 1200 / size, size, compare), "
        "fwrite(items, 1, 1200, stdout)",
        "size = 4",
        "for (char *p = items; p < items + 1200; p += 4) "
        "assert(bsearch(p, items, 300, 4, compare) == p)",
        'assert(!bsearch("none", items, 300, 4, compare))',
        before="int size; int compare(const void *a, const void *b) { return memcmp(a, b, size); }",
    )
    given = random.Random(0).randbytes(1200)
    by_three = b"".join(sorted(given[i : i + 3] for i in range(0, 1200, 3)))
    by_four = b"".join(sorted(by_three[i : i + 4] for i in range(0, 1200, 4)))
    assert run(source, given) == by_three + by_four


def test_the_ways_of_reading_share_one_position(run):
    source = program(
        "char line[600]; int n",
        "ungetc('1', stdin)",
        'scanf("%d ", &n)',
        "fgets(line, sizeof line, stdin)",
        'printf("[%d, %zu, ", n, strlen(line))',
        "n = fread(line, 2, 300, stdin)",
        'printf("%d, %d, %d, %d]", n, line[0], feof(stdin), getchar())',
    )
    given = b"23\n" + b"x" * 300 + b"\n" + b"y" * 401
    assert json.loads(run(source, given)) == [123, 301, 200, ord("y"), 1, -1]


def test_a_programs_own_functions_replace_the_runtimes(run):
    own = """
        static char pool[8] = "dirty";
        __attribute__((noinline)) void *malloc(size_t size) { return pool; }
        static void *(*volatile zeros)(size_t, size_t) = calloc;
        __attribute__((constructor)) static void greet(void) { write(1, "hi ", 3); }
    """
    assert run(program("write(1, zeros(2, 1), 5)", before=own)) == b"hi \0\0rty"
