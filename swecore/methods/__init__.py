"""From motion to maps: the built-in methods, those installed, and those passed in Python."""

from contextvars import ContextVar
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from swecore.data.provenance import IMPORTED
from swecore.support.errors import InputError

if TYPE_CHECKING:
    from swecore.methods.base import Method

AUTO = "auto"

_BUILT_IN = (
    "cross_correlation.method",
    "dispersion.method",
    "dispersion.phase_speed",
    "ekf.method",
    "arrival_time.particle_filter",
    "arrival_time.piecewise_linear",
    "wave_inversion.method",
)

# Each as it was given, which is what a batch sends to its workers, and as it is run.
_passed: "dict[str, tuple[Method[Any], Method[Any]]]" = {}
_is_loading = ContextVar("is_loading", default=False)


@cache
def built_in_methods() -> "dict[str, Method[Any]]":
    """By name. The first call imports Numba and SciPy."""
    methods = (import_module(f"{__name__}.{name}").METHOD for name in _BUILT_IN)
    return {method.name: method for method in methods}


def all_methods() -> "dict[str, Method[Any]]":
    passed = {name: method for name, (_, method) in _passed.copy().items()}
    # A plug-in may ask while it is being imported, to build on another method.
    return built_in_methods() | ({} if _is_loading.get() else _installed()[0]) | passed


def method_named(name: str) -> "Method[Any]":
    if method := all_methods().get(name):
        return method
    close = get_close_matches(name, [AUTO, *all_methods()])
    hint = (
        f"Did you mean {' or '.join(close)}?"
        if close
        else "Install its plug-in, or choose another."
    )
    raise InputError(f"There is no method named {name!r}. {hint}")


def name_of(method: "str | Method[Any]") -> str:
    """From now on this process knows a `Method` by its name, in place of any earlier namesake."""
    from swecore.methods.plugins import admitted

    if isinstance(method, str):
        return method
    if not any(method is each for each in all_methods().values()):
        runnable = admitted(method, _reserved())
        _passed[method.name] = method, runnable
    return method.name


def passed_methods() -> "dict[str, Method[Any]]":
    return {name: method for name, (method, _) in _passed.copy().items()}


def plugin_failures() -> list[str]:
    """A sentence on each installed plug-in that could not be loaded."""
    return _installed()[1]


@cache
def _installed() -> "tuple[dict[str, Method[Any]], list[str]]":
    from swecore.methods.plugins import load_installed

    token = _is_loading.set(True)
    try:
        return load_installed(_reserved())
    finally:
        _is_loading.reset(token)


def _reserved() -> list[str]:
    return [AUTO, IMPORTED, *built_in_methods()]
