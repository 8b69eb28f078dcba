"""MATLAB files whose text reads the same in MATLAB, Octave and SciPy.

SciPy writes text as UTF-8 but states its length in characters, and Octave then reads only that
many bytes. So text beyond ASCII is written here, as in MathWorks' "MAT-File Format", section 1.
"""

import struct
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

_INT8, _INT32, _UINT32, _MATRIX, _UTF16, _UTF32 = 1, 5, 6, 14, 17, 18
_CELL_CLASS, _CHAR_CLASS = 1, 4


def write_mat(file: IO[bytes], variables: Mapping[str, Any]) -> None:
    """Arrays, numbers and text, and lists of text as cell arrays."""
    from scipy.io import savemat

    wide = {name: value for name, value in variables.items() if _is_wide_text(value)}
    rest = {name: value for name, value in variables.items() if name not in wide}
    savemat(file, {k: np.array(v, object) if isinstance(v, list) else v for k, v in rest.items()})
    for name, value in wide.items():
        if isinstance(value, str):
            file.write(_text(name, value))
        else:
            cells = b"".join(_text("", each) for each in value)
            file.write(_row(name, _CELL_CLASS, len(value), cells))


def _is_wide_text(value: object) -> bool:
    return isinstance(value, str | list) and not "".join(value).isascii()


def _text(name: str, text: str) -> bytes:
    """In UTF-16, as MATLAB writes it, unless a character would take two of its units."""
    points = np.array([ord(each) for each in text], np.uint32)
    kind, units = (_UTF32, points) if (points >> 16).any() else (_UTF16, points.astype(np.uint16))
    return _row(name, _CHAR_CLASS, len(text), _element(kind, units.tobytes()))


def _row(name: str, matlab_class: int, length: int, contents: bytes) -> bytes:
    flags = _element(_UINT32, struct.pack("=II", matlab_class, 0))
    shape = _element(_INT32, struct.pack("=ii", min(length, 1), length))
    return _element(_MATRIX, flags + shape + _element(_INT8, name.encode()) + contents)


def _element(kind: int, contents: bytes) -> bytes:
    return struct.pack("=II", kind, len(contents)) + contents + bytes(-len(contents) % 8)
