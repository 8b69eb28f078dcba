"""The one question about an elastogram: what its bar's labels say."""

from pydantic import ValidationError
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QHBoxLayout, QLineEdit, QWidget

from shearscope.pictures.canvas import Canvas
from shearscope.widgets.controls import Choice, decimal_mark, typed_number
from swecore.io.pictures.choices import Scale
from swecore.support.errors import InputError
from swecore.support.parameters import reason_for

_UNITS = {
    ("kPa", "youngs"): "kPa",
    ("m/s", "youngs"): "m/s",
    ("kPa", "shear"): "kPa, shear modulus",
}


def number_in(field: QLineEdit) -> float | None:
    text = field.text().strip()
    try:
        return typed_number(text) if text else None
    except ValueError:
        raise InputError(f"“{text}” cannot be used. Type a plain number.") from None


def show_number(field: QLineEdit, value: float | None) -> None:
    field.setText("" if value is None else f"{value:g}".replace(".", decimal_mark()))


class ScaleForm(QWidget):
    """labels: the bar and its labels, magnified."""

    changed = Signal()

    def __init__(self, scale: Scale | None) -> None:
        super().__init__()
        self.labels = Canvas()
        self.labels.setMinimumSize(170, 230)
        self.high, self.low, self.middle = QLineEdit(), QLineEdit(), QLineEdit()
        self.middle.setPlaceholderText("Optional")
        self.middle.setToolTip("The label half way along the bar, if the labels are not even")
        self.unit = Choice(tip="On most scanners, kPa is Young's modulus")
        self.unit.offer(dict(enumerate(_UNITS.values())))
        self.descending = QCheckBox("Upside down")
        self.descending.setToolTip("The highest value is at the bar's bottom or left")
        self.show_scale(scale)
        self._lay_out()
        for field in (self.high, self.low, self.middle):
            field.textEdited.connect(lambda: self.changed.emit())
        self.unit.activated.connect(lambda: self.changed.emit())
        self.descending.clicked.connect(lambda: self.changed.emit())

    def show_scale(self, scale: Scale | None) -> None:
        shown = scale or Scale(high=1, unit="kPa")
        show_number(self.high, scale.high if scale else None)
        show_number(self.low, shown.low)
        show_number(self.middle, shown.middle)
        modulus = shown.modulus if shown.unit == "kPa" else "youngs"
        self.unit.show_value(list(_UNITS).index((shown.unit, modulus)))
        self.descending.setChecked(shown.descending)
        self._middle_at = shown.middle_at

    def scale(self) -> Scale | None:
        """None until the highest value is typed. Raises `InputError` for what cannot be a scale."""
        if (high := number_in(self.high)) is None:
            return None
        unit, modulus = list(_UNITS)[self.unit.currentData()]
        typed = {"high": high, "low": number_in(self.low) or 0, "middle": number_in(self.middle)}
        chosen = {"unit": unit, "modulus": modulus, "descending": self.descending.isChecked()}
        try:
            return Scale.model_validate({**typed, **chosen, "middle_at": self._middle_at})
        except ValidationError as error:
            raise InputError(f"This cannot be the scale: {reason_for(error)}.") from None

    def _lay_out(self) -> None:
        fields = QWidget()
        fields.setFixedWidth(150)
        form = QFormLayout(fields)
        form.setContentsMargins(0, 0, 0, 0)
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        form.addRow("Highest value", self.high)
        form.addRow("Unit", self.unit)
        form.addRow("Lowest value", self.low)
        form.addRow("Value half way", self.middle)
        form.addRow(self.descending)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.labels, 1)
        row.addWidget(fields)
