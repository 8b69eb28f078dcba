"""The strip under a picture that explains its colours: a colour bar or a legend."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from shearscope import theme
from shearscope.views.raster import shades
from shearscope.widgets.labels import moved_inside
from swecore.support.units import with_minus_signs

_MARGIN, _BAR_HEIGHT, _LINE_HEIGHT, _LINES = 18, 9, 15, 3
_TICK_SPACING, _SWATCH_ROOM, _GAP = 44, 15, 12
_WRAP = Qt.TextFlag.TextWordWrap


class Key(QWidget):
    """peers: the keys that share its height, so that pictures side by side are the same size."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_LINES * _LINE_HEIGHT + 3)
        self.peers = [self]
        self.title = ""
        self.levels: tuple[float, float] | None = None
        self.entries: Sequence[tuple[str, str]] = ()
        self._colormap = ""

    def show_bar(self, title: str, levels: tuple[float, float], colormap: str) -> None:
        """`levels` are in the unit that the title names."""
        self.clear()
        self.title, self.levels, self._colormap = title, levels, colormap
        self._fit_height()

    def show_legend(self, entries: Sequence[tuple[str, str]]) -> None:
        """Each entry is a text and its colour."""
        self.clear()
        self.entries = entries
        self._fit_height()

    def clear(self) -> None:
        self.title, self.levels, self.entries = "", None, ()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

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
            text = with_minus_signs(f"{tick:g}")
            width = self.fontMetrics().horizontalAdvance(text) + 2
            box = QRectF(x - width / 2, bar.bottom() + 4, width, _LINE_HEIGHT)
            box = moved_inside(box, QRectF(self.rect()))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        painter.setPen(QColor(theme.TEXT))
        painter.drawText(self._title_box(), Qt.AlignmentFlag.AlignCenter | _WRAP, self.title)

    def _paint_legend(self, painter: QPainter) -> None:
        painter.setPen(QColor(theme.TEXT))
        for (text, color), box in zip(self.entries, self._legend_boxes(), strict=True):
            painter.fillRect(
                QRectF(box.left() - _SWATCH_ROOM, box.top() + 3, 10, 10), QColor(color)
            )
            painter.drawText(box, _WRAP, text)

    def _title_box(self) -> QRect:
        box = self._text_box(self.title, self.width())
        return QRect(0, _BAR_HEIGHT + 6 + _LINE_HEIGHT, self.width(), box.height())

    def _legend_boxes(self) -> list[QRect]:
        """A line each while they are few, and otherwise as many to a line as fit."""
        boxes: list[QRect] = []
        left = _MARGIN + _SWATCH_ROOM
        for text, _ in self.entries:
            box = self._text_box(text, self.width() - left)
            below = max((each.bottom() + 1 for each in boxes), default=0)
            box.moveTo(left, below)
            if boxes and len(self.entries) > _LINES:
                x = boxes[-1].right() + _GAP + _SWATCH_ROOM
                if x + box.width() <= self.width():
                    box.moveTo(x, boxes[-1].top())
            boxes.append(box)
        return boxes

    def _text_box(self, text: str, width: int) -> QRect:
        box = self.fontMetrics().boundingRect(QRect(0, 0, width, 0), _WRAP, text)
        return box.adjusted(0, 0, 1, 1)

    def _fit_height(self) -> None:
        shown = [key for key in self.peers if key.isVisible()]
        boxes = [box for key in shown for box in (key._title_box(), *key._legend_boxes())]
        height = max([_LINES * _LINE_HEIGHT + 3, *(box.bottom() + 2 for box in boxes)])
        for key in self.peers:
            key.setFixedHeight(height)


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers between the limits."""
    if not high > low:
        return []
    least = (high - low) / most
    decade = 10 ** np.floor(np.log10(least))
    step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)
    return [n * step for n in range(int(np.ceil(low / step - 1e-9)), int(high / step + 1e-9) + 1)]
