"""Write ImageJ's TIFF files and ROIs."""

import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from swecore.data.grid import CartesianGrid, Grid, step
from swecore.data.roi import Line, Polygon, Rectangle, Roi
from swecore.export.raster import raster_grid
from swecore.io.imagej import Pixels
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.files import replacing
from swecore.support.units import MM

# ImageJ keeps an ROI's bounds in 16 bits, and reads those under −5000 as large positive ones.
_PIXEL_RANGE = (-5000, 32767)
# The first version of the format with fractional bounds for rectangles and ovals.
_SUBPIXEL_VERSION = 228


def write_tiff(
    path: Path,
    channels: Mapping[str, Array],
    grid: CartesianGrid,
    notes: Mapping[str, Any],
    rois: Sequence[Roi],
) -> None:
    """Labelled 32-bit channels calibrated in mm, with the ROIs as an overlay."""
    import tifffile

    dz, dx = step(grid.z_m), step(grid.x_m)
    metadata: dict[str, Any] = {
        "axes": "CYX",
        "mode": "grayscale",
        "unit": "pixel" if notes.get("length_unit") == "px" else "mm",
        "xorigin": -grid.bounds.x_min / dx,
        "yorigin": -grid.bounds.z_min / dz,
        "Labels": list(channels),
        "Info": "\n".join(f"{name} = {json.dumps(value)}" for name, value in notes.items()),
    }
    if rois:
        metadata["Overlays"] = [_encoded(roi, grid) for roi in rois]
    stack = np.array(list(channels.values()), np.float32)
    with replacing(path) as temporary:
        pixels_per_mm = MM / dx, MM / dz
        tifffile.imwrite(temporary, stack, imagej=True, resolution=pixels_per_mm, metadata=metadata)


def write_imagej_rois(path: Path | str, rois: Sequence[Roi | Line], grid: Grid) -> None:
    """A .zip for ImageJ's ROI Manager, or one .roi, to fit the TIFF of the maps on `grid`."""
    path = Path(path)
    is_set = path.suffix.lower() == ".zip"
    if not rois:
        raise InputError("There are no ROIs to save. Draw one first.")
    if not is_set and (path.suffix.lower() != ".roi" or len(rois) > 1):
        raise InputError(f"{path.name}: end the name with .zip, or with .roi for a single ROI.")
    encoded = [_encoded(roi, raster_grid(grid)) for roi in rois]
    with replacing(path) as temporary:
        if not is_set:
            temporary.write_bytes(encoded[0])
            return
        with zipfile.ZipFile(temporary, "w") as archive:
            # The ROI Manager lists the members' names, which must be distinct file names.
            for number, (roi, content) in enumerate(zip(rois, encoded, strict=True), 1):
                safe_name = "".join(c if c.isalnum() else "_" for c in roi.name[:60])
                archive.writestr(f"{number:02}-{safe_name}.roi", content)


def _encoded(mark: Roi | Line, grid: CartesianGrid) -> bytes:
    pixels = Pixels.of(grid)
    made = _area(mark, pixels) if isinstance(mark, Roi) else _line(mark, pixels)
    # roifile counts a name's characters, where the format counts UTF-16 units: an emoji is two.
    units = mark.name.encode(made.utf16, "replace")
    made.name = " " * (len(units) // 2)
    return made.tobytes().removesuffix(made.name.encode(made.utf16)) + units


def _line(line: Line, pixels: Pixels) -> ImagejRoi:
    ends = pixels.from_metres(np.array([line.start_m, line.end_m])) - 0.5
    (x1, y1), (x2, y2) = ends.tolist()
    return ImagejRoi(roitype=ROI_TYPE.LINE, version=_SUBPIXEL_VERSION, x1=x1, y1=y1, x2=x2, y2=y2)


def _area(roi: Roi, pixels: Pixels) -> ImagejRoi:
    shape, box = roi.shape, roi.shape.bounds
    edges = pixels.from_metres(np.array([[box.x_min, box.z_min], [box.x_max, box.z_max]]))
    if edges.min() < _PIXEL_RANGE[0] or edges.max() > _PIXEL_RANGE[1]:
        raise InputError(f"{roi.name} lies too far outside the picture for ImageJ. Move it.")
    made = ImagejRoi(
        version=_SUBPIXEL_VERSION,
        options=ROI_OPTIONS.SUB_PIXEL_RESOLUTION,
        stroke_color=b"\xff" + bytes.fromhex(roi.color[1:]),
    )
    made.left, made.top = np.floor(edges[0]).astype(int).tolist()
    made.right, made.bottom = np.ceil(edges[1]).astype(int).tolist()
    if isinstance(shape, Polygon):
        points = pixels.from_metres(np.array(shape.points_m))
        made.roitype = ROI_TYPE.POLYGON if shape.kind == "polygon" else ROI_TYPE.FREEHAND
        made.n_coordinates = len(points)
        made.subpixel_coordinates = points.astype(np.float32)
        made.integer_coordinates = np.rint(points - (made.left, made.top)).astype(np.int32)
    else:
        made.roitype = ROI_TYPE.RECT if isinstance(shape, Rectangle) else ROI_TYPE.OVAL
        (made.xd, made.yd), (made.widthd, made.heightd) = edges[0], edges[1] - edges[0]
    return made
