"""A map's histogram, or its scatter of two quantities, over the regions of the classes."""

from collections.abc import Sequence
from functools import partial
from string import ascii_uppercase

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout

from shearscope import theme
from shearscope.exporting.plots import PlotMenu
from shearscope.session import Session
from shearscope.widgets.labels import LineLabel, TargetLabel, axes
from swecore.analysis.statistics import evenly_by_area
from swecore.analysis.thresholds import Thresholds
from swecore.export.plot import Curve, Plot, Rule, Style
from swecore.maps import Maps, Quantity
from swecore.support.arrays import FloatArray
from swecore.support.units import si_per

_CELLS, _DOTS, _BINS = 40_000, 1000, 70
# Points along each axis at which the class regions are found.
_LATTICE = 256
_REGION_ALPHA = 90
_PADDING = 0.12


class ThresholdsPlot(pg.PlotWidget):
    """dragged: a cut's index, and its new SI value on each quantity. released: the drag ended."""

    dragged = Signal(int, list)
    released = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(axisItems=axes(), enableMenu=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumSize(200, 120)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setAntialiasing(True)
        self.plotItem.setContentsMargins(2, 6, 8, 0)
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)
        self.note = theme.label(role="note", wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.export = PlotMenu(session, self._as_plot, self)
        layout, align = QGridLayout(self), Qt.AlignmentFlag
        layout.addWidget(self.note, 0, 0, align.AlignCenter)
        layout.addWidget(self.export.button, 0, 0, align.AlignTop | align.AlignRight)
        self._cuts: Sequence[FloatArray] = ()
        self.regions = pg.ImageItem()
        self.bars = pg.PlotCurveItem(fillLevel=0, brush=(227, 232, 239, 170), pen=None)
        self.dots = pg.ScatterPlotItem(size=3, pen=None, brush=(255, 255, 255, 130))
        for item in (self.regions, self.bars, self.dots):
            self.addItem(item)
        self.handles: list[pg.InfiniteLine | pg.TargetItem] = []
        self._shown: tuple[Maps | None, tuple[Quantity, ...]] = None, ()
        self._values: list[FloatArray] = []
        self._extents: list[tuple[float, float]] = []
        self._limits: list[tuple[float, float]] = []
        self._handle_layout = 0, 0
        self._is_dragging = self._is_placing = False

    def show_note(self, text: str) -> None:
        """Show a reason in place of the plot, or with no text the plot again."""
        self.note.setText(text)
        self.note.setVisible(bool(text))
        self.plotItem.setVisible(not text)
        self.export.button.setVisible(not text)

    def show_classes(self, maps: Maps, thresholds: Thresholds) -> None:
        """The maps must have valid cells, and the thresholds' quantities."""
        self.show_note("")
        if self._shown != (maps, thresholds.quantities):
            self._take_values(maps, thresholds.quantities)
        cuts = [np.divide(each.values, si_per(each.quantity.unit)) for each in thresholds.cuts]
        # The axes must hold still under the pointer.
        if not (self._is_dragging and self._limits):
            self._fit_axes(cuts or [np.empty(0)] * len(self._values))
        self._shade(thresholds)
        self._place_handles(cuts)
        self._cuts = cuts

    def sizeHint(self) -> QSize:
        """Low enough to leave the classes in view beneath it."""
        return QSize(200, 160)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self.note.setFixedWidth(min(340, self.width() - 24))

    def _as_plot(self) -> Plot | None:
        """A histogram's heights are plain shares here, with no square root."""
        maps, quantities = self._shown
        if maps is None:
            return None
        labels = [*map(maps.title, quantities), "Share of the map (%)"]
        if len(quantities) == 2:
            x, y = self.dots.getData()
            curve = Curve("Map", x, y, Style.DOTS)
        else:
            counts, edges = np.histogram(self._values[0], _BINS, self._limits[0])
            curve = Curve("Map", (edges[1:] + edges[:-1]) / 2, 100 * counts / _CELLS, Style.BARS)
        rules = tuple(
            Rule(value, f"{value:g}", upright=not axis)
            for axis, values in enumerate(self._cuts)
            for value in values
        )
        return Plot("Thresholds", labels[0], labels[1], (curve,), rules)

    def _take_values(self, maps: Maps, quantities: tuple[Quantity, ...]) -> None:
        valid = maps.valid
        chosen = evenly_by_area(maps.grid.areas_m2[valid], _CELLS)
        self._shown, self._limits = (maps, quantities), []
        self._values = [maps[q][valid][chosen] / si_per(q.unit) for q in quantities]
        self._extents = [_extent(values) for values in self._values]
        is_scatter = len(quantities) == 2
        self.setLabel("bottom", maps.title(quantities[0]))
        self.setLabel("left", f"μ₂ ({quantities[1].unit})" if is_scatter else "√ area")
        self.getAxis("left").setTicks(None if is_scatter else [])
        self.getAxis("left").setWidth(42 if is_scatter else 20)
        self.bars.setVisible(not is_scatter)
        self.dots.setVisible(is_scatter)
        if is_scatter:
            dots = np.random.default_rng(0).integers(_CELLS, size=_DOTS)
            self.dots.setData(*(values[dots] for values in self._values))

    def _fit_axes(self, cuts: Sequence[FloatArray]) -> None:
        limits = [_padded(np.r_[e, each]) for e, each in zip(self._extents, cuts, strict=True)]
        if len(limits) == 1:
            # The square root keeps a small lesion visible beside a large background.
            counts, edges = np.histogram(self._values[0], _BINS, limits[0])
            heights = np.sqrt(counts / max(counts.max(), 1))
            self.bars.setData(edges, heights, stepMode="center")
            limits.append((0, 1.15))
        self._limits = limits
        self.setRange(xRange=limits[0], yRange=limits[1], padding=0)

    def _shade(self, thresholds: Thresholds) -> None:
        steps = (np.arange(_LATTICE) + 0.5) / _LATTICE
        axes = [
            (low + (high - low) * steps) * si_per(quantity.unit)
            for (low, high), quantity in zip(self._limits, thresholds.quantities, strict=False)
        ]
        classes = np.atleast_2d(thresholds.predict(np.meshgrid(*axes)))
        colors = [(*bytes.fromhex(c.color[1:]), _REGION_ALPHA) for c in thresholds.classes]
        table = np.array([*colors, (0, 0, 0, 0)], np.uint8)
        self.regions.setImage(table.take(classes, axis=0), autoLevels=False)
        (left, right), (bottom, top) = self._limits
        self.regions.setRect(QRectF(left, bottom, right - left, top - bottom))

    def _place_handles(self, cuts: Sequence[FloatArray]) -> None:
        points = list(zip(*cuts, strict=True))
        if self._handle_layout != (len(cuts), len(points)):
            self._handle_layout = len(cuts), len(points)
            for handle in self.handles:
                self.removeItem(handle)
            self.handles = [self._new_handle(index, len(cuts)) for index in range(len(points))]
            self._release()
        self._is_placing = True
        for handle, point in zip(self.handles, points, strict=True):
            handle.setPos(*point)
        self._is_placing = False

    def _new_handle(self, index: int, dimensions: int) -> pg.InfiniteLine | pg.TargetItem:
        letter = ascii_uppercase[index % len(ascii_uppercase)]
        pen, hover = pg.mkPen(theme.TEXT, width=2), pg.mkPen(theme.ACCENT, width=3)
        if dimensions == 1:
            handle = pg.InfiniteLine(0, 90, pen, True, None, hover)
            handle.label = LineLabel(handle, letter, position=0.92, color=theme.TEXT)
            handle.addMarker("<|>", 0.5, 7)
            handle.setCursor(Qt.CursorShape.SplitHCursor)
        else:
            handle = pg.TargetItem(size=12, symbol="o", pen=pen, hoverPen=hover, brush=theme.CANVAS)
            TargetLabel(handle, letter, offset=(0, 0), anchor=(-0.4, 0), color=theme.TEXT)
            handle.setCursor(Qt.CursorShape.SizeAllCursor)
        handle.setToolTip(f"Drag Threshold {letter}")
        handle.sigPositionChanged.connect(partial(self._moved, index))
        handle.sigPositionChangeFinished.connect(self._release)
        self.addItem(handle)
        return handle

    def _moved(self, index: int, handle: pg.InfiniteLine | pg.TargetItem) -> None:
        if self._is_placing:
            return
        self._is_dragging = True
        position = handle.pos().x(), handle.pos().y()
        values = [
            _round(float(np.clip(value, *limits)) * si_per(quantity.unit))
            for value, limits, quantity in zip(position, self._limits, self._shown[1], strict=False)
        ]
        self.dragged.emit(index, values)

    def _release(self) -> None:
        if self._is_dragging:
            self._is_dragging = False
            self.released.emit()


def _extent(values: FloatArray) -> tuple[float, float]:
    """Nearly all the values, short of a tail so long that it would squash the rest."""
    low, most, high = np.percentile(values, [0.2, 98, 99.8])
    return float(low), float(min(high, most + 2 * abs(most)))


def _padded(values: FloatArray) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    padding = _PADDING * (max(high - low, 0.1 * abs(high)) or 1)
    return (max(low - padding, low / 2) if low > 0 else low - padding), high + padding


def _round(value: float) -> float:
    return float(f"{value:.3g}")
