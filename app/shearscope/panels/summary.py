"""The study across its acquisitions: the summary, methods side by side, the liver reading."""

import time
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.measuring import measuring, unfinished
from shearscope.session import Session
from shearscope.widgets import prompts
from shearscope.widgets.controls import Choice, decimal_mark, tool_button
from shearscope.widgets.data_table import DataTable
from swecore.export.clinical import as_shown
from swecore.export.table import Table
from swecore.export.tables import study_tables
from swecore.study.liver import LiverReading, read_liver
from swecore.study.summary import Verdict
from swecore.support.progress import Progress

SUMMARY, METHODS, MEASUREMENTS, LIVER = "Summary", "Methods", "Measurements", "Liver"

# By the titles of `study_tables`.
_VIEWS = {
    SUMMARY: "Across acquisitions",
    METHODS: "Methods side by side",
    MEASUREMENTS: "Every measurement",
    LIVER: "Liver: group speeds",
}
_ROLES = {Verdict.RELIABLE: "good", Verdict.UNRELIABLE: "error", Verdict.TOO_FEW: "warning"}
_SIDE_WIDTH = 400
# Measuring a large study at every step of a drag would slow the drag.
_SETTLE_S = 0.08


@dataclass(frozen=True)
class _Contents:
    tables: dict[str, Table]
    liver: tuple[LiverReading, ...]


class SummaryPanel(QWidget):
    """Shows numbers only for a complete, current set of results: part of an exam has no verdict."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lane = session.jobs.lane(self)
        self._contents: _Contents | None = None
        self._is_current = True
        self._status = ""
        self.view = Choice()
        self.view.setMinimumContentsLength(17)
        self.view.setToolTip("“Methods side by side” is Table 1 of Ingle and Varghese (2013)")
        self.liver_exam = QCheckBox("Liver exam")
        self.liver_exam.setToolTip(
            "Read the exam's median group speed against the rule of four (pushes only)"
        )
        self.copy_button = tool_button("content-copy", "Copy this table, in full", self.copy)
        self.table = DataTable()
        self.notes_button = tool_button("text-long", "How this table was made", self._tell)
        self.notes_button.setText("Notes")
        self.notes_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.controls, self._side = QWidget(self), QScrollArea(widgetResizable=True)
        self._readings = QVBoxLayout()
        self._lay_out()
        self.view.activated.connect(self._show)
        self.liver_exam.clicked.connect(self._set_liver_exam)
        session.study_changed.connect(self._refresh)
        session.results_changed.connect(self._refresh)

    @property
    def liver_readings(self) -> tuple[LiverReading, ...]:
        return self._contents.liver if self._contents else ()

    def copy(self) -> None:
        if self.table.table:
            QGuiApplication.clipboard().setText(self.table.table.clipboard_text(decimal_mark()))
            self._session.notified.emit("The table is on the clipboard.")

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _lay_out(self) -> None:
        controls = QHBoxLayout(self.controls)
        controls.setContentsMargins(4, 3, 6, 0)
        controls.addWidget(self.view)
        controls.addWidget(self.liver_exam)
        controls.addStretch()
        for widget in (self.notes_button, self.copy_button):
            controls.addWidget(widget)
        column = QVBoxLayout(words := QWidget())
        column.setContentsMargins(8, 4, 4, 0)
        self._readings.setSpacing(3)
        column.addLayout(self._readings)
        column.addStretch()
        self._side.setWidget(words)
        self._side.setFixedWidth(_SIDE_WIDTH)
        self._side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._side.hide()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        grid.addWidget(self.controls, 0, 0, 1, 2)
        grid.addWidget(self.table, 1, 0)
        grid.addWidget(self._side, 1, 1)
        grid.setRowStretch(1, 1)

    def _set_liver_exam(self, is_liver: bool) -> None:
        label = "Read as a liver exam" if is_liver else "Stop reading as a liver exam"
        self._session.edit(label, self._session.study.replace(liver_exam=is_liver))

    def _refresh(self) -> None:
        self._offer_views(self._session.study.liver_exam)
        self._status = unfinished(self._session)
        if self._status or not self.isVisible():
            self._lane.cancel()
            self._receive(None)
            return
        measure = measuring(self._session)

        def work(progress: Progress) -> _Contents:
            time.sleep(_SETTLE_S)
            measured = measure(progress)
            tables = {table.title: as_shown(table, measured) for table in study_tables(measured)}
            return _Contents(tables, read_liver(measured))

        self._is_current = False
        self._grey_if_stale()
        self._lane.run(work, self._receive, self._failed)

    def _offer_views(self, is_liver: bool) -> None:
        if self.view.count() and is_liver == (self.view.findData(LIVER) >= 0):
            return
        self.liver_exam.setChecked(is_liver)
        views = {title: text for title, text in _VIEWS.items() if is_liver or title != LIVER}
        self.view.offer(views, LIVER)

    def _failed(self, error: Exception) -> None:
        self._status = f"The study could not be summarised. {error}"
        self._receive(None)

    def _receive(self, contents: _Contents | None) -> None:
        self._contents, self._is_current = contents, True
        while item := self._readings.takeAt(0):
            if label := item.widget():
                label.hide()
                label.deleteLater()
        for reading in self.liver_readings:
            lines = (
                (f"Median in {reading.roi_name}", "muted"),
                (reading.median, "figure"),
                (reading.reliability, _ROLES[reading.verdict]),
                (reading.conclusion, ""),
            )
            for text, role in lines:
                self._readings.addWidget(line := theme.label(text, role, wrap=True))
                line.setMinimumWidth(1)  # Or one long name would push the reading out of sight.
        self._show()

    def _show(self) -> None:
        table = self._contents.tables.get(self.view.currentData()) if self._contents else None
        self.table.show_table(table)
        self._grey_if_stale()
        self._side.setVisible(bool(self.liver_readings) and self.view.currentData() == LIVER)
        self.table.set_hint(self._status or "Place an ROI. Those of one name are summarised.")
        notes = table.notes if table and table.rows else ()
        self.notes_button.setEnabled(bool(notes))

    def _tell(self) -> None:
        if table := self.table.table:
            prompts.inform(self, "Notes", "\n\n".join(table.notes))

    def _grey_if_stale(self) -> None:
        """Numbers are greyed, and cannot be copied, while newer ones are on their way."""
        self.copy_button.setEnabled(
            self._is_current and bool(self.table.table and self.table.table.rows)
        )
        self.table.setEnabled(self._is_current)
        self._side.setEnabled(self._is_current)
