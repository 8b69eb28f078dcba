"""The rows of the import dialog's form."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QSpinBox, QWidget

from shearscope.widgets.controls import Choice, NumberField
from swecore.io.hints import Hint
from swecore.io.proposal import VectorEntry
from swecore.io.recipe import AXIS_UNITS
from swecore.support.parameters import Declaration

_SLICE = "slice"
_MEANINGS = {
    "depth": "Depth",
    "lateral": "Lateral position",
    "time": "Time (frames)",
    "angle": "Angle (rays)",
    "radius": "Radius (along a ray)",
    "iq": "I and Q",
    "shot": "Shots (for one map)",
    "repeat": "Repeats (a map each)",
    "steering": "Angles to sum",
    "strip": "Strips",
    _SLICE: "Take one slice",
}


class Number(NumberField):
    """Keeps the value that was typed."""

    def __init__(self, unit: str = "", low: float | None = None, high: float | None = None) -> None:
        super().__init__(unit, low, high)
        self.entered.connect(self.set_value)
        self.set_value(None)

    def set_value(self, value: float | None) -> None:
        self.value = value
        self.show_value(value)


class _Row(QWidget):
    changed = Signal()

    def _hold(self, *widgets_and_shares: tuple[QWidget, int]) -> None:
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for widget, share in widgets_and_shares:
            layout.addWidget(widget, share)


class AxisRow(_Row):
    """What one axis of the array means: a name, or the number of the one slice to take."""

    def __init__(self) -> None:
        super().__init__()
        self.meaning, self.slice = Choice(), QSpinBox()
        self.previous: str | int = 1
        self.meaning.fill(_MEANINGS.items())
        self.slice.setKeyboardTracking(False)
        self.slice.setToolTip("Which slice to take, counting from 1")
        self._hold((self.meaning, 3), (self.slice, 1))
        self.meaning.activated.connect(self.changed)
        self.slice.valueChanged.connect(self.changed)

    def value(self) -> str | int:
        meaning = self.meaning.currentData()
        return self.slice.value() if meaning == _SLICE else meaning

    def show_value(self, value: str | int, length: int | None = None) -> None:
        self.previous = value
        self.blockSignals(True)
        self.slice.setRange(1, length or self.slice.maximum())
        self.meaning.show_value(_SLICE if isinstance(value, int) else value)
        self.slice.setValue(value if isinstance(value, int) else 1)
        self.slice.setVisible(isinstance(value, int))
        self.blockSignals(False)


class RulerRow(_Row):
    """Positions along an axis: from a variable, or typed as a step (for time, as a rate)."""

    def __init__(self, axis: str) -> None:
        super().__init__()
        self._is_time = axis == "time"
        self._numbers: Mapping[str, float] = {}
        self.origin, self.unit, self.start = Choice(), Choice(), Number()
        self.step = Number("Hz", 1, 1e6) if self._is_time else Number(low=1e-9, high=1e6)
        self.origin.setToolTip("Type the value, or take it from a variable of each file")
        self.step.setToolTip("Frames a second" if self._is_time else "From one sample to the next")
        self.start.setToolTip("The position of the first sample")
        self.start.setPlaceholderText("start")
        self.unit.setPlaceholderText("unit?")
        self.unit.setFixedWidth(64)
        self.unit.fill((unit, unit) for unit in AXIS_UNITS[axis])
        self._hold((self.origin, 4), (self.step, 4), (self.start, 3), (self.unit, 0))
        self.origin.activated.connect(self._origin_chosen)
        for signal in (self.unit.activated, self.step.entered, self.start.entered):
            signal.connect(self.changed)

    @property
    def rate_hz(self) -> float | None:
        return self.step.value if self._is_time and self.origin.currentData() is None else None

    def ruler(self) -> dict[str, Any] | None:
        """The fields of a `Ruler`, or None when nothing is stated."""
        if variable := self.origin.currentData():
            start = self.start.value if variable in self._numbers else None
            return {"variable": variable, "start": start, "unit": self.unit.currentData()}
        if self._is_time or self.step.value is None:
            return None
        return {"step": self.step.value, "start": self.start.value, "unit": self.unit.currentData()}

    def offer(
        self, vectors: Sequence[VectorEntry], numbers: Mapping[str, float], is_in_file: bool
    ) -> None:
        """A vector gives the positions, and a single number their step or the frame rate."""
        self._numbers, chosen = numbers, self.origin.currentData()
        items: dict[str | None, str] = {
            None: "Frame rate" if self._is_time else "Step",
            **{v.name: v.name for v in vectors},
        }
        items |= {name: f"{name} = {value:g}" for name, value in numbers.items()}
        self.origin.fill((items if chosen in items else items | {chosen: chosen}).items(), chosen)
        self._show_fields()
        self.step.setPlaceholderText("as read" if is_in_file else "needed")

    def show_ruler(self, ruler: Mapping[str, Any] | None, rate_hz: float | None = None) -> None:
        ruler = ruler or {"unit": self.unit.itemData(0)}
        variable, step = ruler.get("variable"), ruler.get("step")
        if self._is_time and step:
            rate_hz = 1 / (step * AXIS_UNITS["time"][ruler["unit"]])
        self.origin.fill([(variable, variable or "")], variable)
        self.step.set_value(rate_hz if self._is_time else step)
        self.start.set_value(ruler.get("start"))
        self.unit.show_value(ruler["unit"])
        self._show_fields()

    def _origin_chosen(self) -> None:
        # A variable's unit is a fact about the file, which no default may stand in for.
        self.unit.setCurrentIndex(-1 if self.origin.currentData() else 0)
        self._show_fields()
        self.changed.emit()

    def _show_fields(self) -> None:
        is_typed = self.origin.currentData() is None
        self.step.setVisible(is_typed)
        is_stepped = is_typed or self.origin.currentData() in self._numbers
        self.start.setVisible(is_stepped and not self._is_time)
        self.unit.setVisible(not (is_typed and self._is_time))


class ScalarRow(_Row):
    """A scalar of the setup: typed, or taken from a variable that seems to hold it."""

    def __init__(self, declared: Declaration) -> None:
        super().__init__()
        self._name = declared.name
        self.origin, self.field = Choice(), Number(declared.unit, declared.low, declared.high)
        self.origin.setToolTip("Type the value, or take it from a variable of each file")
        self._choices: list[Mapping[str, Any] | None] = [None]
        self._hold((self.origin, 1), (self.field, 1))
        self.origin.activated.connect(self._origin_chosen)
        self.field.entered.connect(self.changed)

    @property
    def named(self) -> Mapping[str, Any] | None:
        """The fields of a `NamedScalar`, or None when the value is typed."""
        return self._choices[max(self.origin.currentIndex(), 0)]

    @property
    def value(self) -> float | None:
        return None if self.named else self.field.value

    def show_scalar(
        self, value: float | None, named: Mapping[str, Any] | None, hints: Sequence[Hint]
    ) -> None:
        offered = [
            ({"name": self._name, "variable": hint.variable, "unit": unit}, f"{hint} {unit}")
            for hint in hints
            if hint.setting == self._name != hint.variable
            for unit in hint.readings
        ]
        if named and all(named != each for each, _ in offered):
            offered.append((dict(named), f"{named['variable']}, in {named['unit']}"))
        self._choices = [None, *(each for each, _ in offered)]
        texts = ["Typed", *(text for _, text in offered)]
        self.origin.fill(enumerate(texts), self._choices.index(named))
        self.origin.setVisible(bool(offered))
        self.field.set_value(value)
        self.field.setVisible(not named)

    def _origin_chosen(self) -> None:
        self.field.setVisible(not self.named)
        self.changed.emit()
