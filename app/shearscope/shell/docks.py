"""Docks: tabbed homes for panels, which fold away and let a panel out into its own window."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QScrollArea, QTabWidget, QVBoxLayout, QWidget

from shearscope.commands import make_action
from shearscope.session import Session
from shearscope.shell.layout import Place, Room
from shearscope.widgets.controls import tool_button
from swecore.study.exam import Job

_FOLD_ICONS = {Place.LIST: "chevron-up", Place.SIDE: "chevron-left", Place.BOTTOM: "chevron-down"}
_DETACHED_WIDE, _DETACHED_COLUMN = QSize(1200, 660), QSize(420, 660)


@dataclass(frozen=True)
class Panel:
    """A panel's declaration.

    make: takes the session, and then the editor if `edits`. It is called on first showing.
    jobs: those that give it a tab from the start. In any other, the View menu opens it.
    room: how much its dock grows for it, as plots need.
    in_toolbar: whether it has a button there.
    applies: for a panel whose tab comes and goes with the acquisition on screen.
    """

    title: str
    make: Callable[..., QWidget]
    place: Place
    jobs: tuple[Job, ...] = ()
    icon: str = ""
    keys: str = ""
    tip: str = ""
    edits: bool = False
    room: Room = Room.USUAL
    in_toolbar: bool = False
    applies: Callable[[Session], bool] | None = None


class Page(QScrollArea):
    """A panel's tab. It scrolls, so that no panel can make the window outgrow a screen.

    action: checked while the panel is in view.
    """

    def __init__(self, panel: Panel, make: Callable[[], QWidget]) -> None:
        super().__init__(widgetResizable=True)
        self.panel, self._make = panel, make
        self._content: QWidget | None = None
        self.detached: QDialog | None = None
        self.action: QAction = make_action(self, panel.title, panel.icon, panel.keys, panel.tip)
        self.action.setCheckable(True)

    @property
    def content(self) -> QWidget:
        if self._content is None:
            self._content = self._make()
            self.setWidget(self._content)
        return self._content

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()


class Dock(QTabWidget):
    """changed: a different panel is in view."""

    changed = Signal()

    def __init__(self, place: Place, pages: list[Page]) -> None:
        super().__init__()
        self.place, self.pages = place, pages
        self.is_folded = self._gives_way = False
        self.setElideMode(Qt.TextElideMode.ElideNone)
        self.setMinimumSize(200, 90)
        self.detach_button = tool_button("open-in-new", "Open in a window of its own", self._detach)
        self.fold_button = tool_button(_FOLD_ICONS[place], "Fold away", partial(self.unfold, False))
        corner = QHBoxLayout(buttons := QWidget())
        corner.setContentsMargins(0, 0, 2, 2)
        corner.setSpacing(0)
        corner.addWidget(self.detach_button)
        corner.addWidget(self.fold_button)
        self.setCornerWidget(buttons)
        for page in pages:
            self.setTabToolTip(self.addTab(page, page.panel.title), page.action.toolTip())
            page.action.triggered.connect(lambda on, page=page: self._toggle(page, on))
        self.currentChanged.connect(self._refresh)

    @property
    def tabs(self) -> list[Page]:
        return [page for index, page in enumerate(self.pages) if self.isTabVisible(index)]

    @property
    def current(self) -> Page | None:
        return next((page for page in self.tabs if page is self.currentWidget()), None)

    @property
    def room(self) -> Room:
        """What the panel in view asks for."""
        return self.current.panel.room if self.current and not self.is_folded else Room.USUAL

    def arrange(self, tabs: list[Page], current: Page | None, *, is_folded: bool) -> None:
        self.is_folded = is_folded
        for index, page in enumerate(self.pages):
            if page.detached:
                page.detached.close()
            self.setTabVisible(index, page in tabs)
        if first := current or next(iter(tabs), None):
            self.setCurrentWidget(first)
        self._refresh()

    def open(self, page: Page) -> None:
        if page.detached:
            page.detached.raise_()
            return
        self.is_folded = self._gives_way = False
        self.setTabVisible(self.indexOf(page), True)
        self.setCurrentWidget(page)
        self._refresh()

    def offer(self, page: Page, is_offered: bool) -> None:
        """Give a panel a tab without bringing it into view, or take the tab away."""
        if page.detached or is_offered == (page in self.tabs):
            return
        if is_offered:
            self.is_folded |= not self.tabs
            self.setTabVisible(self.indexOf(page), True)
            self._refresh()
        else:
            self._remove_tab(page)

    def unfold(self, is_wanted: bool) -> None:
        self.is_folded, self._gives_way = not is_wanted, False
        if is_wanted and not self.tabs:
            self.open(self.pages[0])
        self._refresh()

    def give_way(self, is_needed: bool) -> None:
        """Leave the room to a neighbour, until it is done or the user asks for this dock."""
        self._gives_way = is_needed
        self._refresh()

    def _toggle(self, page: Page, is_wanted: bool) -> None:
        if is_wanted:
            self.open(page)
            return
        if page.detached:
            page.detached.close()
        self._remove_tab(page)

    def _remove_tab(self, page: Page) -> None:
        if page is self.current and (others := [each for each in self.tabs if each is not page]):
            self.setCurrentWidget(others[0])
        self.setTabVisible(self.indexOf(page), False)
        self._refresh()

    def _detach(self) -> None:
        if (page := self.current) is None:
            return
        content, window = page.content, QDialog(self.window())
        window.setWindowTitle(page.panel.title)
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        is_wide = self.place is Place.BOTTOM or page.panel.room is not Room.USUAL
        window.resize(_DETACHED_WIDE if is_wide else _DETACHED_COLUMN)
        page.takeWidget()
        QVBoxLayout(window).addWidget(content)
        content.show()
        page.detached = window
        window.finished.connect(lambda: self._attach(page))
        self._remove_tab(page)
        window.show()

    def _attach(self, page: Page) -> None:
        page.detached = None
        page.setWidget(page.content)
        self.setTabVisible(self.indexOf(page), True)
        self._refresh()

    def _refresh(self) -> None:
        shown = None if self.is_folded or self._gives_way else self.current
        self.setVisible(shown is not None)
        for page in self.pages:
            page.action.setChecked(page is shown or page.detached is not None)
        self.changed.emit()
