"""Two methods, or two acquisitions, on one colour scale, with their difference."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.exporting.saver import Saver
from shearscope.scheduler import LazyPipeline
from shearscope.session import Session
from shearscope.views.outline import Outlines
from shearscope.views.picture import PictureView, link_views
from shearscope.views.raster import DIVERGING
from shearscope.widgets.controls import Choice, ProgressBar
from shearscope.widgets.data_table import DataTable
from swecore.analysis.map_comparison import Comparison, common_quantities, compare
from swecore.data.grid import Image
from swecore.data.result import Result
from swecore.data.roi import Roi
from swecore.export.formats import FIGURE
from swecore.export.tables import difference_table
from swecore.maps import Quantity
from swecore.methods import AUTO, all_methods
from swecore.study.exam import Job
from swecore.study.model import Entry, Study
from swecore.support.errors import InputError
from swecore.support.progress import Progress


@dataclass(frozen=True)
class _Side:
    """One acquisition by one method, or why it has no maps."""

    entry: Entry
    rois: tuple[Roi, ...]
    result: Result | None = None
    failure: str = ""

    @property
    def bmode(self) -> Image | None:
        return self.result.bmode if self.result else None

    @property
    def title(self) -> str:
        return f"{self.entry.name}\n{self.result.method if self.result else ''}"


class _Picker(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.acquisition, self.method = Choice(), Choice()
        for choice, tip in ((self.acquisition, "Acquisition"), (self.method, "Method")):
            choice.setToolTip(tip)
            choice.activated.connect(self.changed)

    def offer(self, study: Study, methods: list[str], entry: Entry, method: str) -> None:
        """What was chosen stays chosen while it exists; `entry` and `method` are for when not."""
        entries = {each.id: each.name for each in study.entries}
        self.acquisition.offer(entries, self.acquisition.currentData(), entry.id)
        self.method.offer({name: name for name in methods}, self.method.currentData(), method)


class ComparePanel(QWidget):
    """Any method can be tried here, without changing the study."""

    def __init__(
        self,
        session: Session,
    ) -> None:
        super().__init__()
        self._session = session
        self._lane, self._saver = session.jobs.lane(self), Saver(session, self)
        self._methods: list[str] = []
        self._sides: list[_Side] = []
        self.comparison: Comparison | None = None
        self.first, self.second, self.quantity = _Picker(), _Picker(), Choice()
        self.quantity.setToolTip("What is compared")
        self.views = [PictureView(title) for title in ("A", "B", "Difference, B − A")]
        self._outlines = [Outlines(view.box) for view in self.views]
        self.table = DataTable()
        self.caution = theme.label(role="warning", wrap=True)
        self.save_button = QPushButton(
            theme.icon("image-outline"), "Save figure…", autoDefault=False
        )
        self._progress = ProgressBar(textVisible=False)
        self._lay_out()
        link_views(*self.views)
        self.first.changed.connect(self._compute)
        self.second.changed.connect(self._compute)
        self.quantity.activated.connect(self._draw)
        self.save_button.clicked.connect(self._save)
        self._lane.progressed.connect(lambda done: self._progress.setValue(round(100 * done)))
        self._lane.busy_changed.connect(self._progress.setVisible)
        session.study_changed.connect(self._follow_study)
        self._clear("")

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._lane.run(lambda progress: [AUTO, *all_methods()], self._know_methods)

    def hideEvent(self, event: QHideEvent) -> None:
        self._lane.cancel()

    def _lay_out(self) -> None:
        for view, picker in zip(self.views, (self.first, self.second), strict=False):
            view.header.addWidget(picker.method, 6)
        footer = QHBoxLayout()
        footer.addWidget(self._progress, 1)
        footer.addWidget(self.save_button, 0, Qt.AlignmentFlag.AlignRight)
        numbers = QVBoxLayout()
        numbers.addWidget(self.table, 1)
        numbers.addWidget(self.caution)
        numbers.addLayout(footer)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 4, 0, 0)
        grid.setSpacing(4)
        for column, control in enumerate(
            (self.first.acquisition, self.second.acquisition, self.quantity)
        ):
            grid.addWidget(control, 0, column)
            grid.addWidget(self.views[column], 1, column)
            grid.setColumnStretch(column, 5)
        grid.addLayout(numbers, 0, 3, 2, 1)
        grid.setColumnStretch(3, 11)
        grid.setRowStretch(1, 1)

    def _know_methods(self, methods: list[str]) -> None:
        self._methods = methods
        self._follow_study()

    def _follow_study(self) -> None:
        study, entry = self._session.study, self._session.entry
        if not (self.isVisible() and self._methods):
            return
        if entry is None:
            self._lane.cancel()
            self._clear("Open some acquisitions first.")
            return
        self.first.offer(study, self._methods, entry, study.methods_for(entry)[0])
        self.second.offer(study, self._methods, *self._counterpart(study, entry))
        self._compute()

    def _counterpart(self, study: Study, entry: Entry) -> tuple[Entry, str]:
        """The study's second method, or else its next acquisition, or else a published method."""
        own, *others = study.methods_for(entry)
        if others:
            return entry, others[0]
        if len(study.entries) > 1:
            return study.entries[(study.entries.index(entry) + 1) % len(study.entries)], own
        scene = self._session.scene
        vibrates = scene and scene.acquisition.setup.vibration_frequency_hz
        published = "ekf" if vibrates else "particle-filter"
        return entry, AUTO if published == own else published

    def _compute(self) -> None:
        if self._session.entry is None:
            return
        study, pipeline = self._session.study, self._session.scheduler.pipeline
        chosen = [
            (study.entry(picker.acquisition.currentData()), picker.method.currentData())
            for picker in (self.first, self.second)
        ]
        self._clear("Computing…")
        self._lane.run(partial(_both_sides, pipeline, study, chosen), self._receive)

    def _receive(self, sides: list[_Side]) -> None:
        self._sides = sides
        offered = common_quantities(side.result.maps for side in sides if side.result)
        labels = {each.value: self._session.worded(each.label) for each in offered}
        self.quantity.offer(labels, self.quantity.currentData(), self._session.quantity.value)
        self._draw()

    def _clear(self, note: str) -> None:
        self._sides, self.comparison = [], None
        for view, outlines in zip(self.views, self._outlines, strict=True):
            outlines.show_rois()
            view.clear_overlay()
            view.set_note(note)
        self.table.show_table(None)
        self.caution.clear()
        self.save_button.setEnabled(False)

    def _draw(self) -> None:
        sides = self._sides
        if not sides:
            return
        self._clear("")
        self._sides = first, second = sides
        for view, side in zip(self.views, sides, strict=False):
            view.title.setToolTip(theme.literal(side.title))
            view.set_underlay(side.bmode, self._session.colors.bmode_limits)
            view.set_note(side.failure)
        self.views[2].set_underlay(first.bmode, self._session.colors.bmode_limits)
        if first.result and second.result:
            self._draw_comparison(first.result, second.result)
        else:
            self.views[2].set_note("A difference takes two maps.")

    def _draw_comparison(self, first: Result, second: Result) -> None:
        quantity = Quantity(self.quantity.currentData())
        self.comparison = found = compare(first.maps, second.maps, quantity)
        colors = self._session.colors
        shared = colors.ranges[quantity]
        for view, result in zip(self.views, (first, second), strict=False):
            maps = result.maps
            view.show_map(
                maps.image(quantity),
                self._session.worded(maps.title(quantity)),
                shared,
                quantity.unit,
                colors.palette,
            )
            if not maps.valid.any():
                view.set_note(" ".join(each.message for each in result.findings))
        title = f"B − A ({quantity.unit})" if quantity.unit else "B − A"
        limits = found.difference_limits
        self.views[2].show_map(found.difference, title, limits, quantity.unit, DIVERGING)
        rois = [side.rois for side in self._sides]
        for outlines, own in zip(self._outlines, (*rois, rois[0]), strict=True):
            outlines.show_rois(*own)
        self.table.show_table(difference_table(first.maps, second.maps, quantity, *rois))
        self.caution.setText(found.caution or "")
        self.save_button.setEnabled(True)

    def _save(self) -> None:
        if (comparison := self.comparison) is None:
            return
        (first, second), colors = self._sides, self._session.colors
        for_patient, unit = self._session.study.job is not Job.RESEARCH, comparison.quantity.unit
        rows = self.table.table.shown() if self.table.table else []
        values = [f"{name}: (a) {a} {unit}, (b) {b} {unit}" for name, a, b, *_ in rows]

        def write(path: Path, progress: Progress) -> None:
            from swecore.export.figures import comparison_figure, save_figure, statement

            titles, rois = (first.title, second.title), (first.rois, second.rois)
            results = [side.result for side in (first, second) if side.result]
            remarks = "\n".join(
                [*values * for_patient, statement(results, for_patient=for_patient)]
            )
            save_figure(
                comparison_figure(comparison, titles, rois, colors, remarks), path, progress
            )

        self._saver.save("comparison", FIGURE, write)


def _both_sides(
    pipeline: LazyPipeline, study: Study, chosen: list[tuple[Entry, str]], progress: Progress
) -> list[_Side]:
    from swecore.study.running import run_method

    sides = []
    for index, (entry, method) in enumerate(chosen):
        step, rois = progress.part(index / 2, (index + 1) / 2), study.rois_for(entry)
        try:
            sides.append(_Side(entry, rois, run_method(study, entry, method, pipeline(), step)))
        except InputError as error:
            sides.append(_Side(entry, rois, failure=str(error)))
    return sides
