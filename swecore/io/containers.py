"""Tell a file of variables by its first bytes, whatever its name, and open it."""

from contextlib import AbstractContextManager
from pathlib import Path

from swecore.io.errors import COPY_AGAIN, octave_format
from swecore.io.numpy_files import open_npy, open_npz
from swecore.io.variables import Group
from swecore.support.errors import InputError

CONTAINER_SUFFIXES = (".npz", ".npy", ".mat", ".h5", ".hdf5", ".uff")

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_MATLAB_USER_BLOCK_BYTES = 512
_OCTAVE_SIGNATURES = {b"# Created by Octave": "text", b"# name: ": "text", b"Octave-1-": "binary"}
_GZIP_SIGNATURE = b"\x1f\x8b"


def first_bytes(path: Path) -> bytes:
    if path.exists() and not path.is_file():
        raise InputError("This is not a file. Choose a file, or use `swecore batch` for a folder.")
    with path.open("rb") as file:
        head = file.read(1024)
    if not head:
        raise InputError(f"The file is empty. {COPY_AGAIN}")
    return head


def open_container(path: Path) -> AbstractContextManager[Group] | None:
    """The file's variables, or None when it is another kind of file."""
    head = first_bytes(path)
    if head.startswith(b"PK"):
        return open_npz(path)
    if head.startswith(b"\x93NUMPY"):
        return open_npy(path)
    if _HDF5_SIGNATURE in (head[:8], head[_MATLAB_USER_BLOCK_BYTES:][:8]):
        from swecore.io.hdf5 import open_hdf5

        return open_hdf5(path, is_matlab=head.startswith(b"MATLAB"))
    if head[124:128] in (b"\x00\x01IM", b"\x01\x00MI"):
        from swecore.io.matlab import open_mat

        return open_mat(path)
    for signature, kind in _OCTAVE_SIGNATURES.items():
        if head.startswith(signature):
            raise octave_format(kind)
    if head.startswith(_GZIP_SIGNATURE):
        raise InputError("It is compressed with gzip. Unpack it or, in Octave, save it with -v7.")
    return None
