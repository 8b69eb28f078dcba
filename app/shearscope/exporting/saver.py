"""Ask where an export goes, then write it in a worker with progress and cancel."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from shearscope.session import Session
from shearscope.widgets import prompts
from swecore.export.formats import FileKind
from swecore.export.overwriting import WouldOverwrite, require_not_an_input, require_replaceable
from swecore.support.errors import InputError
from swecore.support.progress import Progress

Value = TypeVar("Value")
Writer = Callable[[Path, Progress], object]
# The flag says that the user has agreed to lose files that ShearScope did not write.
FolderWriter = Callable[[Path, bool, Progress], object]

_FORMAT_NAMES = {
    ".xlsx": "Excel workbook",
    ".npz": "NumPy",
    ".mat": "MATLAB",
    ".h5": "HDF5",
    ".tif": "ImageJ TIFF",
    ".dcm": "DICOM",
    ".zip": "ImageJ ROI set",
}
# Quick exports finish before their progress would appear.
_PROGRESS_DELAY_MS = 300


class Saver(QObject):
    """Each job has a lane of its own, so that a second export never cancels the first."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._last_folder: Path | None = None

    @property
    def folder(self) -> Path:
        """Of the last export, or else of the study, or else of the acquisition on screen."""
        entry = self._session.entry
        nearby = self._session.document.path or next(
            iter(entry.input.files() if entry else ()), None
        )
        return self._last_folder or (nearby.parent if nearby else Path.cwd())

    def save(self, stem: str, kind: FileKind, write: Writer) -> None:
        """`write` need not guard a data file that is there: by then the user has agreed."""
        formats = {each: _FORMAT_NAMES.get(each, each[1:].upper()) for each in kind.suffixes}
        title = f"Save the {kind.name}"

        inputs = self._session.study.input_files

        def guarded(path: Path, overwrite: bool, progress: Progress) -> None:
            require_not_an_input(path, inputs)
            if kind.is_data and not overwrite:
                require_replaceable(path)
            write(path, progress)

        def start(path: Path) -> None:
            self._last_folder = path.parent
            self._write(f"Saving the {kind.name}…", guarded, path)

        prompts.choose_destination(self._window, title, self.folder / stem, formats, start)

    def save_in_folder(self, write: FolderWriter) -> None:
        def start(folder: Path) -> None:
            self._last_folder = folder
            self._write("Saving…", write, folder)

        prompts.choose_folder(self._window, "Export to a folder", str(self.folder), start)

    def choose(self, title: str, name_filter: str, then: Callable[[Path], object]) -> None:
        """Ask for a file to read."""
        prompts.choose_file(self._window, title, str(self.folder), name_filter, then)

    def _write(self, label: str, write: FolderWriter, path: Path, overwrite: bool = False) -> None:
        def failed(error: Exception) -> None:
            if isinstance(error, WouldOverwrite) and not overwrite:
                replace = partial(self._write, label, write, path, overwrite=True)
                prompts.ask(self._window, "Export", error.cause, {"Replace": replace})
            else:
                self._failed(error)

        def done(_: object) -> None:
            self._session.notified.emit(f"Saved {path}")

        self.run(label, partial(write, path, overwrite), done, failed)

    def run(
        self,
        label: str,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        dialog = QProgressDialog(label, "Cancel", 0, 0, self._window, autoReset=False)
        dialog.setWindowTitle("ShearScope")
        dialog.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        dialog.reset()  # Stops the dialog's own timer, which would show it after four seconds.
        lane, delay = self._session.jobs.lane(dialog), QTimer(dialog, singleShot=True)

        def advance(fraction: float) -> None:
            if fraction > 0 and dialog.isVisible():
                dialog.setMaximum(100)
                dialog.setValue(round(100 * fraction))

        def end_unless(is_busy: bool) -> None:
            if not is_busy:
                delay.stop()
                dialog.hide()
                dialog.deleteLater()

        delay.timeout.connect(dialog.show)
        dialog.canceled.connect(lane.cancel)
        lane.progressed.connect(advance)
        lane.busy_changed.connect(end_unless)
        delay.start(_PROGRESS_DELAY_MS)
        lane.run(work, done, failed or self._failed)

    def explain(self, message: str) -> None:
        prompts.tell(self._window, "Export", message)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, InputError):  # Anything else reaches the log and its own dialog.
            self.explain(str(error))
