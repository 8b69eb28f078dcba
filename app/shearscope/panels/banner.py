"""In words, above the views: how the map was made, what is wrong, and what to do about it."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.commands import Commands
from shearscope.editing.editor import Editor
from shearscope.scheduler import BrokenInput, Status, TaskState
from shearscope.session import Session
from shearscope.views.coverage import coverage_in_view
from swecore.analysis.margin import COVERAGE_KEY
from swecore.data.provenance import IMPORTED, SCANNER
from swecore.data.result import Result
from swecore.io.errors import NeedsRecipe
from swecore.methods import AUTO, all_methods
from swecore.study.ablation import ablation_needs, missing_outline
from swecore.study.exam import Job

_SCANNERS = "These values are the scanner's own, read from its colours."
_ICONS = {
    "muted": ("information-outline", theme.ACCENT),
    "": ("target", theme.GOOD),
    "warning": ("alert-outline", theme.WARNING),
    "error": ("alert-circle-outline", theme.ERROR),
}


class Message(NamedTuple):
    role: str
    text: str
    remedies: tuple[QAction, ...] = ()
    tip: str = ""


class Banner(QFrame):
    def __init__(self, session: Session, editor: Editor, commands: Commands) -> None:
        super().__init__()
        self._session, self._editor, self._commands = session, editor, commands
        self.messages: list[Message] = []
        self._lines: list[QWidget] = []
        self.setProperty("role", "banner")
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(8, 5, 8, 5)
        self._layout.setSpacing(4)
        changes = session.results_changed, session.study_changed, session.selection_changed
        for signal in (*changes, editor.tool_changed, editor.lesions.changed):
            signal.connect(self._refresh)

    @property
    def text(self) -> str:
        return "\n".join(message.text for message in self.messages)

    def _refresh(self) -> None:
        if self._editor.is_dragging:  # Another line would move the picture under the mouse.
            return
        messages = [message for message in self._gather() if message.text]
        if messages == self.messages:
            return
        for line in self._lines:
            line.hide()
            line.deleteLater()
        self.messages, self._lines = messages, [_line(message) for message in messages]
        for line in self._lines:
            self._layout.addWidget(line)
            line.show()

    def _gather(self) -> list[Message]:
        session = self._session
        entry, outcome, result = session.entry, session.outcome, session.result
        if entry is None or outcome is None:
            return [Message("muted", "Open the acquisitions' files.", (self._commands.open,))]
        messages = [self._state(outcome, result), self._of_picture()]
        if result and not outcome.error and not result.is_preview:
            messages += [Message("warning", finding.message) for finding in result.findings]
        if not outcome.error:
            extras = session.scheduler.outcomes(entry.id).items()
            messages += [
                Message("warning", f"{name}: {o.message}") for name, o in extras if o.error
            ]
        if entry.rejection is not None:
            messages.append(Message("warning", f"Left out of the summary: {entry.rejection}"))
        return [*messages, Message("warning", self._editor.lesions.problem)]

    def _state(self, outcome: TaskState, result: Result | None) -> Message:
        commands, error = self._commands, outcome.error
        if isinstance(error, BrokenInput):
            accept = () if error.is_missing else (commands.accept_changes,)
            return Message("error", outcome.message, (commands.relink, *accept))
        if isinstance(error, NeedsRecipe) or (error and self._lacks_scale):
            role = "warning" if outcome.is_picture else "error"
            return Message(role, outcome.message, (commands.import_settings,))
        if error:
            return Message("warning" if outcome.is_picture else "error", outcome.message)
        if outcome.status is Status.CANCELLED:
            return Message("warning", "The computation was cancelled.", (commands.resume,))
        # The ablation job has a table of sizes, and needs this line for its next step.
        if self._session.study.job is not Job.ABLATION and (
            figures := self._editor.lesions.figures
        ):
            return Message("", figures)
        if result is None:
            return Message("muted", "Computing the map…")
        if self._session.study.job is Job.RESEARCH:
            return Message("muted", _provenance(result))
        return Message("muted", self._next_step(result), tip=_provenance(result))

    @property
    def _lacks_scale(self) -> bool:
        scene = self._session.scene
        return bool(scene and scene.undecoded_colours is not None)

    def _of_picture(self) -> Message:
        """Whose a scanner's picture is, and whether it still needs calibrating."""
        scene = self._session.scene
        if not (scene and (picture := scene.acquisition.picture)):
            return Message("muted", "")
        whose = f"Exam of {picture.subject}. " if picture.subject.key else ""
        if scene.calibrated:
            return Message("muted", whose)
        advice = "Lengths are in pixels until you drag along the depth ruler."
        return Message("muted", whose + advice, (self._commands.import_settings,))

    def _next_step(self, result: Result) -> str:
        session = self._session
        origin = "Simulated data. " * result.is_simulated + f"{_SCANNERS} " * (
            result.method == SCANNER
        )
        if session.study.job is Job.ABLATION and (step := self._ablation_step()):
            return origin + step
        if session.rois:
            return f"{origin}Drag an ROI to move it. Report (Ctrl+P) shows what will be printed."
        if session.study.liver_exam:
            return f"{origin}With the circle (C), click in even colour, clear of vessels."
        return f"{origin}Choose Outline lesion (L) and click the lesion, or draw an ROI."

    def _ablation_step(self) -> str:
        study, entry = self._session.study, self._session.entry
        if coverage_in_view(self._session):
            return COVERAGE_KEY
        if entry and (name := missing_outline(study, entry)):
            return f"{name}: choose Outline lesion (L) and click inside it, or draw around it."
        return next(iter(ablation_needs(study)), "") if len(study.entries) > 1 else ""


def _provenance(result: Result) -> str:
    if result.method == SCANNER:
        return _SCANNERS
    if result.provenance:
        origin = "" if result.method == IMPORTED else f" Made by: {result.method}."
        return f"These maps were read from the file as they are.{origin}"
    method = all_methods()[result.method]
    if result.is_preview:
        return f"Preview ({method.title}). The full map will replace it."
    if result.settings.method == AUTO:
        return f"Method: {method.title}, chosen automatically. {result.reason}"
    return f"Method: {method.title}."


def _line(message: Message) -> QWidget:
    line, icon = QWidget(), QLabel()
    icon.setPixmap(theme.icon(*_ICONS[message.role]).pixmap(16))
    text = theme.label(message.text, message.role, wrap=True)
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    text.setMinimumWidth(1)
    text.setToolTip(message.tip and theme.literal(message.tip))
    layout = QHBoxLayout(line)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(icon)
    layout.addWidget(text, 1)
    for action in message.remedies:
        button = QPushButton(action.text())
        button.clicked.connect(action.trigger)
        layout.addWidget(button)
    return line
