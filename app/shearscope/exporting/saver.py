"""Ask where an export goes, then write it in a worker with progress and cancel."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from shearscope.session import Session
from shearscope.widgets import prompts
from swecore.export.formats import FileKind, require_not_an_input
from swecore.support.errors import InputError
from swecore.support.progress import Progress

Value = TypeVar("Value")
Writer = Callable[[Path, Progress], object]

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
        formats = {each: _FORMAT_NAMES.get(each, each[1:].upper()) for each in kind.suffixes}
        title = f"Save the {kind.name}"

        def start(path: Path) -> None:
            self._write(f"Saving the {kind.name}…", {path: write}, path)

        prompts.choose_destination(self._window, title, self.folder / stem, formats, start)

    def save_in_folder(self, writers: Mapping[str, Writer]) -> None:
        """Write several files, by name, in a folder that the user chooses."""
        title = "Export to a folder"

        def check(folder: Path) -> None:
            files = {folder / name: write for name, write in writers.items()}
            start = partial(self._write, "Saving…", files, folder)
            if existing := [path.name for path in files if path.exists()]:
                question = f"{folder.name} already holds {', '.join(existing)}."
                prompts.ask(self._window, title, question, {"Replace": start})
            else:
                start()

        prompts.choose_folder(self._window, title, str(self.folder), check)

    def choose(self, title: str, name_filter: str, then: Callable[[Path], object]) -> None:
        """Ask for a file to read."""
        prompts.choose_file(self._window, title, str(self.folder), name_filter, then)

    def _write(self, label: str, files: Mapping[Path, Writer], chosen: Path) -> None:
        inputs = [file for entry in self._session.study.entries for file in entry.input.files()]
        self._last_folder = next(iter(files)).parent

        def work(progress: Progress) -> None:
            for number, (path, write) in enumerate(files.items()):
                require_not_an_input(path, inputs)
                write(path, progress.part(number / len(files), (number + 1) / len(files)))

        self.run(label, work, lambda _: self._session.notified.emit(f"Saved {chosen}"))

    def run(
        self, label: str, work: Callable[[Progress], Value], done: Callable[[Value], object]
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
        lane.run(work, done, self._failed)

    def explain(self, message: str) -> None:
        prompts.tell(self._window, "Export", message)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, InputError):  # Anything else reaches the log and its own dialog.
            self.explain(str(error))
