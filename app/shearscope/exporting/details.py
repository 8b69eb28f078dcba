"""The patient's and the exam's fields, which the report prints."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.session import Session
from shearscope.widgets.controls import Choice, NumberField
from swecore.study.exam import IDENTIFIER_LABELS, Identifier, with_fields
from swecore.support.errors import InputError
from swecore.support.units import MM

_DATE = "YYYY-MM-DD"
_HINTS = {
    "name": "Family, given",
    "birth_date": _DATE,
    "date": _DATE,
    "confounders": "Congestion; hepatitis",
}
_EXAM_LABELS = {
    "date": "Exam date",
    "indication": "Indication",
    "fasting_h": "Fasting",
    "capsule_depth_m": "Capsule depth",
    "confounders": "Confounders",
    "impression": "Impression",
    "signed_by": "To be signed by",
    "institution": "Institution",
    "operator": "Operator",
    "scanner": "Scanner",
    "probe": "Probe",
}
_OF_THE_LIVER = "fasting_h", "capsule_depth_m", "confounders"
_SEXES = {"": "", "F": "Female", "M": "Male", "O": "Other"}


class _Paragraphs(QPlainTextEdit):
    def __init__(self, finished: Callable[[], None]) -> None:
        super().__init__(tabChangesFocus=True)
        self._finished = finished
        self.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 12)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._finished()


class DetailsPanel(QWidget):
    """fields: by their names in `Patient` and `Exam`. ticks: one for each identifier."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.ticks = {name: QCheckBox(label) for name, label in IDENTIFIER_LABELS.items()}
        self.fields = {name: self._field(name) for name in (*IDENTIFIER_LABELS, *_EXAM_LABELS)}
        self.problem = theme.label(role="error", wrap=True)
        self._form = form = QFormLayout()
        column = QVBoxLayout(self)
        column.addLayout(form)
        column.addStretch(1)
        form.setVerticalSpacing(4)
        form.addRow(theme.label("Only ticked identifiers are exported.", "muted", wrap=True))
        for name, tick in self.ticks.items():
            tick.setMinimumHeight(self.fields[name].sizeHint().height())
            form.addRow(tick, self.fields[name])
            tick.clicked.connect(lambda on, name=name: self._disclose(name, on))
        for key, label in _EXAM_LABELS.items():
            form.addRow(label, self.fields[key])
        form.addRow(self.problem)
        self.problem.hide()
        self._shown: object = None
        session.study_changed.connect(self._refresh)
        self._refresh()

    def _field(self, name: str) -> QWidget:
        if name == "sex":
            choice = Choice()
            choice.offer(_SEXES)
            choice.activated.connect(lambda: self._enter(name, choice.currentData()))
            return choice
        if name == "impression":
            box = _Paragraphs(self._session.end_gesture)
            box.textChanged.connect(lambda: self._enter(name, box.toPlainText(), merge_key=name))
            return box
        if name in ("fasting_h", "capsule_depth_m"):
            number = NumberField("", 0, 240 if name == "fasting_h" else 0.2)
            number.set_unit(*(("hours", 1.0) if name == "fasting_h" else ("mm", MM)))
            number.entered.connect(partial(self._enter, name))
            number.refused.connect(partial(self._complain, name))
            return number
        line = QLineEdit(placeholderText=_HINTS.get(name, ""))
        line.editingFinished.connect(lambda: self._enter(name, line.text().strip()))
        return line

    def _enter(self, name: str, value: object, merge_key: str | None = None) -> None:
        study = self._session.study
        try:
            if name in IDENTIFIER_LABELS:
                study = study.replace(patient=with_fields(study.patient, {name: value}))
            else:
                study = study.replace(exam=with_fields(study.exam, {name: value}))
        except InputError as error:
            self._complain(name, str(error))
        else:
            self.problem.hide()
            self._session.edit("Change the exam's details", study, merge_key)

    def _disclose(self, name: Identifier, is_ticked: bool) -> None:
        study = self._session.study
        others = tuple(each for each in study.patient.disclosed if each != name)
        patient = study.patient.replace(disclosed=(*others, name) if is_ticked else others)
        self._session.edit("Choose identifiers", study.replace(patient=patient))

    def _complain(self, name: str, text: str) -> None:
        """Under the field that it is about."""
        self._form.takeRow(self.problem)
        self._form.insertRow(list(self.fields).index(name) + 2, self.problem)
        self.problem.setText(text)
        self.problem.show()

    def _refresh(self) -> None:
        study = self._session.study
        if self._shown == (study.patient, study.exam, study.job):
            return
        self._shown = study.patient, study.exam, study.job
        values = dict(study.patient) | dict(study.exam)
        values["confounders"] = "; ".join(study.exam.confounders)
        for name, field in self.fields.items():
            _show(field, values[name])
        for name in _OF_THE_LIVER:
            self._form.setRowVisible(self.fields[name], study.liver_exam or bool(values[name]))
        for name, tick in self.ticks.items():
            tick.setChecked(name in study.patient.disclosed)


def _show(field: QWidget, value: object) -> None:
    if isinstance(field, Choice):
        field.show_value(value)
    elif isinstance(field, NumberField):
        field.show_value(value if isinstance(value, float | int) else None)
    elif isinstance(field, QLineEdit):
        field.setText(str(value or ""))
    elif isinstance(field, QPlainTextEdit) and field.toPlainText() != value:
        field.setPlainText(str(value))
