"""The tumour and its margin band, over the zone that was ablated."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

from shearscope.session import Session
from shearscope.views.outline import outline, stroke
from swecore.analysis import margin
from swecore.analysis.margin import Coverage
from swecore.data.roi import Shape
from swecore.study.ablation import coverage_on, tumour_of

_FILL_ALPHA = 190


def coverage_in_view(session: Session) -> Coverage | None:
    """None unless both pictures have been read, and are in millimetres."""
    entry, tumour = session.entry, tumour_of(session.study)
    if not (entry and tumour):
        return None
    scenes = (session.scheduler.outcome(each.id).scene for each in (entry, tumour.entry))
    is_sized = all(scene and scene.calibrated for scene in scenes)
    return coverage_on(session.study, entry) if is_sized else None


def paint_coverage(painter: QPainter, covered: Coverage, to_pixels: QTransform) -> None:
    """`to_pixels` maps from mm."""

    def path_of(shapes: Iterable[Shape]) -> QPainterPath:
        path = QPainterPath()
        for shape in shapes:
            path.addPath(outline(shape))
        return to_pixels.map(path)

    fills = (covered.short, margin.SHORT_COLOR), (covered.uncovered, margin.UNCOVERED_COLOR)
    for shapes, name in fills:
        color = QColor(name)
        color.setAlpha(_FILL_ALPHA)
        painter.fillPath(path_of(shapes), color)
    stroke(painter, path_of([covered.band]), margin.BAND_COLOR, Qt.PenStyle.DashLine)
    stroke(painter, path_of([covered.tumour]), margin.TUMOUR_COLOR)
