"""The list in which the user says what tissue each ROI holds."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem

from shearscope import theme
from shearscope.session import Session
from swecore.data.roi import Roi
from swecore.study.labels import with_label
from swecore.study.model import Entry

_KEY = Qt.ItemDataRole.UserRole


class _LabelBox(QComboBox):
    """entered: a class was chosen or typed; the text is empty for none."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._field = QLineEdit()
        self.setLineEdit(self._field)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setToolTip("Choose a class, or type a new name. ROIs with none are not used.")
        self.activated.connect(self._enter)
        self._field.editingFinished.connect(self._finish_typing)

    def show_labels(self, labels: set[str], offered: list[str]) -> None:
        """Text that is being typed stays."""
        if self._field.isModified():
            return
        if offered != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(offered)
        label, *others = labels
        self.setCurrentIndex(-1 if others else offered.index(label))
        self._field.setPlaceholderText("Various" if others else "Not used")

    def _finish_typing(self) -> None:
        # Merely leaving a box that shows "Various" must not wipe the labels beneath it.
        if self._field.isModified():
            self._enter()

    def _enter(self) -> None:
        self._field.setModified(False)
        self.entered.emit(self.currentText().strip())


class LabelTree(QTreeWidget):
    """A row for each ROI. That of a shared one unfolds into a row for each acquisition.

    boxes: the editors made so far, by the ROI's id and the entry's (None for all of them).
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._copies: dict[str, dict[str, Roi]] = {}
        self._rows: object = None
        self.boxes: dict[tuple[str, str | None], _LabelBox] = {}
        self.setHeaderLabels(["ROI", "Tissue"])
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setIndentation(14)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, 175)
        self.itemExpanded.connect(self._unfold)

    def refresh(self) -> None:
        study = self._session.study
        entries = {entry.id: entry for entry in study.entries if entry.rejection is None}
        self._copies = defaultdict(dict)
        for entry in entries.values():
            for roi in study.rois_for(entry):
                self._copies[roi.id][entry.id] = roi
        rows = [
            (roi.id, roi.name, entry_id, entries[entry_id].name)
            for copies in self._copies.values()
            for entry_id, roi in copies.items()
        ]
        if rows != self._rows:
            self._rows = rows
            self._rebuild(entries)
        self._show_labels()

    def _rebuild(self, entries: dict[str, Entry]) -> None:
        self.boxes = {}
        self.clear()
        for roi_id, copies in self._copies.items():
            entry_id, roi = next(iter(copies.items()))
            is_shared = len(copies) > 1
            where = f"{len(copies)} acquisitions" if is_shared else entries[entry_id].name
            row = _row(self, f"{roi.name}  ·  {where}", roi_id)
            self._add_box(row, roi_id, None)
            for entry_id in copies if is_shared else ():
                _row(row, entries[entry_id].name, entry_id)

    def _unfold(self, row: QTreeWidgetItem) -> None:
        """Editors are made only when they are seen: a study may have hundreds."""
        roi_id = row.data(0, _KEY)
        for index, entry_id in enumerate(self._copies[roi_id]):
            if (roi_id, entry_id) not in self.boxes and (child := row.child(index)):
                self._add_box(child, roi_id, entry_id)
        self._show_labels()

    def _add_box(self, row: QTreeWidgetItem, roi_id: str, entry_id: str | None) -> None:
        box = self.boxes[roi_id, entry_id] = _LabelBox()
        box.entered.connect(partial(self._label, roi_id, entry_id))
        self.setItemWidget(row, 1, box)

    def _show_labels(self) -> None:
        thresholds = self._session.thresholds
        in_use = (roi.tissue for copies in self._copies.values() for roi in copies.values())
        offered = ["", *(thresholds.names if thresholds else ()), *filter(None, in_use)]
        names = list(dict.fromkeys(offered))
        for (roi_id, entry_id), box in self.boxes.items():
            copies = self._copies[roi_id]
            rois = [copies[entry_id]] if entry_id else copies.values()
            box.show_labels({roi.tissue or "" for roi in rois}, names)

    def _label(self, roi_id: str, entry_id: str | None, tissue: str) -> None:
        # A box that is removed while it is being typed in reports that too.
        if (roi_id, entry_id) in self.boxes:
            study = with_label(self._session.study, roi_id, tissue or None, entry_id)
            self._session.edit("Label ROI", study)


def _row(parent: QTreeWidget | QTreeWidgetItem, text: str, key: str) -> QTreeWidgetItem:
    row = QTreeWidgetItem(parent, [text])
    row.setToolTip(0, theme.literal(text))
    row.setData(0, _KEY, key)
    return row
