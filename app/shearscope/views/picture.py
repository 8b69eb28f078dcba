"""One picture in true proportions: a grey underlay, a coloured overlay, axes and a key."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QSizePolicy, QVBoxLayout

from shearscope import theme
from shearscope.views.key import Key
from shearscope.views.raster import GRAY, class_pixels, map_pixels
from shearscope.widgets.labels import axes
from swecore.data.grid import Bounds, Grid, Image, Point
from swecore.support.arrays import Array, IntArray
from swecore.support.units import MM, si_per

_HEADER_HEIGHT = 28
# The axes are slim and share one label, which leaves the room to the picture.
_AXIS_WIDTH, _AXIS_HEIGHT = 28, 20


class PictureView(QFrame):
    """Draws images on Cartesian or polar grids. The wheel zooms and a drag pans.

    Its methods and signals use SI. Items added to `box` are placed in mm: x lateral, y depth.

    header: the row that holds `title`; add controls to it.
    clicked: the (z, x) under the mouse.
    """

    clicked = Signal(object)

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.setProperty("role", "picture")
        self.box = pg.ViewBox(enableMenu=False)
        self.box.setAspectLocked()
        self.box.invertY()
        self.box.disableAutoRange()
        self.plot = pg.PlotWidget(viewBox=self.box, axisItems=axes(), enableMenu=False)
        self.plot.hideButtons()
        self.plot.setAntialiasing(True)
        self.underlay, self.overlay = _Layer(self.box, smooth=True), _Layer(self.box, smooth=False)
        self.title = theme.label(title, "heading", wrap=True)
        self.title.setMinimumWidth(1)
        self.key = Key()
        self.note = theme.label(role="note", wrap=True)
        self.badge = theme.label(role="badge")
        self.unit = theme.label(role="muted")
        self.header = QHBoxLayout()
        self._extent: Bounds | None = None
        self._fitted: Bounds | None = None
        self._lay_out()
        self.set_calibrated(True)
        self.plot.scene().sigMouseClicked.connect(self._mouse_clicked)

    def set_calibrated(self, calibrated: bool) -> None:
        """Label the axes in mm or, for a file that gives no pixel size, in pixels."""
        self.unit.setText("mm" if calibrated else "px")
        self.unit.setToolTip(f"Depth and lateral position, in {'mm' if calibrated else 'pixels'}")

    def set_underlay(self, image: Image | None, levels: tuple[float, float] = (0, 1)) -> None:
        """Show a B-mode, or any brightness. `levels` are those of black and of white."""
        if image is None:
            self.underlay.remove()
        else:
            self.underlay.draw(image.grid, map_pixels(image.grid, image.values, levels, GRAY))
        self._fit_if_moved()

    def set_colours(self, grid: Grid, colours: Array) -> None:
        """Show a scanner's own (row, column, RGB) bytes as the underlay."""
        self.underlay.draw(grid, np.ascontiguousarray(colours))
        self._fit_if_moved()

    def show_map(
        self,
        image: Image,
        title: str,
        levels: tuple[float, float],
        unit: str = "",
        colormap: str = "viridis",
        opacity: float = 1.0,
    ) -> None:
        """Colour an image, leaving NaN transparent.

        title: for the colour bar, with the unit, as from `Maps.title`.
        levels: in SI, like the image; the bar shows them in `unit`.
        colormap: one of pyqtgraph's, or `raster.GRAY` or `raster.DIVERGING`.
        """
        pixels = map_pixels(image.grid, image.values, levels, colormap)
        self.overlay.draw(image.grid, pixels, opacity)
        self.key.show_bar(title, (levels[0] / si_per(unit), levels[1] / si_per(unit)), colormap)
        self._fit_if_moved()

    def show_classes(
        self, grid: Grid, classes: IntArray, legend: Sequence[tuple[str, str]], opacity: float = 1.0
    ) -> None:
        """Colour each cell by its index into `legend`, a list of (text, colour); −1 is a hole."""
        self.overlay.draw(grid, class_pixels(grid, classes, [c for _, c in legend]), opacity)
        self.key.show_legend(legend)
        self._fit_if_moved()

    def clear_overlay(self) -> None:
        self.overlay.remove()
        self.key.clear()

    def set_note(self, text: str) -> None:
        """Say, in the middle, why there is nothing to see. Empty text removes the note."""
        self.note.setText(text)
        self._size_note()
        self.note.setVisible(bool(text))

    def set_badge(self, text: str) -> None:
        """Mark the corner with a word such as "Preview". Empty text removes the mark."""
        self.badge.setText(text)
        self.badge.setVisible(bool(text))

    def set_extent(self, bounds: Bounds | None) -> None:
        """Say what "the whole picture" is, in place of the underlay's or the overlay's bounds."""
        self._extent = bounds
        self._fit_if_moved()

    def fit(self, bounds: Bounds | None = None) -> None:
        """Zoom to these bounds, or to the whole picture."""
        if bounds := bounds or self._fitted:
            self.box.setRange(rect_of(bounds), padding=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_note()

    def _size_note(self) -> None:
        one_line = self.note.fontMetrics().horizontalAdvance(self.note.text()) + 30
        width = min(one_line, 260, max(self.width() - 70, 60))
        self.note.setMinimumHeight(0)
        self.note.setFixedSize(width, max(self.note.heightForWidth(width), 0))

    def _fit_if_moved(self) -> None:
        bounds = self._extent or self.underlay.bounds or self.overlay.bounds
        if bounds and not (self._fitted and np.allclose(bounds, self._fitted)):
            self._fitted = bounds
            self.fit()

    def _lay_out(self) -> None:
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=0)
            self.plot.getAxis(side).setTickDensity(1.3)
        self.plot.getAxis("left").setWidth(_AXIS_WIDTH)
        self.plot.getPlotItem().setContentsMargins(0, 1, 1, 1)
        self.plot.getAxis("bottom").setHeight(_AXIS_HEIGHT)
        self.plot.setFrameShape(QFrame.Shape.NoFrame)
        self.plot.setMinimumSize(110, 80)
        # A dock would scroll to give it the 600 × 480 that it asks for.
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.header.setContentsMargins(8, 2, 4, 0)
        self.header.setSpacing(2)
        self.header.addStrut(_HEADER_HEIGHT)
        self.header.addWidget(self.title, 1)
        marks, flag = QGridLayout(self.plot), Qt.AlignmentFlag
        marks.setContentsMargins(3, 4, 4, 2)
        marks.addWidget(self.unit, 0, 0, flag.AlignBottom | flag.AlignLeft)
        marks.addWidget(self.note, 0, 0, flag.AlignCenter)
        marks.addWidget(self.badge, 0, 0, flag.AlignTop | flag.AlignRight)
        self.note.setAlignment(flag.AlignCenter)
        for mark in (self.note, self.badge):
            mark.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            mark.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 2, 0)
        layout.setSpacing(0)
        layout.addLayout(self.header)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.key)

    def _mouse_clicked(self, event: "pg.GraphicsScene.mouseEvents.MouseClickEvent") -> None:
        is_inside = self.box.sceneBoundingRect().contains(event.scenePos())
        if is_inside and event.button() == Qt.MouseButton.LeftButton and not event.isAccepted():
            point = self.box.mapSceneToView(event.scenePos())
            self.clicked.emit(Point(point.x() * MM, point.y() * MM))


