"""Simulated arrays kept in the user's cache folder, so that each is computed once."""

import hashlib
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from swecore import __version__
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.files import make_folder, replacing

# Room for the ten data sets of the first paper's phantom, and the other examples.
LIMIT_BYTES = 1500 * 2**20

# Raise this whenever the solvers or the echoes change what they give for the same scenario.
_MODEL_VERSION = 4
_CHECKSUM_BYTES = 4


def folder() -> Path:
    return user_cache_path("shearscope", appauthor=False) / "simulations"


def remembered(compute: Callable[[], Array], *inputs: object) -> Array:
    """The array that `compute` gives. The `repr` of `inputs` must hold all that it depends on."""
    key = hashlib.sha256(repr((__version__, _MODEL_VERSION, inputs)).encode()).hexdigest()
    path = folder() / f"{key}.npy"
    # A cache that is absent, full or read-only costs only time.
    with suppress(OSError):
        if (values := _read(path)) is not None:
            return values
    values = compute()
    with suppress(OSError, InputError):
        _write(path, values)
        _trim()
    return values


def _checksum(path: Path, contents: memoryview) -> bytes:
    """It covers the name as well, so that one file cannot pass for another."""
    return zlib.crc32(contents, zlib.crc32(path.name.encode())).to_bytes(_CHECKSUM_BYTES)


def _read(path: Path) -> Array | None:
    """None for a damaged file."""
    stored = path.read_bytes()
    if stored[-_CHECKSUM_BYTES:] != _checksum(path, memoryview(stored)[:-_CHECKSUM_BYTES]):
        return None
    with suppress(OSError):
        os.utime(path)
    return np.load(BytesIO(stored))


def _write(path: Path, values: Array) -> None:
    contents = BytesIO()
    np.save(contents, values)
    checksum = _checksum(path, contents.getbuffer())
    contents.write(checksum)
    make_folder(path.parent)
    with replacing(path) as temporary:
        temporary.write_bytes(contents.getbuffer())


def _trim() -> None:
    """Delete the files used longest ago, until the rest fit."""
    statuses = {path: path.stat() for path in folder().iterdir()}
    total = 0
    for path in sorted(statuses, key=lambda each: -statuses[each].st_mtime_ns):
        total += statuses[path].st_size
        if total > LIMIT_BYTES:
            path.unlink()
