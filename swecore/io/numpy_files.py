"""NumPy's .npy and .npz files. Pickles, which can run code, are never loaded."""

import math
import re
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from swecore.io.errors import COPY_AGAIN, parsing
from swecore.io.variables import Group, Variable
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.progress import Progress, chunks, thread_pool

# What the one array of a .npy file is called in a recipe.
NPY_VARIABLE = "array"

# Small enough to stay in the processor's cache between reading, checksum and copy.
_PIECE_BYTES = 2**20
_PIECES_PER_REPORT, _PIECES_WAITING = 4, 3
# How the pickle ends that NumPy makes of None: a list, the opcode for None, and the closing ones.
_PICKLED_NONE = re.compile(rb"\](\x94|q.)Nat(\x94|q.)b\.\Z", re.DOTALL)
_PICKLED_NONE_BYTES = 512


@contextmanager
def open_npy(path: Path) -> Iterator[Group]:
    variable = _variable(NPY_VARIABLE, lambda: path.open("rb"), path.stat().st_size)
    yield Group("", {NPY_VARIABLE: lambda: variable})


@contextmanager
def open_npz(path: Path) -> Iterator[Group]:
    with parsing("NumPy archive"):
        archive = zipfile.ZipFile(path)
    with archive:
        arrays = [each for each in archive.infolist() if each.filename.endswith(".npy")]
        if not arrays:
            raise InputError("This zip archive holds no NumPy arrays. Unpack it first.")
        yield Group.of(
            "",
            {each.filename.removesuffix(".npy").replace("/", "."): each for each in arrays},
            lambda name, each: _variable(name, partial(archive.open, each), each.file_size),
        )


def _variable(name: str, opened: Callable[[], IO[bytes]], size_bytes: int) -> Variable:
    with parsing("NumPy file"), opened() as stream:
        shape, is_fortran, dtype = _header(stream)
        data_bytes = size_bytes - stream.tell()
        if dtype.hasobject and not shape and _PICKLED_NONE.search(stream.read(_PICKLED_NONE_BYTES)):
            return Variable.holding(name, [])
    if dtype.hasobject:
        raise InputError(
            f"{name} is a pickle, which could run code and is never loaded. "
            "Save arrays of numbers or text, not lists or dicts."
        )

    def load(progress: Progress) -> Array:
        if data_bytes < math.prod(shape) * dtype.itemsize:
            raise InputError(f"{name} is cut short of the size in its header. {COPY_AGAIN}")
        with parsing("NumPy file"), opened() as stream:
            _header(stream)
            values = np.empty(math.prod(shape), dtype)
            raw = values.view(np.uint8)
            # New memory is as slow to fill as the file is to read and check, so a thread fills it.
            with thread_pool() as pool:
                copying: deque[Future[None]] = deque()
                for number, piece in enumerate(chunks(raw.size, _PIECE_BYTES)):
                    if number % _PIECES_PER_REPORT == 0:
                        progress.report(piece.start / raw.size)
                    data = np.frombuffer(stream.read(piece.stop - piece.start), np.uint8)
                    copying.append(pool.submit(np.copyto, raw[piece], data))
                    while len(copying) > (_PIECES_WAITING if piece.stop < raw.size else 0):
                        copying.popleft().result()
            return values.reshape(shape, order="F" if is_fortran else "C")

    return Variable.stored(name, shape, dtype, load)


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    major, _ = npy.read_magic(stream)
    return (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(stream)
