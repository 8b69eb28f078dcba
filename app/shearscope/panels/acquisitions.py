"""The study's acquisitions, each with a thumbnail, its value and its status."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QDropEvent, QFont, QFontMetrics, QImage, QPainter, QPixmap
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
from shearscope.editing.entries import move
from shearscope.readings import reading
from shearscope.scheduler import BrokenInput, Status
from shearscope.session import Session
from shearscope.views.raster import DIVERGING, GRAY, map_pixels
from shearscope.widgets.controls import Choice
from shearscope.widgets.items import LEFT, RIGHT, ROOT, Index, Role, breakable
from swecore.data.grid import Image
from swecore.data.roi import Roi
from swecore.study.colors import SIGNED
from swecore.study.exam import Job
from swecore.study.model import Entry

_THUMBNAIL, _PADDING = 26, 2
# The values follow a drag after a pause, since every acquisition may share the ROI.
_SETTLE_MS = 120
_WRAPPED = LEFT | Qt.TextFlag.TextWordWrap


class AcquisitionPanel(QWidget):
    """The study's job and title, and the commands for one acquisition, over the list."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self.job = Choice(tip="The job sets what is in view. Everything stays in the menus")
        self.job.offer({job.value: job.label for job in Job})
        self.job.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.title = QLineEdit(placeholderText="Study title")
        self.title.setToolTip("The study's title, as printed on reports")
        self.list = AcquisitionList(session)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions(commands.for_acquisition)
        self.list.setMinimumHeight(_THUMBNAIL)
        header = QHBoxLayout()
        header.setSpacing(3)
        header.addWidget(self.job)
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
        self.job.activated.connect(lambda: commands.jobs[Job(self.job.currentData())].trigger())
        self.title.editingFinished.connect(self._retitle)
        session.study_changed.connect(self._show_title)
        self._show_title()

    def _retitle(self) -> None:
        title = self.title.text().strip()
        self._session.edit("Change title", self._session.study.replace(title=title))

    def _show_title(self) -> None:
        self.job.show_value(self._session.study.job.value)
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
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setDragDropMode(self.DragDropMode.InternalMove)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setWordWrap(True)
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.selectionModel().selectionChanged.connect(self._row_chosen)
        self._kept_ids: list[str] = []
        self.entries.modelAboutToBeReset.connect(self._keep_selection)
        self.entries.modelReset.connect(self._restore_selection)
        session.entry_changed.connect(self._show_current)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self.scheduleDelayedItemsLayout)
        for signal in (session.results_changed, session.quantity_changed, session.colors_changed):
            signal.connect(self.scheduleDelayedItemsLayout)
        for signal in (session.study_changed, session.selection_changed):
            signal.connect(self._settling.start)
        self._show_current()

    def rename_current(self) -> None:
        self.edit(self.currentIndex())

    @property
    def selected_ids(self) -> list[str]:
        return [self.entries.rows[index.row()].id for index in self.selectedIndexes()]

    def dropEvent(self, event: QDropEvent) -> None:
        """The study is reordered by an edit that can be undone, and the rows then follow it."""
        point = event.position().toPoint()
        index = self.indexAt(point)
        is_below = point.y() > self.visualRect(index).center().y()
        row = index.row() + is_below if index.isValid() else len(self.entries.rows)
        event.setDropAction(Qt.DropAction.IgnoreAction)
        self.setState(self.State.NoState)
        move(self._session, self.selected_ids, row)

    def _keep_selection(self) -> None:
        self._kept_ids = self.selected_ids

    def _restore_selection(self) -> None:
        entry, flag = self._session.entry, QItemSelectionModel.SelectionFlag
        self._show_current()
        for row, each in enumerate(self.entries.rows):
            if each.id in self._kept_ids and entry and entry.id in self._kept_ids:
                self.selectionModel().select(self.entries.index(row), flag.Select)

    def _row_chosen(self) -> None:
        """Adding rows to the selection leaves the acquisition on screen where it is."""
        ids, entry = self.selected_ids, self._session.entry
        if ids and not (entry and entry.id in ids):
            self._session.show_entry(ids[0])
        elif not ids:
            self._show_current()

    def _show_current(self) -> None:
        ids, entry = [each.id for each in self.entries.rows], self._session.entry
        if entry and entry.id in ids:
            index, only = self.entries.index(ids.index(entry.id)), QItemSelectionModel.SelectionFlag
            if entry.id not in self.selected_ids:
                self.selectionModel().setCurrentIndex(index, only.ClearAndSelect)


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
        for signal in (session.entry_changed, session.study_changed):
            signal.connect(self._follow)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.ItemIsDropEnabled
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsDragEnabled

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.MoveAction

    def data(self, index: Index, role: int = 0) -> Any:
        entry = self.rows[index.row()]
        if role == Role.ToolTipRole:
            status, _ = status_of(self._session, entry)
            paths = (part.path for part in entry.input.parts)
            return theme.literal("\n".join([entry.name, *paths, status]))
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


