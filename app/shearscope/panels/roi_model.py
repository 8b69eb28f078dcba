"""The rows and columns of the ROI table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor

from shearscope import theme
from shearscope.editing import edits
from shearscope.readings import measurement_of
from shearscope.session import Session
from shearscope.widgets.items import ROOT, Index, Role
from swecore.analysis.statistics import WITH_INTERVALS, Measurement
from swecore.data.roi import Roi
from swecore.maps import Maps, Quantity
from swecore.study.colors import SIGNED
from swecore.study.exam import Job
from swecore.study.wording import printed
from swecore.support.units import MM, significant

_MARGIN, _MARGIN_TIP = "± 95%", "half the width of the mean's 95% interval"
_STATISTICS = {
    "Mean": "mean",
    _MARGIN: "margin",
    "SD": "sd",
    "Median": "median",
    "IQR": "iqr",
    "Min": "minimum",
    "Max": "maximum",
}
_CLINICAL_STATISTICS = 4
# Under this share of valid pixels, the share is drawn as a warning.
_MOSTLY_VALID = 0.5
_VALID = "Valid"
_TEXT_ROLES = Role.DisplayRole, Role.EditRole


@dataclass(frozen=True)
class RoiColumn:
    """`group` is written above the title, once for all the neighbours that share it."""

    group: str
    title: str
    tip: str
    text: Callable[[Roi, Measurement | None], str]


@dataclass(frozen=True)
class _Row:
    roi: Roi
    measurement: Measurement | None
    texts: list[str]


class RoiModel(QAbstractTableModel):
    """Measures only the ROIs that have changed, so that it can follow a drag."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.columns: list[RoiColumn] = []
        self._rows: list[_Row] = []
        for signal in (session.result_changed, session.quantity_changed, session.scene_changed):
            signal.connect(self._rebuild)
        session.job_changed.connect(self._rebuild)
        session.rois_changed.connect(self._follow_rois)
        self._rebuild()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def roi_at(self, row: int) -> Roi:
        return self._rows[row].roi

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        column = self.columns[section]
        return {Role.DisplayRole: column.title, Role.ToolTipRole: column.tip}.get(Role(role))

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == 0 else flags

    def data(self, index: Index, role: int = 0) -> Any:
        return self._rows[index.row()].texts[index.column()] if role in _TEXT_ROLES else None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        edits.rename(self._session, self.roi_at(index.row()), str(value))
        return True

    def color_of(self, row: int, column: int) -> QColor:
        measurement = self._rows[row].measurement
        is_share = self.columns[column].title == _VALID
        if is_share and measurement and measurement.valid_share < _MOSTLY_VALID:
            return QColor(theme.WARNING)
        return QColor(theme.MUTED if column and self._session.caveat else theme.TEXT)

    def _rebuild(self) -> None:
        self.beginResetModel()
        self.columns = _columns(self._session)
        self._rows = [self._measured(roi) for roi in self._session.rois]
        self.endResetModel()

    def _follow_rois(self) -> None:
        rois = self._session.rois
        if [roi.id for roi in rois] != [row.roi.id for row in self._rows]:
            self._rebuild()
        for number, roi in enumerate(rois):
            if roi != self._rows[number].roi:
                self._rows[number] = self._measured(roi)
                last = len(self.columns) - 1
                self.dataChanged.emit(self.index(number, 0), self.index(number, last))

    def _measured(self, roi: Roi) -> _Row:
        maps = self._session.maps
        measurement = measurement_of(maps, roi) if maps else None
        return _Row(roi, measurement, [column.text(roi, measurement) for column in self.columns])


def _columns(session: Session) -> list[RoiColumn]:
    unit = session.length_unit
    columns = [
        RoiColumn(
            session.caveat, "ROI", "Double-click a name to change it", lambda roi, _: roi.name
        ),
        RoiColumn(f"({unit})", "Depth", f"Depth of the ROI's middle ({unit})", _depth),
        RoiColumn(f"({unit}²)", "Area", f"Area of the ROI as drawn ({unit}²)", _area),
        RoiColumn("(%)", _VALID, "Share of the ROI's area that has trusted values (%)", _valid),
    ]
    is_research = session.study.job is Job.RESEARCH
    if maps := session.maps:
        if Quantity.CLIPPED in maps.layers:
            tip = "Share of the values that lie at an end of the scanner's colour bar (%)"
            columns.append(RoiColumn("(%)", "Clipped", tip, _clipped))
        for quantity in _tabulated(maps, session.quantity, is_research):
            title = session.worded(maps.title(quantity))
            for short, name in _statistics_of(maps, quantity, is_research).items():
                tip = f"{title}: {_MARGIN_TIP if short == _MARGIN else short}"
                columns.append(
                    RoiColumn(title, short, tip, partial(_statistic, maps, quantity, name))
                )
    return columns


def _statistics_of(maps: Maps, quantity: Quantity, is_research: bool) -> dict[str, str]:
    """Maps that state their uncertainty show no SD, which would be read as precision."""
    has_intervals = Quantity.MODULUS_UNCERTAINTY in maps.layers
    hidden = {"SD"} if has_intervals else {_MARGIN}
    if quantity not in WITH_INTERVALS:
        hidden.add(_MARGIN)
    offered = list(_STATISTICS.items())[: None if is_research else _CLINICAL_STATISTICS]
    return {short: name for short, name in offered if short not in hidden}


def _tabulated(maps: Maps, shown: Quantity, is_research: bool) -> list[Quantity]:
    """The quantity on screen comes first, where it needs no scrolling."""
    unwanted = () if is_research else SIGNED
    measured = (q for q in maps.quantities if q.describes_tissue and q not in unwanted)
    return list(dict.fromkeys([shown, Quantity.YOUNGS_MODULUS, *measured]))


def _depth(roi: Roi, _: Measurement | None) -> str:
    return f"{roi.shape.bounds.centre.z_m / MM:z.1f}"


def _area(roi: Roi, _: Measurement | None) -> str:
    return significant(roi.shape.area_m2 / MM**2)


def _valid(_: Roi, measurement: Measurement | None) -> str:
    return f"{measurement.valid_share * 100:.0f}" if measurement else "–"


def _clipped(_: Roi, measurement: Measurement | None) -> str:
    is_known = measurement and measurement.valid_cells
    return f"{measurement.clipped_share * 100:.0f}" if measurement and is_known else "–"


def _statistic(
    maps: Maps, quantity: Quantity, name: str, _: Roi, measurement: Measurement | None
) -> str:
    if measurement is None:
        return "–"
    return printed(maps, quantity, getattr(measurement[quantity], name))
