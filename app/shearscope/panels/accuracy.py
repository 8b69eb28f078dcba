"""Give ROIs their nominal values, and see how near each method comes."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.panels.answers import Answers, Question
from shearscope.session import Session
from shearscope.widgets.controls import decimal_mark, typed_number
from shearscope.widgets.sheet import Cells, Sheet
from swecore.data.result import Result
from swecore.export.accuracy import NO_NOMINAL, accuracy_table, bias_plot, profiles_plot
from swecore.export.plot import Plot
from swecore.export.table import Table
from swecore.study.accuracy import nominal_values
from swecore.study.model import Entry
from swecore.study.outcomes import Measured
from swecore.support.errors import InputError
from swecore.support.units import KPA

_SHEET_WIDTH = 210
_PROFILES = 2


class AccuracyPanel(QWidget):
    """A nominal value goes to every ROI of its name."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sheet = Sheet("ROI", "Nominal\n(kPa)")
        self.sheet.setToolTip("The Young's modulus that the ROI is known to have")
        self.problem = theme.label(role="error", wrap=True)
        questions: dict[str, Question] = {
            "Table": _table,
            "Bias": bias_plot,
            "Profiles": self._profiles,
        }
        self.answers = Answers(session, questions)
        column = QVBoxLayout(left := QWidget())
        left.setFixedWidth(_SHEET_WIDTH)
        column.setContentsMargins(2, 2, 0, 0)
        column.addWidget(self.sheet, 1)
        column.addWidget(self.problem)
        column.addWidget(theme.label("Add methods under Algorithm ▸ Also run.", "muted", wrap=True))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 2, 0, 0)
        row.addWidget(left)
        row.addWidget(self.answers, 1)
        self.sheet.edited.connect(self._enter)
        self.sheet.refused.connect(self._follow)
        for signal in (session.study_changed, session.entry_changed):
            signal.connect(self._follow)
        for signal in (session.entry_changed, session.selection_changed):
            signal.connect(self._follow_line)
        self._follow()

    def _follow(self, problem: str = "") -> None:
        study, entry = self._session.study, self._session.entry
        known = nominal_values(study)[entry.condition] if entry else {}
        texts = {
            name: f"{value / KPA:g}".replace(".", decimal_mark()) for name, value in known.items()
        }
        self.sheet.show_rows(
            [(n, texts.get(n, "").replace("nan", "Differs")) for n in study.roi_names]
        )
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))

    def _follow_line(self) -> None:
        if self.answers.tabs.currentIndex() == _PROFILES:
            self.answers.refresh()

    def _enter(self, cells: Cells) -> None:
        study = self._session.study
        for (row, _), text in cells.items():
            try:
                modulus_kpa = typed_number(text) if text.strip() else None
                study = study.with_nominal(study.roi_names[row], modulus_kpa)
            except (ValueError, InputError):
                self._follow(f"“{text[:40]}” is not a modulus. Type a number of kPa above 0.")
                return
        self._session.edit("Give nominal value", study)
        self._follow()

    def _profiles(self, measured: Measured) -> Plot:
        from swecore.study.running import results_in

        session = self._session

        def results_of(entry: Entry) -> list[Result]:
            outcomes = session.scheduler.outcomes(entry.id).items()
            return results_in({method: each.result or "" for method, each in outcomes})

        if measured.study != session.study or session.entry is None:
            raise InputError("Measuring…")
        calliper = session.line.name if session.line else None
        return profiles_plot(measured, results_of, session.entry, calliper, session.quantity)


def _table(measured: Measured) -> Table:
    if not (table := accuracy_table(measured)).rows:
        raise InputError(NO_NOMINAL)
    return table