def value_of(session: Session, entry: Entry) -> str:
    result, roi = session.scheduler.outcome(entry.id).result, _listed_roi(session, entry)
    return reading(result.maps, roi, session.quantity) if result and roi else ""


def _listed_roi(session: Session, entry: Entry) -> Roi | None:
    """The namesake of the selected ROI, or else the first."""
    rois, wanted = session.study.rois_for(entry), session.roi.name if session.roi else None
    return next((each for each in rois if each.name == wanted), rois[0] if rois else None)


class _Text(NamedTuple):
    box: QRect
    text: str
    color: str


class _Card(QStyledItemDelegate):
    """The name and value on one line. Anything more takes lines of its own, as many as it needs."""

    def __init__(self, session: Session, parent: QListView) -> None:
        super().__init__(parent)
        self._session, self._list = session, parent
        self._thumbnails: WeakKeyDictionary[object, tuple[object, QPixmap]] = WeakKeyDictionary()
        self._bold = QFont(parent.font())
        self._bold.setBold(True)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        height = sum(each.box.height() for each in self._texts(index, 0))
        return QSize(_THUMBNAIL, max(height + _PADDING, _THUMBNAIL) + 2 * _PADDING)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, _: Index) -> None:
        editor.setGeometry(option.rect.adjusted(_THUMBNAIL + 2 * _PADDING, 0, 0, 0))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, box = self._session.study.entries[index.row()], option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(theme.SELECTION))
        frame = QRect(_PADDING, box.center().y() - _THUMBNAIL // 2 + 1, _THUMBNAIL, _THUMBNAIL)
        painter.fillRect(frame, QColor(theme.CANVAS))
        if thumbnail := self._thumbnail(entry):
            place = thumbnail.rect()
            place.moveCenter(frame.center())
            painter.setOpacity(1 if entry.rejection is None else 0.3)
            painter.drawPixmap(place, thumbnail)
            painter.setOpacity(1)
        texts = self._texts(index, box.top())
        spare = box.bottom() - texts[-1].box.bottom()
        for line, text, color in texts:
            painter.setPen(QColor(color))
            painter.drawText(line.translated(0, spare // 2), _WRAPPED, text)
        painter.save()
        painter.setFont(self._bold)
        painter.setPen(QColor(theme.TEXT if entry.rejection is None else theme.DISABLED))
        painter.drawText(box.adjusted(0, 0, -6, 0), RIGHT, value_of(self._session, entry))
        painter.restore()

    def _texts(self, index: Index, top: int) -> list[_Text]:
        session = self._session
        entry = session.study.entries[index.row()]
        status, color = status_of(session, entry)
        roi = _listed_roi(session, entry)
        which = roi.name if roi and len(session.study.rois_for(entry)) > 1 else ""
        details = entry.condition.in_words(session.study.position_axis), which
        lines = [
            (breakable(entry.name), theme.TEXT),
            ("  ·  ".join(filter(None, details)), theme.MUTED),
            ("" if status is Status.DONE else status, color),
        ]
        left = _THUMBNAIL + 2 * _PADDING + 4
        value_width = QFontMetrics(self._bold).horizontalAdvance(f"  {value_of(session, entry)}  ")
        room = QRect(0, 0, self._list.viewport().width() - left - value_width, 0)
        texts = []
        for text, color in lines:
            if text:
                height = self._list.fontMetrics().boundingRect(room, _WRAPPED, text).height()
                texts.append(_Text(QRect(left, top, room.width(), height), text, color))
                top += height
        return texts

    def _thumbnail(self, entry: Entry) -> QPixmap | None:
        """Of the quantity on screen and on the study's scale, or else of the B-mode."""
        session = self._session
        outcome, colors, quantity = (
            session.scheduler.outcome(entry.id),
            session.colors,
            session.quantity,
        )
        maps = outcome.result.maps if outcome.result else None
        backdrop = outcome.scene.backdrop if outcome.scene else None
        shown = maps if maps and quantity in maps.quantities and maps.valid.any() else backdrop
        if shown is None:
            return None
        if self._thumbnails.get(shown, [None])[0] != (colors, quantity):
            if isinstance(shown, Image):
                picture = _miniature(shown, colors.bmode_limits, GRAY)
            else:
                palette = DIVERGING if quantity in SIGNED else colors.palette
                picture = _miniature(shown.image(quantity), colors.ranges[quantity], palette)
            self._thumbnails[shown] = (colors, quantity), picture
        return self._thumbnails[shown][1]


def _miniature(image: Image, levels: tuple[float, float], colormap: str) -> QPixmap:
    pixels = map_pixels(image.grid, image.values, levels, colormap)
    whole = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888)
    top, bottom, left, right = image.grid.bounds
    scale = _THUMBNAIL / max(bottom - top, right - left)
    size = QSize(max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1))
    return QPixmap.fromImage(whole.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
