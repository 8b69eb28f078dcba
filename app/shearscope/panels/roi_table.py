"""The table of ROI statistics."""

from itertools import groupby

from PySide6.QtCore import QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from shearscope import theme
from shearscope.panels.roi_model import RoiModel
from shearscope.session import Session
from shearscope.widgets.data_table import HintedTable
from shearscope.widgets.items import LEFT, RIGHT, Index

_NAME_WIDTH, _NUMBER_WIDTH, _ROW_HEIGHT, _LINE_HEIGHT = 110, 59, 22, 17
_SWATCH_ROOM, _HEADING_ROOM = 24, 18
_HINT = "No ROIs yet. Choose a shape in the toolbar, then click or drag in any view."


class RoiTable(HintedTable):
    """Its selection and the views' are one."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rois = RoiModel(session)
        self.setHorizontalHeader(_Header(self.rois))
        self.setModel(self.rois)
        self.setItemDelegate(_Cell(self.rois))
        self.setShowGrid(False)
        self.set_hint(_HINT)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setDefaultSectionSize(_NUMBER_WIDTH)
        self.selectionModel().selectionChanged.connect(self._row_chosen)
        self.rois.modelReset.connect(self._show_selection)
        self.rois.modelReset.connect(self._fit_headings)
        self.rois.dataChanged.connect(self._fit_names)
        session.selection_changed.connect(self._show_selection)
        self._show_selection()
        self._fit_headings()

    def _fit_headings(self) -> None:
        """A quantity's columns are together at least as wide as its name."""
        columns = list(enumerate(self.rois.columns))[1:]
        for group, members in groupby(columns, lambda each: each[1].group):
            numbers = [number for number, _ in members]
            needed = self.fontMetrics().horizontalAdvance(group) + _HEADING_ROOM
            for number in numbers:
                self.setColumnWidth(number, max(_NUMBER_WIDTH, needed // len(numbers)))

    def _fit_names(self) -> None:
        widths = (self.fontMetrics().horizontalAdvance(roi.name) for roi in self._session.rois)
        self.setColumnWidth(0, max(_NAME_WIDTH, max(widths, default=0) + _SWATCH_ROOM + 6))

    def _row_chosen(self) -> None:
        if rows := self.selectionModel().selectedRows():
            self._session.select(self.rois.roi_at(rows[0].row()).id)

    def _show_selection(self) -> None:
        self._fit_names()
        ids = [self.rois.roi_at(row).id for row in range(self.rois.rowCount())]
        if self._session.selected_id in ids:
            self.selectRow(ids.index(self._session.selected_id))
        else:
            self.clearSelection()
            self.setCurrentIndex(QModelIndex())


class _Cell(QStyledItemDelegate):
    """Paints directly: the usual delegate asks Python seven questions for every cell of a drag."""

    def __init__(self, model: RoiModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column, box = index.row(), index.column(), option.rect
        text = self._model.data(index)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(theme.SELECTION))
        painter.setPen(self._model.color_of(row, column))
        if column:
            painter.drawText(box.adjusted(0, 0, -6, 0), RIGHT, text)
            return
        swatch = QRect(box.left() + 8, box.center().y() - 4, 10, 10)
        painter.fillRect(swatch, QColor(self._model.roi_at(row).color))
        box = box.adjusted(_SWATCH_ROOM, 0, 0, 0)
        painter.drawText(box, LEFT, text)


class _Header(QHeaderView):
    """Two lines: each quantity with its unit, over its statistics."""

    def __init__(self, model: RoiModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), 2 * _LINE_HEIGHT + 5)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setPen(QColor(theme.BORDER))
            painter.drawLine(0, self.height() - 1, self.width(), self.height() - 1)
            columns = enumerate(self._model.columns)
            for group, members in groupby(columns, lambda each: each[1].group):
                self._paint_group(painter, group, [number for number, _ in members])

    def _paint_group(self, painter: QPainter, group: str, sections: list[int]) -> None:
        span = QRect()
        for section in sections:
            left, width = self.sectionViewportPosition(section), self.sectionSize(section)
            span |= QRect(left, 2, width, _LINE_HEIGHT)
            below = QRect(left + 8, 2 + _LINE_HEIGHT, width - 14, _LINE_HEIGHT)
            painter.setPen(QColor(theme.MUTED))
            flags = (RIGHT if section else LEFT) | Qt.TextFlag.TextDontClip
            painter.drawText(below, flags, self._model.columns[section].title)
        if len(sections) > 1:
            painter.setPen(QColor(theme.BORDER))
            painter.drawLine(span.left() + 4, 4, span.left() + 4, self.height() - 4)
            painter.setPen(QColor(theme.TEXT))
            seen = (span & self.rect()).adjusted(8, 0, 0, 0)
            is_whole = painter.fontMetrics().horizontalAdvance(group) <= seen.width()
            painter.drawText(seen if is_whole else span, Qt.AlignmentFlag.AlignCenter, group)
        elif sections == [0]:
            painter.setPen(QColor(theme.WARNING))
            painter.drawText(span.adjusted(8, 0, 0, 0), LEFT, group)
        else:
            painter.drawText(span.adjusted(0, 0, -6, 0), RIGHT, group)
