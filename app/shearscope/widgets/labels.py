"""Text on plots and pictures that never crosses their edge: a cut "26 ms" reads "6 ms"."""

from itertools import count, pairwise, takewhile
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QPainter

# In pixels, between neighbours along a level axis. Any closer, and two numbers read as one.
_TICK_GAP = 8
# In pixels: how far two labels' boxes may overlap before their letters do.
_BLANK_MARGINS = QMarginsF(4, 7, 4, 7)

_TickText = tuple[QRectF, Any, str]


def moved_inside(box: QRectF, room: QRectF) -> QRectF:
    """By the shortest way."""
    left = max(min(box.left(), room.right() - box.width()), room.left())
    top = max(min(box.top(), room.bottom() - box.height()), room.top())
    return QRectF(QPointF(left, top), box.size())


class Label(pg.TextItem):
    """Level text that slides to stay whole.

    It goes when its place is out of view, or when it would cover an older label.
    """

    def updateTransform(self, force: bool = False) -> None:
        super().updateTransform(force)
        if not isinstance(view := self.getViewBox(), pg.ViewBox):
            return
        # The item's own coordinates are pixels from its place.
        room = view.mapRectToScene(view.rect()).translated(-self.scenePos())
        box = self.textItem.boundingRect()
        box.moveTo(-box.width() * self.anchor.x(), -box.height() * self.anchor.y())
        corner = moved_inside(box, room).topLeft()
        if corner != self.textItem.pos():
            self.prepareGeometryChange()
            self.textItem.setPos(corner)
        fits = box.width() <= room.width() and box.height() <= room.height()
        is_in_view = fits and room.adjusted(-1, -1, 1, 1).contains(0, 0)
        self.setOpacity(float(is_in_view and not self._covers_another()))

    def _covers_another(self) -> bool:
        own = self.textItem.sceneBoundingRect().marginsRemoved(_BLANK_MARGINS)
        older = takewhile(lambda each: each is not self, self.parentItem().childItems())
        shown = (each for each in older if isinstance(each, Label) and each.opacity())
        return any(own.intersects(each.textItem.sceneBoundingRect()) for each in shown)


class LineLabel(Label, pg.InfLineLabel):
    pass


class TargetLabel(Label, pg.TargetLabel):
    pass


class Axis(pg.AxisItem):
    """Its numbers thin out until none touch, and its title shrinks to the plot's length."""

    def generateDrawSpecs(self, p: QPainter) -> Any:
        if (specs := super().generateDrawSpecs(p)) is None:
            return None
        line, ticks, texts = specs
        room = self._room()
        return (
            line,
            ticks,
            self._thinned([(moved_inside(box, room), flags, text) for box, flags, text in texts]),
        )

    def setLabel(self, *arguments: Any, **options: Any) -> None:
        super().setLabel(*arguments, **options)
        self.resizeEvent()

    def resizeEvent(self, ev: object = None) -> None:
        super().resizeEvent(ev)
        if self.label is None or (room := self._room()).isEmpty():
            return
        title = self.label
        title.setScale(1)
        middle = title.mapRectToParent(title.boundingRect()).center()
        length = room.width() if self._is_level else room.height()
        title.setScale(min(1, length / max(title.boundingRect().width(), 1)))
        box = title.mapRectToParent(title.boundingRect())
        shift = moved_inside(box.translated(middle - box.center()), room).center() - box.center()
        # Across the axis, the title's own blank margin may overhang.
        across = middle - box.center()
        title.moveBy(*((shift.x(), across.y()) if self._is_level else (across.x(), shift.y())))

    @property
    def _is_level(self) -> bool:
        return self.orientation in ("top", "bottom")

    def _room(self) -> QRectF:
        plot = self.parentItem()
        return self.mapRectFromParent(plot.rect()) if plot else QRectF()

    def _thinned(self, texts: list[_TickText]) -> list[_TickText]:
        """Every second or third, counted from zero or else from the first major tick."""
        if not texts:
            return texts
        origin = next((each for each in texts if each[2] == "0"), texts[0])
        ordered = sorted(texts, key=lambda each: each[0].x() if self._is_level else each[0].y())
        gap = _TICK_GAP if self._is_level else 0
        choices = (ordered[ordered.index(origin) % stride :: stride] for stride in count(1))
        return next(
            kept
            for kept in choices
            if not any(a[0].adjusted(0, 0, gap, 0).intersects(b[0]) for a, b in pairwise(kept))
        )


def axes() -> dict[str, Axis]:
    """For a plot's `axisItems`."""
    return {side: Axis(side) for side in ("left", "bottom")}
