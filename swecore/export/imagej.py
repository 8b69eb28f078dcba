"""ImageJ's TIFF files and ROIs.

ImageJ counts pixels from the picture's top left corner, so the first pixel's centre is (½, ½).
"""

import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from swecore.data.grid import CartesianGrid, Grid, step
from swecore.data.roi import Circle, Ellipse, Polygon, Rectangle, Roi, Shape
from swecore.export.raster import raster_grid
from swecore.io.containers import first_bytes
from swecore.io.errors import naming, parsing
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.files import replacing
from swecore.support.units import MM

_MAX_ROI_BYTES = 2**26
# ImageJ keeps an ROI's bounds in 16 bits, and reads those under −5000 as large positive ones.
_PIXEL_RANGE = (-5000, 32767)
# The first version of the format with fractional bounds for rectangles and ovals.
_SUBPIXEL_VERSION = 228
_OUTLINE_TYPES = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
_CIRCLE_TOLERANCE = 1e-4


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
    metadata = {
        "axes": "CYX",
        "mode": "grayscale",
        "unit": "mm",
        "xorigin": -grid.bounds.x_min / dx,
        "yorigin": -grid.bounds.z_min / dz,
        "Labels": list(channels),
        "Info": "\n".join(f"{name} = {json.dumps(value)}" for name, value in notes.items()),
    }
    if rois:
        metadata["Overlays"] = [_to_imagej(roi, grid).tobytes() for roi in rois]
    stack = np.array(list(channels.values()), np.float32)
    with replacing(path) as temporary:
        pixels_per_mm = MM / dx, MM / dz
        tifffile.imwrite(temporary, stack, imagej=True, resolution=pixels_per_mm, metadata=metadata)


def write_imagej_rois(path: Path | str, rois: Sequence[Roi], grid: Grid) -> None:
    """A .zip for ImageJ's ROI Manager, or one .roi, to fit the TIFF of the maps on `grid`."""
    path = Path(path)
    is_set = path.suffix.lower() == ".zip"
    if not rois:
        raise InputError("There are no ROIs to save. Draw one first.")
    if not is_set and (path.suffix.lower() != ".roi" or len(rois) > 1):
        raise InputError(f"{path.name}: end the name with .zip, or with .roi for a single ROI.")
    encoded = [_to_imagej(roi, raster_grid(grid)).tobytes() for roi in rois]
    with replacing(path) as temporary:
        if not is_set:
            temporary.write_bytes(encoded[0])
            return
        with zipfile.ZipFile(temporary, "w") as archive:
            # The ROI Manager lists the members' names, which must be distinct file names.
            for number, (roi, content) in enumerate(zip(rois, encoded, strict=True), 1):
                safe_name = "".join(c if c.isalnum() else "_" for c in roi.name[:60])
                archive.writestr(f"{number:02}-{safe_name}.roi", content)


def read_imagej_rois(path: Path | str, grid: Grid) -> tuple[Roi, ...]:
    """The ROIs of a .roi or .zip file, drawn in ImageJ on the TIFF of the maps on `grid`."""
    path = Path(path)
    with naming(path.name):
        head = first_bytes(path)
        if not head.startswith((b"Iout", b"PK")) or path.stat().st_size > _MAX_ROI_BYTES:
            raise InputError("This is not an ImageJ ROI file. Save one from the ROI Manager.")
        with parsing("ROI file"):
            contents = _members(path) if head.startswith(b"PK") else {path.name: path.read_bytes()}
            return tuple(
                _from_imagej(ImagejRoi.frombytes(content), Path(name).stem, raster_grid(grid))
                for name, content in contents.items()
            )


