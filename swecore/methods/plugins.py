"""Methods from outside: found by their entry points, checked, and kept from harming the rest."""

import hashlib
import logging
import multiprocessing
import re
import secrets
import sys
from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

import numpy as np

from swecore.maps import Maps, Quantity
from swecore.methods.base import Method
from swecore.support.errors import Cancelled, InputError
from swecore.support.parameters import Parameters
from swecore.support.progress import Progress

ENTRY_POINTS = "shearscope.methods"

# It becomes part of settings' names and of files' names.
_NAME = re.compile(r"(?!shot-\d+$)[a-z][a-z0-9_-]{0,39}")


def load_installed(taken: Collection[str]) -> tuple[dict[str, Method[Any]], list[str]]:
    """The installed methods by name, and a sentence on each that could not be loaded."""
    methods: dict[str, Method[Any]] = {}
    failures = []
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda each: each.name):
        try:
            method = admitted(point.load(), [*taken, *methods])
            methods[method.name] = method
        except (Exception, SystemExit) as error:
            failures.append(f"The plug-in {_named(point)} could not be loaded: {_cause(error)}")
    if multiprocessing.parent_process() is None:  # A batch's workers would each say it again.
        for failure in failures:
            logging.getLogger("swecore").warning(failure)
    return methods, failures


def admitted(method: object, taken: Collection[str]) -> Method[Any]:
    """The method, checked, and with its functions guarded."""
    if not isinstance(method, Method):
        raise InputError(f"A swecore.Method is needed, not a {type(method).__name__}.")
    name = method.name
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InputError(f"Name a method with small letters, digits and hyphens, not {name!r}.")
    if name in taken:
        raise InputError(f"Another method is already named {name}. Choose another name.")
    if not (isinstance(method.title, str) and isinstance(method.summary, str)):
        raise InputError(f"The title and the summary of {name} must be text.")
    if not _is_declared(method):
        raise InputError(
            f"The parameters of {name} must be a subclass of swecore.Parameters, whose fields are "
            "each a bool, int, float, str or Literal of texts, declared with swecore.parameter."
        )
    jointly = method.estimate_jointly
    return replace(
        method,
        estimate=_Guarded(name, method.estimate, _usable_maps),
        estimate_jointly=jointly and _Guarded(name, jointly, _usable_maps),
        estimate_in_stages=None,
        objection=_Guarded(name, method.objection, _usable_objection),
    )


def source_digest(method: Method[Any]) -> str:
    """A digest of the package that an admitted method comes from, so a batch notices its edits."""
    function = getattr(method.estimate, "function", None)
    package = sys.modules.get(str(getattr(function, "__module__", "")).partition(".")[0])
    file = getattr(package, "__file__", None)
    if file is None:
        return secrets.token_hex()
    paths = Path(file).parent.rglob("*.py") if hasattr(package, "__path__") else [Path(file)]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()


class _Guarded:
    """A plug-in's function. It works on copies, since the pipeline's cache holds the originals."""

    def __init__(
        self, name: str, function: Callable[..., Any], check: Callable[[Any], Any]
    ) -> None:
        self.name, self.function, self.check = name, function, check

    def __call__(self, *arguments: Any) -> Any:
        copies = (each if isinstance(each, Progress) else deepcopy(each) for each in arguments)
        try:
            return self.check(self.function(*copies))
        except (Cancelled, InputError):
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"The method {self.name} failed: {_cause(error)}") from error


def _is_declared(method: Method[Any]) -> bool:
    try:
        return isinstance(method.parameters(), Parameters) and all(
            each.kind in (bool, int, float, str) and all(isinstance(c, str) for c in each.choices)
            for each in method.declarations
        )
    except (TypeError, ValueError, AttributeError):
        return False


def _usable_maps(maps: object) -> Maps:
    if not isinstance(maps, Maps):
        raise TypeError(f"it returned a {type(maps).__name__}, not swecore.Maps")
    layers = {Quantity(name): np.array(values, float) for name, values in maps.layers.items()}
    for quantity in (Quantity.SPEED, Quantity.CONFIDENCE, *layers):
        if quantity not in layers or layers[quantity].shape != maps.grid.shape:
            raise ValueError(f"its maps need a layer {quantity} of the grid's shape")
    return replace(maps, layers=layers)


def _usable_objection(objection: object) -> str | None:
    return str(objection) if objection else None


def _named(point: EntryPoint) -> str:
    return f"{point.name} (of {point.dist.name})" if point.dist else point.name


def _cause(error: BaseException) -> str:
    text = str(error).partition("\n")[0].rstrip(".")[:300]
    return f"{text}." if isinstance(error, InputError) else f"{type(error).__name__}: {text}."
