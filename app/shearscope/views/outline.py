"""An ROI's edge, as every picture draws it."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsPathItem

from shearscope.views.picture import rect_of
from swecore.data.roi import Polygon, Rectangle, Roi, Shape
from swecore.support.units import MM

# Under a line or a label, it keeps them visible on any colour.
HALO = QColor(0, 0, 0, 175)
HALO_WIDTH, LINE_WIDTH = 3, 1.4


def outline(shape: Shape) -> QPainterPath:
    """In mm, like a view's coordinates."""
    path = QPainterPath()
    if isinstance(shape, Polygon):
        path.addPolygon(QPolygonF([QPointF(x / MM, z / MM) for x, z in shape.points_m]))
        path.closeSubpath()
    elif isinstance(shape, Rectangle):
        path.addRect(rect_of(shape.bounds))
    else:
        path.addEllipse(rect_of(shape.bounds))
    return path


def stroke(
    painter: QPainter, path: QPainterPath, color: str, style: Qt.PenStyle = Qt.PenStyle.SolidLine
) -> None:
    painter.strokePath(path, QPen(HALO, HALO_WIDTH))
    painter.strokePath(path, QPen(QColor(color), LINE_WIDTH, style))


class Outlines(pg.ItemGroup):
    """ROIs in a picture where they are only looked at. `Marks` draws those that can be edited."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__()
        box.addItem(self, ignoreBounds=True)

    def show_rois(self, *rois: Roi) -> None:
        for item in self.childItems():
            self.scene().removeItem(item)
        for roi in rois:
            for pen in (pg.mkPen(HALO, width=HALO_WIDTH), pg.mkPen(roi.color, width=LINE_WIDTH)):
                item = QGraphicsPathItem(outline(roi.shape), self)
                item.setPen(pen)
                item.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
