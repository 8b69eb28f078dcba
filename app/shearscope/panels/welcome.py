"""The page shown while the study is empty: the jobs, examples and recent files."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.preferences import Preferences
from swecore.io.inputs import EXAMPLE_PREFIX
from swecore.simulation.examples import Example
from swecore.study.exam import Job
from swecore.study.examples import WHOLE_EXAMPLES, StudyExample

_COLUMNS = 3
_GAP, _MARGINS = 10, 40
_CARD_SIZE = QSize(330, 92)
_RECENT_SHOWN = 5
_STATEMENT = "Shear wave elastography. Research software, not a medical device."
_JOBS = {
    Job.LIVER_EXAM: (
        "stethoscope",
        "Open the exam's files, place one circle, and report the median.",
    ),
    Job.ABLATION: ("target", "Outline a lesion, or compare before with after and find the margin."),
    Job.RESEARCH: (
        "flask-outline",
        "Choose methods and settings, compare them, and inspect the wave.",
    ),
}


class Welcome(QScrollArea):
    """chosen: the path of an example or a recent file. started: a `Job`."""

    chosen = Signal(str)
    started = Signal(object)

    def __init__(
        self, preferences: Preferences, open_action: QAction, folder_action: QAction
    ) -> None:
        super().__init__(widgetResizable=True)
        self._preferences = preferences
        self.open_button = QPushButton(open_action.icon(), " Open acquisitions or a study…")
        self.open_button.clicked.connect(open_action.trigger)
        self.folder_button = QPushButton(folder_action.icon(), " Open a scanner's folder…")
        self.folder_button.clicked.connect(folder_action.trigger)
        self.jobs = {job: self._job_card(job) for job in _JOBS}
        self.cards = {
            name: self._example(name, example) for name, example in WHOLE_EXAMPLES.items()
        }
        self._job_grid, self._example_grid = QGridLayout(), QGridLayout()
        self._arrange(_COLUMNS)
        self._recent_heading = theme.label("Recent", "heading")
        self.recent = [self._recent_link(number) for number in range(_RECENT_SHOWN)]
        column = QVBoxLayout()
        column.addStretch(2)
        column.addLayout(_masthead(self.open_button, self.folder_button))
        column.addSpacing(22)
        column.addWidget(theme.label("Choose a job, and then its files", "heading"))
        column.addLayout(self._job_grid)
        column.addSpacing(14)
        column.addWidget(theme.label("Or try a simulated example", "heading"))
        column.addLayout(self._example_grid)
        column.addSpacing(14)
        for widget in (self._recent_heading, *self.recent):
            column.addWidget(widget)
        column.addStretch(3)
        page = QHBoxLayout(body := QWidget())
        page.addStretch()
        page.addLayout(column)
        page.addStretch()
        self.setWidget(body)
        preferences.recent_changed.connect(self._show_recent)
        self._show_recent()

    def resizeEvent(self, event: QResizeEvent) -> None:
        fitting = (self.width() - _MARGINS) // (_CARD_SIZE.width() + _GAP)
        self._arrange(min(max(fitting, 1), _COLUMNS))
        super().resizeEvent(event)

    def _arrange(self, columns: int) -> None:
        for grid, cards in ((self._job_grid, self.jobs), (self._example_grid, self.cards)):
            grid.setHorizontalSpacing(_GAP)
            for number, card in enumerate(cards.values()):
                grid.removeWidget(card)
                grid.addWidget(card, *divmod(number, columns))

    def _job_card(self, job: Job) -> QPushButton:
        card, icon = QPushButton(), QLabel()
        symbol, description = _JOBS[job]
        card.setProperty("role", "card")
        card.setAccessibleName(job.label)
        card.setFixedSize(_CARD_SIZE)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        card.clicked.connect(lambda: self.started.emit(job))
        icon.setPixmap(theme.icon(symbol, theme.ACCENT).pixmap(36))
        layout = QGridLayout(card)
        layout.setContentsMargins(14, 8, 12, 8)
        layout.setHorizontalSpacing(12)
        layout.setVerticalSpacing(0)
        layout.addWidget(icon, 0, 0, 2, 1)
        layout.addWidget(theme.label(job.label, "subtitle"), 0, 1)
        layout.addWidget(theme.label(description, "muted", wrap=True), 1, 1)
        layout.setColumnStretch(1, 1)
        return card

    def _example(self, name: str, example: Example | StudyExample) -> QPushButton:
        link = _link(example.title)
        link.setToolTip(theme.literal(example.description))
        link.setFixedWidth(_CARD_SIZE.width())
        link.clicked.connect(lambda: self.chosen.emit(EXAMPLE_PREFIX + name))
        return link

    def _recent_link(self, number: int) -> QPushButton:
        link = _link()
        link.clicked.connect(lambda: self.chosen.emit(self._preferences.recent[number]))
        return link

    def _show_recent(self) -> None:
        paths = self._preferences.recent
        self._recent_heading.setVisible(bool(paths))
        for number, link in enumerate(self.recent):
            link.setVisible(number < len(paths))
        for link, path in zip(self.recent, map(Path, paths), strict=False):
            link.setText(f"{path.name}    in {path.parent.name}".replace("&", "&&"))
            link.setToolTip(theme.literal(str(path)))


def _link(text: str = "") -> QPushButton:
    link = QPushButton(text)
    link.setProperty("role", "link")
    link.setCursor(Qt.CursorShape.PointingHandCursor)
    return link


def _masthead(*buttons: QPushButton) -> QGridLayout:
    logo = QLabel()
    logo.setPixmap(theme.logo().pixmap(64))
    layout = QGridLayout()
    layout.setHorizontalSpacing(16)
    layout.addWidget(logo, 0, 0, 2, 1)
    layout.addWidget(theme.label("ShearScope", "title"), 0, 1)
    layout.addWidget(theme.label(_STATEMENT, "muted", wrap=True), 1, 1)
    for column, button in enumerate(buttons, 2):
        button.setMinimumHeight(34)
        layout.addWidget(button, 0, column)
    hint = theme.label("or drop files on this window", "muted")
    layout.addWidget(hint, 1, 2, 1, len(buttons), Qt.AlignmentFlag.AlignHCenter)
    layout.setColumnStretch(1, 1)
    return layout
