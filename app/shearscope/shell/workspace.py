"""The arrangement of the panels around the views."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QSplitter,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.classes.panel import ThresholdsPanel
from shearscope.commands import Commands
from shearscope.editing.editor import Editor
from shearscope.panels.acquisitions import AcquisitionList
from shearscope.panels.algorithm import AlgorithmPanel
from shearscope.panels.banner import Banner
from shearscope.panels.roi_properties import RoiProperties
from shearscope.panels.roi_table import RoiTable
from shearscope.panels.summary import SummaryPanel
from shearscope.session import Session
from shearscope.views.triptych import Triptych

# In pixels, on a 1366 × 768 screen. The views take whatever a larger one adds.
_SIZES = {"list": [176, 860], "tables": [438, 212], "panels": [1040, 322]}


class Workspace(QWidget):
    def __init__(self, session: Session, editor: Editor, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self.title = QLineEdit(placeholderText="Study title")
        self.acquisitions = AcquisitionList(session)
        self.banner = Banner(session, editor, commands)
        self.views = Triptych(session, editor)
        self.roi_table, self.roi_properties = RoiTable(session), RoiProperties(session)
        self.summary = SummaryPanel(session)
        self.algorithm, self.thresholds = AlgorithmPanel(session), ThresholdsPanel(session)
        self.tables = _tabs({"ROIs": self.roi_table, "Study summary": self.summary})
        self._controls = self.roi_properties, self.summary.controls
        self.tables.currentChanged.connect(self._show_controls)
        self._show_controls(0)
        self.panels = _tabs({"Algorithm": self.algorithm, "Thresholds": self.thresholds})
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        top = _split(across, self._study_column(commands), _stack(self.banner, self.views), 1)
        left = _split(down, top, self.tables, 0)
        self.splitters = {
            "list": top,
            "tables": left,
            "panels": _split(across, left, self.panels, 0),
        }
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 0, 2)
        layout.addWidget(self.splitters["panels"])
        self.reset_layout()
        self.title.editingFinished.connect(self._retitle)
        session.study_changed.connect(self._show_title)

    def showEvent(self, event: QShowEvent) -> None:
        self.views.setFocus()  # The title would otherwise swallow the tools' keys.

    def reset_layout(self) -> None:
        for name, splitter in self.splitters.items():
            sizes, stretchy = list(_SIZES[name]), int(name == "list")
            if self.isVisible():
                sizes[stretchy] = sum(splitter.sizes()) - sizes[1 - stretchy]
            splitter.setSizes(sizes)

    def _show_controls(self, page: int) -> None:
        self.tables.setCornerWidget(self._controls[page])
        self._controls[page].show()

    def _study_column(self, commands: Commands) -> QWidget:
        self.title.setToolTip("The study's title, as printed on reports")
        self.acquisitions.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.acquisitions.addActions(commands.for_acquisition)
        bar = QWidget()
        layout = QHBoxLayout(bar)
        layout.setContentsMargins(4, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(theme.label("Acquisitions", "heading"), 1)
        for action in (commands.reject, commands.remove):
            button = QToolButton()
            button.setDefaultAction(action)
            layout.addWidget(button)
        return _stack(self.title, bar, self.acquisitions)

    def _retitle(self) -> None:
        title = self.title.text().strip()
        self._session.edit("Change title", self._session.study.replace(title=title))

    def _show_title(self) -> None:
        if self.title.text() != self._session.study.title:
            self.title.setText(self._session.study.title)


def _tabs(pages: dict[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget()
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def _split(direction: Qt.Orientation, first: QWidget, second: QWidget, stretchy: int) -> QSplitter:
    splitter = QSplitter(direction)
    splitter.addWidget(first)
    splitter.addWidget(second)
    splitter.setStretchFactor(stretchy, 1)
    splitter.setCollapsible(stretchy, False)
    return splitter


def _stack(*widgets: QWidget) -> QWidget:
    """A column whose last widget takes the spare room."""
    stack = QWidget()
    layout = QVBoxLayout(stack)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget, int(widget is widgets[-1]))
    return stack
