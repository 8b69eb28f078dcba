"""The mouse tools. One editor serves every view, so whatever is drawn in one is seen in all."""

from collections.abc import Callable
from enum import StrEnum
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from shearscope.editing import edits, geometry
from shearscope.editing.edits import Mark
from shearscope.editing.lesions import LesionTool
from shearscope.editing.sources import Sources
from shearscope.session import Session
from swecore.data.grid import Point
from swecore.data.roi import Line, Polygon, Roi

Drag = Callable[[Point], None]


class Tool(StrEnum):
    SELECT = "select"
    RECTANGLE = "rectangle"
    ELLIPSE = "ellipse"
    CIRCLE = "circle"
    POLYGON = "polygon"
    FREEHAND = "freehand"
    CALLIPER = "calliper"
    LESION = "lesion"


class Grip(StrEnum):
    """What a press of the select tool would take hold of."""

    HANDLE = "handle"
    SOURCE = "source"
    BODY = "body"


class Editor(QObject):
    """Turns presses, moves and releases, at (x, z) in metres, into undoable edits.

    `reach` is how near, in metres, the mouse must come to something to take hold of it.

    corners: those so far of an outline that is being drawn.
    shares_new: whether new ROIs go on every acquisition.
    shows_marks: False while the pictures are to be seen bare; nothing can then be taken hold of.
    changed: a corner or a source's marker has moved.
    """

    changed = Signal()
    tool_changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.lesions = LesionTool(session, self)
        self.tool = Tool.SELECT
        self.shares_new = False
        self.shows_marks = True
        self.corners: list[Point] = []
        self.sources = Sources(session)
        self._drag: Drag | None = None
        self._pressed_at = Point(0.0, 0.0)
        self._has_moved = False
        session.entry_changed.connect(self._forget_gesture)

    @property
    def is_dragging(self) -> bool:
        return self._drag is not None

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.shows_marks |= tool is not Tool.SELECT
        self._forget_gesture()
        self.tool_changed.emit()

    def hide_marks(self, is_hidden: bool) -> None:
        self.shows_marks = not is_hidden
        self.set_tool(Tool.SELECT)

    def grip_at(self, point: Point, reach: float) -> Grip | None:
        grip = self._grip(point, reach) if self.tool is Tool.SELECT else None
        return grip[0] if grip else None

    def press(self, point: Point, reach: float) -> bool:
        """Says whether the press was taken; if not, the view pans."""
        self._session.end_gesture()
        self._pressed_at, self._has_moved = point, False
        if self.tool is Tool.SELECT:
            grip = self._grip(point, reach)
            self._drag = grip[1] if grip else None
        elif self._session.scene:
            self._drag = self._drawing(point)
        return self.is_dragging

    def move(self, point: Point, reach: float) -> None:
        self._has_moved |= geometry.distance(point, self._pressed_at) > reach / 2
        if self._drag and self._has_moved:
            self._drag(point)

    def release(self, point: Point, reach: float) -> None:
        if not self.is_dragging:
            return
        self._drag = None
        if self.tool is Tool.POLYGON:
            self._add_corner(point, reach)
        elif self.sources.dragged:
            self.sources.drop()
            self._forget_gesture()
        elif self.tool is Tool.FREEHAND:
            self.close_outline()
        elif not self._has_moved:
            self.click(point, reach)
        else:
            self.set_tool(Tool.SELECT)
        self._session.end_gesture()

    def click(self, point: Point, reach: float) -> None:
        session, (x, z) = self._session, point
        if self.tool is Tool.SELECT:
            if self._handle_at(point, reach) is None:
                mark = self._mark_at(point, reach)
                session.select(mark.id if mark else None)
            session.pick(point)
        elif self.tool is Tool.LESION:
            self.lesions.outline(z, x)
            self.set_tool(Tool.SELECT)
        elif self.tool is not Tool.CALLIPER and session.scene:
            self._put_new(self._usual_roi(point))
            self.set_tool(Tool.SELECT)

    def close_outline(self) -> None:
        if len(self.corners) >= 3:
            kind = "freehand" if self.tool is Tool.FREEHAND else "polygon"
            shape = Polygon.model_validate({"kind": kind, "points_m": self.corners})
            self._put_new(edits.new_roi(self._session, shape, shared=self.shares_new))
            self.set_tool(Tool.SELECT)
        elif self.tool is Tool.FREEHAND:
            self._forget_gesture()

    def escape(self) -> None:
        """Abandon the drag, outline or tool or, with none of those, the selection."""
        if self.is_dragging:
            self._session.document.abandon_gesture(self)
        elif self.tool is Tool.SELECT:
            self._session.select(None)
        self.set_tool(Tool.SELECT)

    def _forget_gesture(self) -> None:
        self.corners, self._drag, self.sources.dragged = [], None, None
        self.changed.emit()

    def _drawing(self, start: Point) -> Drag:
        if self.tool is Tool.FREEHAND:
            self.corners = [start]
            return self._extend_outline
        if self.tool is Tool.CALLIPER:
            line = edits.new_line(self._session, start, start)
            return lambda point: self._put_new(line.replace(end_m=point))
        if self.tool in (Tool.POLYGON, Tool.LESION):
            return lambda point: None
        roi = self._usual_roi(start)
        return lambda p: self._put_new(roi.replace(shape=geometry.spanning(roi.shape, start, p)))

    def _usual_roi(self, point: Point) -> Roi:
        assert self._session.scene
        shape = geometry.usual_shape(self.tool, point, self._session.scene.bounds)
        return edits.new_roi(self._session, shape, shared=self.shares_new)

    def _put_new(self, mark: Mark) -> None:
        edits.put(self._session, f"Add {edits.noun(mark)}", mark, self, shared=self.shares_new)

    def _extend_outline(self, point: Point) -> None:
        self.corners.append(point)
        self.changed.emit()

    def _add_corner(self, point: Point, reach: float) -> None:
        """A click on the first corner closes the outline, and so does a second on the last."""
        if any(
            geometry.distance(point, end) < reach for end in self.corners[:1] + self.corners[-1:]
        ):
            self.close_outline()
        else:
            self._extend_outline(point)

    def _grip(self, point: Point, reach: float) -> tuple[Grip, Drag] | None:
        if not self.shows_marks:
            return None
        selected = self._session.roi or self._session.line
        if selected and (handle := self._handle_at(point, reach)) is not None:
            return Grip.HANDLE, partial(self._reshape, selected, handle)
        if tilt := self.sources.handle_at(point, reach):
            return Grip.HANDLE, partial(self._drag_source, tilt)
        if mark := self._mark_at(point, reach):
            return Grip.BODY, partial(self._carry, mark)
        if slide := self.sources.axis_at(point, reach):
            return Grip.SOURCE, partial(self._drag_source, slide)
        return None

    def _handle_at(self, point: Point, reach: float) -> int | None:
        roi, line = self._session.roi, self._session.line
        places = geometry.handles(roi.shape) if roi else [line.start_m, line.end_m] if line else []
        if roi:  # The middle of a small ROI must stay free, to move it by.
            reach = min(reach, max(geometry.size(roi.shape)) / 4)
        distances = [geometry.distance(point, Point(*place)) for place in places]
        return int(np.argmin(distances)) if distances and min(distances) < reach else None

    def _mark_at(self, point: Point, reach: float) -> Mark | None:
        """A calliper nearby, or else the smallest ROI around the point."""
        for line in self._session.lines:
            if (
                geometry.distance_to_segment(point, Point(*line.start_m), Point(*line.end_m))
                < reach
            ):
                return line
        x, z = np.array(point)[:, None]
        around = [roi for roi in self._session.rois if roi.shape.contains(z, x)[0]]
        return min(reversed(around), key=lambda roi: roi.shape.area_m2, default=None)

    def _reshape(self, mark: Mark, handle: int, point: Point) -> None:
        if isinstance(mark, Line):
            mark = mark.replace(end_m=point) if handle else mark.replace(start_m=point)
        else:
            mark = mark.replace(shape=geometry.reshaped(mark.shape, handle, point))
        edits.put(self._session, f"Resize {edits.noun(mark)}", mark, self)

    def _carry(self, mark: Mark, point: Point) -> None:
        shift = point.x_m - self._pressed_at.x_m, point.z_m - self._pressed_at.z_m
        edits.put(self._session, f"Move {edits.noun(mark)}", edits.moved(mark, *shift), self)

    def _drag_source(self, move: Drag, point: Point) -> None:
        move(point)
        self.changed.emit()
