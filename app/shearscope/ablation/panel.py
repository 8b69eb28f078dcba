"""An ablation's margin, over the steps that lead to it."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.ablation.aligning import AlignDialog
from shearscope.editing.editor import Editor, Tool
from shearscope.panels.study_numbers import StudyNumbers
from shearscope.session import Session
from shearscope.widgets.controls import Choice, NumberField, tool_button
from swecore.analysis.alignment import Alignment
from swecore.study import ablation
from swecore.study.ablation import Margin, Marked, Stage
from swecore.study.ablation_plan import MARGIN_LIMITS_M
from swecore.study.exam import Job
from swecore.study.model import Study

# What is outlined at each stage: its field of the plan, and its name.
_OUTLINES: dict[Stage, tuple[str, str]] = {
    "before": ("tumour", "Tumour"),
    "after": ("zone", "Ablated zone"),
}


class AblationPanel(QWidget):
    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self._session, self._editor = session, editor
        self._numbers = StudyNumbers(session, self, ablation.read_margins)
        self._dialog: AlignDialog | None = None
        self.headline, self.verdict, self.details = (
            theme.paragraph("figure"),
            theme.paragraph(),
            theme.paragraph("muted"),
        )
        self.stages = {stage: QPushButton(stage.capitalize()) for stage in _OUTLINES}
        self.outlines = {stage: Choice(tip="The ROI that stands for it") for stage in _OUTLINES}
        self.outliners = {
            stage: tool_button("auto-fix", f"Outline the {name.lower()}: then click inside it")
            for stage, (_, name) in _OUTLINES.items()
        }
        self.align_button, self.unmoved_button = QPushButton("Align…"), QPushButton("Not moved")
        self.unmoved_button.setToolTip("The probe and the tissue stayed where they were")
        self.wanted = NumberField("mm", *MARGIN_LIMITS_M)
        self._words = QWidget()
        self._lay_out()
        for stage in _OUTLINES:
            self.stages[stage].setCheckable(True)
            self.stages[stage].clicked.connect(partial(self._mark, stage))
            self.outlines[stage].setPlaceholderText("Not outlined yet")
            self.outlines[stage].activated.connect(partial(self._choose_outline, stage))
            self.outliners[stage].clicked.connect(partial(self._begin_outline, stage))
        self.align_button.clicked.connect(self.align)
        self.unmoved_button.setCheckable(True)
        self.unmoved_button.clicked.connect(self._confirm_unmoved)
        self.wanted.entered.connect(self._set_wanted)
        self.wanted.refused.connect(session.notified)
        for signal in (self._numbers.changed, session.entry_changed):
            signal.connect(self._show)

    @property
    def margin(self) -> Margin | None:
        """That of the acquisition on screen, or else the least."""
        margins, entry = self._numbers.value or (), self._session.entry
        own = (each for each in margins if entry and each.zone.entry.id == entry.id)
        return next(own, next(iter(margins), None))

    def align(self) -> None:
        self._dialog = self._dialog or AlignDialog(self._session, self)
        self._dialog.show()
        self._dialog.raise_()

    def _lay_out(self) -> None:
        words = QVBoxLayout(self._words)
        words.setContentsMargins(0, 0, 0, 0)
        words.setSpacing(2)
        for label in (self.headline, self.verdict, self.details):
            words.addWidget(label)
        steps = QGridLayout()
        steps.setSpacing(4)
        steps.addWidget(theme.label("This picture is"), 0, 0)
        for index, (stage, (_, name)) in enumerate(_OUTLINES.items(), 1):
            steps.addWidget(self.stages[stage], 0, index, 1, index)
            steps.addWidget(theme.label(name), index, 0)
            steps.addWidget(self.outlines[stage], index, 1, 1, 2)
            steps.addWidget(self.outliners[stage], index, 3)
        steps.addWidget(theme.label("Probe"), 3, 0)
        steps.addWidget(self.align_button, 3, 1)
        steps.addWidget(self.unmoved_button, 3, 2, 1, 2)
        steps.addWidget(theme.label("Margin wanted"), 4, 0)
        steps.addWidget(self.wanted, 4, 1)
        steps.setColumnStretch(1, 4)
        steps.setColumnStretch(2, 3)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 8, 6)
        column.setSpacing(10)
        # The steps come first, so that they stay under the mouse as the words change.
        column.addLayout(steps)
        column.addWidget(self._words)
        column.addStretch()

    def _show(self) -> None:
        self._show_steps()
        margin, study = self.margin, self._session.study
        if margin:
            several = len(self._numbers.value or ()) > 1
            where = f"On {margin.zone.entry.name}." * several
            details = where, *margin.details, str(ablation.alignment_of(study) or "")
            words = " ".join((*details, ablation.IN_ONE_PLANE)).strip()
            role = "good" if margin.is_met else "warning" if margin.is_covered else "error"
            texts = margin.headline, f"{margin.verdict}.", words
        else:
            role, texts = "muted", ("", self._why_none(), "")
        for label, text in zip((self.headline, self.verdict, self.details), texts, strict=True):
            label.setText(text)
            label.setVisible(bool(text))
        self.verdict.setProperty("role", role)
        self.verdict.style().polish(self.verdict)
        self._words.setEnabled(self._numbers.is_current)

    def _why_none(self) -> str:
        study, numbers = self._session.study, self._numbers
        if study.job is not Job.ABLATION:
            return f"Choose the job {Job.ABLATION.label} to get a margin."
        waiting = numbers.status or (ablation.NOT_SIZED if numbers.is_current else "Measuring…")
        return "\n".join(ablation.ablation_needs(study)) or waiting

    def _show_steps(self) -> None:
        study, entry = self._session.study, self._session.entry
        held = {stage: ablation.members(study, _group(study, stage)) for stage in _OUTLINES}
        for stage, entries in held.items():
            self.stages[stage].setEnabled(entry is not None)
            self.stages[stage].setChecked(bool(entry and entry.group == _group(study, stage)))
            names = {roi.name: roi.name for each in entries for roi in study.rois_for(each)}
            marked = _outline(study, stage)
            self.outlines[stage].fill(names.items(), marked and marked.roi.name)
            self.outlines[stage].setEnabled(bool(names))
            self.outliners[stage].setEnabled(bool(entries))
        for button in (self.align_button, self.unmoved_button):
            button.setEnabled(all(held.values()))
        alignment = ablation.alignment_of(study)
        self.unmoved_button.setChecked(bool(alignment and alignment.is_unmoved))
        self.wanted.show_value(study.ablation.margin_m)

    def _mark(self, stage: Stage) -> None:
        session, is_wanted = self._session, self.stages[stage].isChecked()
        if entry := session.entry:
            marked = ablation.with_stage(session.study, entry.id, stage)
            study = marked if is_wanted else session.study.with_group(None, [entry.id])
            session.edit(f"Mark as {stage}" if is_wanted else "Leave the group", study)

    def _begin_outline(self, stage: Stage) -> None:
        session = self._session
        ids = [each.id for each in ablation.members(session.study, _group(session.study, stage))]
        if not (session.entry and session.entry.id in ids):
            session.show_entry(ids[0])
        self._editor.set_tool(Tool.LESION)

    def _choose_outline(self, stage: Stage, _: int) -> None:
        field, name = _OUTLINES[stage]
        self._plan(f"Choose the {name.lower()}", **{field: self.outlines[stage].currentData()})

    def _set_wanted(self, margin_m: float | None) -> None:
        if margin_m:
            self._plan("Change the margin wanted", margin_m=margin_m)

    def _plan(self, label: str, **changes: object) -> None:
        study = self._session.study
        self._session.edit(label, study.replace(ablation=study.ablation.replace(**changes)))

    def _confirm_unmoved(self, is_unmoved: bool) -> None:
        study = self._session.study.with_alignment(Alignment() if is_unmoved else None)
        self._session.edit("Align", study)


def _group(study: Study, stage: Stage) -> str:
    return str(getattr(study.ablation, stage))


def _outline(study: Study, stage: Stage) -> Marked | None:
    if stage == "before":
        return ablation.tumour_of(study)
    return next(iter(ablation.zones_of(study)), None)
