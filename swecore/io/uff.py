"""Beamformed data in the Ultrasound File Format of the UltraSound ToolBox (USTB)."""

import numpy as np

from swecore.io.draft import Draft
from swecore.io.errors import channel_data, dimensions
from swecore.io.recipe import Content
from swecore.io.variables import Group, complex_from
from swecore.support.errors import InputError
from swecore.support.progress import Progress


def recognises(root: Group) -> bool:
    return any(_class_of(each).startswith("uff.") for each in _objects(root))


def read_uff(root: Group, progress: Progress) -> Draft:
    """The file's `frame_rate` is one for playing videos, so the frames get no times."""
    objects = _objects(root)
    beamformed = [each for each in objects if _class_of(each) == "uff.beamformed_data"]
    if not beamformed and any(_class_of(each) == "uff.channel_data" for each in objects):
        raise channel_data()
    if len(beamformed) != 1:
        raise InputError(f"It holds {len(beamformed)} beamformed data sets. Save one to a file.")
    (data,) = beamformed
    scan = data.get("scan")
    if not isinstance(scan, Group) or _class_of(scan) != "uff.linear_scan":
        raise InputError("Its scan is not a uff.linear_scan. Beamform onto a rectangular grid.")
    z_m, x_m = scan.vector("z_axis"), scan.vector("x_axis")

    is_complex = isinstance(data.get("data"), Group)
    parts = [data.variable(p) for p in (("data/real", "data/imag") if is_complex else ("data",))]
    shape, pixels = parts[0].long_shape, len(z_m) * len(x_m)
    if not 1 <= len(shape) <= 2 or shape.count(pixels) != 1 or pixels == 0:
        raise InputError(
            f"Its data are {dimensions(parts[0].shape)}, not frames of {pixels} pixels. "
            "Sum over channels and waves when beamforming."
        )
    arrays = [part.numbers(progress).squeeze() for part in parts]
    values = complex_from(*arrays) if is_complex else arrays[0]
    # MATLAB and Python writers put the pixels at opposite ends; depth runs fastest in both.
    by_pixel = values if shape[0] == pixels else values.T
    movie = by_pixel.reshape(len(x_m), len(z_m), -1).swapaxes(0, 1)
    if not np.iscomplexobj(movie):
        return Draft("USTB beamformed RF", Content.RF, movie, z_m, x_m)
    scalars = {"center_frequency_hz": data.number("modulation_frequency") or None}
    return Draft("USTB beamformed IQ", Content.IQ, movie, z_m, x_m, scalars=scalars)


def _objects(root: Group) -> list[Group]:
    return [each for each in root.walk(1) if isinstance(each, Group)]


def _class_of(group: Group) -> str:
    return str(group.scalar("class")) if "class" in group.attributes else ""
