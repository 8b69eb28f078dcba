"""Show one of swecore's tables, read-only."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from shearscope import theme
from swecore.export.table import Cell, Column, Table, split_unit
from swecore.export.tables import COUNTED
from swecore.study.summary import Verdict

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Align = Qt.AlignmentFlag

_VERDICT_COLORS: dict[str, str] = {
    Verdict.RELIABLE: theme.GOOD,
    Verdict.UNRELIABLE: theme.ERROR,
    Verdict.TOO_FEW: theme.MUTED,
}
_ROOT = QModelIndex()
_ROW_HEIGHT, _WIDEST_COLUMN, _ROWS_TO_SIZE_BY = 20, 260, 30


class DataTable(QTableView):
    """`table` is the one on show, with its detail columns too."""

    def __init__(self) -> None:
        super().__init__()
        self.table: Table | None = None
        self._model = _Model(self)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView::item { padding: 0 3px; }")
        self.setWordWrap(False)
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


class _Model(QAbstractTableModel):
    """Rows that a summary leaves out are tinted."""

    _table = Table("", (), ())
    _statuses: Sequence[Cell] = ()

    def replace(self, table: Table) -> None:
        self.beginResetModel()
        self._table = table
        self._statuses = table["Status"] if Column("Status") in table.columns else ()
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._table.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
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
                return QColor(_VERDICT_COLORS[text])
            case Role.ForegroundRole if self._statuses and self._statuses[index.row()] != COUNTED:
                return QColor(theme.WARNING)
        return None

    def _alignment(self, section: int) -> Align:
        is_text = self._table.columns[section].decimals is None
        return Align.AlignVCenter | (Align.AlignLeft if is_text else Align.AlignRight)
