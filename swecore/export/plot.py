"""A plot as plain data, which the window and Matplotlib draw alike, and its numbers as a table."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from swecore.export.formats import FIGURE, TABLE, FileKind
from swecore.export.table import Column, Row, Table
from swecore.support.arrays import FloatArray
from swecore.support.progress import SILENT, Progress

if TYPE_CHECKING:
    from swecore.export.drawing import PaperFigure

PLOT = FileKind("plot", (*FIGURE.suffixes, *TABLE.suffixes))
SIMULATED = "Simulated data."

Limits = tuple[float, float]
# A place in the palette of the screen or the page, a colour such as "#ffd54f", or None for grey.
Shade = int | str | None


class Style(Enum):
    LINE = auto()
    THIN = auto()
    DASHED = auto()
    DOTS = auto()
    JOINED_DOTS = auto()
    # A histogram, whose x are the middles of bins of one width.
    BARS = auto()


@dataclass(frozen=True, eq=False)
class Curve:
    """Points in the units that the plot's axes name, with gaps at NaN.

    error: half the length of each point's bar.
    caption: written at the curve's middle, where there is room.
    """

    name: str
    x: ArrayLike
    y: ArrayLike
    style: Style = Style.LINE
    shade: Shade = 0
    error: ArrayLike | None = None
    in_legend: bool = True
    caption: str = ""

    @property
    def points(self) -> tuple[FloatArray, FloatArray]:
        return np.asarray(self.x, float), np.asarray(self.y, float)

    @property
    def bin_edges(self) -> FloatArray:
        return edges_of(self.points[0])


@dataclass(frozen=True)
class Rule:
    """A line across the whole plot, at this x if upright and otherwise at this y."""

    position: float
    caption: str = ""
    upright: bool = True
    shade: Shade = None


@dataclass(frozen=True, eq=False)
class Raster:
    """Colours behind the curves. `values` is (y, x), on evenly spaced rising axes."""

    label: str
    x: FloatArray
    y: FloatArray
    values: FloatArray
    limits: Limits

    @property
    def is_signed(self) -> bool:
        return self.limits[0] < 0

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top."""
        x, y = edges_of(self.x), edges_of(self.y)
        return x[0], x[-1], y[0], y[-1]


@dataclass(frozen=True, eq=False)
class Plot:
    """`save(path)` writes the picture or the numbers, by the suffix.

    detail: a few words beside the title.
    x_names: what to write at some values of x, in place of numbers.
    notes: what a reader of the exported picture must be told, such as that it is simulated.
    numbers: a fuller table than the points themselves would make.
    """

    title: str
    x_label: str
    y_label: str
    curves: tuple[Curve, ...] = ()
    rules: tuple[Rule, ...] = ()
    raster: Raster | None = None
    detail: str = ""
    x_limits: Limits | None = None
    y_limits: Limits | None = None
    x_names: dict[float, str] = field(default_factory=dict)
    is_to_scale: bool = False
    notes: tuple[str, ...] = ()
    numbers: Table | None = None

    @property
    def legend(self) -> list[Curve]:
        """One curve alone needs none."""
        listed = [curve for curve in self.curves if curve.in_legend]
        return listed if len(listed) > 1 else []

    def table(self) -> Table:
        """A row for each point of each curve, and then for each cell of the raster."""
        if self.numbers:
            return self.numbers
        name, across, up = Column("Curve"), Column(self.x_label, 3), Column(self.y_label, 3)
        rows: list[Row] = []
        for curve in self.curves:
            columns = dict(zip((across, up), curve.points, strict=True))
            if curve.error is not None:
                columns[Column("Error bar (±)", 3)] = np.asarray(curve.error, float)
            rows += _rows({name: curve.name}, columns)
        if raster := self.raster:
            x, y = np.meshgrid(raster.x, raster.y)
            columns = {across: x, up: y, Column(raster.label, 3): raster.values}
            rows += _rows({name: self.title} if self.curves else {}, columns)
        return Table.of("Plot", rows, tuple(filter(None, (self.detail, *self.notes))))

    def figure(self) -> "PaperFigure":
        from swecore.export.plot_figure import plot_figure

        return plot_figure(self)

    def save(self, path: str | Path, progress: Progress = SILENT) -> None:
        """The picture as .png, .svg or .pdf, or the numbers as .csv or .xlsx."""
        if PLOT.require(path).suffix.lower() in TABLE.suffixes:
            self.table().save(path)
        else:
            from swecore.export.drawing import save_figure

            save_figure(self.figure(), path, progress)

    def _repr_png_(self) -> object:
        return self.figure()._repr_png_()


def edges_of(middles: FloatArray) -> FloatArray:
    half = (middles[-1] - middles[0]) / (len(middles) - 1) / 2 if len(middles) > 1 else 0.5
    return np.append(middles - half, middles[-1] + half)


def from_zero(*values: ArrayLike, headroom: float = 1.1) -> Limits:
    """Limits that include zero, so that a flat curve looks flat."""
    every = np.concatenate([np.ravel(each) for each in (*values, 0.0)])
    low, high = np.nanmin(every), np.nanmax(every)
    return float(headroom * low), float(headroom * high if high > low else 1)


def _rows(start: Row, columns: dict[Column, FloatArray]) -> list[Row]:
    cells = zip(*(each.ravel().tolist() for each in columns.values()), strict=True)
    return [start | dict(zip(columns, each, strict=True)) for each in cells]
