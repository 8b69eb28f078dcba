"""The import dialog's picture, space-time plot and list of what was understood."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.exporting.plots import PlotView
from shearscope.session import Session
from shearscope.views.picture import PictureView
from swecore.data.grid import CartesianGrid, Point
from swecore.export.plot import Plot, Raster
from swecore.support.units import MM, MS

if TYPE_CHECKING:
    from swecore.io.preview import Preview

_SHOWN_FACTS = ("Format", "Holds", "Shots", "Size", "Depth", "Lateral", "Angle", "Radius", "Time")
_FACT_LINES = 6
_TITLE = "Space-time plot"
# Room for the four digits of an RF sample's number.
_AXIS_WIDTH = 54


class PreviewPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._preview: Preview | None = None
        self.picture = PictureView("B-mode")
        self.picture.key.hide()
        self.picture.setToolTip("Click to choose where the space-time plot is taken")
        self.picture.plot.getAxis("left").setWidth(_AXIS_WIDTH)
        self.chart = PlotView(session, _TITLE)
        self.chart.menu.is_of_result = False
        self.chart.column.setContentsMargins(4, 10, 8, 2)
        self.chart.reset("Reading the file…")
        self._marker = pg.InfiniteLine(angle=0, pen=pg.mkPen(theme.ACCENT))
        self._marker.hide()
        self.picture.box.addItem(self._marker, ignoreBounds=True)
        self.picture.clicked.connect(self._choose_band)
        self._labels, self.facts = theme.label(role="muted"), theme.label()
        self.facts.setMinimumHeight(_FACT_LINES * (self.fontMetrics().lineSpacing() + 1))
        views, words, layout = QGridLayout(), QHBoxLayout(), QVBoxLayout(self)
        for column, view in enumerate((self.picture, self.chart)):
            views.addWidget(view, 0, column)
            views.setColumnStretch(column, 1)
        words.addWidget(self._labels)
        words.addWidget(self.facts, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(views, 1)
        layout.addLayout(words)

    def set_busy(self, is_busy: bool) -> None:
        self.picture.set_badge("Reading…" if is_busy else "")
        if not is_busy and self._preview is None:
            self.chart.reset("Nothing to show yet.")

    def show_preview(self, preview: "Preview") -> None:
        self._preview = preview
        self.picture.title.setText(preview.title)
        self.picture.set_calibrated(preview.is_calibrated)
        # Without a spacing there are no true proportions to keep.
        self.picture.box.setAspectLocked(preview.is_calibrated)
        self.picture.set_underlay(preview.picture)
        self.picture.fit()
        self.picture.set_note("" if preview.picture else preview.problem)
        facts = [fact for fact in preview.facts if fact[0] in _SHOWN_FACTS]
        self._labels.setText("\n".join(label for label, _ in facts))
        self.facts.setText("\n".join(text for _, text in facts))
        self._show_band(preview, preview.clearest)

    def _choose_band(self, point: Point) -> None:
        preview = self._preview
        if preview and preview.picture and preview.waves is not None:
            grid = preview.picture.grid
            row = int(grid.cell_at(point).row)
            self._show_band(preview, row * len(preview.waves) // grid.shape[0])

    def _show_band(self, preview: "Preview", band: int) -> None:
        self._marker.hide()
        if preview.picture is None:
            self.chart.reset("Nothing to show yet.")
            return
        if preview.waves is None:
            self.chart.reset("There are too few frames to show a wave.")
            return
        grid, wave = preview.picture.grid, preview.waves[band]
        rows, columns = grid.axes.values()
        row = rows[0] + (band + 0.5) / len(preview.waves) * (rows[-1] - rows[0])
        if isinstance(grid, CartesianGrid):
            self._marker.setValue(row / MM)
            self._marker.show()
            across = f"Lateral ({'mm' if preview.is_calibrated else 'pixels'})"
            detail = f"depth {row / MM:.1f} {'mm' if preview.is_calibrated else 'px'}"
        else:
            across = "Radius (mm)"
            detail = f"at {np.degrees(row):.0f}°"
        frames = np.arange(wave.shape[1], dtype=float)
        times, upwards = (
            (frames, "Frame") if preview.t_s is None else (preview.t_s / MS, "Time (ms)")
        )
        if not np.allclose(np.diff(times), times[1] - times[0], rtol=0.01):
            # Uneven frames are drawn at their own times.
            instants = np.linspace(times[0], times[-1], 4 * len(times))
            times, wave = instants, wave[:, np.searchsorted(times, instants, "right") - 1]
        places = np.linspace(columns[0], columns[-1], len(wave)) / MM
        raster = Raster("Motion (normalised)", places, times, wave.T, (-1, 1))
        self.chart.show_plot(Plot(_TITLE, across, upwards, raster=raster, detail=detail))
