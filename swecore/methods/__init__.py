"""From motion to maps. Every module here that defines `METHOD` is found by itself."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from swecore.methods.base import Method

AUTO = "auto"


@cache
def all_methods() -> "dict[str, Method[Any]]":
    """Every method by name. The first call imports Numba and SciPy."""
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return {m.METHOD.name: m.METHOD for m in modules if hasattr(m, "METHOD")}