def _members(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        members = [
            each
            for each in archive.infolist()
            if each.filename.endswith(".roi") and not each.filename.startswith("__MACOSX")
        ]
        if not members or sum(each.file_size for each in members) > _MAX_ROI_BYTES:
            raise InputError("This archive is not a set of ROIs. Save one from the ROI Manager.")
        return {each.filename: archive.read(each) for each in members}


def _corner_and_pixel(grid: CartesianGrid) -> tuple[FloatArray, FloatArray]:
    """Both as (x, z), in metres."""
    corner = np.array([grid.bounds.x_min, grid.bounds.z_min])
    return corner, np.array([step(grid.x_m), step(grid.z_m)])


def _to_imagej(roi: Roi, grid: CartesianGrid) -> ImagejRoi:
    corner, pixel = _corner_and_pixel(grid)
    shape, box = roi.shape, roi.shape.bounds
    edges = (np.array([[box.x_min, box.z_min], [box.x_max, box.z_max]]) - corner) / pixel
    if edges.min() < _PIXEL_RANGE[0] or edges.max() > _PIXEL_RANGE[1]:
        raise InputError(f"{roi.name} lies too far outside the picture for ImageJ. Move it.")
    made = ImagejRoi(
        name=roi.name,
        version=_SUBPIXEL_VERSION,
        options=ROI_OPTIONS.SUB_PIXEL_RESOLUTION,
        stroke_color=b"\xff" + bytes.fromhex(roi.color[1:]),
    )
    made.left, made.top = np.floor(edges[0]).astype(int).tolist()
    made.right, made.bottom = np.ceil(edges[1]).astype(int).tolist()
    if isinstance(shape, Polygon):
        points = (np.array(shape.points_m) - corner) / pixel
        made.roitype = ROI_TYPE.POLYGON if shape.kind == "polygon" else ROI_TYPE.FREEHAND
        made.n_coordinates = len(points)
        made.subpixel_coordinates = points.astype(np.float32)
        made.integer_coordinates = np.rint(points - (made.left, made.top)).astype(np.int32)
    else:
        made.roitype = ROI_TYPE.RECT if isinstance(shape, Rectangle) else ROI_TYPE.OVAL
        (made.xd, made.yd), (made.widthd, made.heightd) = edges[0], edges[1] - edges[0]
    return made


def _from_imagej(found: ImagejRoi, file_stem: str, grid: CartesianGrid) -> Roi:
    name = found.name or file_stem
    is_box = found.roitype in (ROI_TYPE.RECT, ROI_TYPE.OVAL) and not found.rounded_rect_arc_size
    is_outline = found.roitype in _OUTLINE_TYPES and not found.options & ROI_OPTIONS.SPLINE_FIT
    is_annotation = found.subtype in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE)
    if found.composite or is_annotation or not (is_box or is_outline):
        raise InputError(
            f"{name} is not a plain rectangle, oval, polygon or freehand area. In ImageJ, "
            "delete it, or split it and apply Edit > Selection > Interpolate."
        )
    roi = Roi(name=name, shape=_box(found, grid) if is_box else _outline(found, grid))
    has_colour = found.stroke_color and any(found.stroke_color)
    return roi.replace(color=f"#{found.stroke_color[1:].hex()}") if has_colour else roi


def _outline(found: ImagejRoi, grid: CartesianGrid) -> Shape:
    corner, pixel = _corner_and_pixel(grid)
    return Polygon(
        kind="polygon" if found.roitype == ROI_TYPE.POLYGON else "freehand",
        points_m=(corner + pixel * found.coordinates()).tolist(),
    )


def _box(found: ImagejRoi, grid: CartesianGrid) -> Shape:
    corner, pixel = _corner_and_pixel(grid)
    start, size = np.array([found.xd, found.yd]), np.array([found.widthd, found.heightd])
    if not (found.subpixelrect and size.all()):
        start = np.array([found.left, found.top])
        size = np.array([found.right, found.bottom]) - start
    (x_m, z_m), (width_m, height_m) = corner + pixel * (start + size / 2), pixel * size
    if found.roitype == ROI_TYPE.RECT:
        return Rectangle(x_m=x_m, z_m=z_m, width_m=width_m, height_m=height_m)
    if abs(width_m - height_m) < _CIRCLE_TOLERANCE * width_m:
        return Circle(x_m=x_m, z_m=z_m, diameter_m=width_m)
    return Ellipse(x_m=x_m, z_m=z_m, width_m=width_m, height_m=height_m)
