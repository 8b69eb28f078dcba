"""The study's acquisitions, each with a thumbnail and its status."""

from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.commands import Commands
from shearscope.scheduler import BrokenInput, Status
from shearscope.session import Session
from shearscope.views.raster import GRAY, map_pixels
from shearscope.widgets.items import ROOT, Index, Role
from swecore.analysis.map_comparison import limits_of
from swecore.data.grid import Image
from swecore.maps import Quantity
from swecore.study.model import Entry

_THUMBNAIL, _PADDING = 34, 2


class AcquisitionPanel(QWidget):
    """The study's title and the commands for one acquisition, over the list."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self.title = QLineEdit(placeholderText="Study title")
        self.title.setToolTip("The study's title, as printed on reports")
        self.list = AcquisitionList(session)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions(commands.for_acquisition)
        self.list.setMinimumHeight(_THUMBNAIL)
        header = QHBoxLayout()
        header.addWidget(self.title, 1)
        for action in (commands.reject, commands.remove):
            button = QToolButton()
            button.setDefaultAction(action)
            header.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 3, 0, 0)
        layout.setSpacing(3)
        layout.addLayout(header)
        layout.addWidget(self.list, 1)
        self.title.editingFinished.connect(self._retitle)
        session.study_changed.connect(self._show_title)
        self._show_title()

    def _retitle(self) -> None:
        title = self.title.text().strip()
        self._session.edit("Change title", self._session.study.replace(title=title))

    def _show_title(self) -> None:
        if self.title.text() != self._session.study.title:
            self.title.setText(self._session.study.title)


class AcquisitionList(QListView):
    """Its current row is the acquisition on screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.entries = _Entries(session)
        self.setModel(self.entries)
        self.setItemDelegate(_Card(session, self))
        self.setUniformItemSizes(True)
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.selectionModel().selectionChanged.connect(self._row_chosen)
        self.entries.modelReset.connect(self._show_current)
        session.entry_changed.connect(self._show_current)
        session.results_changed.connect(self.viewport().update)
        self._show_current()

    def rename_current(self) -> None:
        self.edit(self.currentIndex())

    def _row_chosen(self) -> None:
        if rows := self.selectedIndexes():
            self._session.show_entry(self.entries.rows[rows[0].row()].id)
        else:
            self._show_current()

    def _show_current(self) -> None:
        ids, entry = [each.id for each in self.entries.rows], self._session.entry
        if entry and entry.id in ids:
            self.setCurrentIndex(self.entries.index(ids.index(entry.id)))


def status_of(session: Session, entry: Entry) -> tuple[str, str]:
    """A few words, and their colour."""
    if entry.rejection is not None:
        return f"Rejected: {entry.rejection}", theme.ERROR
    own, *others = session.scheduler.outcomes(entry.id).values()
    statuses = {each.status for each in (own, *others)}
    if isinstance(own.error, BrokenInput):
        return "File missing" if own.error.is_missing else "File changed", theme.ERROR
    if own.error:
        return ("Picture only", theme.MUTED) if own.is_picture else ("No map", theme.ERROR)
    for status in (Status.RUNNING, Status.WAITING, Status.CANCELLED):
        if status in statuses:
            return status, theme.ACCENT if status is Status.RUNNING else theme.MUTED
    if own.result and not own.result.maps.valid.any():
        return "No map", theme.WARNING
    if Status.FAILED in statuses or (own.result and own.result.findings):
        return "Has warnings", theme.WARNING
    return Status.DONE, theme.GOOD


class _Entries(QAbstractListModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.rows = session.study.entries
        session.study_changed.connect(self._follow)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = 0) -> Any:
        entry = self.rows[index.row()]
        if role == Role.ToolTipRole:
            status, _ = status_of(self._session, entry)
            return theme.literal(f"{entry.name}\n{entry.input.path}\n{status}")
        return entry.name if role in (Role.DisplayRole, Role.EditRole) else None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        if name := " ".join(str(value).split()):
            study = self._session.study.with_entry(self.rows[index.row()].id, name=name)
            self._session.edit("Rename acquisition", study)
        return bool(name)

    def _follow(self) -> None:
        before, after = self.rows, self._session.study.entries
        if [entry.id for entry in before] != [entry.id for entry in after]:
            self.beginResetModel()
            self.rows = after
            self.endResetModel()
        self.rows = after
        for row, (old, new) in enumerate(zip(before, after, strict=False)):
            if (old.name, old.rejection) != (new.name, new.rejection):
                self.dataChanged.emit(self.index(row), self.index(row))


class _Card(QStyledItemDelegate):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._thumbnails: WeakKeyDictionary[object, QPixmap] = WeakKeyDictionary()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(_THUMBNAIL, _THUMBNAIL + 2 * _PADDING)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, _: Index) -> None:
        editor.setGeometry(_text_lines(option.rect)[0])

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, box = self._session.study.entries[index.row()], option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(theme.SELECTION))
        frame = QRect(box.left() + _PADDING, box.top() + _PADDING, _THUMBNAIL, _THUMBNAIL)
        painter.fillRect(frame, QColor(theme.CANVAS))
        if thumbnail := self._thumbnail(entry):
            place = thumbnail.rect()
            place.moveCenter(frame.center())
            painter.setOpacity(1 if entry.rejection is None else 0.3)
            painter.drawPixmap(place, thumbnail)
            painter.setOpacity(1)
        lines = (entry.name, theme.TEXT), status_of(self._session, entry)
        for (text, color), line in zip(lines, _text_lines(box), strict=True):
            painter.setPen(QColor(color))
            cut = (
                Qt.TextElideMode.ElideMiddle if text is entry.name else Qt.TextElideMode.ElideRight
            )
            elided = painter.fontMetrics().elidedText(text, cut, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, elided)

    def _thumbnail(self, entry: Entry) -> QPixmap | None:
        outcome = self._session.scheduler.outcome(entry.id)
        maps = outcome.result.maps if outcome.result else None
        backdrop = outcome.scene.backdrop if outcome.scene else None
        shown = maps if maps and maps.valid.any() else backdrop
        if shown is not None and shown not in self._thumbnails:
            if isinstance(shown, Image):
                self._thumbnails[shown] = _miniature(shown, (0, 1), GRAY)
            else:
                levels = limits_of([shown], Quantity.SPEED)
                self._thumbnails[shown] = _miniature(shown.image(Quantity.SPEED), levels, "viridis")
        return None if shown is None else self._thumbnails[shown]


def _text_lines(box: QRect) -> tuple[QRect, QRect]:
    left = _THUMBNAIL + 2 * _PADDING + 2
    first = QRect(left, box.top() + _PADDING + 2, box.width() - left - 3, _THUMBNAIL // 2 - 2)
    return first, first.translated(0, first.height())


def _miniature(image: Image, levels: tuple[float, float], colormap: str) -> QPixmap:
    pixels = map_pixels(image.grid, image.values, levels, colormap)
    whole = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888)
    top, bottom, left, right = image.grid.bounds
    scale = _THUMBNAIL / max(bottom - top, right - left)
    size = QSize(max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1))
    return QPixmap.fromImage(whole.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
