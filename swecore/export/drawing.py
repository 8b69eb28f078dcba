"""Matplotlib pieces for figures and reports: images on any grid, mm axes, ROIs, colour bars.

Only the object API is used, so that nothing needs a screen and a worker thread may draw.
"""

import io
import textwrap
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import font_manager, patches
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import QuadMesh
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.transforms import ScaledTranslation

from swecore import __version__
from swecore.analysis.map_comparison import Limits
from swecore.analysis.statistics import measure
from swecore.analysis.thresholds import TissueClass
from swecore.data.grid import Bounds, CartesianGrid, Grid, Image, step
from swecore.data.roi import Line, Polygon, Rectangle, Roi
from swecore.data.source import Source
from swecore.export.formats import FIGURE
from swecore.export.labels import HALO, draw_label
from swecore.export.table import one_line
from swecore.maps import Maps, Quantity
from swecore.study.wording import roi_value
from swecore.support.arrays import Array, FloatArray, IntArray
from swecore.support.errors import InputError
from swecore.support.files import replacing
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM, si_per

Drawn = AxesImage | QuadMesh

MAP_COLOURS = "viridis"
DIFFERENCE_COLOURS = "RdBu_r"
HOLE_COLOUR = "#c8c8c8"

_DOTS_PER_INCH = 300
_MOST_PIXELS = 150e6
_NOTEBOOK_DPI = 192
_TEXT_POINTS = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 6.5,
}
_UNDER_THE_TICKS_INCHES = 0.24
# For names in scripts that Matplotlib's own font lacks.
_WIDER_FONTS = (
    *("Noto Sans CJK JP", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
    "Arial Unicode MS",
)

# Matplotlib's style is global, and its font cache is not thread-safe.
_drawing = threading.RLock()


class PaperFigure(Figure):
    """A figure that is saved at its own resolution, and shows itself in a notebook."""

    def __init__(self, print_dpi: int = _DOTS_PER_INCH, **options: Any) -> None:
        # Laid out finely, since text at a screen's resolution is snapped to whole pixels.
        super().__init__(**{"dpi": _DOTS_PER_INCH, **options})
        self.print_dpi = print_dpi

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """At twice a browser's 96 dots an inch, to be sharp on any screen."""
        width = round(self.get_figwidth() * _NOTEBOOK_DPI / 2)
        return rendered(self, "png", _NOTEBOOK_DPI), {"width": width}


@contextmanager
def house_style(font_pt: float | None = None) -> Iterator[None]:
    """Build and save figures inside this. Text is never read as mathematics, and stays text.

    font_pt: one size for all text.
    """
    style: dict[Any, Any] = {
        "font.family": _font_families(),
        **{name: font_pt or usual for name, usual in _TEXT_POINTS.items()},
        "axes.linewidth": 0.6,
        "text.hinting": "no_hinting",  # So that text is as wide at any resolution.
        "text.parse_math": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
    }
    with _drawing, matplotlib.style.context(["default", style]):
        yield


@cache
def _font_families() -> list[str]:
    installed = font_manager.get_font_names()
    return ["DejaVu Sans", *(name for name in _WIDER_FONTS if name in installed), "sans-serif"]


def save_figure(figure: Figure, path: str | Path, progress: Progress = SILENT) -> None:
    """As PNG, SVG or PDF, by the suffix."""
    path = FIGURE.require(path)
    progress.check()
    # Drawn in memory, since Matplotlib's PDF writer hides a full disk behind an error of its own.
    drawn = rendered(figure, path.suffix[1:], print_dpi(figure))
    progress.check()
    with replacing(path) as temporary:
        temporary.write_bytes(drawn)


def print_dpi(figure: Figure) -> int:
    dpi = figure.print_dpi if isinstance(figure, PaperFigure) else _DOTS_PER_INCH
    if (pixels := figure.get_size_inches().prod() * dpi**2) > _MOST_PIXELS:
        raise InputError(
            f"The figure would have {pixels / 1e6:.0f} million pixels. "
            "Lower its resolution or its width."
        )
    return dpi


def rendered(figure: Figure, file_format: str, dpi: float) -> bytes:
    drawn, creator = io.BytesIO(), {"Creator": f"ShearScope {__version__}"}
    with house_style():
        figure.savefig(drawn, format=file_format, dpi=dpi, metadata=creator)
    return drawn.getvalue()


def pixels_of(figure: Figure) -> Array:
    """The figure as uint8 (row, column, RGBA)."""
    with house_style():
        figure.set_dpi(print_dpi(figure))
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def draw_image(
    axes: Axes, image: Image, limits: Limits, colours: str | Colormap = MAP_COLOURS, unit: str = ""
) -> Drawn:
    """Draw each cell where it lies, in mm. `image` and `limits` are in SI, shown in `unit`."""
    grid, scale = image.grid, si_per(unit)
    values = image.values / scale
    palette = matplotlib.colormaps.get_cmap(colours).with_extremes(bad=HOLE_COLOUR)
    norm = matplotlib.colors.Normalize(limits[0] / scale, limits[1] / scale)
    if isinstance(grid, CartesianGrid):
        top, bottom, left, right = np.divide(grid.bounds, MM)
        # Smoothing a map would invent values at the edges of its holes.
        sampling = "auto" if colours == "gray" and np.isfinite(values).all() else "nearest"
        return axes.imshow(
            values, palette, norm, interpolation=sampling, extent=(left, right, bottom, top)
        )
    angle, radius = _edges(grid.angle_rad)[:, None], _edges(grid.radius_m).clip(0) / MM
    x, z = radius * np.cos(angle), radius * np.sin(angle)
    return axes.pcolormesh(x, z, values, cmap=palette, norm=norm, rasterized=True)


def draw_classes(
    axes: Axes,
    grid: Grid,
    classes: IntArray,
    legend: Sequence[TissueClass],
    *,
    columns: int = 2,
    drop: float = 2.6,
) -> None:
    """`classes` holds indices into `legend`, and −1 in holes.

    The key starts `drop` font sizes under the picture.
    """
    image = Image(grid, np.where(classes < 0, np.nan, classes))
    draw_image(axes, image, (-0.5, len(legend) - 0.5), ListedColormap([c.color for c in legend]))
    swatches = [patches.Patch(color=each.color, label=wrapped(each.name, 24)) for each in legend]
    axes.legend(
        handles=swatches,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=drop,
        ncols=columns,
        columnspacing=1,
        frameon=False,
        handlelength=0.8,
        handletextpad=0.4,
    )


def _edges(axis: FloatArray) -> FloatArray:
    return np.append(axis, axis[-1] + step(axis)) - step(axis) / 2


def frame_axes(axes: Axes, bounds: Bounds, title: str = "", unit: str = "mm") -> None:
    """True proportions, labelled axes, and depth downwards."""
    top, bottom, left, right = np.divide(bounds, MM)
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.set(xlabel=f"Lateral ({unit})", ylabel=f"Depth ({unit})")
    axes.set_title(wrapped(title, 30), loc="left")
    _style_ticks(axes)


def _style_ticks(axes: Axes) -> None:
    axes.tick_params(length=2.5, width=0.6, labelsize=matplotlib.rcParams["xtick.labelsize"])


def enclosing(images: Sequence[Image]) -> Bounds:
    top, bottom, left, right = zip(*(image.grid.bounds for image in images), strict=True)
    return Bounds(min(top), max(bottom), min(left), max(right))


def draw_rois(
    axes: Axes,
    rois: Sequence[Roi],
    *,
    outlined: bool = True,
    named: bool = True,
    values: tuple[Maps, Quantity] | None = None,
    lines: Sequence[Line] = (),
) -> None:
    """Names go over the ROIs, and their `values` on these maps under them."""
    for roi in rois:
        if outlined:
            patch = _patch(roi)
            patch.set(fill=False, edgecolor=roi.color, linewidth=0.9, path_effects=HALO)
            axes.add_artist(patch)
        if named:
            draw_label(axes, wrapped(roi.name, 24), roi.shape.bounds, roi.color)
        if values:
            maps, quantity = values
            value = roi_value(maps, measure(maps, roi), quantity)
            draw_label(axes, value, roi.shape.bounds, roi.color, hangs=True)
    for line in lines:
        x, z = np.transpose([line.start_m, line.end_m])
        axes.plot(x / MM, z / MM, "w:+", linewidth=0.8, markersize=4, path_effects=HALO)
        draw_label(axes, f"{line.length_m / MM:.1f} mm", Bounds(z.mean(), z.mean(), *sorted(x)))


def draw_sources(axes: Axes, sources: Iterable[Source], bounds: Bounds) -> None:
    """A dashed line along each axis in the plane, and a cross where one passes through it."""
    for source in dict.fromkeys(sources):
        if source.is_in_plane:
            z = np.array([bounds.z_min, bounds.z_max])
            x = np.array([source.x_at(each) for each in z])
            axes.plot(x / MM, z / MM, "w--", linewidth=0.7, path_effects=HALO)
        elif source.x_m is not None and source.z_m is not None:
            axes.plot(source.x_m / MM, source.z_m / MM, "wx", markersize=4, path_effects=HALO)


def _patch(roi: Roi) -> patches.Patch:
    if isinstance(roi.shape, Polygon):
        return patches.Polygon(np.divide(roi.shape.points_m, MM))
    top, bottom, left, right = np.divide(roi.shape.bounds, MM)
    if isinstance(roi.shape, Rectangle):
        return patches.Rectangle((left, top), right - left, bottom - top)
    return patches.Ellipse(((left + right) / 2, (top + bottom) / 2), right - left, bottom - top)


def add_colour_bar(
    axes: Axes, drawn: Sequence[Drawn], label: str, *, under: bool = False
) -> Colorbar:
    """Beside or under `axes`, for images on one scale. An end is pointed where values pass it."""
    low, high = drawn[0].get_clim()
    values = np.concatenate([np.ma.asarray(each.get_array()).compressed() for each in drawn])
    ends = ("neither", "max"), ("min", "both")
    extend = ends[bool((values < low).any())][bool((values > high).any())]
    drop = ScaledTranslation(0, -_UNDER_THE_TICKS_INCHES, axes.figure.dpi_scale_trans)
    place = (0, -0.04, 1, 0.04) if under else (1.04, 0, 0.05, 1)
    room = axes.inset_axes(place, transform=axes.transAxes + drop if under else None)
    direction = "horizontal" if under else "vertical"
    bar = axes.figure.colorbar(
        drawn[0], cax=room, label=label, extend=extend, orientation=direction
    )
    _style_ticks(bar.ax)
    return bar


def wrapped(text: str, length: int) -> str:
    return textwrap.fill(one_line(text), length)
