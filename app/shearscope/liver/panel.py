"""One visit's stiffness, what its exam still needs, and the trend over visits."""

from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.exporting.plots import PlotView
from shearscope.liver.visit_form import VisitForm
from shearscope.panels.study_numbers import StudyNumbers
from shearscope.session import Session
from shearscope.widgets.controls import Fold
from swecore.export.liver_plot import trend_plot
from swecore.study.guideline import SCOPE
from swecore.study.liver import CONFIRM_SOURCE, LiverReading, read_liver, visits_of
from swecore.study.summary import Verdict

_ROLES = {Verdict.RELIABLE: "good", Verdict.UNRELIABLE: "error", Verdict.TOO_FEW: "muted"}
_TREND_HEIGHT = 170
_HOW_TO_BEGIN = "Place a circle in even liver, or type the scanner's values below."
_OTHER_JOB = "Choose the job Liver exam to get a reading."


class LiverPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._numbers = StudyNumbers(session, self, read_liver)
        self.caption, self.median = theme.paragraph("muted"), theme.paragraph("figure")
        self.reliability, self.change = theme.paragraph(), theme.paragraph()
        self.category, self.needs = theme.paragraph("heading"), theme.paragraph("warning")
        self.moduli, self.caveats = theme.paragraph("muted"), theme.paragraph("muted")
        self.confirm_button = QPushButton("They are pushes")
        self.form, self.trend = VisitForm(session), PlotView(session, "Trend")
        self._words = QWidget()
        self._lay_out()
        self.confirm_button.clicked.connect(self._confirm_source)
        for signal in (self._numbers.changed, self.form.visit_changed, session.selection_changed):
            signal.connect(self._show)

    @property
    def reading(self) -> LiverReading | None:
        """That of the visit on view: in the selected ROI's namesakes, or else the best founded."""
        own = [each for each in self._numbers.value or () if each.condition == self.form.condition]
        wanted = self._session.roi.name if self._session.roi else None
        return next((each for each in own if each.roi_name == wanted), next(iter(own), None))

    def _lay_out(self) -> None:
        words = QVBoxLayout(self._words)
        words.setContentsMargins(0, 0, 0, 0)
        words.setSpacing(3)
        for widget in (self.caption, self.median, self.reliability, self.category, self.needs):
            words.addWidget(widget)
        for each in (self.confirm_button, self.change, self.moduli):
            words.addWidget(each)
        self.trend.setFixedHeight(_TREND_HEIGHT)
        self.trend.hide()
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 6)
        scope = Fold("Scope and caveats", self.caveats)
        scope.button.setChecked(True)
        for part in (self._words, self.trend, self.form, scope):
            column.addWidget(part)
        column.addStretch()

    def _show(self) -> None:
        reading, visits = self.reading, visits_of(self._numbers.value or ())
        visit = next((each for each in visits if each.reading is reading), None)
        waiting = self._numbers.status if self._session.study.entries else ""
        hint = (waiting or _HOW_TO_BEGIN) if self._session.study.liver_exam else _OTHER_JOB
        counted = reading if reading and reading.n else None
        texts = {
            self.caption: f"Median stiffness: {reading.title}" if reading else hint,
            self.median: counted.median if counted else "",
            self.reliability: counted.reliability if counted else "",
            self.category: f"{reading.category}." if reading and reading.category else "",
            self.needs: "\n".join(_outstanding(reading)) if reading else "",
            self.change: visit.change_in_words if visit else "",
            self.moduli: reading.moduli if reading else "",
        }
        for label, text in texts.items():
            label.setText(text)
            label.setVisible(bool(text))
        if reading:
            self.reliability.setProperty("role", _ROLES[reading.verdict])
            self.reliability.style().polish(self.reliability)
        self.median.setToolTip(theme.literal(reading.method) if reading else "")
        caveats = visit.caveats if visit else reading.caveats if reading else ()
        self.caveats.setText(" ".join([*caveats, SCOPE]))
        self.confirm_button.setVisible(bool(reading and CONFIRM_SOURCE in reading.needs))
        self._words.setEnabled(self._numbers.is_current)
        self.trend.setVisible(bool(trend := trend_plot(visits)))
        if trend:
            self.trend.show_plot(trend)

    def _confirm_source(self) -> None:
        session, reading = self._session, self.reading
        unknown = {v.entry.id for v in reading.counted if not v.is_source_known} if reading else ()
        entries = (
            each.replace(overrides=each.overrides | {"source": "push"})
            if each.id in unknown
            else each
            for each in session.study.entries
        )
        session.edit("Set the source to push", session.study.replace(entries=tuple(entries)))


def _outstanding(reading: LiverReading) -> list[str]:
    """What the exam needs and, while that is so, the commonest reason for not counting."""
    reasons = [each.reason for each in reading.left_out if each.entry.rejection is None]
    if not (reading.needs and reasons):
        return list(reading.needs)
    commonest = max(reasons, key=reasons.count)
    return [*reading.needs, f"{reasons.count(commonest)} left out: {commonest.rstrip('.')}."]
