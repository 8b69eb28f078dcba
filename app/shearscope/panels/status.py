"""The status bar: the pixel under the cursor, progress, and a way to stop."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QStatusBar, QToolButton

from shearscope import theme
from shearscope.jobs import Lane
from shearscope.session import Session
from shearscope.widgets.controls import ProgressBar
from shearscope.widgets.items import LEFT
from swecore.data.grid import Point
from swecore.maps import Quantity
from swecore.study.wording import printed
from swecore.support.units import MM, with_minus_signs

_NOTICE_MS = 8000
_STEPS = 1000
_HEIGHT, _MARGIN = 28, 6
_SEPARATOR = "   ·   "
_WRAPPED = LEFT | Qt.TextFlag.TextWordWrap


class StatusBar(QStatusBar):
    """Shows the progress of the first of `lanes` that is busy."""

    def __init__(self, session: Session, lanes: list[Lane], cancel: QAction) -> None:
        super().__init__()
        self._session, self._lanes, self._cancel = session, lanes, cancel
        self.readout, self.activity = theme.label(), theme.label(role="muted")
        self.progress, self.stop = ProgressBar(), QToolButton()
        self.progress.setRange(0, _STEPS)
        self.progress.setFixedWidth(150)
        self.progress.setTextVisible(False)
        self.stop.setDefaultAction(cancel)
        self.readout.setMinimumWidth(1)
        self.setFixedHeight(_HEIGHT)
        self.messageChanged.connect(self._fit_message)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(6, 0, 4, 0)
        self.addWidget(self.readout, 1)
        for widget in (self.activity, self.progress, self.stop):
            self.addPermanentWidget(widget)
        for lane in lanes:
            lane.busy_changed.connect(self._show_busy)
            lane.progressed.connect(lambda done, label, lane=lane: self._report(lane, done, label))
        session.notified.connect(lambda text: self.showMessage(text, _NOTICE_MS))
        self._show_busy()

    def show_point(self, point: Point | None) -> None:
        """As many of the pixel's values as fit, each of them whole."""
        parts = readout(self._session, point) if point else []
        while self.fontMetrics().horizontalAdvance(_SEPARATOR.join(parts)) > self.readout.width():
            parts.pop()
        self.readout.setText(_SEPARATOR.join(parts))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long notice short."""
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.PANEL))
            painter.setPen(QColor(theme.TEXT))
            painter.drawText(self._message_box(), _WRAPPED, self.currentMessage())

    def _message_box(self) -> QRect:
        right = self.activity.x() if self.activity.isVisible() else self.width()
        return QRect(_MARGIN, 0, right - 2 * _MARGIN, self.height())

    def _fit_message(self, text: str) -> None:
        needed = self.fontMetrics().boundingRect(self._message_box(), _WRAPPED, text).height()
        self.setFixedHeight(max(_HEIGHT, needed + _MARGIN))

    def _show_busy(self) -> None:
        is_busy = any(lane.is_busy for lane in self._lanes)
        self._cancel.setEnabled(is_busy)
        self.progress.setValue(0)
        self.activity.setText("Working…")
        for widget in (self.activity, self.progress, self.stop):
            widget.setVisible(is_busy)

    def _report(self, lane: Lane, fraction: float, label: str) -> None:
        if lane is next(each for each in self._lanes if each.is_busy):
            queued = self._session.scheduler.pending_count - 1
            more = f" ({queued} more waiting)" if queued > 0 else ""
            self.activity.setText(f"{label or 'Working'}…{more}")
            self.progress.setValue(round(fraction * _STEPS))


def readout(session: Session, point: Point) -> list[str]:
    """The position, and everything known of the cell there."""
    (x, z), maps, unit = point, session.maps, session.length_unit
    parts = [with_minus_signs(f"Lateral {x / MM:z.1f} {unit}, depth {z / MM:z.1f} {unit}")]
    if maps and (cells := maps.grid.cell_at(point)).inside:
        cell = int(cells.row), int(cells.column)
        shown = [Quantity.YOUNGS_MODULUS, Quantity.SPEED, session.quantity, Quantity.CONFIDENCE]
        if Quantity.MODULUS_UNCERTAINTY in maps.layers:
            shown.insert(1, Quantity.MODULUS_UNCERTAINTY)
        if not maps.valid[cell]:
            parts.append("No trusted value")
            shown = [Quantity.CONFIDENCE]
        for quantity in dict.fromkeys(shown):
            name = maps.label(quantity)
            value = printed(maps, quantity, maps[quantity][cell])
            parts.append(f"{session.worded(name)} {value} {quantity.unit}".strip())
        classes = None if session.study.liver_exam else session.classes
        if session.thresholds and classes is not None and classes[cell] >= 0:
            parts.append(session.thresholds.names[classes[cell]])
    return parts
