"""The questions that stand between a picture file and the study: whose it is, and on what scale."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from shearscope.session import Session
from shearscope.widgets import prompts
from swecore.data.picture import Subject
from swecore.io.errors import NeedsRecipe
from swecore.io.inputs import Input
from swecore.io.pictures.files import is_picture
from swecore.io.recipe import Recipe
from swecore.study.links import entries_reading
from swecore.study.model import Study
from swecore.support.errors import InputError
from swecore.support.progress import Progress


@dataclass(frozen=True)
class Sighting:
    """source: with the answers of earlier pictures that look the same.

    others: the other patients whom the study already holds, if this one is not among them.
    question: the legend of a bar whose scale is not known, or "" if something else must be asked.
    """

    source: Input
    subject: Subject = field(default_factory=Subject)
    others: tuple[Subject, ...] = ()
    question: str | None = None


class Gate:
    """Remembers the answers for as long as the window is open."""

    def __init__(self, session: Session, window: QWidget) -> None:
        self._session, self._window = session, window
        self._answers: list[Recipe] = []
        self._without_scale: list[str] = []
        self._welcome: dict[Hashable, bool] = {}

    def forget_patients(self) -> None:
        self._welcome.clear()

    def look(self, study: Study, source: Input, progress: Progress) -> Sighting:
        """Read any input, in a worker's thread. Raises `InputError` if it cannot be opened."""
        if is_picture_file(source):
            return self._look_at_picture(study, source, progress)
        self._session.pipeline.recording(source, study.settings, progress)
        return Sighting(source)

    def _look_at_picture(self, study: Study, source: Input, progress: Progress) -> Sighting:
        from swecore.io.pictures.answers import answered, layout_of
        from swecore.io.pictures.folders import subjects_in
        from swecore.io.pictures.legend import are_alike, legend_of

        if source.recipe is None and entries_reading(study, source):
            return Sighting(source)
        was_asked = source.recipe is not None
        earlier = *(entry.input.recipe for entry in study.entries), *self._answers
        source, question = answered(source, earlier), None
        try:
            recording = self._session.pipeline.recording(source, study.settings, progress)
        except NeedsRecipe:
            question = ""
        else:
            picture = recording.acquisition.picture
            if picture and picture.lacks_scale and not was_asked:
                layout = layout_of(source, progress)
                assert layout.bar
                question = legend_of(layout.pixels, layout.bar.box)
                if any(are_alike(each, question) for each in self._without_scale):
                    question = None
        (subject,) = subjects_in([Path(source.path)]) or [Subject()]
        held = subjects_in(study.input_files)
        is_new = subject.key and subject.key not in {each.key for each in held}
        return Sighting(source, subject, tuple(held) if is_new else (), question)

    def admit(
        self,
        sighting: Sighting,
        *,
        add: Callable[[Input], None],
        retry: Callable[[Recipe], None],
        skip: Callable[[], None],
    ) -> None:
        """Ask what needs asking, and then call one of the three."""
        key = sighting.subject.key

        def decide(is_welcome: bool) -> None:
            self._welcome[key] = is_welcome
            self.admit(sighting, add=add, retry=retry, skip=skip)

        def answer(recipe: Recipe) -> None:
            if sighting.question and not recipe.scale:
                self._without_scale.append(sighting.question)
            retry(recipe)

        if sighting.others and key not in self._welcome:
            text = f"{mismatch(sighting)} Their values would be pooled."
            anyway, leave = {"Add anyway": partial(decide, True)}, partial(decide, False)
            prompts.ask(self._window, "Another patient", text, anyway, "Leave out", leave)
        elif sighting.others and not self._welcome[key]:
            skip()
        elif sighting.question is not None:
            self.ask(sighting.source, answer, skip)
        else:
            add(sighting.source)

    def ask(
        self, source: Input, then: Callable[[Recipe], None], otherwise: Callable[[], None]
    ) -> None:
        from shearscope.pictures.dialog import PictureDialog

        def accept() -> None:
            self._answers.append(dialog.answer)
            then(dialog.answer)

        dialog = PictureDialog(Path(source.path), source.recipe, self._session.jobs, self._window)
        dialog.accepted.connect(accept)
        dialog.rejected.connect(otherwise)
        prompts.show(dialog)

    def browse(self, folder: Path, then: Callable[[list[str]], None]) -> None:
        """`then` gets the chosen files, of which there may be none."""
        from shearscope.pictures.browser import FolderDialog

        dialog = FolderDialog(folder, self._session.jobs, self._window)
        dialog.finished.connect(lambda is_accepted: then(dialog.paths if is_accepted else []))
        prompts.show(dialog)


def is_picture_file(source: Input) -> bool:
    with suppress(InputError, OSError):  # Reading it will say what is wrong.
        return not source.example and is_picture(Path(source.path))
    return False


def mismatch(sighting: Sighting) -> str:
    others = "; ".join(map(str, sighting.others[:3])) + "; and others" * (len(sighting.others) > 3)
    return f"{sighting.source.name} is of {sighting.subject}, but this study is of {others}."
