"""Open, save and relink study files, and never drop unsaved work without asking."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from shearscope.document import StudyFile
from shearscope.preferences import Preferences
from shearscope.session import Session
from shearscope.widgets import prompts
from swecore.study.links import DifferentContents
from swecore.study.model import Study
from swecore.study.storage import SUFFIX, load_study, relink, save_study
from swecore.support.errors import InputError
from swecore.support.progress import Progress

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
        self._after_saving: Then | None = None

    @property
    def is_safe(self) -> bool:
        """Whether leaving the study now would lose nothing."""
        return not (self._after_saving or self._question())

    def when_safe(self, then: Then) -> None:
        """Go on once unsaved work has been saved or given up."""
        again = partial(self.when_safe, then)
        if self._after_saving:
            self._after_saving = again
        elif question := self._question():
            answers: dict[str, Then] = {"Save": partial(self.save, again), "Discard": then}
            prompts.ask(self._window, "Unsaved work", question, answers)
        else:
            then()

    def open(self, path: Path, then: Callable[[Study, StudyFile], object]) -> None:
        """Read a study; `then` receives it once the open one is safe to leave."""
        load_methods, file = self._session.scheduler.pipeline, StudyFile.now(path)

        def read(_: Progress) -> Study:
            load_methods()  # Two threads must not import Numba at once.
            return load_study(path)

        def begin(study: Study) -> None:
            if file.was_rewritten:  # The work on screen has just been saved into it.
                self.open(path, then)
            else:
                then(study, file)

        self.lane.run(read, lambda study: self.when_safe(partial(begin, study)))

    def save(self, then: Then = lambda: None) -> None:
        file = self._session.document.file
        if self._after_saving:
            self._after_saving = partial(self.save, then)
        elif file is None:
            self.save_as(then)
        elif file.was_rewritten:
            question = (
                f"{file.path.name} has been changed elsewhere, perhaps in another window. "
                "Replacing it loses those changes."
            )
            answers: dict[str, Then] = {
                "Save a copy…": partial(self.save_as, then),
                "Replace": partial(self._write, file.path, then),
            }
            prompts.ask(self._window, "Save the study", question, answers)
        else:
            self._write(file.path, then)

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

    def _question(self) -> str:
        document = self._session.document
        if document.has_unsaved_work:
            return "Save the changes to this study?"
        if document.file and document.file.is_gone:
            return f"{document.file.path} is no longer there. Save the study again?"
        return ""

    def _write(self, path: Path, then: Then) -> None:
        study = self._session.study

        def saved(hashed: Study) -> None:
            self._session.document.mark_saved(study, hashed, StudyFile.now(path))
            self._preferences.remember(path)
            self._session.notified.emit(f"Saved {path}")
            following, self._after_saving = self._after_saving or then, None
            following()

        def failed(error: Exception) -> None:
            self._after_saving = None
            if isinstance(error, InputError):
                prompts.tell(self._window, "Not saved", str(error))

        self._after_saving = then
        self.saving.run(lambda p: save_study(study, path, p.part(0, 1, "Saving")), saved, failed)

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
        self._session.scheduler.resume()
