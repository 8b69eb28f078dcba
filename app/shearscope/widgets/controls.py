"""Small controls that several panels use."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QLocale, QSize, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from swecore.support.units import si_per


class ProgressBar(QProgressBar):
    def setValue(self, value: int) -> None:
        """Qt's own paints the whole window at once, even halfway through a change of study."""
        self.setUpdatesEnabled(False)
        super().setValue(value)
        self.setUpdatesEnabled(True)


def tool_button(icon: str, tip: str, slot: Callable[[], object] | None = None) -> QToolButton:
    button = QToolButton()
    button.setIcon(theme.icon(icon))
    button.setIconSize(QSize(16, 16))
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    if slot:
        button.clicked.connect(lambda: slot())
    return button


def decimal_mark() -> str:
    """The user's own. A spreadsheet that expects a comma reads 12.345 as 12345."""
    return "," if QLocale().decimalPoint() == "," else "."


def typed_number(text: str) -> float:
    """The number meant by a user of this locale. Raises `ValueError` if that is in doubt.

    A point is taken for decimals everywhere, except where it could as well group thousands.
    """
    text = text.strip().replace("−", "-")
    if decimal_mark() == "," and re.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}", text):
        raise ValueError(text)
    return float(text.replace(decimal_mark(), "."))


class Choice(QComboBox):
    """Fits any width, and ignores the wheel, so that scrolling a panel changes no setting."""

    def __init__(self, texts: Iterable[str] = (), tip: str = "") -> None:
        super().__init__()
        self.offer({text: text for text in texts})
        self.setToolTip(tip)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setItemDelegate(QStyledItemDelegate(self))  # Qt's own ignores the style sheet.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def fill(self, items: Iterable[tuple[Any, str]], value: object = None) -> None:
        """List these (value, text) items, and show `value`, or the placeholder if it is not one."""
        items = list(items)
        if items != [(self.itemData(row), self.itemText(row)) for row in range(self.count())]:
            self.clear()
            for data, text in items:
                self.addItem(text, data)
        self.show_value(value)

    def offer(self, texts: Mapping[Any, str], *wanted: object) -> None:
        """List these texts by value, and show the first wanted value among them, or the top one."""
        self.fill(texts.items(), next((each for each in (*wanted, *texts) if each in texts), None))

    def show_value(self, value: object) -> None:
        values = [self.itemData(index) for index in range(self.count())]
        self.setCurrentIndex(values.index(value) if value in values else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberField(QLineEdit):
    """A number typed in a display unit and reported in SI.

    entered: the value, or None for an emptied field.
    refused: why the text is not acceptable. The field returns to its last value.
    """

    entered = Signal(object)
    refused = Signal(str)

    def __init__(self, unit: str = "", low: float | None = None, high: float | None = None) -> None:
        super().__init__()
        self._low, self._high = low, high
        self._value: float | None = None
        self._suffix = theme.label(role="muted")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 6, 0)
        layout.addWidget(self._suffix, 0, Qt.AlignmentFlag.AlignRight)
        self.set_unit(unit)
        self.editingFinished.connect(self._finish)

    def set_unit(self, unit: str, scale: float | None = None) -> None:
        self._unit, self._scale = unit, scale or si_per(unit)
        self._suffix.setText(unit)
        self.setTextMargins(0, 0, self.fontMetrics().horizontalAdvance(unit), 0)

    def in_unit(self, value: float) -> str:
        return f"{value / self._scale:z.6g}".replace(".", decimal_mark())

    def show_value(self, value: float | None) -> None:
        """Text that is being typed stays, unless the value itself has changed."""
        if value != self._value or not self.isModified():
            self._value = value
            self.setText("" if value is None else self.in_unit(value))

    def range_in_words(self) -> str:
        if self._low is None or self._high is None:
            return ""
        return f"from {self.in_unit(self._low)} to {self.in_unit(self._high)} {self._unit}".strip()

    def _finish(self) -> None:
        if not self.isModified():
            return
        text = self.text().strip()
        self.setModified(False)
        self.show_value(self._value)
        try:
            value = self._parsed(text) if text else None
        except ValueError:
            wanted = f"a number {self.range_in_words()}".strip()
            mark, other = ("comma", ".") if decimal_mark() == "," else ("point", ",")
            hint = f", with a {mark} for decimals and no other mark" if other in text else ""
            self.refused.emit(f"“{text}” cannot be used. Type {wanted}{hint}.")
        else:
            self.entered.emit(value)

    def _parsed(self, text: str) -> float:
        # Rounded, so that a typed bound or default equals the declared one.
        value = float(f"{typed_number(text) * self._scale:.12g}")
        low = -math.inf if self._low is None else self._low
        high = math.inf if self._high is None else self._high
        if not (math.isfinite(value) and low <= value <= high):
            raise ValueError(text)
        return value


class Fold(QWidget):
    """A heading that shows or hides its `body`."""

    def __init__(self, title: str, body: QWidget, role: str = "fold") -> None:
        super().__init__()
        self.button, self.body = QPushButton(title), body
        self.button.setProperty("role", role)
        self.button.setCheckable(True)
        self.button.toggled.connect(self._show_body)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.button)
        layout.addWidget(body)
        self._show_body(False)

    def _show_body(self, is_open: bool) -> None:
        self.body.setVisible(is_open)
        self.button.setIcon(theme.icon("chevron-down" if is_open else "chevron-right", theme.MUTED))
