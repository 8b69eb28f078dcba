"""Keep a copy of unsaved work on disk, and find the copies that a crash left behind."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import platformdirs
from PySide6.QtCore import QLockFile, QObject, QTimer

from shearscope.document import StudyFile
from shearscope.session import Session
from swecore.study.model import Study
from swecore.study.storage import SUFFIX, save_study
from swecore.support.errors import InputError
from swecore.support.progress import Progress

_DELAY_MS = 1500


@dataclass(frozen=True)
class Copy:
    """One window's folder. The window holds its lock, which a dead process cannot."""

    folder: Path
    lock: QLockFile

    @classmethod
    def at(cls, folder: Path) -> "Copy":
        lock = QLockFile(str(folder / "lock"))
        lock.setStaleLockTime(0)
        return cls(folder, lock)

    @property
    def study_path(self) -> Path:
        return self.folder / f"unsaved{SUFFIX}"

    @property
    def origin(self) -> StudyFile | None:
        """The study file that the work belongs to, if it had one."""
        try:
            path, written_ns = json.loads((self.folder / "origin").read_bytes())
        except (OSError, ValueError):  # The crash may have cut it short.
            return None
        return StudyFile(Path(path), written_ns)

    def write(self, study: Study, origin: StudyFile | None, progress: Progress) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.lock.isLocked():
                self.lock.tryLock(0)
            (self.folder / "origin").write_text(json.dumps(origin or (), default=str), "utf-8")
        except OSError as error:
            raise InputError(f"{self.folder} could not be written: {error.strerror}.") from error
        save_study(study, self.study_path, progress)

    def discard(self) -> None:
        self.lock.unlock()
        shutil.rmtree(self.folder, ignore_errors=True)


class Recovery(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._document = session.document
        self._root = platformdirs.user_state_path("shearscope", appauthor=False) / "recovery"
        self.copy = Copy.at(self._root / uuid4().hex)
        self._adopted: list[Copy] = []
        self._lane = session.jobs.lane(self)
        self._lane.failed.connect(lambda why: session.notified.emit(f"No recovery copy: {why}"))
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.write_now)
        self._document.state_changed.connect(self._schedule)

    def abandoned(self) -> Copy | None:
        """The latest copy whose window is no longer running, locked for this one."""
        found = sorted(self._root.glob(f"*/unsaved{SUFFIX}"), key=lambda p: -p.stat().st_mtime)
        copies = (Copy.at(path.parent) for path in found if path != self.copy.study_path)
        return next((copy for copy in copies if copy.lock.tryLock(0)), None)

    def adopt(self, abandoned: Copy) -> None:
        """Remove a recovered copy, but only once this window's own has replaced it."""
        self._adopted.append(abandoned)
        self.write_now()

    def write_now(self) -> None:
        copy, study, origin = self.copy, self._document.study, self._document.file
        if self._document.has_unsaved_work:
            self._lane.run(lambda progress: copy.write(study, origin, progress), self._written)
        else:
            self._lane.run(lambda _: copy.discard(), self._written)

    def close(self) -> None:
        """Call once the workers have stopped, and the user has saved or given up the work."""
        self._timer.stop()
        self.copy.discard()
        self._written()

    def _schedule(self) -> None:
        if not self._timer.isActive():  # Restarting would put it off for as long as edits go on.
            self._timer.start()

    def _written(self, _: None = None) -> None:
        while self._adopted:
            self._adopted.pop().discard()
