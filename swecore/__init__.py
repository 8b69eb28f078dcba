"""ShearScope's computation: from ultrasound echoes to stiffness maps and their statistics.

The names below load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_NAMES_BY_MODULE = {
    "analysis.map_comparison": ["compare"],
    "analysis.presets": ["load_preset"],
    "analysis.statistics": ["measure"],
    "analysis.thresholds": ["classify", "default_thresholds"],
    "api": [
        "Analysis",
        "analyse",
        "circle",
        "ellipse",
        "new_study",
        "polygon",
        "reconstruct",
        "rectangle",
    ],
    "support.errors": ["InputError"],
    "export.figures": ["comparison_figure", "maps_figure", "save_figure"],
    "export.tables": ["roi_table"],
    "export.maps": ["write_maps"],
    "maps": ["Quantity"],
    "study.storage": ["check_inputs", "load_study", "relink", "save_study"],
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
