"""Every vector form and thread count gives the same proof."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from binius_py.cpu.runtime.jit.forms import FORMS, current_form, supported_forms
from tests.cpu.seeded_proof import proof_digest

LENGTH = 400_003
"""Tables of many heights, and enough words that outputs are streamed and threads share passes."""

OTHERS = [form for form in FORMS if form != current_form()]


def run_in(form, *arguments):
    environment = {**os.environ, "BINIUS_CPU_FORM": form}
    command, root = [sys.executable, *arguments], Path(__file__).parents[2]
    return subprocess.run(command, env=environment, cwd=root, capture_output=True, text=True)


@pytest.fixture(scope="module")
def expected():
    return proof_digest(LENGTH)


@pytest.mark.parametrize("form", OTHERS, ids=lambda form: form.name)
def test_each_form_gives_the_same_proof(expected, form):
    if form not in supported_forms():
        pytest.skip(f"this CPU cannot run {form.name}")
    result = run_in(form.name, "-m", "tests.cpu.seeded_proof", str(LENGTH))
    assert result.stdout.split() == [form.name, expected], result.stderr


@pytest.mark.parametrize("form", OTHERS, ids=lambda form: form.name)
def test_each_form_folds_bits_as_the_model_does(form):
    """The forms take different steps here, and one proof has few of the sizes at their edges."""
    if form not in supported_forms():
        pytest.skip(f"this CPU cannot run {form.name}")
    chosen = "-m", "not gpu", "-k", "zerocheck or fold_columns"
    result = run_in(form.name, "-m", "pytest", "tests/backends/test_algebra.py", *chosen)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("threads", [1, 3, 16])
def test_each_thread_count_gives_the_same_proof(expected, use_threads, threads):
    use_threads(threads)
    assert proof_digest(LENGTH) == expected


@pytest.mark.parametrize(
    ("form", "present", "absent"),
    [
        ("avx2", r"pclmulqdq.*xmm", r"zmm|gf2p8|pclmulqdq.*ymm"),
        ("portable", "mul", r"[yz]mm|pclmul"),
    ],
)
def test_a_forced_form_uses_only_its_own_instructions(form, present, absent):
    if not any(other.name == "avx2" for other in supported_forms()):
        pytest.skip("not an x86 CPU with AVX2")
    program = (
        "from binius_py.cpu.sumcheck import switch; from binius_py.cpu.runtime.jit import native;"
        "code = native.optimise(switch._map_products.build('f'), 'f');"
        "print(native.target_machine().emit_assembly(code))"
    )
    assembly = run_in(form, "-c", program).stdout
    assert re.search(present, assembly) and not re.search(absent, assembly)


def test_an_unknown_form_is_refused_with_the_choices():
    error = run_in("avx3", "-m", "tests.cpu.seeded_proof", "1").stderr
    assert re.search("BackendUnavailable: BINIUS_CPU_FORM is 'avx3'.*portable", error)