def link_views(*views: PictureView) -> None:
    """Make pictures zoom and pan together, and keep their keys of one height."""
    for view in views:
        view.key.peers = [each.key for each in views]
    boxes = [view.box for view in views]
    for leader in boxes:

        def follow(_: object, leader: pg.ViewBox = leader) -> None:
            for box in boxes:
                if box is not leader:
                    box.setRange(leader.targetRect(), padding=0)

        leader.sigRangeChangedManually.connect(follow)


def rect_of(bounds: Bounds) -> QRectF:
    """Bounds in a view's coordinates."""
    top, bottom, left, right = (edge / MM for edge in bounds)
    return QRectF(left, top, right - left, bottom - top)


class _Layer(pg.ImageItem):
    """Speckle is drawn smoothly; a map's cells are drawn as they are, so holes keep their edges."""

    def __init__(self, box: pg.ViewBox, *, smooth: bool) -> None:
        super().__init__(axisOrder="row-major")
        self.bounds: Bounds | None = None
        self._smooth = smooth
        self.setZValue(-20 if smooth else -10)
        box.addItem(self)

    def draw(self, grid: Grid, pixels: Array, opacity: float = 1.0) -> None:
        self.bounds = grid.bounds
        self.setImage(pixels, autoLevels=False, levels=None, opacity=opacity)
        self.setRect(rect_of(self.bounds))

    def remove(self) -> None:
        self.bounds = None
        self.clear()

    def paint(self, painter: QPainter, *arguments: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
        super().paint(painter, *arguments)
