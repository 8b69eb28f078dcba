"""Never lose a file that could not be made again: replace only what ShearScope itself wrote."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from pathlib import Path

from swecore.io.containers import open_container
from swecore.io.variables import Group
from swecore.support.errors import InputError
from swecore.support.files import is_writable_folder

# In each file of arrays that ShearScope writes, a code of its variables' names. A workspace in
# which a user saved a result beside data of their own then does not pass for a result.
CONTENTS = "shearscope_contents"
FRAMES = frozenset({"rf", "iq", "channel_rf", "displacement_m", "velocity_m_s"})

_VERSION = "shearscope_version"
# Version 0.1.0 listed nothing. Its results' names start so, and its simulations hold the last.
_FIRST_RESULTS = tuple(
    "z_m x_m angle_rad radius_m swv_m_s youngs_modulus_pa elasticity_ viscosity_ confidence "
    "wavenumber_rad_m attenuation_np_m speed_kind density_kg_m3 tissue_class class_names "
    f"threshold method settings diagnosis roi_ bmode {_VERSION}".split()
)
_FIRST_SIMULATIONS = "truth_speed_kind"

_REMEDY = " Choose another name, or add --overwrite (overwrite=True in Python)."


class WouldOverwrite(InputError):
    """An output would take the place of a file that only the user may give up."""

    @classmethod
    def because(cls, cause: str) -> "WouldOverwrite":
        return cls(cause + _REMEDY)

    @property
    def cause(self) -> str:
        """The message without its advice, for a window that asks instead."""
        return str(self).removesuffix(_REMEDY)


def require_not_an_input(path: Path, inputs: Iterable[Path]) -> None:
    """However the two are spelt or linked. No option lifts this."""
    for each in inputs:
        with suppress(OSError):
            if path.samefile(each):
                raise InputError(f"{path} is an input, and would be lost. Choose another name.")


def require_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, a file that could not or must not be written."""
    require_not_an_input(path, inputs)
    if not is_writable_folder(path.parent):
        raise InputError(f"{path} cannot be written: its folder is missing or read-only.")
    if os.access(path, os.F_OK) and path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")


def require_replaceable(path: Path, *, by_frames: bool = False) -> None:
    """Refuse to write a data file over anything but an earlier output.

    by_frames: the new file holds frames too, so it may replace those that ShearScope wrote.
    """
    if not holds_something(path):
        return
    is_ours = has_frames = False
    # Each library fails in its own way on a foreign file, and any failure means the same.
    with suppress(Exception), open_container(path) or nullcontext() as root:
        has_frames = root is not None and any(name in root for name in FRAMES)
        is_ours = _is_our_picture(path) if root is None else _is_our_container(root)
    if has_frames and not (is_ours and by_frames):
        raise WouldOverwrite.because(f"{path} holds an acquisition, which would be lost.")
    if not is_ours:
        raise WouldOverwrite.because(f"{path} is not as ShearScope wrote it, and would be lost.")


def contents_code(names: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(sorted(names)).encode()).hexdigest()[:16]


def holds_something(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size > 0
    except OSError:
        return False


def _is_our_container(root: Group) -> bool:
    names = set(root.members)
    if CONTENTS in names:
        return root.scalar(CONTENTS) == contents_code(names - {CONTENTS})
    is_result = _VERSION in names and all(name.startswith(_FIRST_RESULTS) for name in names)
    return is_result or _FIRST_SIMULATIONS in names


def _is_our_picture(path: Path) -> bool:
    match path.suffix.lower():
        case ".nrrd":
            import nrrd

            return _VERSION in nrrd.read_header(str(path))
        case ".tif" | ".tiff":
            import tifffile

            with tifffile.TiffFile(path) as file:
                return _VERSION in (file.imagej_metadata or {})["Info"]
        case ".dcm":
            from pydicom import dcmread

            header = dcmread(path, stop_before_pixels=True)
            return header.SecondaryCaptureDeviceManufacturerModelName == "ShearScope"
    return False
