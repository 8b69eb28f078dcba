"""One of several plots and tables that are made from the whole study's numbers."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from shearscope.exporting.plots import PlotView
from shearscope.exporting.saver import Saver
from shearscope.panels.study_numbers import StudyNumbers
from shearscope.session import Session
from shearscope.widgets import prompts
from shearscope.widgets.controls import decimal_mark, tool_button
from shearscope.widgets.data_table import DataTable
from swecore.export.formats import TABLE
from swecore.export.plot import Plot
from swecore.export.table import Table
from swecore.study.outcomes import Measured
from swecore.support.errors import InputError

# It raises `InputError` to say what is missing.
Question = Callable[[Measured], Plot | Table]


class Answers(QWidget):
    """questions: by the names of their tabs. controls: stand beside the tabs."""

    def __init__(
        self, session: Session, questions: Mapping[str, Question], *controls: QWidget
    ) -> None:
        super().__init__()
        self._session, self._questions = session, list(questions.values())
        self._saver = Saver(session, self)
        self._numbers: StudyNumbers[Measured] = StudyNumbers(
            session, self, lambda measured: measured
        )
        self.tabs = QTabBar(drawBase=False, expanding=False)
        for name in questions:
            self.tabs.addTab(name)
        self.chart, self.table = PlotView(session, ""), DataTable()
        self.notes_button = tool_button("text-long", "How this was made", self._tell)
        self.copy_button = tool_button("content-copy", "Copy this table, in full", self._copy)
        self.save_button = tool_button("export-variant", "Save this table", self._save)
        self.shown: Plot | Table | None = None
        self._pages = QStackedWidget()
        self._lay_out(controls)
        self.tabs.currentChanged.connect(self.refresh)
        self._numbers.changed.connect(self.refresh)
        session.quantity_changed.connect(self.refresh)

    def refresh(self) -> None:
        """Numbers are greyed, and cannot be exported, while newer ones are on their way."""
        numbers = self._numbers
        self._pages.setEnabled(numbers.is_current)
        if numbers.is_current:
            question = self._questions[self.tabs.currentIndex()]
            try:
                self._show(question(numbers.value) if numbers.value else numbers.status)
            except InputError as error:
                self._show(str(error))
        self.notes_button.setEnabled(bool(self.shown and self.shown.notes))
        for button in (self.copy_button, self.save_button):
            button.setVisible(isinstance(self.shown, Table))
            button.setEnabled(numbers.is_current)

    def _lay_out(self, controls: tuple[QWidget, ...]) -> None:
        row = QHBoxLayout()
        row.setContentsMargins(0, 0, 6, 0)
        row.addWidget(self.tabs)
        row.addStretch()
        for widget in (*controls, self.notes_button, self.copy_button, self.save_button):
            row.addWidget(widget)
        self._pages.addWidget(self.chart)
        self._pages.addWidget(self.table)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addLayout(row)
        column.addWidget(self._pages, 1)

    def _show(self, answer: Plot | Table | str) -> None:
        self.shown = None if isinstance(answer, str) else answer
        self._pages.setCurrentWidget(self.table if isinstance(answer, Table) else self.chart)
        if isinstance(answer, Table):
            self.table.show_table(answer)
        elif isinstance(answer, Plot):
            self.chart.show_plot(answer)
        else:
            self.chart.title.clear()
            self.chart.reset(answer)

    def _tell(self) -> None:
        if self.shown:
            prompts.inform(self, "Notes", "\n\n".join(self.shown.notes))

    def _copy(self) -> None:
        if isinstance(self.shown, Table):
            QGuiApplication.clipboard().setText(self.shown.clipboard_text(decimal_mark()))
            self._session.notified.emit("The table is on the clipboard.")

    def _save(self) -> None:
        if isinstance(table := self.shown, Table):
            self._saver.save(table.title.lower(), TABLE, lambda path, _: table.save(path))
