"""From motion to maps."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from swecore.methods.base import Method

AUTO = "auto"

_BUILT_IN = (
    "cross_correlation.method",
    "dispersion.method",
    "ekf.method",
    "arrival_time.particle_filter",
    "arrival_time.piecewise_linear",
    "wave_inversion.method",
)


@cache
def all_methods() -> "dict[str, Method[Any]]":
    """Every method by name. The first call imports Numba and SciPy."""
    methods = (import_module(f"{__name__}.{name}").METHOD for name in _BUILT_IN)
    return {method.name: method for method in methods}
