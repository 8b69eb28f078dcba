"""Simulated arrays kept in the user's cache folder, so that each is computed once."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from swecore import __version__
from swecore.arrays import Array
from swecore.errors import InputError
from swecore.files import replacing

# Room for the ten data sets of the first paper's phantom, and the other examples.
LIMIT_BYTES = 1500 * 2**20

# Raise this whenever the solvers or the echoes change what they give for the same scenario.
_MODEL_VERSION = 1


def folder() -> Path:
    return user_cache_path("shearscope", appauthor=False) / "simulations"


def remembered(compute: Callable[[], Array], *inputs: object) -> Array:
    """The array that `compute` gives. The `repr` of `inputs` must hold all that it depends on."""
    key = hashlib.sha256(repr((__version__, _MODEL_VERSION, inputs)).encode()).hexdigest()
    path = folder() / f"{key}.npz"
    # The archive's checksum exposes a damaged file, and the key within it a misnamed one.
    with suppress(OSError, EOFError, KeyError, ValueError, RuntimeError, BadZipFile):
        return _read(path, key)
    values = compute()
    # A cache that is full or read-only costs only time.
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            np.savez(temporary, **{key: values})
        _trim()
    return values


def _read(path: Path, key: str) -> Array:
    with path.open("rb") as file, np.load(file) as archive:
        values = archive[key]
    with suppress(OSError):
        os.utime(path)
    return values


def _trim() -> None:
    """Delete the files used longest ago, until the rest fit."""
    statuses = {path: path.stat() for path in folder().iterdir()}
    total = 0
    for path in sorted(statuses, key=lambda each: -statuses[each].st_mtime_ns):
        total += statuses[path].st_size
        if total > LIMIT_BYTES:
            path.unlink()
