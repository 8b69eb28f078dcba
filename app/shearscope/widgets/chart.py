"""A titled plot that can say why it is empty."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QVBoxLayout

from shearscope import theme


class Chart(QFrame):
    """`plot` takes data in the units that its axes name. `detail` stands beside the title."""

    def __init__(self, title: str, bottom: str, left: str) -> None:
        super().__init__()
        self.setProperty("role", "picture")
        self.plot = pg.PlotWidget(enableMenu=False)
        self.plot.setFrameShape(QFrame.Shape.NoFrame)
        self.plot.setMinimumSize(200, 110)
        self.plot.setLabels(bottom=bottom, left=left)
        self.plot.getAxis("left").setWidth(52)
        for side in ("left", "bottom"):
            self.plot.getAxis(side).enableAutoSIPrefix(False)
        self.detail = theme.label(role="muted")
        self.note = theme.label(role="note", wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        QGridLayout(self.plot).addWidget(self.note, 0, 0, Qt.AlignmentFlag.AlignCenter)
        header = QHBoxLayout()
        header.setContentsMargins(4, 0, 0, 0)
        header.addWidget(theme.label(title, "heading"), 1)
        header.addWidget(self.detail)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 6, 8, 2)
        self.column.setSpacing(2)
        self.column.addLayout(header)
        self.column.addWidget(self.plot, 1)

    def reset(self, note: str = "", detail: str = "") -> None:
        """Empty the plot. With a note, its axes go too: their numbers would mean nothing."""
        self.plot.clear()
        self.plot.enableAutoRange()
        self.detail.setText(detail)
        self.note.setText(note)
        self.note.setVisible(bool(note))
        for side in ("left", "bottom"):
            self.plot.showAxis(side, not note)

    def mark(self, position: float, color: str, *, upright: bool = True) -> pg.InfiniteLine:
        line = pg.InfiniteLine(position, 90 if upright else 0, pg.mkPen(color))
        self.plot.addItem(line, ignoreBounds=True)
        return line

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.note.setFixedWidth(min(340, self.width() - 40))
