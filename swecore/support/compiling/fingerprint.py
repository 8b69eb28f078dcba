"""Everything that a kernel's machine code depends on, as text."""

import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.extending import _Intrinsic
from numba.extending import is_jitted


def fingerprint(value: Any) -> str:
    """The same in every process, and blind to comments, line numbers and the folder.

    That of a kernel covers the kernels that it calls and the constants that it reads, in whichever
    module: Numba compiles both into it.
    """
    if is_jitted(value):
        return fingerprint((sorted(value.targetoptions.items()), value.py_func))
    match value:
        case _Intrinsic():
            return fingerprint(inspect.unwrap(value).__code__)
        case FunctionType():
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            used = _used(value.__globals__, sorted(set(_names(value.__code__))))
            name = value.__module__, value.__qualname__
            return fingerprint((name, value.__code__, value.__defaults__, cells, list(used)))
        case CodeType():
            parts = value.co_code, value.co_consts, value.co_names, value.co_varnames
            return fingerprint(parts)
        case np.ndarray():
            return fingerprint((value.dtype, value.shape, value.tobytes()))
        case types.BaseTuple():
            return fingerprint(
                (str(value), getattr(value, "fields", ()), getattr(value, "types", ()))
            )
        case set() | frozenset():
            return str(sorted(map(fingerprint, value)))
        case tuple() | list():
            return f"({','.join(map(fingerprint, value))})"
        case type():
            return f"{value!r}{getattr(value, '_fields', '')}"
    return value.__name__ if hasattr(value, "__name__") else repr(value)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _used(namespace: dict[str, Any], names: list[str]) -> Iterator[object]:
    """The globals among `names`, and the attributes among them of the project's own modules."""
    for value in (namespace[name] for name in names if name in namespace):
        yield value
        if isinstance(value, ModuleType) and value.__name__.startswith("swecore."):
            yield [getattr(value, name) for name in names if hasattr(value, name)]
