"""The list in which the user says what tissue each ROI holds."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem

from shearscope import theme
from shearscope.session import Session
from swecore.analysis.labels import with_label
from swecore.analysis.roi import Roi
from swecore.study.model import Entry

_VARIOUS = "Various"
_KEY = Qt.ItemDataRole.UserRole


class LabelTree(QTreeWidget):
    """A row for each ROI. That of a shared one unfolds into a row for each acquisition.

    boxes: the editors made so far, by the ROI's id and the entry's (None for all of them).
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._copies: dict[str, dict[str, Roi]] = {}
        self._rows: object = None
        self.boxes: dict[tuple[str, str | None], QComboBox] = {}
        self.setHeaderLabels(["ROI", "Tissue"])
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setIndentation(14)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, 150)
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
            if (roi_id, entry_id) not in self.boxes:
                self._add_box(row.child(index), roi_id, entry_id)
        self._show_labels()

    def _add_box(self, row: QTreeWidgetItem, roi_id: str, entry_id: str | None) -> None:
        box = self.boxes[roi_id, entry_id] = QComboBox(editable=True)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.setToolTip("Choose a class, or type a new name. ROIs with none are not used.")
        commit = partial(self._commit, roi_id, entry_id)
        box.activated.connect(lambda _: commit(chosen=True))
        box.lineEdit().editingFinished.connect(commit)
        self.setItemWidget(row, 1, box)

    def _show_labels(self) -> None:
        thresholds = self._session.thresholds
        in_use = (roi.tissue for copies in self._copies.values() for roi in copies.values())
        offered = ["", *(thresholds.names if thresholds else ()), *filter(None, in_use)]
        names = list(dict.fromkeys(offered))
        for key, box in self.boxes.items():
            if names != [box.itemText(index) for index in range(box.count())]:
                box.clear()
                box.addItems(names)
            label, *others = self._labels(*key)
            box.setCurrentIndex(0 if others else names.index(label))
            box.lineEdit().setPlaceholderText(_VARIOUS if others else "Not used")

    def _labels(self, roi_id: str, entry_id: str | None) -> set[str]:
        copies = self._copies[roi_id]
        return {roi.tissue or "" for key, roi in copies.items() if entry_id in (None, key)}

    def _commit(self, roi_id: str, entry_id: str | None, chosen: bool = False) -> None:
        # Leaving a box that shows "Various" must not wipe the labels beneath it.
        box = self.boxes.get((roi_id, entry_id))
        if box and (chosen or box.lineEdit().isModified()):
            tissue = box.currentText().strip() or None
            self._session.edit(
                "Label ROI", with_label(self._session.study, roi_id, tissue, entry_id)
            )


def _row(parent: QTreeWidget | QTreeWidgetItem, text: str, key: str) -> QTreeWidgetItem:
    row = QTreeWidgetItem(parent, [text])
    row.setToolTip(0, theme.literal(text))
    row.setData(0, _KEY, key)
    return row
