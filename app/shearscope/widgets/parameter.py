"""The control for one declared parameter."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QSlider, QWidget

from shearscope import theme
from shearscope.widgets.controls import Choice, NumberField, tool_button
from swecore.support.parameters import Declaration, Scalar

_CONTROL_WIDTH = 132
_SLIDER_STEPS = 100


class ParameterRow(QWidget):
    """A label, a control, and a button that takes back this acquisition's own value.

    edited: a value in SI, and whether it is one step of a drag.
    """

    edited = Signal(object, bool)
    released = Signal()
    reverted = Signal()
    refused = Signal(str)

    def __init__(self, declaration: Declaration) -> None:
        super().__init__()
        self.declaration = declaration
        self.label = theme.label(declaration.label, wrap=True)
        self.control = self._control()
        self.control.setAccessibleName(declaration.label)
        self.control.setFixedWidth(_CONTROL_WIDTH)
        self.revert = tool_button(
            "backup-restore", "Set for this acquisition alone. Click to undo that"
        )
        self.revert.setIcon(theme.icon("backup-restore", theme.ACCENT))
        self.revert.clicked.connect(self.reverted)
        self.setToolTip(theme.literal(self._tip()))
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.setColumnStretch(0, 1)
        for column, widget in enumerate((self.label, self.revert, self.control)):
            layout.addWidget(widget, 0, column)
        self.slider: QSlider | None = None

    def add_slider(self) -> None:
        """For a value from 0 to 1 that is tuned by eye."""
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, _SLIDER_STEPS)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.slider.valueChanged.connect(lambda step: self.edited.emit(step / _SLIDER_STEPS, True))
        self.slider.sliderReleased.connect(self.released)
        layout = self.layout()
        assert isinstance(layout, QGridLayout)
        layout.addWidget(self.slider, 1, 0, 1, 3)

    def show_value(self, value: Scalar, fallback: Scalar = None, *, is_own: bool = False) -> None:
        """`fallback` is what the file or the data give, for when the value is None."""
        self.revert.setVisible(is_own)
        control = self.control
        if isinstance(control, QCheckBox):
            control.setChecked(bool(value))
        elif isinstance(control, Choice):
            if self.declaration.optional:
                control.setItemText(0, f"Auto ({fallback})" if fallback else "Auto")
            control.show_value(value)
        elif not isinstance(control, NumberField):
            control.setText(str(value or ""))
        else:
            control.show_value(None if value is None else float(value))
            known = self.declaration.blank if fallback is None else control.in_unit(float(fallback))
            control.setPlaceholderText(known)
        if self.slider and isinstance(value, float | int):
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(value * _SLIDER_STEPS))

    def _control(self) -> QCheckBox | Choice | QLineEdit:
        declared = self.declaration
        if declared.kind is bool:
            box = QCheckBox()
            box.clicked.connect(lambda checked: self.edited.emit(checked, False))
            return box
        if declared.choices:
            choice = Choice()
            for each in (None,) * declared.optional + declared.choices:
                choice.addItem(each or "", each)
            choice.activated.connect(lambda: self.edited.emit(choice.currentData(), False))
            return choice
        if declared.kind is str:
            line = QLineEdit(placeholderText=declared.blank)
            line.editingFinished.connect(lambda: self._text_entered(line))
            return line
        field = NumberField(declared.unit, declared.low, declared.high)
        field.entered.connect(self._number_entered)
        field.refused.connect(lambda why: self.refused.emit(f"{declared.label}: {why}"))
        return field

    def _text_entered(self, line: QLineEdit) -> None:
        if line.isModified():
            self.edited.emit(line.text() or self.declaration.default, False)

    def _number_entered(self, value: float | None) -> None:
        if value is None:
            self.edited.emit(self.declaration.default, False)
        elif self.declaration.kind is int and not value.is_integer():
            self.refused.emit(f"{self.declaration.label}: type a whole number.")
        else:
            self.edited.emit(self.declaration.kind(value), False)

    def _tip(self) -> str:
        lines = [self.declaration.help]
        if isinstance(self.control, NumberField) and (span := self.control.range_in_words()):
            lines.append(f"Type a value {span}, or nothing for the default.")
        return "\n".join([*lines, f"In scripts: {self.declaration.name}"])


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
