"""The compiler and its cache, which need no GPU."""

import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from binius_py.core.errors import BackendUnavailable
from binius_py.gpu.runtime import compiler, device
from binius_py.gpu.runtime.compiler import Target

SOURCE = '#include "runtime/field.cuh"\nKERNEL square(F* x) { *x = *x * *x; }'
TARGET = Target(90, False)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    try:
        compiler.version()
    except BackendUnavailable:
        pytest.skip("no NVRTC")
    monkeypatch.setenv("BINIUS_CACHE_DIR", str(tmp_path))
    return tmp_path / "gpu"


@pytest.fixture
def compiles(caplog):
    """Whether getting a kernel's code had to compile it."""

    def check(source=SOURCE, target=TARGET):
        caplog.clear()
        with caplog.at_level(logging.INFO, "binius_py"):
            assert compiler.machine_code(source, target).startswith(b"\x7fELF")
        return "compiling" in caplog.text

    return check


def test_a_kernel_compiles_once_for_each_source_target_and_compiler(compiles, monkeypatch):
    assert compiles()
    assert not compiles()
    assert compiles(source=SOURCE + "\n")
    assert compiles(target=Target(80, False))
    monkeypatch.setattr(compiler, "version", lambda: (99, 0))
    assert compiles()


def test_a_changed_header_is_compiled_again(compiles, tmp_path, monkeypatch):
    for name, text in compiler.headers_of(SOURCE).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.setattr(compiler, "SOURCES", tmp_path)
    assert compiles()
    with (tmp_path / "runtime/types.cuh").open("a") as header:
        header.write("// changed\n")
    assert compiles()


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1] + b"?"])
def test_a_damaged_entry_is_replaced(compiles, cache, damage):
    compiles()
    (entry,) = cache.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert compiles()
    assert not compiles()


def test_a_cache_that_cannot_be_written_only_costs_time(compiles, cache):
    cache.write_text("a file where the folder should be")
    assert compiles()
    assert compiles()


def test_writers_that_race_leave_one_sound_entry(compiles, cache):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(compiler.machine_code, [SOURCE] * 3, [TARGET] * 3))) == 1
    assert len(list(cache.iterdir())) == 1
    assert not compiles()


def test_an_error_carries_the_compilers_log():
    with pytest.raises(compiler.CompileError, match="nonsense"):
        compiler.compile_source("nonsense", TARGET)


def test_the_form_follows_the_card_the_compiler_and_the_environment(monkeypatch):
    monkeypatch.delenv("BINIUS_GPU_FORM", raising=False)
    monkeypatch.setattr(compiler, "version", lambda: (13, 0))
    assert not device.choose_target(90).clmad
    monkeypatch.setattr(compiler, "version", lambda: (13, 3))
    assert device.choose_target(90).clmad
    assert not device.choose_target(75).clmad
    monkeypatch.setenv("BINIUS_GPU_FORM", "software")
    assert not device.choose_target(90).clmad
    for form in ("clmad", "fast"):
        monkeypatch.setenv("BINIUS_GPU_FORM", form)
        with pytest.raises(BackendUnavailable):
            device.choose_target(75)


@pytest.mark.parametrize("arch", [75, 90])
def test_no_card_has_a_form_without_the_compiler(monkeypatch, arch):
    def missing():
        raise BackendUnavailable("the GPU backend needs NVRTC")

    monkeypatch.setattr(compiler, "version", missing)
    with pytest.raises(BackendUnavailable, match="NVRTC"):
        device.choose_target(arch)
