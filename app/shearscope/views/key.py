"""The strip under a picture that explains its colours: a colour bar or a legend."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from shearscope import theme
from shearscope.views.raster import shades

_MARGIN, _BAR_HEIGHT, _LINE_HEIGHT, _LINES = 18, 9, 15, 3
_TICK_SPACING = 44


class Key(QWidget):
    """Its height is fixed, so that pictures side by side stay the same size."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_LINES * _LINE_HEIGHT + 3)
        self.title = ""
        self.levels: tuple[float, float] | None = None
        self.entries: Sequence[tuple[str, str]] = ()
        self._colormap = ""

    def show_bar(self, title: str, levels: tuple[float, float], colormap: str) -> None:
        """`levels` are in the unit that the title names."""
        self.clear()
        self.title, self.levels, self._colormap = title, levels, colormap

    def show_legend(self, entries: Sequence[tuple[str, str]]) -> None:
        """Each entry is a text and its colour."""
        self.clear()
        self.entries = entries
        self.setToolTip(theme.literal("\n".join(text for text, _ in entries)))

    def clear(self) -> None:
        self.title, self.levels, self.entries = "", None, ()
        self.setToolTip("")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.levels:
                self._paint_bar(painter, *self.levels)
            elif self.entries:
                self._paint_legend(painter)

    def _paint_bar(self, painter: QPainter, low: float, high: float) -> None:
        bar = QRect(_MARGIN, 3, self.width() - 2 * _MARGIN, _BAR_HEIGHT)
        colors = shades(self._colormap)
        painter.drawImage(bar, QImage(colors.data, len(colors), 1, QImage.Format.Format_RGBA8888))
        painter.setPen(QColor(theme.MUTED))
        for tick in _ticks(low, high, max(bar.width() // _TICK_SPACING, 2)):
            x = bar.left() + round((tick - low) / (high - low) * (bar.width() - 1))
            painter.drawLine(x, bar.bottom() + 1, x, bar.bottom() + 3)
            box = QRect(x - 40, bar.bottom() + 4, 80, _LINE_HEIGHT)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"{tick:g}".replace("-", "−"))
        box = QRect(0, bar.bottom() + 4 + _LINE_HEIGHT, self.width(), _LINE_HEIGHT)
        self._paint_text(painter, box, self.title, Qt.AlignmentFlag.AlignCenter)

    def _paint_legend(self, painter: QPainter) -> None:
        width = (self.width() - _MARGIN) // -(-len(self.entries) // _LINES)
        for index, (text, color) in enumerate(self.entries):
            column, row = divmod(index, _LINES)
            x, y = _MARGIN + column * width, row * _LINE_HEIGHT
            painter.fillRect(QRectF(x, y + 3, 10, 10), QColor(color))
            box = QRect(x + 15, y, width - 19, _LINE_HEIGHT)
            self._paint_text(painter, box, text, Qt.AlignmentFlag.AlignVCenter)

    def _paint_text(self, painter: QPainter, box: QRect, text: str, flag: Qt.AlignmentFlag) -> None:
        painter.setPen(QColor(theme.TEXT))
        elided = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
        painter.drawText(box, flag, elided)


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers between the limits."""
    if not high > low:
        return []
    least = (high - low) / most
    decade = 10 ** np.floor(np.log10(least))
    step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)
    return [n * step for n in range(int(np.ceil(low / step - 1e-9)), int(high / step + 1e-9) + 1)]
