"""Read ImageJ's ROI files: areas as ROIs, and straight lines as callipers.

ImageJ counts an area's pixels from the picture's top left corner, so that the first pixel's centre
is (½, ½), but a line's from that centre.
"""

import math
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from swecore.data.grid import CartesianGrid, step
from swecore.data.roi import Circle, Ellipse, Line, Polygon, Rectangle, Roi, Shape
from swecore.io.containers import first_bytes
from swecore.io.errors import naming, parsing
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError

_MAX_BYTES = 2**26
_MAX_MEMBERS = 1000
_BOX_TYPES = (ROI_TYPE.RECT, ROI_TYPE.OVAL)
_OUTLINE_TYPES = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
_CIRCLE_TOLERANCE = 1e-4
# A quarter circle drawn with this many sides loses 0.2% of its area.
_SIDES_PER_CURVE = 16
_SIDES_PER_SPLINE = 200
# The steps of a java.awt.geom.PathIterator, and how many points follow each.
_MOVE, _CLOSE = 0, 4
_POINTS_PER_STEP = {_MOVE: 1, 1: 1, 2: 2, 3: 3, _CLOSE: 0}


@dataclass(frozen=True)
class ImagejMarks:
    """left_out: the names of points, angles, bent lines and text, which measure nothing here."""

    rois: tuple[Roi, ...]
    lines: tuple[Line, ...]
    left_out: tuple[str, ...]

    @property
    def remark(self) -> str:
        names = ", ".join(self.left_out)
        return names and f"Left out, being neither an area nor a straight line: {names}."


@dataclass(frozen=True)
class Pixels:
    """ImageJ's coordinates on the TIFF of a grid. Points are (x, z)."""

    corner_m: FloatArray
    size_m: FloatArray

    @classmethod
    def of(cls, grid: CartesianGrid) -> "Pixels":
        corner = np.array([grid.bounds.x_min, grid.bounds.z_min])
        return cls(corner, np.array([step(grid.x_m), step(grid.z_m)]))

    def to_metres(self, points: FloatArray) -> FloatArray:
        return self.corner_m + self.size_m * points

    def from_metres(self, points_m: FloatArray) -> FloatArray:
        return (points_m - self.corner_m) / self.size_m


def read_imagej_marks(path: Path | str, grid: CartesianGrid) -> ImagejMarks:
    """The marks of a .roi or .zip file, drawn in ImageJ on a TIFF whose pixels are `grid`."""
    path, pixels = Path(path), Pixels.of(grid)
    rois, lines, left_out = [], [], []
    with naming(path.name), parsing("ROI file"):
        for member, content in _members(path).items():
            found = ImagejRoi.frombytes(content)
            name = found.name or Path(member).stem
            if shape := _area(found, pixels):
                rois.append(Roi(name=name, shape=shape).replace(**_color(found)))
            elif _is_straight_line(found):
                start, end = pixels.to_metres(np.add(found.coordinates(), 0.5)).tolist()
                lines.append(Line(name=name, start_m=start, end_m=end))
            else:
                left_out.append(name)
        if not (rois or lines):
            raise InputError("It holds no area and no straight line. Draw one in ImageJ.")
    return ImagejMarks(tuple(rois), tuple(lines), tuple(left_out))


def _members(path: Path) -> dict[str, bytes]:
    head = first_bytes(path)
    if not head.startswith((b"Iout", b"PK")) or path.stat().st_size > _MAX_BYTES:
        raise InputError("This is not an ImageJ ROI file. Save one from the ROI Manager.")
    if head.startswith(b"Iout"):
        return {path.name: path.read_bytes()}
    with zipfile.ZipFile(path) as archive:
        members = [
            each
            for each in archive.infolist()
            if each.filename.endswith(".roi") and not each.filename.startswith("__MACOSX")
        ]
        if not members or sum(each.file_size for each in members) > _MAX_BYTES:
            raise InputError("This archive is not a set of ROIs. Save one from the ROI Manager.")
        if len(members) > _MAX_MEMBERS:
            raise InputError(f"It holds over {_MAX_MEMBERS} ROIs. Save only those to be measured.")
        return {each.filename: archive.read(each) for each in members}


def _color(found: ImagejRoi) -> dict[str, str]:
    argb = found.stroke_color
    return {"color": f"#{argb[1:].hex()}"} if argb and any(argb) else {}


