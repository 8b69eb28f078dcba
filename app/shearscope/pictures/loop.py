"""Play a scanner's loop, follow each ROI through it, and choose the frames that are measured."""

from contextlib import suppress
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSlider, QSpinBox, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.editing.editor import Editor
from shearscope.exporting.plots import PlotView
from shearscope.pictures.check import picture_of
from shearscope.session import Session
from shearscope.views.marks import Marks
from shearscope.views.picture import PictureView
from shearscope.widgets.controls import tool_button
from swecore.analysis.loop import TimeCourse, time_course
from swecore.data.picture import Loop, LoopMap
from swecore.export.plot import Curve, Plot, Rule
from swecore.io.recipe import Recipe
from swecore.maps import Quantity
from swecore.settings import Trust
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.units import MS, si_per

_TITLE = "ROIs over time"
_USUAL_FRAME_MS = 80


def loop_of(session: Session) -> Loop | None:
    picture = picture_of(session)
    return picture.loop if picture else None


def is_loop(session: Session) -> bool:
    return loop_of(session) is not None


class LoopPanel(QWidget):
    """courses: each ROI's values, once the loop has been decoded."""

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self._session = session
        self._lanes = {name: session.jobs.lane(self) for name in ("frame", "maps", "courses")}
        self._decoded_for: object = None
        self._maps: tuple[LoopMap, ...] | None = None
        self._cursor: pg.InfiniteLine | None = None
        self.courses: list[TimeCourse] = []
        self.view, self.chart = PictureView("Frame"), PlotView(session, _TITLE)
        self.view.key.hide()
        Marks(self.view, session, editor).names_rois = False
        self.medians = theme.label(wrap=True)
        self.play = tool_button("play", "Play or pause", self._toggle)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimum(1)
        self.this_frame, self.this_range = (
            QPushButton("This frame"),
            QPushButton("Median of frames"),
        )
        self.this_range.setToolTip("Each pixel's median over the distinct maps in these frames")
        self.first, self.last = QSpinBox(minimum=1), QSpinBox(minimum=1)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._step)
        self._lay_out()
        self.slider.valueChanged.connect(self._show_frame)
        self.this_frame.clicked.connect(lambda: self._choose(self.slider.value()))
        self.this_range.clicked.connect(lambda: self._choose(self.first.value(), self.last.value()))
        session.scene_changed.connect(self._follow)
        for signal in (session.rois_changed, session.result_changed):
            signal.connect(self._measure)
        session.quantity_changed.connect(self._plot)
        session.closing.connect(self._timer.stop)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def _lay_out(self) -> None:
        self.chart.column.addWidget(self.medians)
        top, controls, whole = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.view, 2)
        top.addWidget(self.chart, 3)
        controls.addWidget(self.play)
        controls.addWidget(self.slider, 1)
        controls.addSpacing(12)
        words = theme.label("Measure", "muted"), theme.label("to", "muted")
        for widget in (words[0], self.this_frame, self.this_range, self.first, words[1], self.last):
            controls.addWidget(widget)
        whole.setContentsMargins(2, 4, 4, 4)
        whole.addLayout(top, 1)
        whole.addLayout(controls)

    def _follow(self) -> None:
        session, loop = self._session, loop_of(self._session)
        if not self.isVisible():
            return
        for control in (self.play, self.slider, self.this_frame, self.first, self.last):
            control.setEnabled(loop is not None)
        self.this_range.setEnabled(bool(loop and loop.decode))
        self.view.set_note("" if loop or not session.scene else "This is not a loop")
        self.view.set_calibrated(session.calibrated)
        if loop is None:
            self._set_playing(False)
            self._lanes["frame"].cancel()
            self.view.set_underlay(None)
        else:
            for control in (self.slider, self.first, self.last):
                control.setMaximum(loop.frame_count)
            shown = loop.chosen if len(loop.chosen) > 1 else range(loop.frame_count)
            self.first.setValue(shown.start + 1)
            self.last.setValue(shown.stop)
            self.slider.setValue(loop.chosen.stop)
            self._show_frame()
            self._decode(loop)
        self._measure()

    def _decode(self, loop: Loop) -> None:
        """The maps are the same whichever frames are measured, so they outlast that choice."""
        assert self._session.entry
        source = self._session.entry.input
        recipe = (source.recipe or Recipe()).replace(frame=None, first_frame=None)
        key = source.path, recipe, loop.frame_count, self._stamp()
        if key != self._decoded_for:
            self._decoded_for, self._maps = key, None
            self._lanes["maps"].cancel()
            if loop.decode:
                self._lanes["maps"].run(loop.decode, self._keep, self._fail)

    def _stamp(self) -> object:
        with suppress(InputError):
            entry = self._session.entry
            return entry and entry.input.replace(recipe=None).fingerprint()
        return None

    def _keep(self, maps: tuple[LoopMap, ...]) -> None:
        self._maps = maps
        self._measure()

    def _fail(self, error: Exception) -> None:
        self._set_playing(False)
        self._decoded_for, self._cursor = None, None
        self.chart.reset(str(error))

    def _measure(self) -> None:
        session, maps = self._session, self._maps
        if not self.isVisible():
            return
        measured, rois = session.maps, session.rois
        if not (maps and measured and loop_of(session)):
            self._lanes["courses"].cancel()
            self._show_courses([])
            return
        each = partial(time_course, maps, measured)
        least = session.settings.of(Trust).min_confidence
        self._lanes["courses"].run(lambda _: [each(r, least) for r in rois], self._show_courses)

    def _show_courses(self, courses: list[TimeCourse]) -> None:
        self.courses = courses
        self._plot()

    def _plot(self) -> None:
        loop, self._cursor = loop_of(self._session), None
        self.medians.clear()
        if not (loop and self.courses):
            self.chart.reset(self._why_empty(loop))
            return
        is_speed = self._session.quantity is Quantity.SPEED
        quantity = Quantity.SPEED if is_speed else Quantity.YOUNGS_MODULUS
        edges, scale = _frame_edges(loop), si_per(quantity.unit)
        within = loop.chosen if len(loop.chosen) > 1 else None
        curves, rules, lines = [], [], []
        for course in self.courses:
            times = edges[[[each.start, each.stop] for each in course.frames]].ravel()
            values = np.repeat(course.means[quantity] / scale, 2)
            curves.append(Curve(course.roi.name, times, values, shade=course.roi.color))
            if count := course.counted(quantity, within).size:
                median = course.median(quantity, within) / scale
                rules.append(Rule(median, "median", upright=False, shade=course.roi.color))
                lines.append(f"{course.roi.name}: {median:.3g} {quantity.unit} (n = {count})")
        labels = "Frame" if loop.t_s is None else "Time (s)", f"Mean ({quantity.unit})"
        detail = f"{len(self._maps or ())} maps in {loop.frame_count} frames"
        self.chart.show_plot(Plot(_TITLE, *labels, tuple(curves), tuple(rules), detail=detail))
        chosen = edges[loop.chosen.start], edges[loop.chosen.stop]
        band = pg.LinearRegionItem(
            chosen, movable=False, brush=theme.SELECTION + "80", pen=(0, 0, 0, 0)
        )
        band.setZValue(-1)
        self.chart.plot.addItem(band)
        self.medians.setText(f"Median over maps.  {';  '.join(lines)}" if lines else "")
        self._cursor = self.chart.mark(edges[self.slider.value() - 1], theme.TEXT)

    def _why_empty(self, loop: Loop | None) -> str:
        if not (loop and loop.decode):
            return "There is no loop of elastograms here"
        if self._maps is None:
            return "Reading the loop…"
        return "Draw an ROI to follow it through the loop" if self._maps else "No frame has a map"

    def _show_frame(self) -> None:
        loop, scene, index = loop_of(self._session), self._session.scene, self.slider.value() - 1
        if not (loop and scene and scene.acquisition.bmode and index < loop.frame_count):
            return
        self.view.title.setText(f"Frame {index + 1} of {loop.frame_count}")
        if self._cursor:
            self._cursor.setValue(_frame_edges(loop)[index])
        show = partial(self.view.set_colours, scene.acquisition.bmode.grid)
        self._lanes["frame"].run(lambda _: loop.colours(index), show, self._fail)

    def _step(self) -> None:
        if not self._lanes["frame"].is_busy:
            self.slider.setValue(self.slider.value() % self.slider.maximum() + 1)

    def _toggle(self) -> None:
        self._set_playing(not self._timer.isActive())

    def _set_playing(self, playing: bool) -> None:
        self._timer.stop()
        self.play.setIcon(theme.icon("pause" if playing else "play"))
        if playing and (loop := loop_of(self._session)):
            usual_ms = _USUAL_FRAME_MS if loop.t_s is None else np.median(np.diff(loop.t_s)) / MS
            self._timer.start(int(np.clip(usual_ms, 15, 1000)))

    def _choose(self, *frames: int) -> None:
        session, entry = self._session, self._session.entry
        assert entry
        first = min(frames) if min(frames) < max(frames) else None
        recipe = (entry.input.recipe or Recipe()).replace(frame=max(frames), first_frame=first)
        study = session.study.with_entry(entry.id, input=entry.input.replace(recipe=recipe))
        session.edit("Choose frames", study)


def _frame_edges(loop: Loop) -> FloatArray:
    """When each frame starts and the last one ends, in seconds or else in frames."""
    if loop.t_s is None:
        return np.arange(loop.frame_count + 1) + 0.5
    return np.append(loop.t_s, 2 * loop.t_s[-1] - loop.t_s[-2])
