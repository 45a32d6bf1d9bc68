"""What `binius info` says about the CPU."""

from binius_py.core import disk_cache
from binius_py.cpu.runtime.jit.forms import current_form, supported_forms
from binius_py.cpu.runtime.threads import thread_count


def describe() -> dict[str, str]:
    form, fastest = current_form(), supported_forms()[0]
    cache = disk_cache.directory("cpu")
    facts = {"form": form.name, "threads": str(thread_count()), "cache": str(cache)}
    if form != fastest:
        facts["advice"] = f"unset BINIUS_CPU_FORM to use the faster form {fastest.name}"
    elif form.name == "portable":
        facts["advice"] = (
            "this CPU shows neither AVX2 with PCLMULQDQ nor PMULL, so proofs are many times "
            "slower; in a virtual machine, pass the host's CPU features through"
        )
    return facts
