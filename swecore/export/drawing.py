"""Matplotlib pieces for figures and reports: images on any grid, mm axes, ROIs, colour bars.

Only the object API is used, so that nothing needs a screen and a worker thread may draw.
"""

import io
import textwrap
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import font_manager, patches, patheffects
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import QuadMesh
from matplotlib.colors import Colormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox, ScaledTranslation

from swecore import __version__
from swecore.analysis.map_comparison import Limits
from swecore.analysis.statistics import measure
from swecore.analysis.thresholds import TissueClass
from swecore.data.grid import Bounds, CartesianGrid, Grid, Image, step
from swecore.data.roi import Line, Polygon, Rectangle, Roi
from swecore.export.formats import FIGURE
from swecore.export.table import one_line
from swecore.maps import Maps, Quantity
from swecore.study.wording import roi_value
from swecore.support.arrays import Array, FloatArray, IntArray
from swecore.support.files import replacing
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM, si_per

Drawn = AxesImage | QuadMesh

MAP_COLOURS = "viridis"
DIFFERENCE_COLOURS = "RdBu_r"
HOLE_COLOUR = "#c8c8c8"

_DOTS_PER_INCH = 300
_NEAR_A_SIDE = 0.25
_UNDER_THE_TICKS_INCHES = 0.24
# For names in scripts that Matplotlib's own font lacks.
_WIDER_FONTS = (
    *("Noto Sans CJK JP", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
    "Arial Unicode MS",
)

# Matplotlib's style is global, and its font cache is not thread-safe.
_drawing = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """Build and save figures inside this. Text is never read as mathematics, and stays text."""
    style: dict[Any, Any] = {
        "font.family": _font_families(),
        "font.size": 8,
        "axes.titlesize": 8.5,
        "axes.linewidth": 0.6,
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
    # Drawn in memory, since Matplotlib's PDF writer hides a full disk behind an error of its own.
    drawn, creator = io.BytesIO(), {"Creator": f"ShearScope {__version__}"}
    with house_style():
        progress.check()
        figure.savefig(drawn, format=path.suffix[1:], dpi=_DOTS_PER_INCH, metadata=creator)
        progress.check()
    with replacing(path) as temporary:
        temporary.write_bytes(drawn.getvalue())


def pixels_of(figure: Figure) -> Array:
    """The figure as uint8 (row, column, RGBA)."""
    with house_style():
        figure.set_dpi(_DOTS_PER_INCH)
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


def draw_classes(axes: Axes, grid: Grid, classes: IntArray, legend: Sequence[TissueClass]) -> None:
    """`classes` holds indices into `legend`, and −1 in holes."""
    image = Image(grid, np.where(classes < 0, np.nan, classes))
    draw_image(axes, image, (-0.5, len(legend) - 0.5), ListedColormap([c.color for c in legend]))
    swatches = [patches.Patch(color=each.color, label=wrapped(each.name, 24)) for each in legend]
    axes.legend(
        handles=swatches,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=2.6,
        ncols=2,
        columnspacing=1,
        fontsize=6,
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
    axes.tick_params(length=2.5, width=0.6, labelsize=7)


def enclosing(images: Sequence[Image]) -> Bounds:
    top, bottom, left, right = zip(*(image.grid.bounds for image in images), strict=True)
    return Bounds(min(top), max(bottom), min(left), max(right))


def draw_rois(
    axes: Axes,
    rois: Sequence[Roi],
    *,
    named: bool = True,
    values: tuple[Maps, Quantity] | None = None,
    lines: Sequence[Line] = (),
) -> None:
    """Names go over the ROIs, and their `values` on these maps under them."""
    halo = [patheffects.withStroke(linewidth=1.8, foreground="black")]
    for roi in rois:
        patch = _patch(roi)
        patch.set(fill=False, edgecolor=roi.color, linewidth=0.9, path_effects=halo)
        axes.add_artist(patch)
        if named:
            draw_label(axes, wrapped(roi.name, 24), roi.shape.bounds)
        if values:
            maps, quantity = values
            draw_label(
                axes, roi_value(maps, measure(maps, roi), quantity), roi.shape.bounds, hangs=True
            )
    for line in lines:
        x, z = np.transpose([line.start_m, line.end_m])
        axes.plot(x / MM, z / MM, "w:+", linewidth=0.8, markersize=4, path_effects=halo)
        draw_label(axes, f"{line.length_m / MM:.1f} mm", Bounds(z.mean(), z.mean(), *sorted(x)))


def draw_label(axes: Axes, text: str, mark: Bounds, *, hangs: bool = False) -> None:
    top, bottom, left, right = np.divide(mark, MM)
    # Near a side the label starts from the mark's outer edge, and so stays in the picture.
    place = np.interp((left + right) / 2, axes.get_xlim(), (0, 1))
    side = int(place > _NEAR_A_SIDE) + int(place > 1 - _NEAR_A_SIDE)
    deepest, shallowest = axes.get_ylim()
    x = np.clip((left, (left + right) / 2, right)[side], *axes.get_xlim())
    label = axes.annotate(
        text,
        (x, np.clip(bottom if hangs else top, shallowest, deepest)),
        xytext=(0, -3 if hangs else 3),
        textcoords="offset points",
        horizontalalignment=("left", "center", "right")[side],
        verticalalignment="top" if hangs else "bottom",
        color="white",
        fontsize=6.5 if hangs else 6,
        bbox={"facecolor": "black", "alpha": 0.7, "linewidth": 0, "pad": 1},
        annotation_clip=False,
    )
    label.set_in_layout(False)


def separate_labels(figure: Figure) -> None:
    """Move each label further from its mark until it covers no other. Call it last."""
    crowds = [[each for each in a.texts if isinstance(each, Annotation)] for a in figure.axes]
    if max(map(len, crowds), default=0) < 2:
        return
    figure.draw_without_rendering()
    for labels in crowds:
        placed: list[Bbox] = []
        for label in labels:
            for _ in placed:
                if label.get_window_extent().padded(figure.dpi / 72).count_overlaps(placed):
                    x, y = label.get_position()
                    label.set_position((x, y + np.sign(y) * float(label.get_fontsize())))
            placed.append(label.get_window_extent())


def _patch(roi: Roi) -> patches.Patch:
    if isinstance(roi.shape, Polygon):
        return patches.Polygon(np.divide(roi.shape.points_m, MM))
    top, bottom, left, right = np.divide(roi.shape.bounds, MM)
    if isinstance(roi.shape, Rectangle):
        return patches.Rectangle((left, top), right - left, bottom - top)
    return patches.Ellipse(((left + right) / 2, (top + bottom) / 2), right - left, bottom - top)


def add_colour_bar(axes: Axes, drawn: Sequence[Drawn], label: str, *, under: bool = False) -> None:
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
    bar.ax.tick_params(length=2.5, width=0.6, labelsize=7)


def wrapped(text: str, length: int) -> str:
    return textwrap.fill(one_line(text), length)
