"""The arrangement of the docks around the pictures, which each job remembers for itself."""

from functools import partial
from typing import TypeVar

from pydantic import ValidationError
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from shearscope.commands import Commands
from shearscope.editing.editor import Editor
from shearscope.inspector.window import Inspector
from shearscope.panels.acquisitions import AcquisitionPanel
from shearscope.panels.banner import Banner
from shearscope.preferences import Preferences
from shearscope.session import Session
from shearscope.shell.catalogue import PANELS
from shearscope.shell.docks import Dock, Page, Panel
from shearscope.shell.layout import Layout, Place, Room
from shearscope.views.triptych import CLASSES, Triptych
from swecore.study.exam import Job

Content = TypeVar("Content", bound=QWidget)

# At 1366 pixels, this column leaves each of three pictures more than 300.
_COLUMN_WIDTH = 334
# Shares of the workspace's height, until the user drags a size.
_SHARES = {"list": 0.36, Room.USUAL: 0.26, Room.MEDIUM: 0.4, Room.TALL: 0.52}
# In pixels. On a large screen a panel needs no more, and the pictures get the rest.
_TALLEST = 400
# Of the width beyond 1366 pixels, the share by which the column widens for a tall panel.
_SPARE_SHARE, _USUAL_WIDTH = 0.45, 1366
# In pixels. A lower column cannot hold both the list and a tall panel.
_ROOMY_COLUMN = 850
# In pixels. A short list leaves the rest of its share to the side panel.
_LIST_HEAD, _LIST_ROW, _LEAST_ROWS = 70, 36, 2


