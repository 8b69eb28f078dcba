"""Show one of swecore's tables, read-only."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QTableView

from shearscope import theme
from shearscope.widgets.items import LEFT, RIGHT, ROOT, Index, Role
from swecore.export.cells import COUNTED
from swecore.export.table import Cell, Column, Table, split_unit
from swecore.study.summary import AGREE, DISAGREE, TOO_FEW_REPEATS, Verdict

_VERDICT_COLORS: dict[str, str] = {
    Verdict.RELIABLE: theme.GOOD,
    Verdict.UNRELIABLE: theme.ERROR,
    Verdict.TOO_FEW: theme.MUTED,
    AGREE: theme.GOOD,
    DISAGREE: theme.ERROR,
    TOO_FEW_REPEATS: theme.MUTED,
}
_ROW_HEIGHT, _WIDEST_COLUMN, _ROWS_TO_SIZE_BY = 20, 260, 30


class HintedTable(QTableView):
    """While it has no rows, it says why."""

    hint = ""

    def set_hint(self, text: str) -> None:
        self.hint = text
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.MUTED))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, self.hint)


class DataTable(HintedTable):
    """`table` is the one on show, with its detail columns too."""

    def __init__(self) -> None:
        super().__init__()
        self.table: Table | None = None
        self._model = _Model(self)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView::item { padding: 0 3px; }")
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setAlternatingRowColors(True)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setMaximumSectionSize(_WIDEST_COLUMN)
        self.horizontalHeader().setResizeContentsPrecision(_ROWS_TO_SIZE_BY)

    def show_table(self, table: Table | None) -> None:
        self.table = table
        self._model.replace(table.brief() if table and table.rows else Table("", (), ()))
        self.resizeColumnsToContents()
        self._wrap_long_cells()

    def _wrap_long_cells(self) -> None:
        """Only their rows are measured, since a study's table may have thousands."""
        model, metrics = self._model, self.fontMetrics()
        columns = [c for c in range(model.columnCount()) if self.columnWidth(c) >= _WIDEST_COLUMN]
        for row in range(model.rowCount() if columns else 0):
            widths = (metrics.horizontalAdvance(model.index(row, c).data()) for c in columns)
            if max(widths) > _WIDEST_COLUMN - _ROW_HEIGHT:
                self.resizeRowToContents(row)


class _Model(QAbstractTableModel):
    """Rows that a summary leaves out are tinted."""

    _table = Table("", (), ())
    _statuses: Sequence[Cell] = ()

    def replace(self, table: Table) -> None:
        self.beginResetModel()
        self._table = table
        self._statuses = table["Status"] if Column("Status") in table.columns else ()
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= self.columnCount():
            return None
        if role == Role.DisplayRole:
            return "\n".join(split_unit(self._table.columns[section].name))
        return self._alignment(section) if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = self._table.columns[index.column()]
        text = column.show(self._table.rows[index.row()][index.column()])
        match role:
            case Role.DisplayRole:
                return text
            case Role.ToolTipRole if column.decimals is None:
                return theme.literal(text)
            case Role.TextAlignmentRole:
                return self._alignment(index.column())
            case Role.ForegroundRole if column.name == "Verdict":
                return QColor(_VERDICT_COLORS.get(text, theme.WARNING))
            case Role.ForegroundRole if self._statuses and self._statuses[index.row()] != COUNTED:
                return QColor(theme.WARNING)
        return None

    def _alignment(self, section: int) -> Qt.AlignmentFlag:
        return LEFT if self._table.columns[section].decimals is None else RIGHT
