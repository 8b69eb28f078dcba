"""The study across its acquisitions, one table at a time."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from shearscope.panels.study_numbers import StudyNumbers
from shearscope.session import Session
from shearscope.widgets import prompts
from shearscope.widgets.controls import Choice, decimal_mark, tool_button
from shearscope.widgets.data_table import DataTable
from swecore.export.ablation_tables import MARGINS, SIZES
from swecore.export.clinical import as_shown
from swecore.export.liver_tables import LIVER, VISITS
from swecore.export.table import Table
from swecore.export.tables import study_tables
from swecore.study.outcomes import Measured

SUMMARY, METHODS, MEASUREMENTS = "Summary", "Methods", "Measurements"

# By the titles of `study_tables`. A job's own tables come first, and any others under their titles.
_VIEWS = {
    LIVER: "Liver: each acquisition",
    VISITS: "Liver: visits",
    SIZES: "Sizes",
    MARGINS: "Margins",
    SUMMARY: "Across acquisitions",
    METHODS: "Methods side by side",
    MEASUREMENTS: "Every measurement",
}


class SummaryPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._numbers = StudyNumbers(session, self, _tables_by_title)
        self._chosen: str | None = None
        self.view = Choice(tip="“Methods side by side” is Table 1 of Ingle and Varghese (2013)")
        self.view.setMinimumContentsLength(19)
        self.view.offer({title: _VIEWS[title] for title in (SUMMARY, METHODS, MEASUREMENTS)})
        self.copy_button = tool_button("content-copy", "Copy this table, in full", self.copy)
        self.table = DataTable()
        self.notes_button = tool_button("text-long", "How this table was made", self._tell)
        self.notes_button.setText("Notes")
        self.notes_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._lay_out()
        self.view.activated.connect(self._choose)
        self._numbers.changed.connect(self._show)

    def copy(self) -> None:
        if self.table.table:
            QGuiApplication.clipboard().setText(self.table.table.clipboard_text(decimal_mark()))
            self._session.notified.emit("The table is on the clipboard.")

    def _lay_out(self) -> None:
        controls = QHBoxLayout()
        controls.setContentsMargins(4, 3, 6, 0)
        controls.addWidget(self.view)
        controls.addStretch()
        for widget in (self.notes_button, self.copy_button):
            controls.addWidget(widget)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addLayout(controls)
        column.addWidget(self.table, 1)

    def _choose(self) -> None:
        self._chosen = self.view.currentData()
        self._show()

    def _show(self) -> None:
        numbers = self._numbers
        if tables := numbers.value:
            titles = [*(each for each in _VIEWS if each in tables), *tables]
            self.view.offer({each: _VIEWS.get(each, each) for each in titles}, self._chosen)
        table = (tables or {}).get(self.view.currentData())
        if table is not self.table.table:
            self.table.show_table(table)
        self.table.set_hint(numbers.status or "Place an ROI. Those of one name are summarised.")
        # Numbers are greyed, and cannot be copied, while newer ones are on their way.
        self.table.setEnabled(numbers.is_current)
        self.copy_button.setEnabled(numbers.is_current and bool(table and table.rows))
        self.notes_button.setEnabled(bool(table and table.rows and table.notes))

    def _tell(self) -> None:
        if table := self.table.table:
            prompts.inform(self, "Notes", "\n\n".join(table.notes))


def _tables_by_title(measured: Measured) -> dict[str, Table]:
    return {table.title: as_shown(table, measured) for table in study_tables(measured)}
