"""A small spreadsheet of text, for typing or pasting a column."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from shearscope import theme

# By (row, column), the new text.
Cells = dict[tuple[int, int], str]

_ROW_HEIGHT, _COLUMN_WIDTH = 20, 78


class Sheet(QTableWidget):
    """Its first column names the rows. It keeps nothing: answer `edited` with `show_rows`."""

    edited = Signal(object)
    refused = Signal(str)

    def __init__(self, *headings: str) -> None:
        super().__init__(0, len(headings))
        self.setHorizontalHeaderLabels(list(headings))
        self.setAlternatingRowColors(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setDefaultSectionSize(_COLUMN_WIDTH)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setEditTriggers(self.editTriggers() | self.EditTrigger.SelectedClicked)
        self.itemChanged.connect(
            lambda cell: self.edited.emit({(cell.row(), cell.column()): cell.text()})
        )

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            for row, texts in enumerate(rows):
                for column, text in enumerate(texts):
                    cell = self.item(row, column) or self._new_cell(row, column)
                    if cell.text() != text:
                        cell.setText(text)
                        cell.setToolTip("" if column else theme.literal(text))

    def event(self, event: QEvent) -> bool:
        """Here Delete and letters are for the cells, and not the window's shortcuts."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_typing = (
                event.text().isprintable()
                and event.text()
                and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
            )
            if is_typing or event.matches(QKeySequence.StandardKey.Delete):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.matches(QKeySequence.StandardKey.Delete):
            self.edited.emit(dict.fromkeys(self._selected(), ""))
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes down a row, as in a spreadsheet."""
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            row = min(self.currentRow() + 1, self.rowCount() - 1)
            self.setCurrentCell(row, self.currentColumn())

    def paste(self) -> None:
        """From the first selected cell on. One value fills every selected cell."""
        lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
        if not lines:
            return
        selected = self._selected() or [(0, max(self.columnCount() - len(lines[0]), 1))]
        top, left = min(selected)
        cells = {
            (top + row, left + column): text
            for row, line in enumerate(lines)
            for column, text in enumerate(line)
        }
        if all(row < self.rowCount() and column < self.columnCount() for row, column in cells):
            self.edited.emit(dict.fromkeys(selected, lines[0][0]) if len(cells) == 1 else cells)
        else:
            size = f"{len(lines)} rows of {max(map(len, lines))}"
            self.refused.emit(f"The clipboard's {size} do not fit from the selected cell on.")

    def _selected(self) -> list[tuple[int, int]]:
        return [(each.row(), each.column()) for each in self.selectedIndexes() if each.column()]

    def _new_cell(self, row: int, column: int) -> QTableWidgetItem:
        cell = QTableWidgetItem()
        if not column:
            cell.setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.setItem(row, column, cell)
        return cell
