"""The page shown while the study is empty: examples, recent files, and a way to open others."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.preferences import Preferences
from swecore.io.inputs import EXAMPLE_PREFIX
from swecore.simulation.examples import EXAMPLES, Example

_COLUMNS = 3
_GAP, _MARGINS = 10, 40
_CARD_SIZE = QSize(320, 108)
_RECENT_SHOWN = 5
_SOURCE_ICONS = {"needle": "needle", "push": "waves", "liver": "radar"}


class Welcome(QScrollArea):
    """chosen: the path of an example or a recent file."""

    chosen = Signal(str)

    def __init__(self, preferences: Preferences, open_action: QAction) -> None:
        super().__init__(widgetResizable=True)
        self._preferences = preferences
        self.open_button = QPushButton(open_action.icon(), " Open acquisitions or a study…")
        self.open_button.clicked.connect(open_action.trigger)
        self.cards = {name: self._card(name, example) for name, example in EXAMPLES.items()}
        self._grid = QGridLayout()
        self._grid.setSpacing(_GAP)
        self._arrange(_COLUMNS)
        self._recent_heading = theme.label("Recent", "heading")
        self.recent = [self._recent_link(number) for number in range(_RECENT_SHOWN)]
        column = QVBoxLayout()
        column.addStretch(2)
        column.addLayout(_masthead(self.open_button))
        column.addSpacing(22)
        column.addWidget(theme.label("Or start with a simulated example", "heading"))
        column.addLayout(self._grid)
        column.addSpacing(14)
        for widget in (self._recent_heading, *self.recent):
            column.addWidget(widget)
        column.addStretch(3)
        page = QHBoxLayout(body := QWidget())
        page.addStretch()
        page.addLayout(column)
        page.addStretch()
        self.setWidget(body)
        preferences.recent_changed.connect(self._show_recent)
        self._show_recent()

    def resizeEvent(self, event: QResizeEvent) -> None:
        fitting = (self.width() - _MARGINS) // (_CARD_SIZE.width() + _GAP)
        self._arrange(min(max(fitting, 1), _COLUMNS))
        super().resizeEvent(event)

    def _arrange(self, columns: int) -> None:
        for number, card in enumerate(self.cards.values()):
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *divmod(number, columns))

    def _card(self, name: str, example: Example) -> QPushButton:
        card, icon = QPushButton(), QLabel()
        card.setProperty("role", "card")
        card.setAccessibleName(example.title)
        card.setFixedSize(_CARD_SIZE)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        card.clicked.connect(lambda: self.chosen.emit(EXAMPLE_PREFIX + name))
        symbol = _SOURCE_ICONS.get(name.partition("-")[0], "waves")
        icon.setPixmap(theme.icon(symbol, theme.ACCENT).pixmap(30))
        top = Qt.AlignmentFlag.AlignTop
        description = theme.label(example.description, "muted", wrap=True)
        description.setAlignment(top)
        layout = QGridLayout(card)
        layout.setContentsMargins(14, 12, 12, 6)
        layout.setHorizontalSpacing(12)
        layout.addWidget(icon, 0, 0, 2, 1, top)
        layout.addWidget(theme.label(example.title, "heading"), 0, 1)
        layout.addWidget(description, 1, 1)
        layout.setColumnStretch(1, 1)
        layout.setRowStretch(1, 1)
        return card

    def _recent_link(self, number: int) -> QPushButton:
        link = QPushButton()
        link.setProperty("role", "link")
        link.setCursor(Qt.CursorShape.PointingHandCursor)
        link.clicked.connect(lambda: self.chosen.emit(self._preferences.recent[number]))
        return link

    def _show_recent(self) -> None:
        paths = self._preferences.recent
        self._recent_heading.setVisible(bool(paths))
        for number, link in enumerate(self.recent):
            link.setVisible(number < len(paths))
        for link, path in zip(self.recent, map(Path, paths), strict=False):
            text = f"{path.name}    {path.parent}"
            width = (_COLUMNS - 1) * _CARD_SIZE.width()
            elided = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width)
            link.setText(elided.replace("&", "&&"))


def _masthead(button: QPushButton) -> QGridLayout:
    logo = QLabel()
    logo.setPixmap(theme.logo().pixmap(64))
    button.setDefault(True)
    button.setMinimumHeight(34)
    layout = QGridLayout()
    layout.setHorizontalSpacing(16)
    layout.addWidget(logo, 0, 0, 2, 1)
    layout.addWidget(theme.label("ShearScope", "title"), 0, 1)
    layout.addWidget(
        theme.label("Shear wave elastography, from echoes to stiffness", "muted"), 1, 1
    )
    layout.addWidget(button, 0, 2)
    hint = theme.label("or drop files on this window", "muted")
    layout.addWidget(hint, 1, 2, Qt.AlignmentFlag.AlignHCenter)
    layout.setColumnStretch(1, 1)
    return layout
