"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from swecore.support.compiling.store import Store

Function = TypeVar("Function", bound=Callable[..., object])

# Every fast-math licence except "no NaN" and "no infinity": NaN marks holes throughout.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": _FAST_MATH,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # No kernel is passed as a value, so this only saves compiling.
}


def kernel(function: Function) -> Function:
    """Compile a serial loop that releases the GIL; `Progress.map` spreads it over the cores.

    Numba's own `parallel=True` is avoided: its fallback threading layer aborts the process when
    two threads enter it at once. `compiling.rehearsal` must reach every kernel.
    """
    return _compiled(function)


def inner_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing, and is so brief that counting references would tell."""
    return _compiled(function, _nrt=False)


def _compiled(function: Function, **options: Any) -> Function:
    dispatcher: Any = numba.njit(**_OPTIONS, **options)(function)
    dispatcher._cache = Store(dispatcher)
    return cast(Function, dispatcher)
