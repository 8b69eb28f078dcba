"""ROIs, callipers, the sources and the cursor, painted over a picture."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from shearscope import theme
from shearscope.editing import geometry
from shearscope.editing.editor import Editor, Tool
from shearscope.editing.sources import Marker, shots_in_words
from shearscope.readings import reading
from shearscope.session import Session
from shearscope.views.coverage import coverage_in_view, paint_coverage
from shearscope.views.outline import HALO, outline, stroke
from shearscope.views.picture import PictureView
from shearscope.widgets.labels import moved_inside
from swecore.analysis.margin import TUMOUR_COLOR, Coverage
from swecore.data.grid import Point
from swecore.data.roi import Line, Roi
from swecore.support.units import DEGREE, MM, with_minus_signs

_SOURCE_COLOR = "#ff6e9c"
_LABEL_WIDTH = 150
# A label moved past more than this many others would seem to belong to another mark.
_MOST_SHIFTS = 2


class Marks(QWidget):
    """A transparent sheet. It keeps no shapes of its own, so it cannot disagree with the study.

    cursor_m: where the mouse is, in this view or a linked one.
    names_rois: whether every ROI is named here, or only the selected one.
    gives_values: whether each ROI's value is written under it.
    """

    def __init__(self, view: PictureView, session: Session, editor: Editor) -> None:
        super().__init__(view.plot)
        self._view, self._session, self._editor = view, session, editor
        self.cursor_m: Point | None = None
        self.names_rois = self.gives_values = False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.stackUnder(view.note)
        font = self.font()
        font.setPixelSize(10)
        self.setFont(font)
        self._value_font = QFont(font)
        self._value_font.setPixelSize(12)
        self._value_font.setBold(True)
        view.box.sigResized.connect(lambda: self.setGeometry(view.plot.rect()))
        view.box.sigTransformChanged.connect(lambda: self.update())
        of_marks = session.rois_changed, session.selection_changed, session.point_changed
        of_study = session.study_changed, session.results_changed, session.result_changed
        for signal in (*of_marks, *of_study, session.quantity_changed, editor.changed):
            signal.connect(self.update)

    def to_pixels(self) -> QTransform:
        """From (x, z) in metres."""
        box, plot = self._view.box, self._view.plot
        box.updateMatrix()
        to_view = QTransform.fromScale(1 / MM, 1 / MM)
        return to_view * box.childGroup.sceneTransform() * plot.viewportTransform()

    def paintEvent(self, event: QPaintEvent) -> None:
        session = self._session
        if session.scene is None or not self._editor.shows_marks:
            return
        self._transform = self.to_pixels()
        self._frame = self._view.box.sceneBoundingRect()
        self._labels: list[QRectF] = []
        with QPainter(self) as painter:
            painter.setClipRect(self._frame)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            anchors = [(m, self._paint_source(painter, m)) for m in self._editor.sources.markers]
            if covered := coverage_in_view(session):
                paint_coverage(painter, covered, QTransform.fromScale(MM, MM) * self._transform)
            for roi in session.rois:
                self._paint_roi(painter, roi)
            if covered:
                self._paint_margin(painter, covered)
            for line in session.lines:
                self._paint_line(painter, line)
            self._name_sources(painter, anchors)
            self._paint_open_outline(painter)
            if session.point:
                self._paint_cross(painter, self._pixel(session.point), theme.ACCENT, 5)
            if self.cursor_m and not self._view.plot.underMouse():
                self._paint_cross(painter, self._pixel(self.cursor_m), theme.TEXT, 9)

    def _pixel(self, point: Point) -> QPointF:
        return self._transform.map(QPointF(*point))

    def _polyline(self, points: Sequence[Point]) -> QPainterPath:
        path = QPainterPath()
        path.addPolygon(self._transform.map(QPolygonF([QPointF(*point) for point in points])))
        return path

    def _paint_roi(self, painter: QPainter, roi: Roi) -> None:
        path = (QTransform.fromScale(MM, MM) * self._transform).map(outline(roi.shape))
        box = path.boundingRect()
        stroke(painter, path, roi.color)
        is_selected = roi.id == self._session.selected_id
        if is_selected or self.names_rois:
            self._paint_label(
                painter, roi.name, QPointF(box.center().x(), box.top() - 3), roi.color
            )
        if self.gives_values and (result := self._session.final_result):
            value = reading(result.maps, roi, self._session.quantity)
            painter.setFont(self._value_font)
            head = QPointF(box.center().x(), box.bottom() + 4)
            self._paint_label(painter, value, head, roi.color, hangs=True)
            painter.setFont(self.font())
        if is_selected:
            self._paint_handles(painter, geometry.handles(roi.shape), roi.color)

    def _paint_margin(self, painter: QPainter, covered: Coverage) -> None:
        ends = Point(*covered.least.on_tumour_m), Point(*covered.least.on_zone_m)
        stroke(painter, self._polyline(ends), theme.TEXT)
        self._paint_handles(painter, ends, theme.TEXT)
        gap = QLineF(*map(self._pixel, ends))
        painter.setFont(self._value_font)
        foot = QPointF(gap.center().x(), min(gap.y1(), gap.y2()) - 7)
        self._paint_label(painter, str(covered.least), foot, theme.TEXT)
        painter.setFont(self.font())
        if self.names_rois:
            top, _, left, right = covered.tumour.bounds
            head = self._pixel(Point((left + right) / 2, top)) - QPointF(0, 3)
            self._paint_label(painter, "Tumour", head, TUMOUR_COLOR)

    def _paint_line(self, painter: QPainter, line: Line) -> None:
        ends = Point(*line.start_m), Point(*line.end_m)
        stroke(painter, self._polyline(ends), theme.TEXT, Qt.PenStyle.DotLine)
        for end in ends:
            self._paint_cross(painter, self._pixel(end), theme.TEXT, 4)
        middle = QLineF(*map(self._pixel, ends)).center()
        length = f"{line.length_m / MM:.1f} {self._session.length_unit}"
        self._paint_label(painter, length, middle - QPointF(0, 5), theme.TEXT)
        if line.id == self._session.selected_id:
            self._paint_handles(painter, ends, theme.TEXT)

    def _paint_open_outline(self, painter: QPainter) -> None:
        if corners := self._editor.corners:
            is_polygon = self._editor.tool is Tool.POLYGON
            ahead = [self.cursor_m] if is_polygon and self.cursor_m else []
            stroke(painter, self._polyline(corners + ahead), theme.TEXT)
            self._paint_handles(painter, corners if is_polygon else [], theme.TEXT)

    def _name_sources(self, painter: QPainter, anchors: list[tuple[Marker, QPointF]]) -> None:
        """After the other labels, since these can give way along their lines."""
        sources, named = self._editor.sources, set()
        for marker, anchor in anchors:
            # A comb is named once, and a lone needle across the plane speaks for itself.
            is_plain = marker.source.kind == "needle-across" and not sources.has_several_shots
            if marker.shots not in named and not is_plain:
                named.add(marker.shots)
                label = _source_label(marker, sources.has_several_shots)
                self._paint_label(painter, label, anchor, _SOURCE_COLOR, hangs=True)

    def _paint_source(self, painter: QPainter, marker: Marker) -> QPointF:
        """Returns the place for its label."""
        source, (top, bottom, left, right) = marker.source, marker.bounds
        path = QPainterPath()
        if source.x_m is None:
            return self._in_view(Point((left + right) / 2, top))
        if not source.is_in_plane:
            place = self._pixel(Point(source.x_m, source.z_m or 0.0))
            path.addEllipse(place, 4, 4)
            stroke(painter, path, _SOURCE_COLOR)
            return place + QPointF(0, 7)
        if marker.outside_m:
            # An arrowhead at the edge points to where the source lies.
            edge, inwards = (left, 9) if marker.outside_m < 0 else (right, -9)
            tip = self._in_view(Point(edge, (top + bottom) / 2))
            path.addPolygon([tip + QPointF(inwards, -7), tip, tip + QPointF(inwards, 7)])
            stroke(painter, path, _SOURCE_COLOR)
            return tip + QPointF(inwards, 10)
        painter.strokePath(
            self._polyline(marker.ends), QPen(QColor(_SOURCE_COLOR), 1, Qt.PenStyle.DashLine)
        )
        self._paint_handles(painter, marker.handles, _SOURCE_COLOR)
        place = self._pixel(marker.ends[0])
        return QPointF(place.x(), max(place.y(), self._frame.top()) + 2)

    def _in_view(self, point: Point) -> QPointF:
        place, frame = self._pixel(point), self._frame.adjusted(2, 2, -2, -2)
        x, y = min(place.x(), frame.right()), min(place.y(), frame.bottom())
        return QPointF(max(x, frame.left()), max(y, frame.top()))

    def _paint_handles(self, painter: QPainter, points: Sequence[Point], color: str) -> None:
        painter.setPen(QColor(theme.CANVAS))
        painter.setBrush(QColor(color))
        for point in points:
            painter.drawEllipse(self._pixel(point), 3.5, 3.5)

    def _paint_cross(self, painter: QPainter, place: QPointF, color: str, arm: int) -> None:
        path = QPainterPath()
        for offset in (QPointF(arm, 0), QPointF(0, arm)):
            path.moveTo(place - offset)
            path.lineTo(place + offset)
        stroke(painter, path, color)

    def _paint_label(
        self, painter: QPainter, text: str, anchor: QPointF, color: str, *, hangs: bool = False
    ) -> None:
        """Standing on the anchor or hanging from it, inside the picture and clear of the others."""
        frame = self._frame
        column = QRectF(0, 0, min(_LABEL_WIDTH, frame.width() - 6), 0)
        for wrap in (Qt.TextFlag.TextWordWrap, Qt.TextFlag.TextWrapAnywhere):
            flags = Qt.AlignmentFlag.AlignCenter | wrap
            box = painter.boundingRect(column, flags, text).adjusted(-3, 0, 3, 1)
            if box.width() <= frame.width():
                break
        box.moveTo(anchor.x() - box.width() / 2, anchor.y() - (0 if hangs else box.height()))
        if not frame.adjusted(0, -5, 0, 5).intersects(box):
            return
        box.moveLeft(moved_inside(box, frame).left())
        for _ in range(_MOST_SHIFTS):
            if other := next(filter(box.intersects, self._labels), None):
                box.moveTop(other.bottom() + 1 if hangs else other.top() - box.height() - 1)
        box = moved_inside(box, frame)
        self._labels.append(box)
        painter.fillRect(box, HALO)
        painter.setPen(QColor(color))
        painter.drawText(box, flags, text)


def _source_label(marker: Marker, by_shot: bool) -> str:
    source = marker.source
    name = shots_in_words(marker.shots) if by_shot else "Comb" if marker.is_beam else "Source"
    if source.x_m is None:
        return f"{name} outside the picture"
    if marker.outside_m:
        return f"{name}, {abs(marker.outside_m) / MM:.1f} mm outside"
    tilt = round(source.angle_rad / DEGREE)
    return with_minus_signs(f"{name}, {tilt}°") if tilt else name