def _is_straight_line(found: ImagejRoi) -> bool:
    if found.roitype == ROI_TYPE.LINE:
        return found.subtype != ROI_SUBTYPE.ARROW
    return found.roitype == ROI_TYPE.POLYLINE and found.n_coordinates == 2


def _area(found: ImagejRoi, pixels: Pixels) -> Shape | None:
    if found.subtype in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE):
        return None
    if found.multi_coordinates is not None:
        return _freehand(_joined(_loops(found.multi_coordinates.tolist())), pixels)
    if found.roitype in _BOX_TYPES:
        return _box(found, pixels)
    if found.roitype not in _OUTLINE_TYPES or found.n_coordinates < 3:
        return None
    points = np.asarray(found.coordinates(), float)
    if found.options & ROI_OPTIONS.SPLINE_FIT:
        return _freehand(_spline(points), pixels)
    if found.roitype == ROI_TYPE.POLYGON:
        return Polygon(points_m=pixels.to_metres(points).tolist())
    return _freehand(points, pixels)


def _freehand(points: FloatArray, pixels: Pixels) -> Polygon:
    return Polygon(kind="freehand", points_m=pixels.to_metres(points).tolist())


def _box(found: ImagejRoi, pixels: Pixels) -> Shape:
    start, size = np.array([found.xd, found.yd]), np.array([found.widthd, found.heightd])
    if not (found.subpixelrect and size.all()):
        start = np.array([found.left, found.top])
        size = np.array([found.right, found.bottom]) - start
    if found.roitype == ROI_TYPE.RECT and found.rounded_rect_arc_size:
        return _freehand(start + _rounded(size, found.rounded_rect_arc_size), pixels)
    (x_m, z_m), (width_m, height_m) = pixels.to_metres(start + size / 2), pixels.size_m * size
    if found.roitype == ROI_TYPE.RECT:
        return Rectangle(x_m=x_m, z_m=z_m, width_m=width_m, height_m=height_m)
    if abs(width_m - height_m) < _CIRCLE_TOLERANCE * width_m:
        return Circle(x_m=x_m, z_m=z_m, diameter_m=width_m)
    return Ellipse(x_m=x_m, z_m=z_m, width_m=width_m, height_m=height_m)


def _rounded(size: FloatArray, corner_diameter: float) -> FloatArray:
    """The outline of a rectangle with round corners, from its top left corner."""
    radii = np.minimum(size, corner_diameter) / 2
    turn = np.linspace(0, np.pi / 2, _SIDES_PER_CURVE + 1)
    corner = size / 2 - radii + radii * np.column_stack([np.cos(turn), np.sin(turn)])
    half = np.vstack([corner, corner[::-1] * (-1, 1)])
    return size / 2 + np.vstack([half, -half])


def _spline(knots: FloatArray) -> FloatArray:
    """ImageJ's closed cubic spline, whose parameter grows by the root of each side's length."""
    from scipy.interpolate import CubicSpline

    closed = np.vstack([knots, knots[:1]])
    sides = np.hypot(*np.diff(closed, axis=0).T)
    along = np.append(0, np.sqrt(sides).clip(1e-3).cumsum())
    places = np.linspace(0, along[-1], max(_SIDES_PER_SPLINE, len(knots)), endpoint=False)
    return CubicSpline(along, closed, bc_type="periodic")(places)


def _loops(path: list[float]) -> list[FloatArray]:
    """The closed outlines of a composite, whose path may have Bézier curves."""
    loops: list[list[FloatArray]] = []
    share = np.linspace(0, 1, _SIDES_PER_CURVE + 1)[1:, None]
    at = 0
    while at < len(path):
        kind = int(path[at])
        degree = _POINTS_PER_STEP[kind]
        points = np.reshape(path[at + 1 : at + 1 + 2 * degree], (degree, 2))
        at += 1 + 2 * degree
        if kind == _MOVE:
            loops.append([])
        if degree > 1:
            controls = np.vstack([loops[-1][-1], points])
            weights = [
                math.comb(degree, k) * share**k * (1 - share) ** (degree - k)
                for k in range(degree + 1)
            ]
            points = np.hstack(weights) @ controls
        loops[-1].extend(points)
    return [np.array(loop) for loop in loops]


def _joined(loops: list[FloatArray]) -> FloatArray:
    """One outline that holds what the loops hold: each is reached along a cut of no width."""
    outline = loops[0]
    for loop in loops[1:]:
        leaving = int(np.hypot(*(outline - loop[0]).T).argmin())
        outline = np.vstack([outline[: leaving + 1], loop, loop[:1], outline[leaving:]])
    return outline
