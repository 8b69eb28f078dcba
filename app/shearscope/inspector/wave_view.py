"""The inspector's picture: the movie, arrival times or tracking quality, with their marks."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QCheckBox, QComboBox

from shearscope import theme
from shearscope.inspector.chart import MOTION_UNITS, WAVE_COLORS, motion_title
from shearscope.views.picture import PictureView
from swecore.analysis.roi import Polygon, Rectangle, Roi, Shape
from swecore.arrays import FloatArray
from swecore.grid import Image
from swecore.units import MM, MS

if TYPE_CHECKING:
    from swecore.analysis.inspection import Contour, Movie, Wave

MOVIE, ARRIVAL, QUALITY = "Movie", "Arrival time", "Tracking quality"

_MOVIE_OPACITY = 0.75
# Dimmed, so that speckle does not outshine a faint wave.
_BMODE_BRIGHTNESS = 0.7


class WaveView(PictureView):
    def __init__(self) -> None:
        super().__init__("Wave")
        self._wave: Wave | None = None
        self._movie: Movie | None = None
        self._frame = 0
        self.layer = QComboBox()
        self.layer.addItems([MOVIE, ARRIVAL, QUALITY])
        self.layer.setToolTip("What the colours show")
        self.basis = QComboBox()
        for basis in MOTION_UNITS:
            self.basis.addItem(basis.capitalize(), basis)
        self.basis.setToolTip("The motion shown in the movie, the trace and the space-time plot")
        self.contours = QCheckBox("Contours")
        self.header.setSpacing(8)
        for control in (self.contours, self.basis, self.layer):
            self.header.addWidget(control)
        self.contour_marks = pg.ItemGroup()
        self.contour_marks.hide()
        self.point_mark = pg.ScatterPlotItem(symbol="+", size=15, pen="k", brush=theme.TEXT)
        self.roi_mark = pg.PlotCurveItem(shadowPen=_edge())
        for item in (self.contour_marks, self.roi_mark, self.point_mark):
            self.box.addItem(item, ignoreBounds=True)
        self.contours.toggled.connect(self.contour_marks.setVisible)
        self.layer.currentIndexChanged.connect(self._draw)

    def show_bmode(self, bmode: Image | None) -> None:
        self.set_underlay(bmode and Image(bmode.grid, bmode.values * _BMODE_BRIGHTNESS))

    def show_wave(self, wave: "Wave", movie: "Movie") -> None:
        self._wave, self._movie = wave, movie
        self._draw_contours(wave.contours)
        self.contours.setEnabled(bool(wave.contours))
        self.contours.setToolTip(wave.no_arrivals or "Lines of equal arrival time, in ms")
        self._draw()

    def show_nothing(self, note: str) -> None:
        self._wave = self._movie = None
        self._draw_contours(())
        self.mark_point(None)
        self.mark_roi(None)
        self.clear_overlay()
        self.set_note(note)

    def show_frame(self, frame: int) -> None:
        self._frame = frame
        if self.layer.currentText() == MOVIE:
            self._draw()

    def mark_point(self, point: tuple[float, float] | None) -> None:
        self.point_mark.setData(pos=[np.flip(point) / MM] if point else [])

    def mark_roi(self, roi: Roi | None) -> None:
        self.roi_mark.setVisible(roi is not None)
        if roi:
            x_m, z_m = _outline(roi.shape)
            self.roi_mark.setData(x_m / MM, z_m / MM, pen=pg.mkPen(roi.color), antialias=True)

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
        for index, contour in enumerate(contours):
            gap = np.full((1, 2), np.nan)
            z, x = np.vstack([part for line in contour.lines_m for part in (line, gap)]).T / MM
            curve = pg.PlotCurveItem(x, z, pen=theme.TEXT, shadowPen=_edge(), connect="finite")
            self.contour_marks.addItem(curve)
            label = pg.TextItem(
                f"{contour.time_s / MS:g} ms", theme.TEXT, anchor=(0.5, 0.5), fill=(0, 0, 0, 170)
            )
            # Neighbouring labels sit at different depths, so that they do not overlap.
            line = contour.lines_m[0]
            z_m, x_m = line[line[:, 0].argsort()[len(line) * (1 + index % 4) // 5]]
            label.setPos(x_m / MM, z_m / MM)
            label.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
            self.contour_marks.addItem(label)


def _edge() -> QPen:
    """Under a light line, so that it shows on light colours too."""
    return pg.mkPen(theme.CANVAS, width=3)


def _outline(shape: Shape) -> FloatArray:
    """The x and z of a closed path around a shape."""
    if isinstance(shape, Polygon):
        return np.transpose([*shape.points_m, shape.points_m[0]])
    top, bottom, left, right = shape.bounds
    if isinstance(shape, Rectangle):
        return np.array([[left, right, right, left, left], [top, top, bottom, bottom, top]])
    turn = np.exp(2j * np.pi * np.linspace(0, 1, 65))
    x_m, z_m = (
        np.interp(turn.real, (-1, 1), (left, right)),
        np.interp(turn.imag, (-1, 1), (top, bottom)),
    )
    return np.array([x_m, z_m])
