"""The import dialog's controls, which hold the fields of a recipe while it is incomplete."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QPushButton, QSpinBox, QWidget

from shearscope import theme
from shearscope.importing.rows import AxisRow, Number, RulerRow, ScalarRow
from shearscope.widgets import prompts
from shearscope.widgets.controls import Choice, Fold
from swecore.data.setup import Setup
from swecore.io.errors import dimensions
from swecore.io.proposal import Inventory, carried_over, likeliest_array, propose
from swecore.io.recipe import AXIS_UNITS, Content, Recipe
from swecore.io.unit_names import WAVELENGTH
from swecore.support.errors import InputError
from swecore.support.parameters import declarations
from swecore.support.sorting import natural_key

_CONTENTS = {
    Content.RF: "RF echoes",
    Content.IQ: "IQ echoes",
    Content.DISPLACEMENT: "Displacement",
    Content.VELOCITY: "Velocity",
    Content.SPEED: "Finished map of shear wave speed",
    Content.YOUNGS_MODULUS: "Finished map of Young's modulus",
    Content.SHEAR_MODULUS: "Finished map of shear modulus",
    Content.BMODE: "B-mode picture",
}
_SOURCES = {
    None: "Not stated",
    "push": "Radiation force push",
    "needle": "Needle in the image plane",
    "needle-across": "Needle through the plane",
    "vibrator": "Vibrator outside the picture",
}
_SCALARS = ("source_x_m", "vibration_frequency_hz", "center_frequency_hz", "sound_speed_m_s")
_ARRAY_FIELDS = ("variable", "q_variable", "holds", "unit", "axes", *AXIS_UNITS)
_MAX_AXES = 8
_MAX_LISTED_NUMBERS = 30
_LABEL_WIDTH = 116


class RecipeForm(QWidget):
    """changed: `choices` are new. refused: why a typed number was not taken.

    remark: what these choices leave unread, or what this file contradicts in the last recipe shown.
    """

    changed = Signal()
    refused = Signal(str)

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._inventory = Inventory(None, {}, (), {})
        self._other_scalars: dict[str, Any] = {}
        self._strip_files: list[str] = []
        self._overrules: tuple[str, ...] = ()
        self.remark = ""
        self.variable, self.holds, self.q_variable = Choice(), Choice(), Choice()
        self.unit, self.source = Choice(), Choice()
        self.axes = [AxisRow() for _ in range(_MAX_AXES)]
        self.rulers = {axis: RulerRow(axis) for axis in AXIS_UNITS}
        self.scalars: dict[str, ScalarRow] = {}
        self.strips_button, self.strips_per_file, self.push = QPushButton(), QSpinBox(), QSpinBox()
        self.line_delay = Number(low=-1, high=1)
        self._rows = QFormLayout(self)
        self._lay_out()
        self._connect()

    def commit(self) -> None:
        """Take a number that is still being typed."""
        for field in self.findChildren(Number):
            field.editingFinished.emit()

    def start(self, inventory: Inventory, recipe: Recipe | None) -> None:
        self._inventory = inventory
        items: list[tuple[str | None, str]] = [
            (a.name, f"{a.name}   {dimensions(a.shape)}{', complex' if a.is_complex else ''}")
            for a in inventory.arrays.values()
        ]
        self.variable.fill([(None, inventory.own.format_name), *items] if inventory.own else items)
        if recipe and self._fits(recipe):
            self.show_recipe(recipe)
        else:
            name = likeliest_array(inventory)
            self._show(propose(inventory, name) if name else {})

    def show_recipe(self, recipe: Recipe) -> None:
        if not self._fits(recipe):
            raise InputError(
                f"That recipe reads {recipe.variable or 'a file in a known format'}, which this "
                "file does not hold in that form. Choose another, or fill in the form."
            )
        choices, against = carried_over(recipe, self._inventory)
        self._show(choices)
        if against:
            self.remark = f"This file's {against[0]} is used in place of the recipe's number."

    def choices(self) -> dict[str, Any]:
        """The fields of a recipe, leaving out those of hidden rows."""
        choices: dict[str, Any] = {axis: self.rulers[axis].ruler() for axis in self._used_axes()}
        holds = self._content()
        if name := self.variable.currentData():
            choices |= {"variable": name, "holds": holds, "unit": self.unit.currentData()}
            choices["axes"] = [row.value() for row in self._axis_rows()]
            choices["q_variable"] = self.q_variable.currentData() if holds is Content.IQ else None
        scalars = {name: field.value for name, field in self.scalars.items()}
        choices["setup"] = self._other_scalars | scalars | {"source": self.source.currentData()}
        choices["setup_variables"] = [row.named for row in self.scalars.values() if row.named]
        choices["overrules"] = self._overrules
        if holds is None or holds.is_movie:
            choices |= {
                "frame_rate_hz": self.rulers["time"].rate_hz,
                "strip_files": self._strip_files,
                "strips_per_file": self.strips_per_file.value(),
                "line_delay_s": self.line_delay.value or 0,
                "push": self.push.value() or "all",
            }
        return choices

    def _fits(self, recipe: Recipe) -> bool:
        if recipe.variable is None:
            return self._inventory.own is not None
        entry = self._inventory.arrays.get(recipe.variable)
        return entry is not None and len(entry.shape) == len(recipe.axes)

    def _content(self) -> Content | None:
        if self.variable.currentData() is None and self._inventory.own:
            return self._inventory.own.holds
        return Content(self.holds.currentData()) if self.holds.currentData() else None

    def _shape(self) -> tuple[int, ...]:
        entry = self._inventory.arrays.get(self.variable.currentData())
        return entry.shape if entry else ()

    def _axis_rows(self) -> list[AxisRow]:
        return self.axes[: len(self._shape())]

    def _used_axes(self) -> list[str]:
        own, holds = self._inventory.own, self._content()
        is_polar = any(row.value() in ("angle", "radius") for row in self._axis_rows())
        is_polar |= bool(own and own.is_polar and not self._shape())
        spatial = ["angle", "radius"] if is_polar else ["depth", "lateral"]
        meanings = {row.value() for row in self._axis_rows()}
        if {"lateral", "time"} <= meanings and "depth" not in meanings:
            spatial = ["lateral"]
        return [*spatial, "time"] if holds is None or holds.is_movie else spatial

    def _show(self, choices: Mapping[str, Any]) -> None:
        self.blockSignals(True)
        self.variable.show_value(choices.get("variable"))
        self.holds.show_value(choices.get("holds"))
        self.q_variable.fill([(choices.get("q_variable"), "")], choices.get("q_variable"))
        self.unit.fill([(choices.get("unit"), "")], choices.get("unit"))
        for row, axis, length in zip(
            self.axes, choices.get("axes", ()), self._shape(), strict=False
        ):
            row.show_value(axis, length)
        for axis, ruler in self.rulers.items():
            ruler.show_ruler(choices.get(axis), choices.get("frame_rate_hz"))
        self._other_scalars = dict(choices.get("setup", {}))
        self.source.show_value(self._other_scalars.get("source"))
        named = {each["name"]: each for each in choices.get("setup_variables", ())}
        for name, scalar in self.scalars.items():
            scalar.show_scalar(
                self._other_scalars.get(name), named.get(name), self._inventory.hints
            )
        self._strip_files = list(choices.get("strip_files", ()))
        self.strips_per_file.setValue(choices.get("strips_per_file", 1))
        self.push.setValue(0 if (push := choices.get("push", "all")) == "all" else push)
        self._overrules = tuple(choices.get("overrules", ()))
        self.line_delay.set_value(choices.get("line_delay_s") or None)
        self.blockSignals(False)
        self._edited()

    def _edited(self) -> None:
        """Show only the rows and items that the choices so far call for."""
        holds, shape, name = self._content(), self._shape(), self.variable.currentData()
        is_movie, is_echo = holds is None or holds.is_movie, bool(holds and holds.is_echo)
        arrays = self._inventory.arrays.values()
        partners = [(a.name, a.name) for a in arrays if a.shape == shape and a.name != name]
        self.q_variable.fill(
            [(None, "In the same array"), *partners], self.q_variable.currentData()
        )
        units = holds.units if holds and shape else {}
        # A wavelength's size follows from the same two scalars that tracking needs.
        rulers = filter(None, (self.rulers[axis].ruler() for axis in self._used_axes()))
        is_echo |= any(ruler["unit"] == WAVELENGTH for ruler in rulers)
        self.remark = self._unread_slices() if is_movie else ""
        self.unit.fill(((unit, unit) for unit in units), self.unit.currentData())
        shown: dict[QWidget, object] = {
            self.holds: shape,
            self.q_variable: shape and holds is Content.IQ,
            self.unit: units,
            self._experiment_heading: is_movie,
            self.source: is_movie,
            self._sequence: is_movie,
        }
        shown |= {f: is_echo if n in _SCALARS[2:] else is_movie for n, f in self.scalars.items()}
        shown |= {row: index < len(shape) for index, row in enumerate(self.axes)}
        shown |= {row: axis in self._used_axes() for axis, row in self.rulers.items()}
        for widget, is_shown in shown.items():
            self._rows.setRowVisible(widget, bool(is_shown))
        lengths = {}
        for number, (row, length) in enumerate(zip(self.axes, shape, strict=False), 1):
            self._rows.labelForField(row).setProperty("text", f"Axis {number} ({length})")
            lengths[row.value()] = length
        hinted = {hint.variable for hint in self._inventory.hints}
        likeliest_first = sorted(self._inventory.numbers.items(), key=lambda n: n[0] not in hinted)
        numbers = dict(likeliest_first[:_MAX_LISTED_NUMBERS])
        for axis, ruler in self.rulers.items():
            vectors = [
                v for v in self._inventory.vectors if not shape or v.length == lengths.get(axis)
            ]
            ruler.offer(vectors, numbers, not shape)
        self.source.setItemText(0, "Not stated" if shape else "As read")
        for scalar in self.scalars.values():
            scalar.field.setPlaceholderText("not stated" if shape else "as read")
        count = len(self._strip_files)
        self.strips_button.setText(
            f"{count} files; choose again…" if count else "Choose the files…"
        )
        self.changed.emit()

    def _unread_slices(self) -> str:
        for number, (row, length) in enumerate(zip(self.axes, self._shape(), strict=False), 1):
            if isinstance(row.value(), int):
                return (
                    f"One of axis {number}'s {length} slices is read. "
                    "For all, say whether they are shots, repeats or angles."
                )
        return ""

    def _variable_chosen(self) -> None:
        """A new proposal, keeping whatever the user has typed."""
        name, before = self.variable.currentData(), self.choices()
        kept = {key: value for key, value in before.items() if value and key not in _ARRAY_FIELDS}
        typed = {a: before[a] for a in AXIS_UNITS if before.get(a) and "step" in before[a]}
        proposal = propose(self._inventory, name) if name else {}
        typed |= {"time": None} if before.get("frame_rate_hz") else {}
        self._show(kept | {n: v for n, v in proposal.items() if n not in kept} | typed)

    def _content_chosen(self) -> None:
        """A map has no time axis, and a movie needs one."""
        holds, rows = self._content(), self._axis_rows()
        timed = [row for row in rows if row.value() == "time"]
        sliced = [row for row in rows if isinstance(row.value(), int)]
        if holds and not holds.is_movie and timed:
            timed[0].show_value(1)
        elif holds and holds.is_movie and sliced and not timed:
            sliced[0].show_value("time")
        self.unit.setCurrentIndex(-1)
        self._edited()

    def _axis_chosen(self, row: AxisRow) -> None:
        """Swap meanings with the axis that had this one."""
        for other in self._axis_rows():
            if other is not row and isinstance(row.value(), str) and other.value() == row.value():
                other.show_value(row.previous)
        row.show_value(row.value())
        self._edited()

    def _choose_strips(self) -> None:
        title, folder = "Choose every strip; their names give their order", self._path.parent
        prompts.choose_files(self, title, str(folder), [f"*{self._path.suffix}"], self._take_strips)

    def _take_strips(self, names: list[str]) -> None:
        others = {Path(os.path.relpath(name, self._path.parent)).as_posix() for name in names}
        ordered = sorted(others | {self._path.name}, key=natural_key)
        self._strip_files = ordered if len(ordered) > 1 else []
        self.strips_button.setToolTip(theme.literal("\n".join(self._strip_files)))
        self._edited()

    def _connect(self) -> None:
        self.variable.activated.connect(self._variable_chosen)
        self.holds.activated.connect(self._content_chosen)
        self.strips_button.clicked.connect(self._choose_strips)
        for row in self.axes:
            row.changed.connect(lambda row=row: self._axis_chosen(row))
        for signal in (
            *(choice.activated for choice in (self.q_variable, self.unit, self.source)),
            *(box.valueChanged for box in (self.strips_per_file, self.push)),
            *(row.changed for row in self.scalars.values()),
            self.line_delay.entered,
        ):
            signal.connect(self.changed)
        for ruler in self.rulers.values():
            ruler.changed.connect(self._edited)
        for field in self.findChildren(Number):
            field.refused.connect(self.refused)

    def _lay_out(self) -> None:
        rows = self._rows
        rows.setContentsMargins(0, 0, 10, 0)
        rows.setVerticalSpacing(5)
        self.holds.fill(((content.value, text) for content, text in _CONTENTS.items()))
        self.source.fill(_SOURCES.items())
        for choice in (self.holds, self.unit):
            choice.setPlaceholderText("Choose…")
        rows.addRow(theme.label("Data", "heading"))
        _add(rows, "Read", self.variable, "The array to read, or the format that the file is in")
        _add(rows, "It holds", self.holds, "What the array's values are")
        _add(rows, "Q part", self.q_variable, "The imaginary part, where the array holds only I")
        _add(rows, "Unit", self.unit, "The unit of the array's values")
        for row in self.axes:
            _add(rows, "Axis", row, "What runs along this axis of the array")
        rows.addRow(_heading("Spacing and timing"))
        for axis, ruler in self.rulers.items():
            _add(rows, axis.capitalize(), ruler)
        self._experiment_heading = _heading("Experiment")
        rows.addRow(self._experiment_heading)
        _add(rows, "Source", self.source, "What made the shear wave")
        declared = {each.name: each for each in declarations(Setup)}
        for each in map(declared.__getitem__, _SCALARS):
            field = self.scalars[each.name] = ScalarRow(each)
            _add(rows, each.label, field, f"{each.help} In {each.unit}.")
        self._sequence = Fold("Strips and pushes", self._sequence_rows())
        self._sequence.button.setAutoDefault(False)
        rows.addRow(self._sequence)

    def _sequence_rows(self) -> QWidget:
        rows = QFormLayout(body := QWidget())
        rows.setContentsMargins(0, 0, 0, 0)
        self.strips_button.setAutoDefault(False)
        self.line_delay.set_unit("µs", 1e-6)
        self.line_delay.setPlaceholderText("none")
        for box in (self.strips_per_file, self.push):
            box.setRange(1, 999)
            box.setKeyboardTracking(False)
        self.push.setMinimum(0)
        self.push.setSpecialValueText("All")
        _add(rows, "A file per strip", self.strips_button, "Join strips saved as separate files")
        _add(rows, "Strips in each file", self.strips_per_file, "Recorded one after another")
        delay_tip = "From one line to the next on its right, in µs; negative if fired right to left"
        _add(rows, "Firing delay", self.line_delay, delay_tip)
        _add(rows, "Push", self.push, "Which push of a Verasonics or QIBA file to read")
        return body


def _add(rows: QFormLayout, text: str, field: QWidget, tip: str = "") -> None:
    label = theme.label(text, "muted")
    label.setMinimumWidth(_LABEL_WIDTH)
    field.setToolTip(tip)
    rows.addRow(label, field)


def _heading(text: str) -> QWidget:
    label = theme.label(text, "heading")
    label.setContentsMargins(0, 8, 0, 0)
    return label
