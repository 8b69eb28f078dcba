"""Pass a picture's mouse and keys to the editor. What it leaves, the picture uses to pan."""

from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from shearscope.editing import edits
from shearscope.editing.editor import Editor, Grip, Tool
from shearscope.session import Session
from shearscope.views.marks import Marks
from shearscope.views.picture import PictureView
from swecore.data.grid import Point
from swecore.support.units import MM

_REACH_PIXELS = 7
_NUDGE_M, _LARGE_NUDGE_M = 0.1 * MM, 1 * MM

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_CURSORS = {
    Grip.HANDLE: Qt.CursorShape.CrossCursor,
    Grip.BODY: Qt.CursorShape.SizeAllCursor,
    Grip.SOURCE: Qt.CursorShape.SizeHorCursor,
    None: Qt.CursorShape.ArrowCursor,
}


class Interaction(QObject):
    """pointed: the (x, z) in metres under the mouse, or None once it has left."""

    pointed = Signal(object)

    def __init__(self, view: PictureView, marks: Marks, session: Session, editor: Editor) -> None:
        super().__init__(view)
        self._view, self._marks, self._session, self._editor = view, marks, session, editor
        self._pressed_at: QPointF | None = None
        view.plot.installEventFilter(self)
        view.plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            return watched is not self._view.plot and self._on_mouse(event)
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._on_key(event)
        if event.type() == QEvent.Type.Leave:
            self.pointed.emit(None)
        return False

    def _on_mouse(self, event: QMouseEvent) -> bool:
        to_metres, _ = self._marks.to_pixels().inverted()
        place = to_metres.map(event.position())
        point, reach = Point(place.x(), place.y()), _REACH_PIXELS * abs(to_metres.m11())
        is_inside = self._view.box.sceneBoundingRect().contains(event.position())
        was_dragging = self._editor.is_dragging
        if event.type() == QEvent.Type.MouseMove:
            if was_dragging and not event.buttons():  # A dialog took the release.
                self._editor.set_tool(Tool.SELECT)
            self._editor.move(point, reach)
            self.pointed.emit(point if is_inside else None)
            if event.buttons():
                return was_dragging
            self._show_cursor(point, reach)
            return True
        if event.button() != Qt.MouseButton.LeftButton:
            return was_dragging
        if event.type() == QEvent.Type.MouseButtonRelease:
            self._release(event, point, reach)
            return was_dragging
        is_taken = is_inside and self._editor.press(point, reach)
        self._pressed_at = event.position() if is_inside and not is_taken else None
        return is_taken

    def _release(self, event: QMouseEvent, point: Point, reach: float) -> None:
        start = self._pressed_at
        if start is not None and QLineF(start, event.position()).length() < _REACH_PIXELS / 2:
            self._editor.click(point, reach)
        self._editor.release(point, reach)
        self._pressed_at = None

    def _show_cursor(self, point: Point, reach: float) -> None:
        shape = Qt.CursorShape.CrossCursor
        if self._editor.tool is Tool.SELECT:
            shape = _CURSORS[self._editor.grip_at(point, reach)]
        self._view.plot.viewport().setCursor(shape)

    def _on_key(self, event: QKeyEvent) -> bool:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._editor.close_outline()
            return True
        if event.key() not in _ARROWS:
            return False
        is_large = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        step = _LARGE_NUDGE_M if is_large else _NUDGE_M
        across, down = _ARROWS[event.key()]
        edits.nudge_selected(self._session, across * step, down * step)
        return True
