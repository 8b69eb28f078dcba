"""Keeps the result of every acquisition and method of a study up to date, in the background."""

import traceback
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from shearscope.jobs import Jobs
from shearscope.scene import Scene
from swecore.analysis.map_comparison import extents_of
from swecore.data.result import Result
from swecore.io.inputs import Input
from swecore.maps import Maps
from swecore.settings import Settings, declared
from swecore.study.links import BrokenLink, check_input
from swecore.study.model import Entry, Study
from swecore.support.errors import InputError
from swecore.support.progress import Progress

if TYPE_CHECKING:
    from swecore.pipeline import Pipeline

# Where reading and the preview end on the progress bar.
_SCENE_SHARE, _PREVIEW_SHARE = 0.25, 0.35


class BrokenInput(InputError):
    """The file has moved, or is not the one that the study was saved with."""

    def __init__(self, link: BrokenLink) -> None:
        super().__init__(link.message)
        self.is_missing = link.is_missing


class Status(StrEnum):
    WAITING = "Waiting"
    RUNNING = "Computing"
    DONE = "Done"
    FAILED = "Failed"
    CANCELLED = "Cancelled"


@dataclass(frozen=True)
class TaskState:
    """How far one acquisition has got with one method, at the study's present settings.

    result: set only once the status is DONE, so never a preview.
    error: why it FAILED.
    fingerprint: of the input as the work began.
    """

    status: Status = Status.WAITING
    scene: Scene | None = None
    preview: Result | None = None
    result: Result | None = None
    error: Exception | None = None
    fingerprint: Hashable = None

    @property
    def is_pending(self) -> bool:
        return self.status in (Status.WAITING, Status.RUNNING)

    @property
    def is_picture(self) -> bool:
        """Whether the file was read, but holds no motion from which to make a map."""
        return self.scene is not None and self.scene.grid is None

    @property
    def message(self) -> str:
        if self.error is None or isinstance(self.error, InputError):
            return str(self.error or "")
        return f"An unexpected error stopped the computation ({type(self.error).__name__})."


class _Task(NamedTuple):
    source: Input
    settings: Settings


