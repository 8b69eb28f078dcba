"""The study, its results and what is on screen: all that a panel or dialog needs."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from shearscope.document import Document
from shearscope.jobs import Jobs
from shearscope.scene import Scene
from shearscope.scheduler import Scheduler, TaskState
from swecore.analysis.map_comparison import extents_of
from swecore.analysis.thresholds import Thresholds, classify, default_thresholds
from swecore.data.grid import Point
from swecore.data.result import Result
from swecore.data.roi import Line, Roi
from swecore.maps import Maps, Quantity
from swecore.settings import Settings
from swecore.study.model import Entry, Study
from swecore.study.wording import worded
from swecore.support.arrays import IntArray

if TYPE_CHECKING:
    from swecore.pipeline import Pipeline


class Session(QObject):
    """Read its attributes, change them through its methods, and follow its signals.

    Every attribute is up to date before any signal is emitted, and no signal has arguments
    except `notified`, which carries a line for the status bar.

    entry (entry_changed): the acquisition on screen, or None in an empty study.
    scene (scene_changed): its backdrop and the file's own facts, or None until it has been read.
    result, maps (result_changed): the maps on screen. They may be a preview or, while a change is
        computed or after it failed, out of date. Export and report only `final_result`.
    thresholds, classes (classes_changed): the study's thresholds or else the maps' default, and
        the maps classed by them. When they cannot be, `classes` is None and `classes_problem`
        says why.
    colors (colors_changed): the study's, with the one range of each quantity filled in.
    rois, lines (rois_changed): those of the acquisition on screen.
    selected_id, roi, line (selection_changed): the selected ROI or calliper, if any.
    methods, method (methods_changed): the acquisition's, and the one whose maps are on screen.
    quantity (quantity_changed): what the middle view shows; always one that the maps hold.
    point (point_changed): the place that was last clicked, or None.
    scheduler (results_changed): the outcome of every acquisition and method.
    """

    study_changed = Signal()
    job_changed = Signal()
    entry_changed = Signal()
    scene_changed = Signal()
    result_changed = Signal()
    methods_changed = Signal()
    classes_changed = Signal()
    colors_changed = Signal()
    rois_changed = Signal()
    selection_changed = Signal()
    quantity_changed = Signal()
    point_changed = Signal()
    results_changed = Signal()
    notified = Signal(str)
    closing = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = Document(self)
        self.jobs = Jobs(self)
        self.scheduler = Scheduler(self.jobs, self)
        self.entry: Entry | None = None
        self.scene: Scene | None = None
        self.result: Result | None = None
        self.final_result: Result | None = None
        self.thresholds: Thresholds | None = None
        self.classes: IntArray | None = None
        self.classes_problem = ""
        self.colors = self.study.colors.fitted(())
        self.rois: tuple[Roi, ...] = ()
        self.lines: tuple[Line, ...] = ()
        self.selected_id: str | None = None
        self.quantity = Quantity.YOUNGS_MODULUS
        self.point: Point | None = None
        self._wanted_quantity = self.quantity
        self._wanted_method = ""
        self._entry_index = 0
        self._classed: tuple[Result | None, Thresholds | None] = None, None
        self._colored: object = None
        self._announced = self._state()
        self.document.changed.connect(self._study_changed)
        self.scheduler.changed.connect(self._results_changed)

    @property
    def study(self) -> Study:
        return self.document.study

    @property
    def pipeline(self) -> "Pipeline":
        """Thread-safe. The first use loads Numba, so use it inside a lane's work."""
        return self.scheduler.pipeline()

    @property
    def settings(self) -> Settings:
        """Those of the acquisition on screen."""
        return self.study.settings_for(self.entry) if self.entry else self.study.settings

    @property
    def methods(self) -> tuple[str, ...]:
        """Those of the acquisition on screen, its own first."""
        return tuple(self.scheduler.outcomes(self.entry.id)) if self.entry else ()

    @property
    def method(self) -> str | None:
        methods = self.methods
        return self._wanted_method if self._wanted_method in methods else next(iter(methods), None)

    @property
    def outcome(self) -> TaskState | None:
        return self.scheduler.outcome(self.entry.id, self.method) if self.entry else None

    @property
    def maps(self) -> Maps | None:
        return self.result.maps if self.result else None

    @property
    def caveat(self) -> str:
        """A word for maps on screen that are not final, and otherwise empty."""
        if self.result is None or self.final_result:
            return ""
        if not (self.outcome and self.outcome.is_pending):
            return "Preview only" if self.result.is_preview else "Out of date"
        return "Preview" if self.result.is_preview else "Updating…"

    @property
    def calibrated(self) -> bool:
        """False when lengths must be shown as pixels."""
        return self.scene is None or self.scene.calibrated

    @property
    def length_unit(self) -> str:
        return "mm" if self.calibrated else "px"

    @property
    def roi(self) -> Roi | None:
        return next((roi for roi in self.rois if roi.id == self.selected_id), None)

    @property
    def line(self) -> Line | None:
        return next((line for line in self.lines if line.id == self.selected_id), None)

    def worded(self, label: str) -> str:
        """A quantity's name as the study's job puts it, which `job_changed` announces."""
        return worded(label, self.study.job)

    def edit(self, label: str, study: Study, merge_key: Hashable = None) -> None:
        """Make an undoable change; see `Document.edit`."""
        self.document.edit(label, study, merge_key)

    def end_gesture(self) -> None:
        self.document.end_gesture()

    def show_entry(self, entry_id: str) -> None:
        self._follow(entry_id)

    def select(self, roi_or_line_id: str | None) -> None:
        self.selected_id = roi_or_line_id
        self._refresh()

    def show_quantity(self, quantity: Quantity) -> None:
        self._wanted_quantity = quantity
        self._refresh()

    def show_method(self, method: str) -> None:
        """One of `methods`. It changes nothing in the study."""
        if method != self.method:
            self.result = None
        self._wanted_method = "" if method in self.methods[:1] else method
        self._results_changed()

    def pick(self, point: Point) -> None:
        self.point = point
        self._refresh()

    def close(self) -> None:
        """Stop all work and wait for its threads."""
        self.closing.emit()
        self.jobs.shut_down()
        self.document.undo_stack.blockSignals(True)  # It signals even as it is destroyed.

    def _study_changed(self) -> None:
        if self._wanted_method not in self.study.extra_methods:
            self._wanted_method = ""
        self._follow(self.entry.id if self.entry else None)
        self.study_changed.emit()

    def _results_changed(self) -> None:
        self._refresh()
        self.results_changed.emit()

    def _follow(self, entry_id: str | None) -> None:
        """Show this acquisition or, if it has gone, the one that took its place in the list."""
        entries = self.study.entries
        ids = [entry.id for entry in entries]
        index = ids.index(entry_id) if entry_id in ids else min(self._entry_index, len(ids) - 1)
        before, self._entry_index = self.entry, max(index, 0)
        self.entry = entries[index] if entries else None
        if _identity(before) != _identity(self.entry):
            self.scene = self.result = self.point = None
        replanned = self.scheduler.follow(self.study, self.entry.id if self.entry else None)
        self._refresh()
        if replanned:
            self.results_changed.emit()

    def _refresh(self) -> None:
        outcome = self.outcome or TaskState()
        self.scene = outcome.scene or self.scene
        self.final_result = outcome.result
        self.result = outcome.result or outcome.preview or self.result
        self.rois = self.study.rois_for(self.entry) if self.entry else ()
        self.lines = self.study.lines_for(self.entry) if self.entry else ()
        if not (self.roi or self.line):
            self.selected_id = None
        available = self.maps.quantities if self.maps else tuple(Quantity)
        is_available = self._wanted_quantity in available
        self.quantity = self._wanted_quantity if is_available else Quantity.YOUNGS_MODULUS
        self._classify()
        self._fit_colors()
        self._announce()

    def _classify(self) -> None:
        if self._classed == (self.result, self.study.thresholds):
            return
        self._classed = self.result, self.study.thresholds
        self.thresholds, self.classes, self.classes_problem = self.study.thresholds, None, ""
        if maps := self.maps:
            self.thresholds = self.thresholds or default_thresholds(maps)
            self.classes_problem = self.thresholds.objection(maps) or ""
            self.classes = None if self.classes_problem else classify(maps, self.thresholds)

    def _fit_colors(self) -> None:
        study = self.study
        accepted = (entry for entry in study.entries if entry.rejection is None)
        maps = [each for entry in accepted for each in self.scheduler.final_maps(entry.id)]
        if self.maps and not (maps and self.final_result):
            maps.append(self.maps)
        if self._colored != (study.colors, study.job, maps):
            self._colored = study.colors, study.job, maps
            self.colors = study.colors.fitted(map(extents_of, maps), study.job)

    def _state(self) -> dict[str, object]:
        """What each signal announces, in the order of emission."""
        return {
            "entry_changed": _identity(self.entry),
            "scene_changed": self.scene,
            "result_changed": (self.result, self.final_result),
            "methods_changed": (self.methods, self.method),
            "quantity_changed": self.quantity,
            "colors_changed": self.colors,
            "job_changed": self.study.job,
            "classes_changed": self._classed,
            "rois_changed": (self.rois, self.lines),
            "selection_changed": self.selected_id,
            "point_changed": self.point,
        }

    def _announce(self) -> None:
        before, self._announced = self._announced, self._state()
        for signal in [name for name, value in self._announced.items() if value != before[name]]:
            getattr(self, signal).emit()


def _identity(entry: Entry | None) -> Hashable:
    return (entry.id, entry.input) if entry else None
