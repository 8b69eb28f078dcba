"""The table of classes, and the confusion matrix."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from shearscope import theme
from shearscope.widgets.controls import NumberField
from shearscope.widgets.items import LEFT, RIGHT
from swecore.analysis.agreement import Confusion
from swecore.analysis.thresholds import Thresholds, TissueClass
from swecore.maps import Quantity
from swecore.support.arrays import FloatArray
from swecore.support.units import MM, si_per

COLOR, NAME, FIRST_CUT = range(3)
NO_VALUE = "–"

_ROW_HEIGHT = 22
_ROWS_IN_VIEW = 4


def swatch(color: str) -> QIcon:
    pixmap = QPixmap(12, 12)
    pixmap.fill(QColor(color))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class _Table(QTableWidget):
    """As high as its rows, up to a few; more of them scroll."""

    def __init__(self) -> None:
        super().__init__()
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.setShowGrid(False)
        self.setWordWrap(False)

    def lay_out(self, rows: int, titles: Sequence[str], widths: Sequence[int | None]) -> None:
        """Fill the table with empty, read-only cells. The column with no width takes the rest."""
        self.clear()
        self.setRowCount(rows)
        self.setColumnCount(len(titles))
        self.setHorizontalHeaderLabels(titles)
        header = self.horizontalHeader()
        for column, width in enumerate(widths):
            mode = QHeaderView.ResizeMode.Fixed if width else QHeaderView.ResizeMode.Stretch
            header.setSectionResizeMode(column, mode)
            if width:
                header.resizeSection(column, width)
            else:
                self.title(column).setTextAlignment(LEFT)
            for row in range(rows):
                item = QTableWidgetItem()
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                self.setItem(row, column, item)
        self.setFixedHeight(header.sizeHint().height() + _ROW_HEIGHT * min(rows, _ROWS_IN_VIEW) + 2)

    def cell(self, row: int, column: int) -> QTableWidgetItem:
        item = self.item(row, column)
        assert item is not None
        return item

    def title(self, column: int) -> QTableWidgetItem:
        item = self.horizontalHeaderItem(column)
        assert item is not None
        return item


class ClassTable(_Table):
    """Each class's colour, name, lower thresholds and area. Signals give the class's index.

    cut_typed: the cut's index instead, its quantity and its SI value.
    refused: why what was typed is not a threshold.
    """

    color_clicked = Signal(int)
    renamed = Signal(int, str)
    cut_typed = Signal(int, str, float)
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[tuple[int, int], NumberField] = {}
        self._layout: object = None
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.cellClicked.connect(self._clicked)
        self.itemChanged.connect(lambda item: self.renamed.emit(item.row(), item.text().strip()))

    def show_classes(self, thresholds: Thresholds, areas_m2: FloatArray | None, unit: str) -> None:
        quantities = [cuts.quantity for cuts in thresholds.cuts]
        with QSignalBlocker(self):
            if self._layout != (layout := (len(thresholds.classes), quantities, unit)):
                self._layout = layout
                self._rebuild(*layout)
            for row, each in enumerate(thresholds.classes):
                self._show_class(row, each)
                area = NO_VALUE if areas_m2 is None else f"{areas_m2[row] / MM**2:.1f}"
                self.cell(row, self.columnCount() - 1).setText(area)
        for (index, axis), box in self.boxes.items():
            box.show_value(_shown(thresholds.cuts[axis].values[index]))

    def _rebuild(self, count: int, quantities: Sequence[Quantity], unit: str) -> None:
        titles = ["", "Class", *(f"≥ {quantity.unit}" for quantity in quantities), unit]
        self.lay_out(count, titles, [24, None, *[50] * len(quantities), 52])
        self.title(len(titles) - 1).setToolTip("The area of each class")
        self.title(len(titles) - 1).setTextAlignment(RIGHT)
        self.boxes = {}
        for row in range(count):
            name = self.cell(row, NAME)
            name.setFlags(name.flags() | Qt.ItemFlag.ItemIsEditable)
            self.cell(row, COLOR).setToolTip("Click to change the colour")
            self.cell(row, len(titles) - 1).setTextAlignment(RIGHT)
        for axis, quantity in enumerate(quantities):
            for index in range(count - 1):
                box = self.boxes[index, axis] = NumberField()
                box.set_unit("", si_per(quantity.unit))
                box.setAlignment(RIGHT)
                box.setToolTip(f"{quantity.label} at which this class begins ({quantity.unit})")
                box.entered.connect(partial(self._typed, index, quantity))
                box.refused.connect(self.refused)
                self.setCellWidget(index + 1, FIRST_CUT + axis, box)

    def _show_class(self, row: int, tissue: TissueClass) -> None:
        color, name = self.cell(row, COLOR), self.cell(row, NAME)
        if color.data(Qt.ItemDataRole.UserRole) != tissue.color:
            color.setData(Qt.ItemDataRole.UserRole, tissue.color)
            color.setIcon(swatch(tissue.color))
        name.setText(tissue.name)
        name.setToolTip(theme.literal(f"{tissue.name}\nDouble-click to rename"))

    def _clicked(self, row: int, column: int) -> None:
        if column == COLOR:
            self.color_clicked.emit(row)

    def _typed(self, index: int, quantity: Quantity, value: float | None) -> None:
        if value is not None:
            self.cut_typed.emit(index, quantity.value, value)


def _shown(value: float) -> float:
    """A learned or converted threshold has more digits than its box has room for."""
    return float(f"{value:.4g}")


class ConfusionTable(_Table):
    """A row for each known class: the percentage of it that was given each column's class."""

    def __init__(self) -> None:
        super().__init__()
        self._classes: Sequence[TissueClass] = ()
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_confusion(self, confusion: Confusion, classes: Sequence[TissueClass]) -> None:
        if classes != self._classes:
            self._classes = classes
            self._rebuild(classes)
        for (known, given), share in np.ndenumerate(confusion.shares):
            item = self.cell(known, given + 1)
            item.setText(NO_VALUE if np.isnan(share) else f"{100 * share:.1f}")
            tint = QColor(theme.ACCENT if known == given else theme.WARNING)
            tint.setAlphaF(0.45 * float(np.sqrt(np.nan_to_num(share))))
            item.setBackground(tint)

    def _rebuild(self, classes: Sequence[TissueClass]) -> None:
        count = len(classes)
        name_width = None if count <= _ROWS_IN_VIEW else 130  # Many columns scroll sideways.
        self.lay_out(count, ["% of this, classed as", *[""] * count], [name_width, *[46] * count])
        for index, each in enumerate(classes):
            self.title(index + 1).setIcon(swatch(each.color))
            self.title(index + 1).setToolTip(theme.literal(f"Classed as {each.name}"))
            self.cell(index, 0).setIcon(swatch(each.color))
            self.cell(index, 0).setText(each.name)
            self.cell(index, 0).setToolTip(theme.literal(f"Known to be {each.name}"))
            for row in range(count):
                self.cell(row, index + 1).setTextAlignment(Qt.AlignmentFlag.AlignCenter)
