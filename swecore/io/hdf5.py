"""HDF5 files, and MATLAB 7.3 files, which are HDF5 with every array's axes reversed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from swecore.io.errors import matlab_object, octave_format, parsing
from swecore.io.variables import PIECE_BYTES, Group, Variable, numbered
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.progress import Progress, chunks

_MATLAB_INTERNALS = ("#refs#", "#subsystem#")
_MAX_TEXT_LENGTH = 10**6


@contextmanager
def open_hdf5(path: Path, is_matlab: bool = False) -> Iterator[Group]:
    with parsing("HDF5 file"):
        file = h5py.File(path, "r", locking=False)
    with file:
        with parsing("HDF5 file"):
            if any("OCTAVE_NEW_FORMAT" in each.attrs for each in _first_member(file)):
                raise octave_format("HDF5")
            root = _Tree(file, is_matlab).group("", file)
        yield root


@dataclass(frozen=True)
class _Tree:
    file: h5py.File
    is_matlab: bool

    def group(self, name: str, group: h5py.Group) -> Group:
        keys = [key for key in group if key not in _MATLAB_INTERNALS]
        if name and self.is_matlab and keys and _is_struct_array_field(group[keys[0]]):
            columns = [group[key][()].ravel() for key in keys]
            rows = numbered(dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True))
            elements = Group.of(name, rows, lambda path, row: Group.of(path, row, self.referenced))
            return replace(elements, identity=group)
        members = Group.of(name, {key: (group, key) for key in keys}, self.member).members
        attributes = {} if self.is_matlab else dict(group.attrs)
        # People keep scalars such as the frame rate in attributes as often as in datasets.
        scalars = Group.of(name, attributes, Variable.holding).members
        return Group(name, {**scalars, **members}, attributes, group, not self.is_matlab)

    def member(self, name: str, place: tuple[h5py.Group, str]) -> Variable | Group:
        group, key = place
        with parsing("HDF5 file"):
            if isinstance(group.get(key, getlink=True), h5py.ExternalLink):
                raise _elsewhere(name)
            return self.node(name, group[key])

    def referenced(self, name: str, reference: h5py.Reference) -> Variable | Group:
        with parsing("MATLAB file"):
            return self.node(name, self.file[reference])

    def node(self, name: str, item: Any) -> Variable | Group:
        if item.file != self.file:
            raise _elsewhere(name)
        if isinstance(item, h5py.Group):
            return self.group(name, item)
        if item.is_virtual or item.external:
            raise _elsewhere(name)
        if item.shape is None or item.attrs.get("MATLAB_empty"):
            return Variable.holding(name, [])
        if h5py.check_string_dtype(item.dtype) and item.size <= _MAX_TEXT_LENGTH:
            return Variable.holding(name, np.array(item.asstr(errors="replace")[()], str))
        return self.matlab_node(name, item) if self.is_matlab else _array(name, item)

    def matlab_node(self, name: str, dataset: h5py.Dataset) -> Variable | Group:
        if "MATLAB_object_decode" in dataset.attrs:
            raise matlab_object(name)
        if h5py.check_ref_dtype(dataset.dtype):
            cells = Group.of(name, numbered(dataset[()].ravel()), self.referenced)
            return replace(cells, identity=dataset)
        if _matlab_class(dataset) == "char" and dataset.size <= _MAX_TEXT_LENGTH:
            units = dataset[()].T.astype("<u2").tobytes()
            return Variable.holding(name, units.decode("utf-16-le", "replace"))
        stored = _array(name, dataset)
        return replace(stored, shape=stored.shape[::-1], load=lambda step: stored.load(step).T)


def _first_member(file: h5py.File) -> list[Any]:
    keys = [
        key for key in islice(file, 1) if isinstance(file.get(key, getlink=True), h5py.HardLink)
    ]
    return [file[key] for key in keys]


def _array(name: str, dataset: h5py.Dataset) -> Variable:
    def load(progress: Progress) -> Array:
        with parsing("HDF5 file"):
            _require_filters(name, dataset)
            if dataset.nbytes <= PIECE_BYTES:
                return np.asarray(dataset[()])
            # Whole chunks at a time, so that none is decompressed twice.
            chunk_rows = dataset.chunks[0] if dataset.chunks else 1
            chunk_bytes = chunk_rows * dataset.nbytes // len(dataset)
            values = np.empty(dataset.shape, dataset.dtype)
            for rows in chunks(len(dataset), chunk_rows * max(1, PIECE_BYTES // chunk_bytes)):
                progress.report(rows.start / len(dataset))
                values[rows] = dataset[rows]
            return values

    return Variable.stored(name, dataset.shape, dataset.dtype, load)


def _require_filters(name: str, dataset: h5py.Dataset) -> None:
    properties = dataset.id.get_create_plist()
    codes = (properties.get_filter(index)[0] for index in range(properties.get_nfilters()))
    if not all(map(h5py.h5z.filter_avail, codes)):
        raise InputError(f"{name} is compressed by an HDF5 plug-in. Save it with gzip instead.")


def _matlab_class(dataset: h5py.Dataset) -> str:
    return str(np.asarray(dataset.attrs.get("MATLAB_class", "")).astype(str))


def _is_struct_array_field(item: Any) -> bool:
    is_references = isinstance(item, h5py.Dataset) and h5py.check_ref_dtype(item.dtype)
    return bool(is_references) and not _matlab_class(item)


def _elsewhere(name: str) -> InputError:
    return InputError(
        f"{name} is a link to another file, and links are not followed. "
        "Open that file, or save the data in this one."
    )
