import importlib.metadata
from pathlib import Path

import pytest

from binius_py.core.errors import InputError
from binius_py.vm import elf
from binius_py.vm.compiling import build

MAIN = """
#include <assert.h>
#include <stdio.h>
#include "n.h"
int main() { assert(puts(__FILE__) > N); }
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [folder / name for name in files if not name.endswith(".h")]


def test_a_build_is_the_same_from_any_folder(tmp_path, monkeypatch):
    files = {"main.c": MAIN, "n.h": "#define N 1"}
    first = build(write(tmp_path / "a", files))
    write(tmp_path / "b c=d", files)
    monkeypatch.chdir(tmp_path / "b c=d")
    assert build(["main.c"]) == first
    assert str(tmp_path).encode() not in first
    assert b"main.c: assertion failed: puts(__FILE__) > N" in first


def test_sources_headers_and_macros_all_reach_the_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "-o.c": "#include <n.h>\nint f(const char *); int main() { return f(N M); }",
        "@f.S": ".globl f\n.type f, @function\nf: li a0, 0\nret",
        "-/n.h": '#define N "from a header, "',
    }
    image = elf.load(build(write(Path(), files), include=["-"], define=['M="and a macro"']))
    assert any(b"from a header, and a macro" in segment.data for segment in image.segments)
    code = image.segments[0]
    assert {"main", "f"} <= {image.function_at(at) for at in range(code.address, code.end, 4)}


def test_a_program_carries_only_what_it_uses(tmp_path):
    (code,) = elf.load(build(write(tmp_path, {"main.c": "int main() {}"}))).segments
    assert code.size < 32 * 4


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.c", "int main() { return x; }", "a.c does not compile: use of undeclared .* 'x'"),
        ("a.c", "#include <pthread.h>", "'pthread.h' file not found"),
        ("a.c", "char *built = __TIME__;", "not reproducible"),
        ("a.c", "int f(); int main() { return f(); }", "does not link: undefined symbol: f"),
        ("a.c", "[[gnu::destructor]] void f() { __builtin_trap(); } int main() {}", "destructors"),
        ("a.c", "", "undefined symbol: main"),
        ("a.cpp", "int main() {}", "not C or assembly"),
    ],
)
def test_a_failed_build_names_the_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        build(write(tmp_path, {name: text}))


def test_what_the_compiler_repeats_of_a_source_stays_text(tmp_path, caplog):
    source = r'int f(void) __asm__("\033[2J"); int main() { return f(); }'
    with pytest.raises(InputError, match=r"undefined symbol: \\x1b\[2J"):
        build(write(tmp_path, {"a.c": source}))
    assert caplog.messages and all(map(str.isprintable, caplog.messages))


def test_a_missing_compiler_names_the_extra(tmp_path, monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "distribution", missing)
    with pytest.raises(InputError, match=r"binius-py\[vm\]"):
        build(write(tmp_path, {"main.c": "int main() {}"}))
