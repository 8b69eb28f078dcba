"""MATLAB files up to version 7. Version 7.3 is HDF5."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatlabOpaque

from swecore.errors import InputError
from swecore.io.errors import COPY_AGAIN, parsing, require_within_limit
from swecore.io.variables import Group, Variable, numbered

_HEADER_BYTES = 128
_TAG_BYTES = 8


@contextmanager
def open_mat(path: Path) -> Iterator[Group]:
    with path.open("rb") as file:

        @cache
        def opened(name: str, shape: tuple[int, ...]) -> Variable | Group:
            require_within_limit(shape, 1)
            with parsing("MATLAB file"):
                return _node(name, loadmat(file, variable_names=[name])[name])

        with parsing("MATLAB file"):
            _require_whole(file, path.stat().st_size)
            shapes = {name: shape for name, shape, _ in whosmat(file)}
        yield Group.of("", shapes, opened)


def _require_whole(file: IO[bytes], size_bytes: int) -> None:
    """SciPy lists a truncated file as if its last variables had never been saved."""
    order = "<" if file.read(_HEADER_BYTES).endswith(b"IM") else ">"
    while file.tell() + _TAG_BYTES <= size_bytes:
        _, length = struct.unpack(f"{order}II", file.read(_TAG_BYTES))
        if length == 0:
            break
        file.seek(length, 1)
    if file.tell() != size_bytes:
        raise InputError(f"This MATLAB file is cut short or damaged. {COPY_AGAIN}")


def _node(name: str, value: Any) -> Variable | Group:
    if isinstance(value, MatlabOpaque) or not isinstance(value, np.ndarray):
        raise InputError(
            f"{name} is a MATLAB object, string or sparse matrix. "
            "Save it as a full numeric array, or as text in single quotes."
        )
    if value.dtype.names and value.size == 1:
        return Group.of(name, {key: value[key].flat[0] for key in value.dtype.names}, _node)
    if value.dtype.names:
        return Group.of(name, numbered(value.reshape(-1, 1, order="F")), _node)
    if value.dtype.hasobject:
        return Group.of(name, numbered(value.ravel("F")), _node)
    return Variable.holding(name, value)
