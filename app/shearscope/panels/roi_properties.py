"""The selected ROI's colour, place, size, tissue and scope, as controls."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QHBoxLayout, QWidget

from shearscope import theme
from shearscope.editing import edits, geometry
from shearscope.session import Session
from shearscope.widgets.controls import Choice, NumberField, tool_button
from swecore.data.grid import Point
from swecore.data.roi import Circle, Shape
from swecore.support.units import MM

_FARTHEST_M = 100.0
_FIELDS = {
    "X": "Lateral position of the centre",
    "Z": "Depth of the centre",
    "W": "Width, or a circle's diameter",
    "H": "Height",
}


class RoiProperties(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.color = tool_button("square-rounded", "Choose the ROI's colour", self._choose_color)
        self.fields = {name: self._field(number, name) for number, name in enumerate(_FIELDS)}
        self.tissue = Choice()
        self.tissue.setMinimumWidth(100)
        self.tissue.setMaximumWidth(160)
        self.tissue.setToolTip("The tissue that you know this ROI to hold, for learning classes")
        self.tissue.activated.connect(self._choose_tissue)
        self.shared = QCheckBox("On all acquisitions")
        self.shared.setToolTip(
            "Use this one ROI or calliper on every acquisition, in place of any of the same name.\n"
            "Untick it to move each acquisition's copy by itself."
        )
        self.shared.clicked.connect(self._share)
        self._shown: object = None
        self._lay_out()
        for signal in (session.selection_changed, session.rois_changed, session.study_changed):
            signal.connect(self._refresh)
        session.classes_changed.connect(self._refresh)
        session.scene_changed.connect(self._refresh)
        self._refresh()

    def _field(self, number: int, name: str) -> NumberField:
        field = NumberField(
            "mm", geometry.MIN_SIZE_M if name in "WH" else -_FARTHEST_M, _FARTHEST_M
        )
        field.setMinimumWidth(66)
        field.setMaximumWidth(78)
        field.entered.connect(partial(self._enter, number))
        field.refused.connect(self._session.notified)
        return field

    def _lay_out(self) -> None:
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 6, 2)
        layout.setSpacing(4)
        layout.addWidget(self.color)
        for name, control in (*self.fields.items(), ("Tissue", self.tissue)):
            layout.addSpacing(4)
            layout.addWidget(theme.label(name, "muted"))
            layout.addWidget(control, 1)
        layout.addSpacing(6)
        layout.addWidget(self.shared)
        layout.addStretch()

    def _enter(self, number: int, value: float | None) -> None:
        if (roi := self._session.roi) and value is not None:
            numbers = _numbers(roi.shape)
            numbers[number] = value
            x, z, width, height = numbers
            shape = geometry.placed(roi.shape, Point(x, z), (width, height))
            edits.put(self._session, "Place ROI", roi.replace(shape=shape))

    def _choose_color(self) -> None:
        if roi := self._session.roi:
            dialog = QColorDialog(QColor(roi.color), self.window())
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.colorSelected.connect(self._recolor)
            dialog.open()

    def _recolor(self, color: QColor) -> None:
        if roi := self._session.roi:
            edits.put(self._session, "Colour ROI", roi.replace(color=color.name()))

    def _choose_tissue(self) -> None:
        if roi := self._session.roi:
            edits.put(self._session, "Label ROI", roi.replace(tissue=self.tissue.currentData()))

    def _share(self, shared: bool) -> None:
        if mark := self._session.roi or self._session.line:
            edits.set_shared(self._session, mark, shared)

    def _refresh(self) -> None:
        session, roi = self._session, self._session.roi
        numbers = _numbers(roi.shape) if roi else [None] * len(_FIELDS)
        for field, value in zip(self.fields.values(), numbers, strict=True):
            field.show_value(None if value is None else round(value, 5))
        mark = roi or session.line
        self.setEnabled(mark is not None)
        for control in (self.color, *self.fields.values(), self.tissue):
            control.setEnabled(roi is not None)
        self.fields["H"].setEnabled(roi is not None and not isinstance(roi.shape, Circle))
        self.shared.setChecked(bool(mark and edits.is_shared(session.study, mark)))
        names = session.thresholds.names if session.thresholds else ()
        labels = (roi.color, roi.tissue) if roi else (theme.DISABLED, None)
        if (state := (*labels, names, session.length_unit)) != self._shown:
            self._shown = state
            self._relabel(*state)

    def _relabel(self, color: str, tissue: str | None, names: tuple[str, ...], unit: str) -> None:
        self.color.setIcon(theme.icon("square-rounded", color))
        self.tissue.offer({name: name or "Unknown" for name in (None, *names, tissue)}, tissue)
        for name, field in self.fields.items():
            field.set_unit(unit, MM)
            field.setToolTip(f"{_FIELDS[name]} ({unit})")


def _numbers(shape: Shape) -> list[float]:
    return [*shape.bounds.centre, *geometry.size(shape)]
