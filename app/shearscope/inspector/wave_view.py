"""The inspector's picture: the movie, arrival times or tracking quality, with their marks."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from shearscope import theme
from shearscope.inspector.units import MOTION_UNITS, motion_title
from shearscope.views.outline import HALO, HALO_WIDTH, Outlines
from shearscope.views.picture import PictureView
from shearscope.views.raster import WAVE_COLORS
from shearscope.widgets.controls import Choice
from shearscope.widgets.labels import Label
from swecore.data.grid import Image, Point
from swecore.support.units import MM, MS

if TYPE_CHECKING:
    from swecore.analysis.inspection import Contour, InspectedWave, Movie

MOVIE, ARRIVAL, QUALITY = "Movie", "Arrival time", "Tracking"

_MOVIE_OPACITY = 0.75
# Dimmed, so that speckle does not outshine a faint wave.
_BMODE_BRIGHTNESS = 0.7


class WaveView(PictureView):
    def __init__(self) -> None:
        super().__init__("")
        self._wave: InspectedWave | None = None
        self._movie: Movie | None = None
        self._frame = 0
        self.layer = Choice([MOVIE, ARRIVAL, QUALITY], "What the colours show")
        self.basis = Choice(tip="The motion shown in the movie, the trace and the space-time plot")
        self.basis.offer({basis: basis.capitalize() for basis in MOTION_UNITS})
        for choice in (self.layer, self.basis):
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.contours = QCheckBox("Contours")
        self.title.hide()
        self.header.setSpacing(4)
        self.header.addStretch()
        for control in (self.contours, self.basis, self.layer):
            self.header.addWidget(control)
        self.contour_marks = pg.ItemGroup()
        self.contour_marks.hide()
        self.point_mark = pg.ScatterPlotItem(symbol="+", size=15, pen="k", brush=theme.TEXT)
        self.outlines = Outlines(self.box)
        for item in (self.contour_marks, self.point_mark):
            self.box.addItem(item, ignoreBounds=True)
        self.contours.toggled.connect(self.contour_marks.setVisible)
        self.layer.currentIndexChanged.connect(self._draw)

    def show_bmode(self, bmode: Image | None) -> None:
        self.set_underlay(bmode and Image(bmode.grid, bmode.values * _BMODE_BRIGHTNESS))

    def show_wave(self, wave: "InspectedWave", movie: "Movie") -> None:
        self._wave, self._movie = wave, movie
        self._draw_contours(wave.contours)
        self.contours.setEnabled(bool(wave.contours))
        self.contours.setToolTip(wave.no_arrivals or "Lines of equal arrival time, in ms")
        self._draw()

    def show_nothing(self, note: str) -> None:
        self._wave = self._movie = None
        self._draw_contours(())
        self.mark_point(None)
        self.outlines.show_rois()
        self.clear_overlay()
        self.set_note(note)

    def show_frame(self, frame: int) -> None:
        self._frame = frame
        if self.layer.currentText() == MOVIE:
            self._draw()

    def mark_point(self, point: Point | None) -> None:
        self.point_mark.setData(pos=[np.divide(point, MM)] if point else [])

    def _draw(self) -> None:
        if self._wave is None or self._movie is None:
            return
        motion, arrivals, movie = self._wave.motion, self._wave.arrivals, self._movie
        layer, note = self.layer.currentText(), ""
        if layer == MOVIE:
            frame = Image(motion.grid, movie.values[..., min(self._frame, len(motion.t_s) - 1)])
            title, unit = motion_title(movie.basis), MOTION_UNITS[movie.basis]
            opacity = _MOVIE_OPACITY if self.underlay.bounds else 1.0
            self.show_map(frame, title, (-movie.limit, movie.limit), unit, WAVE_COLORS, opacity)
        elif layer == QUALITY:
            title = "Tracking quality: the echoes' correlation from frame to frame"
            low = min(0.9, float(np.quantile(motion.quality, 0.02)))
            self.show_map(Image(motion.grid, motion.quality), title, (low, 1), colormap="viridis")
            if np.isin(motion.quality, (0, 1)).all():
                note = "Nothing was tracked: quality is 1 wherever the file holds motion."
        elif arrivals:
            first, last = np.nanquantile(arrivals.time_s, [0.01, 0.99])
            image = Image(motion.grid, arrivals.time_s)
            self.show_map(image, "Time of peak displacement (ms)", (first, last), "ms")
        else:
            self.clear_overlay()
            note = self._wave.no_arrivals
        self.set_note(note)

    def _draw_contours(self, contours: "tuple[Contour, ...]") -> None:
        for item in self.contour_marks.childItems():
            self.box.scene().removeItem(item)
        edge = pg.mkPen(HALO, width=HALO_WIDTH)
        for index, contour in enumerate(contours):
            gap = np.full((1, 2), np.nan)
            z, x = np.vstack([part for line in contour.lines_m for part in (line, gap)]).T / MM
            curve = pg.PlotCurveItem(x, z, pen=theme.TEXT, shadowPen=edge, connect="finite")
            self.contour_marks.addItem(curve)
            label = Label(
                f"{contour.time_s / MS:g} ms", theme.TEXT, anchor=(0.5, 0.5), fill=(0, 0, 0, 170)
            )
            # Neighbouring labels sit at different depths, so that they do not overlap.
            line = contour.lines_m[0]
            z_m, x_m = line[line[:, 0].argsort()[len(line) * (1 + index % 4) // 5]]
            label.setZValue(1)
            label.setPos(x_m / MM, z_m / MM)
            label.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
            self.contour_marks.addItem(label)
