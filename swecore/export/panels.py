"""Pictures of one place in rows, on a figure of an exact width whose height follows from them."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from string import ascii_lowercase

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colorbar import Colorbar
from matplotlib.text import Text

from swecore.data.grid import Bounds
from swecore.export.drawing import Drawn, PaperFigure, add_colour_bar, frame_axes, house_style
from swecore.export.labels import separate_labels
from swecore.export.table import one_line
from swecore.study.figure_style import FigureStyle, Mark
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.units import MM_PER_INCH, POINTS_PER_INCH

_USUAL_COLUMNS, _USUAL_INCHES, _USUAL_TALLEST_INCHES = 4, 2.1, 4.2
# In font sizes: the narrowest panel whose ticks and title stay legible, the space between panels,
# about what a depth axis or a colour bar takes, and the shortest line of a bar's label.
_NARROWEST, _GAP, _AXIS, _BAR, _SHORTEST_LINE = 8, 0.8, 4, 6, 11
# Wrapped titles and ticks depend on the panels' size, which depends on them.
_PASSES = 2


@dataclass(frozen=True)
class FigurePanel:
    """draw: returns the image that a colour bar should describe, if there is one.
    scale: the bar's label. Neighbours with the same label share a bar.
    """

    title: str
    draw: Callable[[Axes], Drawn | None]
    scale: str = ""


def panel_figure(
    panels: Sequence[FigurePanel],
    bounds: Bounds,
    style: FigureStyle,
    foot: str = "",
    unit: str = "mm",
) -> PaperFigure:
    """Labels for which a picture has no room are left out, and the foot says so."""
    with house_style(style.font_pt):
        sheet = _Sheet(panels, bounds, style, unit)
        sheet.write_foot(foot)
        if lost := separate_labels(sheet.figure):
            remark = f"No room for {lost} of the labels: widen the figure, or use a smaller font."
            sheet.write_foot(f"{foot}\n{remark}".strip())
    return sheet.figure


class _Sheet:
    """Lengths are in inches."""

    def __init__(
        self, panels: Sequence[FigurePanel], bounds: Bounds, style: FigureStyle, unit: str
    ) -> None:
        self.figure = PaperFigure(style.dpi)
        FigureCanvasAgg(self.figure)
        self._em = style.font_pt / POINTS_PER_INCH
        self._width = style.width_mm and style.width_mm / MM_PER_INCH
        self._aspect = (bounds.z_max - bounds.z_min) / (bounds.x_max - bounds.x_min)
        self._columns = self._fitting_columns(panels, style.columns)
        self._titles = _titles(panels, style)
        self._bars: list[tuple[Colorbar, str]] = []
        self._foot = self.figure.text(0, 0, "", verticalalignment="bottom")
        self._draw(panels, bounds, unit)
        usual = min(_USUAL_INCHES, _USUAL_TALLEST_INCHES / self._aspect)
        self._side = max(usual, _NARROWEST * self._em)
        self._overhangs = np.zeros((len(panels), 4))
        if self._width:
            for _ in range(_PASSES):
                self._measure()
                left, right, _, _ = self._margins()
                self._side = max((self._width - (left + right).sum()) / self._columns, self._em)
        self._measure()

    def write_foot(self, text: str) -> None:
        """The figure grows to hold it, and the panels keep their size."""
        self._place()
        self._fit(self._foot, text, self.figure.get_figwidth() - _GAP * self._em)
        self._place()

    def _fitting_columns(self, panels: Sequence[FigurePanel], asked: int | None) -> int:
        count = len(panels)
        for columns in range(min(asked or _USUAL_COLUMNS, count), 0, -1):
            barred = {run[-1] % columns for run in _runs(panels, columns)}
            needed = (_AXIS + columns * (_NARROWEST + _GAP) + len(barred) * _BAR) * self._em
            is_even = asked or columns == -(-count // -(-count // columns))
            if is_even and needed <= (self._width or np.inf):
                return columns
        raise InputError(
            f"Text of this size needs a figure at least {np.ceil(needed * MM_PER_INCH):.0f} mm "
            "wide. Widen it, or use a smaller font."
        )

    def _draw(self, panels: Sequence[FigurePanel], bounds: Bounds, unit: str) -> None:
        drawn = []
        for index, panel in enumerate(panels):
            axes = self.figure.add_axes((0, 0, 1, 1))
            frame_axes(axes, bounds, unit=unit)
            drawn.append(panel.draw(axes))
            if index % self._columns:
                axes.set_ylabel("")
                axes.tick_params(labelleft=False)
        for run in _runs(panels, self._columns):
            if images := [image for index in run if (image := drawn[index])]:
                label = panels[run[0]].scale
                self._bars.append((add_colour_bar(self.figure.axes[run[-1]], images, label), label))

    def _measure(self) -> None:
        """How far each panel's text and bar reach beyond it: left, down, right and up."""
        self._place()
        for axes, title in zip(self.figure.axes, self._titles, strict=True):
            self._fit(axes.set_title(title, loc="left", y=1), title, self._side)
        for bar, label in self._bars:
            room = max(self._side * self._aspect, _SHORTEST_LINE * self._em)
            self._fit(bar.ax.yaxis.label, label, room)
        reach = [(axes.get_tightbbox() or axes.bbox, axes.bbox) for axes in self.figure.axes]
        beyond = [np.abs(np.subtract(outer.extents, inner.extents)) for outer, inner in reach]
        self._overhangs = np.divide(beyond, self.figure.dpi)

    def _fit(self, artist: Text, text: str, room: float) -> None:
        """Break the text into the longest lines that fit."""
        lines = [one_line(each) for each in text.split("\n")]
        length = max(map(len, lines))
        while length:
            artist.set_text("\n".join(textwrap.fill(each, length) for each in lines))
            box = artist.get_window_extent()
            taken = (box.height if artist.get_rotation() else box.width) / self.figure.dpi
            if taken <= room:
                return
            length = min(length - 1, int(np.ceil(length * room / taken)) + 2)

    def _margins(self) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """Left and right of each column, and under and over each row."""
        padded = np.pad(self._overhangs, ((0, -len(self._overhangs) % self._columns), (0, 0)))
        cells = padded.reshape(-1, self._columns, 4) + _GAP * self._em / 2
        across, along = cells.max(axis=0).T, cells.max(axis=1).T
        return across[0], across[2], along[1], along[3]

    def _place(self) -> None:
        left, right, down, up = self._margins()
        side, tall, gap = self._side, self._side * self._aspect, _GAP * self._em
        rights, bottoms = np.cumsum(left + side + right), np.cumsum(up + tall + down)
        foot = self._foot.get_window_extent().height / self.figure.dpi + gap
        width, height = self._width or rights[-1], bottoms[-1] + foot * bool(self._foot.get_text())
        self.figure.set_size_inches(width, height)
        self._foot.set_position((gap / 2 / width, gap / 2 / height))
        for index, axes in enumerate(self.figure.axes):
            row, column = divmod(index, self._columns)
            x, y = rights[column] - right[column] - side, height - bottoms[row] + down[row]
            axes.set_position((x / width, y / height, side / width, tall / height))


def _runs(panels: Sequence[FigurePanel], columns: int) -> list[list[int]]:
    """The neighbours in a row that share a colour bar."""
    runs = groupby(range(len(panels)), lambda index: (index // columns, panels[index].scale))
    return [list(run) for (_, scale), run in runs if scale]


def _titles(panels: Sequence[FigurePanel], style: FigureStyle) -> list[str]:
    marks = style.marks_shown(for_patient=False)
    is_lettered = Mark.LETTERS in marks and 1 < len(panels) <= len(ascii_lowercase)
    return [
        (f"({ascii_lowercase[index]}) " if is_lettered else "")
        + (panel.title.strip() if Mark.TITLES in marks else "")
        for index, panel in enumerate(panels)
    ]
