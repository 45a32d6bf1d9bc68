"""From LLVM modules to a function that Python can call, by way of the cache."""

import ctypes
import logging
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from binius_py.core import disk_cache
from binius_py.cpu.runtime.jit.cache import key_of
from binius_py.cpu.runtime.jit.entry import PYTHON_API, as_builtin
from binius_py.cpu.runtime.jit.forms import current_form

logger = logging.getLogger("binius_py")

_lock = threading.RLock()
_addresses: dict[str, int] = {}

if hasattr(os, "register_at_fork"):
    # A child must not inherit a compiler that another thread is half way through using.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def load(
    module: str, name: str, build: Callable[[str], Sequence[Any]], brief: bool = False
) -> Callable[..., Any]:
    """The function that `name` and the source of the Python `module` determine.

    On a miss, `build(symbol)` gives LLVM modules, as text or llvmlite's objects, one of which has
    `entry.define_entry`'s function under that symbol. A `brief` function keeps the GIL.
    """
    with _lock:
        key = key_of(module, name)
        if key not in _addresses:
            symbol = f"binius_{key}"

            def compile_code() -> bytes:
                logger.info("compiling %s.%s", module, name, extra={"compiling": "cpu"})
                return target_machine().emit_object(optimise(build(symbol), symbol))

            code = disk_cache.cached("cpu", key, compile_code)
            engine = _engine()
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            _addresses[key] = engine.get_function_address(symbol)
        return as_builtin(name, _addresses[key], brief)


def optimise(modules: Sequence[Any], symbol: str) -> Any:
    """Links the modules into one that exports only `symbol`."""
    linked, *others = (llvm.parse_assembly(str(module)) for module in modules)
    for other in others:
        # The linker drops a linkonce function that nothing has called yet.
        for function in other.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = "weak_odr"
        linked.link_in(other)
    linked.triple = llvm.get_process_triple()
    linked.data_layout = str(target_machine().target_data)
    for value in (*linked.functions, *linked.global_variables):
        if not value.is_declaration and value.name != symbol:
            value.linkage = "internal"
    linked.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    # Kernels are vectorised and unrolled as written, and these passes are slow.
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
    passes = llvm.create_pass_builder(target_machine(), options)
    passes.getModulePassManager().run(linked, passes)
    for function in linked.functions:
        # The loader would leave any other name a null pointer.
        known = function.name in PYTHON_API or function.name.startswith("llvm.")
        if function.is_declaration and not known:
            raise TypeError(f"compiled code cannot call {function.name}")
    return linked


@cache
def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    form = current_form()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(
        cpu=form.cpu,
        features=",".join(f"+{feature}" for feature in form.features),
        reloc="static" if target.name.startswith("x86") else "default",
        jit=True,
    )


@cache
def _engine() -> Any:
    machine = target_machine()
    for name in PYTHON_API:
        llvm.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
