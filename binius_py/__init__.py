"""Zero-knowledge proofs over binary fields."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from binius_py import blocks, circuits, field, ntt, vm
    from binius_py.api.aggregates import verify_aggregate
    from binius_py.api.bundles import verify_bundle
    from binius_py.api.proving import prove, run
    from binius_py.api.stats import stats
    from binius_py.api.verifying import verify
    from binius_py.core.errors import (
        BackendUnavailable,
        CircuitError,
        InputError,
        InvalidProof,
        OutOfMemory,
        TooLarge,
        Unsatisfied,
    )
    from binius_py.files.aggregate import AggregateKey
    from binius_py.files.key import VerifyingKey
    from binius_py.files.statement import Statement
    from binius_py.files.statements import statements_from_json, statements_to_json
    from binius_py.frontend import (
        Bus,
        Circuit,
        Memory,
        Private,
        Public,
        Words,
        add_carry,
        argsort,
        assert_eq,
        assert_permutation,
        assert_true,
        bincount,
        broadcast_to,
        chip,
        circuit,
        concatenate,
        dynamic_slice,
        field_mul,
        full,
        hint,
        i8,
        i16,
        i32,
        i64,
        less_signed,
        maximum,
        minimum,
        moveaxis,
        mul_wide,
        roll,
        scan,
        shift_right_signed,
        sort,
        stack,
        sub_borrow,
        take_along_axis,
        u1,
        u8,
        u16,
        u32,
        u64,
        where,
        zeros,
    )
    from binius_py.recursion.aggregating import aggregate, aggregate_bundle
    from binius_py.recursion.keys import aggregate_key
    from binius_py.scale.bundle import prove_bundle
    from binius_py.scale.many import prove_many
    from binius_py.scale.task import Result, Task

__version__ = "0.2.0"

# In a clone without symbolic links, protocol and gpu are text files here, and the real folders are
# one level up.
if os.path.isfile(os.path.join(__path__[0], "protocol")):
    __path__.append(os.path.dirname(__path__[0]))

# A name is imported on first use, so that `binius --help` does not wait for NumPy, and verifying
# with a key loads no frontend. A name that is not listed here is the frontend's.
_HOMES = {
    "core.errors": (
        "BackendUnavailable",
        "CircuitError",
        "InputError",
        "InvalidProof",
        "OutOfMemory",
        "TooLarge",
        "Unsatisfied",
    ),
    "files.statement": ("Statement",),
    "files.statements": ("statements_from_json", "statements_to_json"),
    "files.key": ("VerifyingKey",),
    "files.aggregate": ("AggregateKey",),
    "api.verifying": ("verify",),
    "api.bundles": ("verify_bundle",),
    "api.aggregates": ("verify_aggregate",),
    "api.proving": ("prove", "run"),
    "api.stats": ("stats",),
    "scale.task": ("Result", "Task"),
    "scale.many": ("prove_many",),
    "scale.bundle": ("prove_bundle",),
    "recursion.aggregating": ("aggregate", "aggregate_bundle"),
    "recursion.keys": ("aggregate_key",),
}

_MODULES = ("blocks", "circuits", "field", "ntt", "vm")

__all__ = [
    "AggregateKey",
    "BackendUnavailable",
    "Bus",
    "Circuit",
    "CircuitError",
    "InputError",
    "InvalidProof",
    "Memory",
    "OutOfMemory",
    "Private",
    "Public",
    "Result",
    "Statement",
    "Task",
    "TooLarge",
    "Unsatisfied",
    "VerifyingKey",
    "Words",
    "add_carry",
    "aggregate",
    "aggregate_bundle",
    "aggregate_key",
    "argsort",
    "assert_eq",
    "assert_permutation",
    "assert_true",
    "bincount",
    "blocks",
    "broadcast_to",
    "chip",
    "circuit",
    "circuits",
    "concatenate",
    "dynamic_slice",
    "field",
    "field_mul",
    "full",
    "hint",
    "i8",
    "i16",
    "i32",
    "i64",
    "less_signed",
    "maximum",
    "minimum",
    "moveaxis",
    "mul_wide",
    "ntt",
    "prove",
    "prove_bundle",
    "prove_many",
    "roll",
    "run",
    "scan",
    "shift_right_signed",
    "sort",
    "stack",
    "statements_from_json",
    "statements_to_json",
    "stats",
    "sub_borrow",
    "take_along_axis",
    "u1",
    "u8",
    "u16",
    "u32",
    "u64",
    "verify",
    "verify_aggregate",
    "verify_bundle",
    "vm",
    "where",
    "zeros",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in __all__:
        home = next((home for home, names in _HOMES.items() if name in names), "frontend")
        globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
