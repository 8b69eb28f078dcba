"""The pictures in which before is aligned with after."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QTransform

from shearscope import theme
from shearscope.views.outline import HALO, Outlines
from shearscope.views.picture import PictureView, rect_of
from shearscope.views.raster import GRAY, map_pixels
from shearscope.widgets.labels import Label
from swecore.analysis.alignment import Alignment
from swecore.data.grid import Image, Point
from swecore.support.units import MM

# Before is magenta and after green, which add up to white where they agree.
_BEFORE_CHANNELS, _AFTER_CHANNELS = np.array([[1, 0, 1, 1], [0, 1, 0, 1]], np.uint8)
# Speckle never agrees, so this share of the grey scale is left black and features stand out.
_SPECKLE_SHARE = 0.4


class Greyscale(NamedTuple):
    """levels: those of black and of white."""

    image: Image
    levels: tuple[float, float]


class LandmarkView(PictureView):
    """One acquisition, with its numbered landmarks."""

    def __init__(self) -> None:
        super().__init__()
        self.key.hide()
        self.plot.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self._marks: list[pg.GraphicsItem] = []
        self._points_m: list[tuple[float, float]] = []

    def show_landmarks(self, points_m: Sequence[tuple[float, float]]) -> None:
        if list(points_m) == self._points_m:
            return
        self._points_m = list(points_m)
        for each in self._marks:
            self.box.removeItem(each)
        places = np.reshape(points_m, (-1, 2)) / MM
        pen = pg.mkPen(theme.SERIES[0], width=1.5)
        self._marks = [pg.ScatterPlotItem(pos=places, size=18, pen=pen, brush=None)]
        for number, place in enumerate(places, 1):
            self._marks.append(Label(str(number), theme.SERIES[0], anchor=(-0.6, 1), fill=HALO))
            self._marks[-1].setPos(*place)
        for each in self._marks:
            each.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
            self.box.addItem(each, ignoreBounds=True)


class FusedView(PictureView):
    """Before over after. A drag moves it, where in other pictures it pans.

    dragged: from one point to another, and whether Shift is held.
    """

    dragged = Signal(object, object, bool)
    dropped = Signal()

    def __init__(self) -> None:
        super().__init__("Together: before in magenta, after in green")
        self.key.hide()
        self.outlines = Outlines(self.box)
        self.overlay.setCompositionMode(QPainter.CompositionMode.CompositionMode_Plus)
        self.plot.viewport().setCursor(Qt.CursorShape.SizeAllCursor)
        self.box.mouseDragEvent = self._drag

    def show_pair(self, before: Greyscale, after: Greyscale) -> None:
        layers = (self.overlay, before, _BEFORE_CHANNELS), (self.underlay, after, _AFTER_CHANNELS)
        for layer, (image, (black, white)), channels in layers:
            levels = black + _SPECKLE_SHARE * (white - black), white
            layer.draw(image.grid, map_pixels(image.grid, image.values, levels, GRAY) * channels)
        self.set_extent(after.image.grid.bounds)

    def show_alignment(self, alignment: Alignment) -> None:
        if bounds := self.overlay.bounds:
            motion = QTransform.fromTranslate(alignment.dx_m / MM, alignment.dz_m / MM)
            self.overlay.setRect(rect_of(bounds))
            turned = motion.rotateRadians(alignment.angle_rad)
            self.overlay.setTransform(self.overlay.transform() * turned)

    def _drag(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        places = map(self.box.mapSceneToView, (event.lastScenePos(), event.scenePos()))
        start, end = (Point(each.x() * MM, each.y() * MM) for each in places)
        self.dragged.emit(start, end, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        if event.isFinish():
            self.dropped.emit()
