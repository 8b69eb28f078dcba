"""Open, save and relink study files, and never drop unsaved work without asking."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from shearscope.session import Session
from shearscope.shell import prompts
from shearscope.shell.preferences import Preferences
from swecore.errors import InputError
from swecore.progress import Progress
from swecore.study.links import DifferentContents
from swecore.study.model import Study
from swecore.study.storage import SUFFIX, load_study, relink, save_study

STUDY_FILTER = f"ShearScope studies (*{SUFFIX})"

Then = Callable[[], object]


class Studies(QObject):
    """Saving has a lane of its own, which nothing else cancels.

    refused: the message of a study that could not be opened, in a list.
    """

    refused = Signal(list)

    def __init__(self, session: Session, preferences: Preferences, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._preferences, self._window = session, preferences, window
        self.lane, self.saving = session.jobs.lane(self), session.jobs.lane(self)
        self.lane.failed.connect(lambda text: self.refused.emit([text]))
        self.saving.failed.connect(lambda text: prompts.tell(window, "Not saved", text))

    def when_safe(self, then: Then) -> None:
        """Go on once unsaved work has been saved or given up."""
        if not self._session.document.has_unsaved_work:
            then()
            return
        answers = {"Save": lambda: self.save(lambda: self.when_safe(then)), "Discard": then}
        prompts.ask(self._window, "Unsaved work", "Save the changes to this study?", answers)

    def open(self, path: Path, then: Callable[[Study], object]) -> None:
        """Read a study; `then` receives it once the open one is safe to leave."""
        load_methods = self._session.results.pipeline

        def read(_: Progress) -> Study:
            load_methods()  # Two threads must not import Numba at once.
            return load_study(path)

        self.lane.run(read, lambda study: self.when_safe(lambda: then(study)))

    def save(self, then: Then = lambda: None) -> None:
        if path := self._session.document.path:
            self._write(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = lambda: None) -> None:
        proposal = self._session.document.path or Path(self._preferences.folder, f"study{SUFFIX}")
        formats, write = {SUFFIX: "ShearScope study"}, partial(self._write, then=then)
        prompts.choose_destination(self._window, "Save the study", proposal, formats, write)

    def choose_relink(self) -> None:
        if entry := self._session.entry:
            prompts.choose_file(
                self._window,
                f"Find {entry.input.name}",
                self._preferences.folder,
                prompts.ANY_FILE,
                lambda path: self._relink(entry.id, str(path), accept_changes=False),
            )

    def accept_changes(self) -> None:
        if entry := self._session.entry:
            self._relink(entry.id, entry.input.path, accept_changes=True)

    def _write(self, path: Path, then: Then) -> None:
        study = self._session.study

        def saved(hashed: Study) -> None:
            self._session.document.mark_saved(study, hashed, path)
            self._preferences.remember(path)
            self._session.notified.emit(f"Saved {path}")
            then()

        self.saving.run(
            lambda progress: save_study(study, path, progress.part(0, 1, "Saving")), saved
        )

    def _relink(self, entry_id: str, path: str, *, accept_changes: bool) -> None:
        study = self._session.study

        def failed(error: Exception) -> None:
            if isinstance(error, DifferentContents):
                answers = {"Use it": lambda: self._relink(entry_id, path, accept_changes=True)}
                prompts.ask(self._window, "A different file", str(error), answers)
            elif isinstance(error, InputError):
                prompts.tell(self._window, "Not relinked", str(error))

        self.lane.run(
            lambda p: relink(study, entry_id, path, accept_changes=accept_changes, progress=p),
            self._adopt_links,
            failed,
        )

    def _adopt_links(self, relinked: Study) -> None:
        """Take only the links, since the study may have been edited meanwhile."""
        study = self._session.study
        links = {e.id: {"input": e.input, "sha256": e.sha256} for e in relinked.entries}
        entries = tuple(entry.replace(**links.get(entry.id, {})) for entry in study.entries)
        self._session.edit("Relink", study.replace(entries=entries))
        self._session.results.resume()
