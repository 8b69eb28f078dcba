"""The report's tables of what was drawn: the ROIs' sizes and depths, callipers and classes."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from swecore.analysis.agreement import class_areas
from swecore.analysis.thresholds import classify
from swecore.data.roi import Circle, Line, Roi
from swecore.export.report.pictures import Plate
from swecore.export.table import Column, Row, Table
from swecore.study.model import Entry, Study
from swecore.support.units import MM

Mark = TypeVar("Mark", Roi, Line)


def rois_table(study: Study) -> Table:
    rows = []
    for roi, where in _places(study, study.rois_for):
        top, bottom, left, right = (edge / MM for edge in roi.shape.bounds)
        size = f"{right - left:.1f}" + f" × {bottom - top:.1f}" * (
            not isinstance(roi.shape, Circle)
        )
        row: Row = {
            Column("ROI"): roi.name,
            Column("On"): where,
            Column("Shape"): roi.shape.kind.capitalize(),
            Column("Size (mm)", 1): size,
            Column("Area (mm²)", 1): roi.shape.area_m2 / MM**2,
            Column("Depth of centre (mm)", 1): (top + bottom) / 2,
            Column("Lateral (mm)", 1): round((left + right) / 2, 1) + 0.0,
        }
        rows.append(row)
    return Table.of("ROIs", rows)


def callipers_table(study: Study) -> Table:
    rows: list[Row] = [
        {
            Column("Calliper"): line.name,
            Column("On"): where,
            Column("Length (mm)", 1): line.length_m / MM,
        }
        for line, where in _places(study, study.lines_for)
    ]
    return Table.of("Callipers", rows)


def classes_table(plates: Sequence[Plate]) -> Table:
    """The area of each class in each class map that the report shows."""
    rows = []
    for plate in plates:
        for result in plate.results:
            maps, thresholds = result.maps, plate.thresholds
            if thresholds is None or thresholds.objection(maps):
                continue
            areas = class_areas(maps.grid, classify(maps, thresholds), len(thresholds.classes))
            row: Row = {Column("Acquisition"): plate.entry.name, Column("Method"): result.method}
            for name, area in zip(thresholds.names, areas, strict=True):
                row[Column(f"{name} (mm²)", 0)] = float(area) / MM**2
            rows.append(row)
    return Table.of("Classes", rows)


def _places(
    study: Study, marks_for: Callable[[Entry], Sequence[Mark]]
) -> Iterator[tuple[Mark, str]]:
    """Each mark once, with the acquisitions that have it."""
    holders: dict[Mark, list[str]] = {}
    for entry in study.entries:
        for mark in marks_for(entry):
            holders.setdefault(mark.replace(id=""), []).append(entry.name)
    for mark, names in holders.items():
        is_everywhere = len(names) == len(study.entries) > 1
        yield mark, "All acquisitions" if is_everywhere else ", ".join(names)