class Scheduler(QObject):
    """Outcomes are filed under their input and settings, so none can outlive a change of either.

    changed: some outcome is different.
    own_spacings: of every input that has been read; see `Recording`.
    """

    changed = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = jobs.lane(self)
        self.pipeline = LazyPipeline()
        self.own_spacings: dict[Input, tuple[float, float] | None] = {}
        self._study = Study()
        self._plan: object = None
        self._tasks: dict[str, dict[str, _Task]] = {}
        self._outcomes: dict[_Task, TaskState] = {}
        self._on_screen: str | None = None
        self._running: _Task | None = None

    @property
    def pending_count(self) -> int:
        return sum(outcome.is_pending for outcome in self._outcomes.values())

    def final_maps(self, entry_id: str) -> list[Maps]:
        return [each.result.maps for each in self.outcomes(entry_id).values() if each.result]

    def outcome(self, entry_id: str, method: str | None = None) -> TaskState:
        """For one of `Study.methods_for`, by default the acquisition's own."""
        tasks = self._tasks[entry_id]
        return self._outcomes[tasks[method] if method else next(iter(tasks.values()))]

    def outcomes(self, entry_id: str) -> dict[str, TaskState]:
        """By method, as in `Study.methods_for`."""
        return {method: self._outcomes[task] for method, task in self._tasks[entry_id].items()}

    def follow(self, study: Study, on_screen: str | None) -> bool:
        """Plan the work for a study. Says whether anything changed, and emits nothing itself."""
        before, self._study = self._study, study
        entries = [(e.id, e.input, e.overrides, e.sha256) for e in study.entries]
        plan = study.settings, study.job, study.extra_methods, entries
        if plan == self._plan and on_screen == self._on_screen:
            return False
        if plan != self._plan:
            self._plan, self._tasks = plan, _tasks_of(study)
            wanted = (task for tasks in self._tasks.values() for task in tasks.values())
            relinked = _with_other_contents(before, study)
            kept = {t: each for t, each in self._outcomes.items() if t.source not in relinked}
            self._outcomes = {task: kept.get(task, TaskState()) for task in wanted}
        self._on_screen = on_screen
        self._advance()
        return True

    def cancel(self) -> None:
        for task, outcome in self._outcomes.items():
            if outcome.is_pending:
                self._update(task, status=Status.CANCELLED)
        self._running = None
        self.lane.cancel()
        self.changed.emit()

    def resume(self, reread: Entry | None = None) -> None:
        """Try again what was cancelled or failed, and all of the acquisition `reread`."""
        again = self._tasks[reread.id].values() if reread else ()
        for task, outcome in self._outcomes.items():
            stopped = outcome.status in (Status.CANCELLED, Status.FAILED)
            if stopped or (task in again and not outcome.is_pending):
                self._outcomes[task] = TaskState(scene=outcome.scene)
        self._advance()
        self.changed.emit()

    def recheck(self) -> None:
        """Start again wherever an input has been rewritten since its maps were made."""
        done = {task: each for task, each in self._outcomes.items() if each.result}
        stale = [t for t in done if _fingerprint(t.source) not in (done[t].fingerprint, None)]
        if stale:
            self._outcomes |= dict.fromkeys(stale, TaskState())
            self._advance()
            self.changed.emit()

    def _advance(self) -> None:
        """Run the most urgent task. Only the map on screen interrupts one that is still wanted."""
        first = list(self._tasks[self._on_screen].values()) if self._on_screen else []
        task = next((t for t in (*first, *self._outcomes) if self._outcomes[t].is_pending), None)
        is_shown = task in first[:1]
        if self._running in self._outcomes:
            if task == self._running or not is_shown:
                return
            self._update(self._running, status=Status.WAITING)
        self._running = task
        if task is None:
            self.lane.cancel()
            return
        self._update(task, status=Status.RUNNING, fingerprint=_fingerprint(task.source))
        entries = [entry for entry in self._study.entries if entry.input == task.source]
        work = partial(_compute, self.pipeline, task, entries, is_shown)
        self.lane.stream(work, partial(self._arrived, task), partial(self._failed, task))

    def _arrived(self, task: _Task, value: Scene | Result) -> None:
        if isinstance(value, Scene):
            self._update(task, scene=value)
            self.own_spacings[task.source] = value.own_spacing
        elif value.is_preview:
            self._update(task, preview=value)
        else:
            self._finish(task, status=Status.DONE, result=value)
        self.changed.emit()

    def _failed(self, task: _Task, error: Exception) -> None:
        traceback.clear_frames(error.__traceback__)  # They hold the failed stage's arrays.
        self._finish(task, status=Status.FAILED, error=error)
        self.changed.emit()

    def _finish(self, task: _Task, **changes: object) -> None:
        self._update(task, preview=None, **changes)
        self._running = None
        self._advance()

    def _update(self, task: _Task, **changes: Any) -> None:
        self._outcomes[task] = replace(self._outcomes[task], **changes)


class LazyPipeline:
    """Call it, from a worker, for the one `Pipeline`. The first call loads Numba and SciPy."""

    def __init__(self) -> None:
        self._pipeline: Pipeline | None = None
        self._lock = Lock()

    def __call__(self) -> "Pipeline":
        with self._lock:
            if self._pipeline is None:
                from swecore.pipeline import Pipeline

                declared()
                self._pipeline = Pipeline()
            return self._pipeline


def _tasks_of(study: Study) -> dict[str, dict[str, _Task]]:
    tasks = {}
    for entry in study.entries:
        settings = study.settings_for(entry)
        methods = study.methods_for(entry)
        tasks[entry.id] = {m: _Task(entry.input, settings.replace(method=m)) for m in methods}
    return tasks


def _with_other_contents(before: Study, after: Study) -> set[Input]:
    """The inputs whose recorded hash has changed, as when accepting a change is undone."""
    hashes = {entry.id: entry.sha256 for entry in before.entries if entry.sha256}
    return {e.input for e in after.entries if e.sha256 and hashes.get(e.id, e.sha256) != e.sha256}


def _fingerprint(source: Input) -> Hashable:
    try:
        return source.fingerprint()
    except InputError:
        return None


def _compute(
    get_pipeline: LazyPipeline,
    task: _Task,
    entries: list[Entry],
    with_preview: bool,
    progress: Progress,
) -> Iterator[Scene | Result]:
    for entry in entries:
        if entry.sha256 and (link := check_input(entry, progress)):
            raise BrokenInput(link)
    pipeline = get_pipeline()
    yield Scene.of(pipeline.recording(*task, progress.part(0, _SCENE_SHARE)))
    step = progress.part(_SCENE_SHARE, _PREVIEW_SHARE)
    if with_preview and (preview := pipeline.preview(*task, step)):
        yield preview
    result = pipeline.result(*task, progress.part(_PREVIEW_SHARE, 1))
    extents_of(result.maps)  # Here, since a large map's would stall the window.
    yield result
