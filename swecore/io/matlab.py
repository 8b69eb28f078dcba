"""MATLAB files up to version 7. Version 7.3 is HDF5."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatlabOpaque

from swecore.io.errors import COPY_AGAIN, matlab_object, parsing, require_within_limit
from swecore.io.variables import Group, Variable, numbered
from swecore.support.errors import InputError

_HEADER_BYTES = 128
_TAG_BYTES = 8
_OPENING_BYTES = 2**18
_COMPRESSED = 15
_ARRAY_FLAGS_BYTES = 16


@contextmanager
def open_mat(path: Path) -> Iterator[Group]:
    with path.open("rb") as file:

        @cache
        def opened(name: str, shape: tuple[int, ...] | None) -> Variable | Group:
            if shape is None:
                raise matlab_object(name)
            require_within_limit(shape, 1)
            with parsing("MATLAB file"):
                return _node(name, loadmat(file, variable_names=[name])[name])

        with parsing("MATLAB file"):
            shapes = dict(map(_name_and_shape, _openings(file, path.stat().st_size)))
        shapes.pop("__function_workspace__", None)
        yield Group.of("", shapes, opened)


def _openings(file: IO[bytes], size_bytes: int) -> Iterator[IO[bytes]]:
    """The start of each variable, as a file of its own.

    SciPy's listing of a whole file fails on any object, and overlooks truncation.
    """
    header = file.read(_HEADER_BYTES)
    order = "<" if header.endswith(b"IM") else ">"
    position = _HEADER_BYTES
    while position < size_bytes:
        file.seek(position)
        tag = file.read(_TAG_BYTES)
        _, length = struct.unpack(f"{order}II", tag)
        position += _TAG_BYTES + length
        if length == 0 or position > size_bytes:
            raise InputError(f"This MATLAB file is cut short or damaged. {COPY_AGAIN}")
        yield BytesIO(header + tag + file.read(min(length, _OPENING_BYTES)))


def _name_and_shape(opening: IO[bytes]) -> tuple[str, tuple[int, ...] | None]:
    """An object, such as a string or a figure, has no shape, and its name is its first field."""
    try:
        ((name, shape, _),) = whosmat(opening)
    except TypeError:
        opening.seek(0)
        return _object_name(opening.read()), None
    return name, shape


def _object_name(opening: bytes) -> str:
    """Read from the bytes, because each release of SciPy presents objects differently."""
    order = "<" if opening[:_HEADER_BYTES].endswith(b"IM") else ">"
    element = opening[_HEADER_BYTES:]
    if struct.unpack_from(f"{order}I", element) == (_COMPRESSED,):
        element = zlib.decompressobj().decompress(element[_TAG_BYTES:], _OPENING_BYTES)
    name = element[_TAG_BYTES + _ARRAY_FLAGS_BYTES :]
    kind, length = struct.unpack_from(f"{order}II", name)
    # A name of up to four letters shares its tag's eight bytes, and its length the first four.
    short_length = kind >> 16
    return (name[4 : 4 + short_length] if short_length else name[8 : 8 + length]).decode()


def _node(name: str, value: Any) -> Variable | Group:
    if isinstance(value, MatlabOpaque) or not isinstance(value, np.ndarray):
        raise matlab_object(name)
    if value.dtype.names and value.size == 1:
        return Group.of(name, {key: value[key].flat[0] for key in value.dtype.names}, _node)
    if value.dtype.names:
        return Group.of(name, numbered(value.reshape(-1, 1, order="F")), _node)
    if value.dtype.hasobject:
        return Group.of(name, numbered(value.ravel("F")), _node)
    return Variable.holding(name, value)
