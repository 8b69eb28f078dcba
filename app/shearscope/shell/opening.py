"""Add acquisitions to the study. Each is read first, so a bad file leaves the study as it was."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from shearscope.pictures.gate import Gate, Sighting, is_picture_file, mismatch
from shearscope.preferences import Preferences
from shearscope.session import Session
from shearscope.widgets import prompts
from swecore.io.errors import NeedsRecipe
from swecore.io.inputs import EXAMPLE_PREFIX, Input
from swecore.io.pictures.files import folder_of
from swecore.io.recipe import Recipe
from swecore.simulation.examples import BUILT_IN
from swecore.study.contents import choose_alike
from swecore.study.links import entries_reading
from swecore.study.model import Entry, Study
from swecore.study.respacing import following_the_tissue
from swecore.support.errors import InputError
from swecore.support.progress import Progress
from swecore.support.sorting import natural_key

_PROBLEMS_SHOWN = 4


class Opener(QObject):
    """Works through a queue of inputs, which makes one undo step.

    refused: the messages of the inputs that could not be opened, once the queue is empty.
    can_ask: whether a file that needs an answer brings up a dialog, or is refused.
    """

    refused = Signal(list)

    def __init__(self, session: Session, preferences: Preferences, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._preferences, self._window = session, preferences, window
        self.lane = session.jobs.lane(self)
        self.gate = Gate(session, window)
        self.can_ask = True
        self._queue: deque[Input] = deque()
        self._problems: list[str] = []
        self._has_shown_one = False
        self._last_recipe: Recipe | None = None
        self._model: Input | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._queue)

    def open(self, paths: Iterable[str]) -> None:
        was_busy = self.is_busy
        for path in sorted(paths, key=natural_key):
            is_example = path.startswith(EXAMPLE_PREFIX)
            self._queue.append(Input(path=path if is_example else str(Path(path).absolute())))
        if not was_busy:
            self._start()

    def _start(self) -> None:
        self._has_shown_one, self._model = False, None
        self.gate.forget_patients()
        self._session.end_gesture()
        self._read_next()

    def cancel(self) -> None:
        self._queue.clear()
        self.lane.cancel()
        self._read_next()

    def correct_import(self) -> None:
        """Let the user change how the acquisition on screen is read."""
        if entry := self._session.entry:
            ask = self.gate.ask if is_picture_file(entry.input) else self._ask_recipe
            ask(entry.input, partial(self._correct, entry), lambda: None)

    def _correct(self, entry: Entry, recipe: Recipe) -> None:
        self._reread(entry, recipe.for_repeat(1))
        if "repeat" in recipe.axes and not self.is_busy:
            self._queue.append(entry.input.replace(recipe=recipe))
            self._start()

    def _reread(self, entry: Entry, recipe: Recipe | None) -> None:
        """Combined files that were read alike are so still."""
        session, was = self._session, entry.input.recipe
        parts = [p.replace(recipe=recipe) if p.recipe == was else p for p in entry.input.parts]
        source = Input.combining(parts)
        sha256 = entry.sha256 if source.files() == entry.input.files() else None
        study = session.study.with_entry(entry.id, input=source, sha256=sha256)
        session.edit("Change import settings", following_the_tissue(session.study, study))

    def _read_next(self) -> None:
        if self._queue and (recipe := self._queue[0].recipe) and "repeat" in recipe.axes:
            whole = self._queue[0]
            self.lane.run(lambda _: _repeats(whole), self._take, partial(self._refuse, whole))
        elif self._queue and self.can_ask and (folder := folder_of(Path(self._queue[0].path))):
            self.gate.browse(folder, lambda paths: self._take([Input(path=p) for p in paths]))
        elif self._queue:
            study = self._session.study
            source = _as_held(study, self._queue[0])
            look = partial(self.gate.look, study, source)
            self.lane.run(look, self._admit, partial(self._refuse, source))
        elif self._problems:
            problems, self._problems = self._problems, []
            self.refused.emit(problems)

    def _take(self, inputs: Sequence[Input]) -> None:
        """Put these in place of the head of the queue."""
        if self._queue:
            self._queue.popleft()
            self._queue.extendleft(reversed(inputs))
        self._read_next()

    def _admit(self, sighting: Sighting) -> None:
        if self.can_ask:
            self.gate.admit(sighting, add=self._add, retry=self._retry_with, skip=self._skip)
        elif sighting.others:
            self._refuse(sighting.source, InputError(mismatch(sighting)))
        else:
            self._add(sighting.source)

    def _add(self, source: Input) -> None:
        session, document = self._session, self._session.document
        held = entries_reading(session.study, source)
        entry = next((e for e in held if choose_alike(e.input.recipe, source.recipe)), None)
        if entry is None:
            # Merely looking at files is not work that closing should ask about.
            is_a_look = not (document.path or document.is_modified or source.recipe)
            study = _with_input(session.study, source)
            entry = study.entries[-1]
            session.edit("Open", study, self)
            if is_a_look:
                document.mark_unremarkable()
        elif source.recipe not in (None, entry.input.recipe):
            self._reread(entry, source.recipe)
        else:
            session.scheduler.resume(reread=entry)
        if not self._has_shown_one:
            self._has_shown_one = True
            session.show_entry(entry.id)
            if not source.example:  # Ten files at once must not push every study off the list.
                self._preferences.remember(source.path)
        self._skip()

    def _refuse(self, source: Input, error: Exception) -> None:
        if isinstance(error, NeedsRecipe) and self.can_ask:
            self._find_recipe(source)
            return
        if isinstance(error, InputError):
            self._problems.append(str(error))
        self._skip()

    def _find_recipe(self, source: Input) -> None:
        """Files that are opened together need one dialog, as long as they are alike."""
        model, ask = self._model, partial(self._ask_recipe, source, self._retry_with, self._skip)
        if source.recipe or model is None or (recipe := model.recipe) is None:
            ask()
            return

        def compare(progress: Progress) -> bool:
            from swecore.io.proposal import is_like

            return is_like(source.path, model.path, recipe, progress)

        self.lane.run(
            compare, lambda alike: self._retry_with(recipe) if alike else ask(), lambda _: ask()
        )

    def _skip(self) -> None:
        self._take(())

    def _retry_with(self, recipe: Recipe) -> None:
        self._queue[0] = self._queue[0].replace(recipe=recipe)
        self._read_next()

    def _ask_recipe(
        self, source: Input, then: Callable[[Recipe], None], otherwise: Callable[[], None]
    ) -> None:
        from shearscope.importing.dialog import ImportDialog

        def accept() -> None:
            if recipe := dialog.recipe():
                self._last_recipe = recipe
                self._model = (
                    source.replace(recipe=recipe) if dialog.for_others.isChecked() else None
                )
                then(recipe)
            else:
                otherwise()

        recipe, others = source.recipe or self._last_recipe, max(len(self._queue) - 1, 0)
        dialog = ImportDialog(self._session, Path(source.path), recipe, self._window, others)
        dialog.accepted.connect(accept)
        dialog.rejected.connect(otherwise)
        prompts.show(dialog)


def tell_refusals(window: QWidget, problems: list[str]) -> None:
    hidden = len(problems) - _PROBLEMS_SHOWN
    lines = problems[:_PROBLEMS_SHOWN] + [f"…and {hidden} more."] * (hidden > 0)
    details = "\n\n".join(problems) if hidden > 0 else ""
    prompts.tell(window, "Could not open", "\n\n".join(lines), details)


def _repeats(source: Input) -> tuple[Input, ...]:
    from swecore.io.reading import repeats_of

    return repeats_of(source)


def _as_held(study: Study, source: Input) -> Input:
    """The study's own name for an input that it already reads, which must not count twice."""
    held = (entry.input for entry in entries_reading(study, source))
    return next((e for e in held if e.recipe == source.recipe or len(e.strips()) > 1), source)


def _with_input(study: Study, source: Input) -> Study:
    """An example brings its suggested ROIs, unless the study already shares their namesakes."""
    study = study.adding(source)
    if not source.example:
        return study
    shared = {roi.name for roi in study.rois}
    rois = tuple(roi for roi in BUILT_IN[source.example[0]].rois if roi.name not in shared)
    return study.with_entry(study.entries[-1].id, rois=rois)
