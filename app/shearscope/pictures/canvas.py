"""A scanner's whole screen with what was found on it, which a drag corrects."""

from collections.abc import Mapping
from enum import Enum

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from shearscope import theme
from swecore.io.pictures.box import Box
from swecore.support.arrays import Array

_LOUPE_SIDE, _LOUPE_ZOOM = 120, 4
_LEAST_DRAG = 10


class Marking(Enum):
    """What a drag marks: its title, colour and instruction."""

    RULER = "Depth ruler", theme.SERIES[4], "Drag from one mark of the depth ruler to a deeper one."
    BAR = "Colour bar", theme.SERIES[0], "Drag a box about the colour bar."
    PANE = "Image pane", theme.SERIES[1], "Drag a box about the pane that holds the colour."
    PLAIN_PANE = "Plain pane", theme.SERIES[2], "Drag a box about the B-mode with no colour."
    TINT = "Tint", theme.SERIES[5], "Drag a box over B-mode with no colour on it."

    def __init__(self, title: str, color: str, instruction: str) -> None:
        self.title, self.color, self.instruction = title, color, instruction


def as_image(pixels: Array) -> QImage:
    """From (row, column, RGB) bytes."""
    rows, columns = pixels.shape[:2]
    data = np.ascontiguousarray(pixels)
    return QImage(data.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()


class Canvas(QWidget):
    """Shows pixels whole and in proportion. With `marking` set, it takes drags.

    dragged: from one (row, column) to another, where a pixel's centre is a whole number.
    """

    dragged = Signal(tuple, tuple)

    def __init__(self, *, smooth: bool = True) -> None:
        super().__init__()
        self.marking: Marking | None = None
        self._smooth, self._image = smooth, QImage()
        self._boxes: Mapping[Marking, Box | None] = {}
        self._ruler: QLineF | None = None
        self._drag: QLineF | None = None
        self._pointer: QPointF | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)

    def show_pixels(self, pixels: Array | None) -> None:
        self._image = QImage() if pixels is None else as_image(pixels)
        self.update()

    def show_marks(
        self, boxes: Mapping[Marking, Box | None], ruler: tuple[tuple[float, float], ...] | None
    ) -> None:
        self._boxes = boxes
        ends = [QPointF(column + 0.5, row + 0.5) for row, column in ruler or ()]
        self._ruler = QLineF(ends[0], ends[1]) if ends else None
        self.update()

    def on_widget(self, point: QPointF) -> QPointF:
        """From a place in the image, counted from its corner."""
        area = self._area()
        return area.topLeft() + point * (area.width() / max(self._image.width(), 1))

    def _area(self) -> QRectF:
        keep = Qt.AspectRatioMode.KeepAspectRatio
        area = QRectF(QPointF(), QSizeF(self._image.size()).scaled(QSizeF(self.size()), keep))
        area.moveCenter(QRectF(self.rect()).center())
        return area

    def _in_image(self, event: QMouseEvent) -> QPointF:
        area, image = self._area(), self._image
        point = (event.position() - area.topLeft()) * (image.width() / max(area.width(), 1))
        x, y = np.clip(point.toTuple(), 0.5, (image.width() - 0.5, image.height() - 0.5))
        return QPointF(x, y)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.marking and not self._image.isNull():
            self._drag = QLineF(self._in_image(event), self._in_image(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.marking and not self._image.isNull():
            self._pointer = self._in_image(event)
            if self._drag is not None:
                self._drag.setP2(self._pointer)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag is not None:
            drag.setP2(self._in_image(event))
            if drag.length() > _LEAST_DRAG:
                self.dragged.emit(
                    *((end.y() - 0.5, end.x() - 0.5) for end in (drag.p1(), drag.p2()))
                )
        self.update()

    def leaveEvent(self, event: object) -> None:
        self._pointer = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.CANVAS))
            if self._image.isNull():
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
            painter.drawImage(self._area(), self._image)
            for mark, box in self._boxes.items():
                if box:
                    self._draw(painter, mark, QLineF(box.left, box.top, box.right, box.bottom))
            if self._drag is not None and self.marking:
                self._draw(painter, self.marking, self._drag)
            if self._ruler is not None:
                self._draw(painter, Marking.RULER, self._ruler)
            if self._pointer is not None and self.marking in (Marking.RULER, Marking.BAR):
                self._draw_loupe(painter, self._pointer)

    def _draw(self, painter: QPainter, mark: Marking, line: QLineF) -> None:
        start, end = self.on_widget(line.p1()), self.on_widget(line.p2())
        painter.setPen(QPen(QColor(mark.color), 1.5))
        if mark is Marking.RULER:
            painter.drawLine(start, end)
            for each in (start, end):
                painter.drawLine(each - QPointF(6, 0), each + QPointF(6, 0))
            return
        frame = QRectF(start, end).normalized().adjusted(-1, -1, 1, 1)
        painter.drawRect(frame)
        if mark in (Marking.PANE, Marking.PLAIN_PANE):
            tag = QRectF(painter.fontMetrics().boundingRect(mark.title)).adjusted(0, 0, 10, 2)
            tag.moveBottomLeft(frame.bottomLeft())
            painter.fillRect(tag, QColor(mark.color))
            painter.setPen(QColor(theme.CANVAS))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, mark.title)

    def _draw_loupe(self, painter: QPainter, point: QPointF) -> None:
        """A screen shown small cannot be marked to a pixel without it."""
        source = QRectF(0, 0, _LOUPE_SIDE / _LOUPE_ZOOM, _LOUPE_SIDE / _LOUPE_ZOOM)
        source.moveCenter(point)
        is_left = self.on_widget(point).x() < self.width() / 2
        left = self.width() - _LOUPE_SIDE - 4 if is_left else 4
        target = QRectF(left, self.height() - _LOUPE_SIDE - 4, _LOUPE_SIDE, _LOUPE_SIDE)
        painter.fillRect(target, QColor(theme.CANVAS))
        painter.drawImage(target, self._image, source)
        painter.setPen(QColor(theme.ACCENT))
        painter.drawRect(target)
        for arm in (QPointF(8, 0), QPointF(0, 8)):
            painter.drawLine(target.center() - arm, target.center() + arm)
