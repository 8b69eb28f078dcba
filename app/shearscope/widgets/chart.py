"""A titled plot that can say why it is empty."""

from functools import cached_property

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.widgets.items import RIGHT
from shearscope.widgets.labels import axes


class Chart(QFrame):
    """`plot` takes data in the units that its axes name. `detail` stands beside the title."""

    def __init__(self, title: str, bottom: str, left: str) -> None:
        super().__init__()
        self.setProperty("role", "picture")
        self._axis_titles = {"bottom": bottom, "left": left}
        self.detail = theme.label(role="muted", wrap=True)
        self.note = theme.label(role="note", wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        canvas = QWidget()
        canvas.setMinimumSize(130, 100)
        canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._canvas = QGridLayout(canvas)
        self._canvas.setContentsMargins(0, 0, 0, 0)
        self._canvas.addWidget(self.note, 0, 0, Qt.AlignmentFlag.AlignCenter)
        self.title, self.header = theme.label(title, "heading"), QHBoxLayout()
        self.header.setContentsMargins(4, 0, 0, 0)
        self.header.addWidget(self.title)
        self.header.addWidget(self.detail, 1)
        self.detail.setAlignment(RIGHT)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 6, 8, 2)
        self.column.setSpacing(2)
        self.column.addLayout(self.header)
        self.column.addWidget(canvas, 1)

    @cached_property
    def plot(self) -> pg.PlotWidget:
        """Made on first use: a window that made all of its plots at once would stall."""
        plot = pg.PlotWidget(axisItems=axes(), enableMenu=False)
        plot.setFrameShape(QFrame.Shape.NoFrame)
        plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        plot.setLabels(**self._axis_titles)
        plot.getAxis("left").setWidth(52)
        plot.getAxis("left").setStyle(hideOverlappingLabels=True)
        for side in self._axis_titles:
            plot.getAxis(side).enableAutoSIPrefix(False)
            plot.showAxis(side, not self.note.text())
        QGridLayout(plot).addWidget(self.note, 0, 0, Qt.AlignmentFlag.AlignCenter)
        self._canvas.addWidget(plot, 0, 0)
        return plot

    def reset(self, note: str = "", detail: str = "") -> None:
        """Empty the plot. With a note, its axes go too: their numbers would mean nothing."""
        self.detail.setText(detail)
        self.note.setText(note)
        self.note.setVisible(bool(note))
        if "plot" in vars(self):
            self.plot.clear()
            self.plot.enableAutoRange()
            for side in self._axis_titles:
                self.plot.showAxis(side, not note)

    def mark(self, position: float, color: str, *, upright: bool = True) -> pg.InfiniteLine:
        line = pg.InfiniteLine(position, 90 if upright else 0, pg.mkPen(color))
        self.plot.addItem(line, ignoreBounds=True)
        return line

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.note.setFixedWidth(max(min(340, self.width() - 40), 0))
