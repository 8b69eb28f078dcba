"""The open study, which changes only through undoable commands."""

from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from swecore.study.model import Study


class StudyFile(NamedTuple):
    """A study's file as it was at some moment. `written_ns` is None if it did not exist."""

    path: Path
    written_ns: int | None

    @classmethod
    def now(cls, path: Path) -> "StudyFile":
        try:
            return cls(path, path.stat().st_mtime_ns)
        except OSError:
            return cls(path, None)

    @property
    def is_gone(self) -> bool:
        return self.now(self.path).written_ns is None

    @property
    def was_rewritten(self) -> bool:
        return self.now(self.path).written_ns not in (self.written_ns, None)


class Document(QObject):
    """Holds the frozen `Study`, its history, and its `file` as last read or written here.

    changed: `study` is a different one, by an edit, undo, redo or reset.
    state_changed: `path` or `is_modified` may be different.
    """

    changed = Signal()
    state_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.undo_stack = QUndoStack(self)
        self.file: StudyFile | None = None
        self._study = Study()
        self._saved: tuple[Study, ...] = (self._study,)
        self._gesture = 0

    @property
    def study(self) -> Study:
        return self._study

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def is_modified(self) -> bool:
        return self._study not in self._saved

    @property
    def has_unsaved_work(self) -> bool:
        return self.is_modified and bool(
            self.path or self._study.entries or self._study.typed_values
        )

    def edit(self, label: str, study: Study, merge_key: Hashable = None) -> None:
        """Replace the study, as a step named like "Move ROI".

        Successive edits with one `merge_key` make one step, until `end_gesture` is called: pass
        a key at every move of a drag, and end the gesture when the mouse is released.
        """
        if study != self._study:
            gesture = None if merge_key is None else (self._gesture, merge_key)
            self.undo_stack.push(_Edit(self, label, study, gesture))

    def end_gesture(self) -> None:
        self._gesture += 1

    def abandon_gesture(self, merge_key: Hashable) -> None:
        """Take back the step that a drag is making, leaving nothing to redo."""
        last = self.undo_stack.command(self.undo_stack.index() - 1)
        if isinstance(last, _Edit) and last.gesture == (self._gesture, merge_key):
            self.edit(last.text(), last.before, merge_key)

    def reset(self, study: Study, file: StudyFile | None = None, *, modified: bool = False) -> None:
        """Start afresh, with no history."""
        self.undo_stack.clear()
        self.file, self._saved = file, () if modified else (study,)
        self._show(study)

    def mark_saved(self, study: Study, hashed: Study, file: StudyFile) -> None:
        """Record that `study`, which may since have been edited, went into the file as `hashed`."""
        self.file, self._saved = file, (study, hashed)
        self.end_gesture()
        self._show(hashed if self._study == study else self._study)

    def mark_unremarkable(self) -> None:
        """Record that the study as it stands holds nothing worth asking to save."""
        self._saved = (self._study,)
        self.state_changed.emit()

    def _show(self, study: Study) -> None:
        self._study = study
        self.changed.emit()
        self.state_changed.emit()


class _Edit(QUndoCommand):
    """Studies share their unchanged parts, so keeping both whole costs little."""

    def __init__(self, document: Document, label: str, after: Study, gesture: Hashable) -> None:
        super().__init__(label)
        self._document, self.gesture = document, gesture
        self.before, self._after = document.study, after

    def redo(self) -> None:
        self._document._show(self._after)

    def undo(self) -> None:
        self._document._show(self.before)

    def id(self) -> int:
        return -1 if self.gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other.gesture != self.gesture:
            return False
        self._after = other._after
        self.setObsolete(self._after == self.before)
        return True
