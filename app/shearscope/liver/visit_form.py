"""Choose a visit, name and date it, and type in a scanner's values."""

import re

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QHBoxLayout, QLineEdit, QWidget

from shearscope import theme
from shearscope.session import Session
from shearscope.widgets.controls import Choice, decimal_mark, typed_number
from swecore.study.exam import TypedValue, typed_date
from swecore.study.groups import Condition
from swecore.study.typing_in import typed_value
from swecore.study.visits import visits_in_order, with_typed_values, with_visit_renamed
from swecore.support.errors import InputError
from swecore.support.units import KPA

_UNNAMED = Condition()


class VisitForm(QWidget):
    """Files that are opened, and values typed, belong to an unnamed visit until it is named.

    condition (visit_changed): the visit on view, which follows the acquisition on screen.
    """

    visit_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.condition = _UNNAMED
        self._conditions: list[Condition] = []
        self._followed: tuple[str, Condition] | None = None
        self.visit = Choice(tip="Files that you open next make a new visit, once this one is named")
        self.name = QLineEdit(placeholderText="Name")
        self.date = QLineEdit(placeholderText="YYYY-MM-DD")
        self.values = QLineEdit(placeholderText="One for each acquisition")
        self.values.setToolTip("The values that the scanner showed, with spaces between them")
        self.unit = Choice(["kPa", "m/s"])
        self.point = QCheckBox("Point elastography")
        self.point.setToolTip("It takes ten measurements, where a 2-D map takes five")
        self.problem = theme.label(role="error", wrap=True)
        self._lay_out()
        self.visit.activated.connect(self._choose)
        self.name.editingFinished.connect(self._rename)
        self.date.editingFinished.connect(self._rename)
        self.values.editingFinished.connect(self._finish_typing)
        self.unit.activated.connect(self._type)
        self.point.clicked.connect(lambda on: self._set_exam(technique="point" if on else "2d"))
        for signal in (session.study_changed, session.entry_changed):
            signal.connect(self._follow)
        self._follow()

    def _lay_out(self) -> None:
        self.date.setFixedWidth(100)
        self.unit.setFixedWidth(64)
        form = self._form = QFormLayout(self)
        form.setContentsMargins(0, 4, 0, 0)
        form.setVerticalSpacing(4)
        form.addRow("Show", self.visit)
        form.addRow("Visit", _row(self.name, self.date))
        form.addRow("Typed in", _row(self.values, self.unit))
        form.addRow("", self.point)
        form.addRow(self.problem)
        self.problem.hide()

    def _follow(self) -> None:
        study, entry = self._session.study, self._session.entry
        held = visits_in_order(study)
        self._conditions = list(dict.fromkeys([*held, _UNNAMED]))
        on_screen = (entry.id, entry.condition) if entry else None
        if on_screen != self._followed or self.condition not in self._conditions:
            self.condition = entry.condition if entry else self._conditions[0]
        self._followed = on_screen
        names = [each.in_words(study.position_axis) or "A new visit" for each in self._conditions]
        self.visit.fill(enumerate(names), self._conditions.index(self.condition))
        self._form.setRowVisible(self.visit, len(names) > 1)
        group, position = self.condition
        for field, text in ((self.name, group or ""), (self.date, str(position or ""))):
            field.setText(text)
            field.setEnabled(self.condition in held)
        self._show_values([each for each in study.typed_values if each.condition == self.condition])
        self.point.setChecked(study.exam.technique == "point")
        self._complain("")
        self.visit_changed.emit()

    def _show_values(self, typed: list[TypedValue]) -> None:
        if typed:
            self.unit.show_value("m/s" if typed[0].quantity == "swv_m_s" else "kPa")
        in_kpa = self.unit.currentData() == "kPa"
        numbers = (each.youngs_modulus_pa / KPA if in_kpa else each.speed_m_s for each in typed)
        self.values.setText(" ".join(f"{each:g}" for each in numbers).replace(".", decimal_mark()))

    def _choose(self) -> None:
        self.condition = self._conditions[self.visit.currentData()]
        own = (each for each in self._session.study.entries if each.condition == self.condition)
        if entry := next(own, None):
            self._session.show_entry(entry.id)
        self._follow()

    def _rename(self) -> None:
        if not (self.name.isModified() or self.date.isModified()):
            return
        text, position = self.date.text().strip(), self.condition.position
        try:
            if self.date.isModified():
                position = typed_date(text) if text else None
        except InputError as error:
            self._complain(str(error))
            return
        old = self.condition
        self.condition = Condition(" ".join(self.name.text().split()) or None, position)
        self._session.edit(
            "Name visit", with_visit_renamed(self._session.study, old, self.condition)
        )

    def _finish_typing(self) -> None:
        if self.values.isModified():
            self._type()

    def _type(self) -> None:
        # A comma ends a number only where a space follows it: alone, it may be a decimal mark.
        words = [each for each in re.split(r",?\s+|;", f"{self.values.text()} ") if each]
        try:
            typed = [typed_value(typed_number(each), self.unit.currentData()) for each in words]
        except InputError as error:
            self._complain(str(error))
        except ValueError:
            example = "5.2 6.1 5.8".replace(".", decimal_mark())
            self._complain(f"Type numbers with spaces between them, such as {example}.")
        else:
            study = with_typed_values(self._session.study, self.condition, typed)
            self._session.edit("Type values", study)
            self._complain("")

    def _set_exam(self, **changes: object) -> None:
        study = self._session.study
        self._session.edit("Change exam details", study.replace(exam=study.exam.replace(**changes)))

    def _complain(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    return row