class Workspace(QWidget):
    """pages: every panel's, by title."""

    def __init__(
        self, session: Session, editor: Editor, commands: Commands, preferences: Preferences
    ) -> None:
        super().__init__()
        self._session, self._editor, self._commands = session, editor, commands
        self._preferences, self._job = preferences, session.study.job
        self._sizes: dict[str, int] = {}
        self._is_column_taken = False
        self.banner, self.views = Banner(session, editor, commands), Triptych(session, editor)
        listing = Panel("Acquisitions", partial(AcquisitionPanel, commands=commands), Place.LIST)
        self.pages = {p.title: Page(p, partial(self._make, p)) for p in (listing, *PANELS)}
        self.docks = {
            place: Dock(place, [page for page in self.pages.values() if page.panel.place is place])
            for place in Place
        }
        self._lay_out()
        for dock in self.docks.values():
            dock.changed.connect(self._resize_docks)
        for place, action in commands.docks.items():
            action.triggered.connect(self.docks[Place(place)].unfold)
        session.study_changed.connect(self._follow_job)
        session.study_changed.connect(self._resize_docks)
        self._has_shown_plane = False
        session.scene_changed.connect(self._inspect_first_plane)
        session.scene_changed.connect(self._offer_tabs)
        self._arrange(self._remembered())

    @property
    def toolbar_actions(self) -> list[QAction]:
        return [page.action for page in self.pages.values() if page.panel.in_toolbar]

    def panel(self, kind: type[Content]) -> Content:
        """The panel of this class, which is made if it has not been shown yet."""
        content = self._page_of(kind).content
        assert isinstance(content, kind)
        return content

    def open(self, kind: type[Content]) -> Content:
        """Bring a panel into view."""
        page = self._page_of(kind)
        self.docks[page.panel.place].open(page)
        return self.panel(kind)

    def reset_layout(self) -> None:
        self._arrange(_default_layout(self._job))

    def keep_layout(self) -> None:
        docks = self.docks.values()
        layout = Layout(
            tabs=tuple(
                title
                for title, page in self.pages.items()
                if page.detached or page in self.docks[page.panel.place].tabs
            ),
            current=tuple(dock.current.panel.title for dock in docks if dock.current),
            folded_docks=tuple(dock.place for dock in docks if dock.is_folded),
            folded_views=self.views.folded,
            sizes=self._sizes,
        )
        self._preferences.keep_layout(self._job, layout.model_dump_json().encode())

    def showEvent(self, event: QShowEvent) -> None:
        self.views.setFocus()  # A text field would otherwise swallow the tools' keys.
        self._resize_docks()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_docks()

    def _make(self, panel: Panel) -> QWidget:
        return panel.make(self._session, *[self._editor] * panel.edits)

    def _page_of(self, kind: type) -> Page:
        pages = self.pages.values()
        return next(p for p in pages if getattr(p.panel.make, "func", p.panel.make) is kind)

    def _lay_out(self) -> None:
        above = QVBoxLayout(pictures := QWidget())
        above.setContentsMargins(0, 0, 0, 0)
        above.setSpacing(4)
        above.addWidget(self.banner)
        above.addWidget(self.views, 1)
        down, docks = Qt.Orientation.Vertical, self.docks
        self._column = self._split(down, docks[Place.LIST], docks[Place.SIDE])
        self._middle = self._split(down, pictures, docks[Place.BOTTOM])
        self._whole = self._split(Qt.Orientation.Horizontal, self._column, self._middle)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 4, 2)
        layout.addWidget(self._whole)

    def _split(self, direction: Qt.Orientation, first: QWidget, second: QWidget) -> QSplitter:
        splitter = QSplitter(direction, childrenCollapsible=False)
        splitter.addWidget(first)
        splitter.addWidget(second)
        splitter.splitterMoved.connect(lambda: self._keep_size(splitter))
        return splitter

    def _splits(self) -> dict[QSplitter, tuple[str, int]]:
        """For each splitter, the name of its size, and which of its two parts has that size."""
        is_wide = self.docks[Place.SIDE].room is Room.TALL
        return {
            self._whole: ("wide column" if is_wide else "column", 0),
            self._column: ("list", 0),
            self._middle: (self.docks[Place.BOTTOM].room, 1),
        }

    def _keep_size(self, splitter: QSplitter) -> None:
        name, part = self._splits()[splitter]
        self._sizes[name] = splitter.sizes()[part]

    def _resize_docks(self) -> None:
        docks, room = self.docks, self._whole.size()
        is_taken = docks[Place.SIDE].room is Room.TALL and room.height() < _ROOMY_COLUMN
        if is_taken != self._is_column_taken:
            self._is_column_taken = is_taken
            docks[Place.LIST].give_way(is_taken)
        self._column.setHidden(docks[Place.LIST].isHidden() and docks[Place.SIDE].isHidden())
        for place, action in self._commands.docks.items():
            action.setChecked(not docks[Place(place)].isHidden())
        usual = {
            name: min(round(share * room.height()), _TALLEST) for name, share in _SHARES.items()
        }
        rows = max(len(self._session.study.entries), _LEAST_ROWS)
        usual["list"] = min(usual["list"], _LIST_HEAD + rows * _LIST_ROW)
        wide = _COLUMN_WIDTH + round(_SPARE_SHARE * max(room.width() - _USUAL_WIDTH, 0))
        sizes = usual | {"column": _COLUMN_WIDTH, "wide column": wide} | self._sizes
        for splitter, (name, part) in self._splits().items():
            length = room.width() if splitter is self._whole else room.height()
            rest = max(length - splitter.handleWidth() - sizes[name], 1)
            splitter.setSizes([rest, sizes[name]] if part else [sizes[name], rest])

    def _inspect_first_plane(self) -> None:
        """A single plane's result is its speeds, which are in the inspector, and not its map."""
        scene = self._session.scene
        if scene and scene.acquisition.is_plane and not self._has_shown_plane:
            self._has_shown_plane = True
            self.open(Inspector)

    def _follow_job(self) -> None:
        if self._session.study.job is not self._job:
            self.keep_layout()
            self._job = self._session.study.job
            self._arrange(self._remembered())

    def _offer_tabs(self) -> None:
        if self._session.entry and not self._session.scene:  # It is still being read.
            return
        for page in self.pages.values():
            if applies := page.panel.applies:
                self.docks[page.panel.place].offer(page, applies(self._session))

    def _remembered(self) -> Layout:
        try:
            return Layout.model_validate_json(self._preferences.layout(self._job))
        except ValidationError:  # None was kept.
            return _default_layout(self._job)

    def _arrange(self, layout: Layout) -> None:
        self._sizes = dict(layout.sizes)
        self.views.fold(layout.folded_views)
        for place, dock in self.docks.items():
            tabs = [page for page in dock.pages if page.panel.title in layout.tabs]
            current = next((page for page in tabs if page.panel.title in layout.current), None)
            dock.arrange(tabs, current, is_folded=place in layout.folded_docks)
        self._offer_tabs()


def _default_layout(job: Job) -> Layout:
    """A liver's category belongs to the exam's median and not to pixels, so it shows no classes."""
    tabs = "Acquisitions", *(panel.title for panel in PANELS if job in panel.jobs)
    current = ("Study summary",) if job is Job.ABLATION else ()
    folded = (CLASSES,) if job is Job.LIVER_EXAM else ()
    return Layout(tabs=tabs, current=current, folded_views=folded)
