"""The vector forms: the instruction sets that kernels are compiled for.

Code for a form uses the form's features and no others, so it runs on any CPU that has them.
"""

import ctypes
import os
import platform
import sys
from dataclasses import dataclass
from functools import cache

import llvmlite.binding as llvm

from binius_py.core.errors import BackendUnavailable


@dataclass(frozen=True)
class Form:
    name: str
    cpu: str
    features: tuple[str, ...] = ()

    def has(self, feature: str) -> bool:
        return feature in self.features


_AVX2 = ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "pclmul")
_AVX512 = ("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl", "avx512vbmi")

FORMS = (
    Form("avx512", "x86-64-v4", (*_AVX2, *_AVX512, "vpclmulqdq", "gfni")),
    Form("avx2-vpclmul", "x86-64-v3", (*_AVX2, "vpclmulqdq")),
    Form("avx2", "x86-64-v3", _AVX2),
    Form("neon", "generic", ("neon", "aes")),
    Form("portable", "generic"),
)
"""Fastest first."""

_AT_HWCAP = 16
_HWCAP_PMULL = 1 << 4


def _host_features() -> set[str]:
    # LLVM lists no features on Apple's CPUs, all of which have these.
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return {"neon", "aes"}
    # Linux gives these flags under an emulator too, where /proc/cpuinfo is the real CPU's.
    if sys.platform == "linux" and platform.machine() == "aarch64":
        return {"neon", "aes"} if ctypes.CDLL(None).getauxval(_AT_HWCAP) & _HWCAP_PMULL else set()
    try:
        return {name for name, present in llvm.get_host_cpu_features().items() if present}
    except RuntimeError:
        return set()


def supported_forms() -> list[Form]:
    features = _host_features()
    return [form for form in FORMS if features.issuperset(form.features)]


@cache
def current_form() -> Form:
    """The form that BINIUS_CPU_FORM names, or else the fastest that this CPU runs."""
    forms = {form.name: form for form in supported_forms()}
    name = os.environ.get("BINIUS_CPU_FORM") or next(iter(forms))
    if name not in forms:
        raise BackendUnavailable(
            f"BINIUS_CPU_FORM is {name!r}, but this CPU runs only {', '.join(forms)}"
        )
    return forms[name]
