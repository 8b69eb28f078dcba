"""The inspector, which follows the acquisition on screen while it is itself visible."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QSizePolicy,
    QSplitter,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.editing.settings import leave_out_frame
from shearscope.inspector.player import Player
from shearscope.inspector.point_page import PointPage
from shearscope.inspector.roi_page import RoiPage
from shearscope.inspector.wave_view import WaveView
from shearscope.session import Session
from shearscope.widgets.controls import Choice
from swecore.data.grid import Point
from swecore.data.roi import Roi
from swecore.support.errors import InputError
from swecore.support.progress import Progress

if TYPE_CHECKING:
    from swecore.analysis.inspection import InspectedWave, Movie
    from swecore.motion.wave import Wave

_NO_WAVE = "No wave to show."
# In pixels. In a narrower inspector the plots stand under the picture.
_WIDE = 940


class _Fetched(NamedTuple):
    """The shot on screen, what is wrong with it, and all the shots that the map is made from.

    plane: of a single lateral × time plane, the span that is measured while no ROI is selected.
    """

    wave: "InspectedWave"
    movie: "Movie"
    remarks: tuple[str, ...]
    usable: "tuple[Wave, ...]"
    plane: Roi | None


class Inspector(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lane = session.jobs.lane(self)
        self._request: Hashable = None
        self._loaded: tuple[InspectedWave, Movie] | None = None
        self._usable: tuple[Wave, ...] = ()
        self._plane: Roi | None = None
        self.shot = Choice(tip="The shot that is shown")
        self.previous_shot, self.next_shot = QToolButton(), QToolButton()
        self._shot_row = QWidget()
        self.view = WaveView()
        self.player = Player()
        self.point_page, self.roi_page = PointPage(session), RoiPage(session)
        self.pages = QTabWidget()
        self.findings = theme.label(role="warning", wrap=True)
        self._lay_out()
        self.view.clicked.connect(self._pick)
        self.view.basis.currentIndexChanged.connect(self._follow)
        self.shot.currentIndexChanged.connect(self._follow)
        self.previous_shot.clicked.connect(lambda: self._step(-1))
        self.next_shot.clicked.connect(lambda: self._step(1))
        self.player.moved.connect(self._show_frame)
        self.player.leave_out.clicked.connect(self._leave_out_frame)
        self.point_page.time_picked.connect(self.player.seek)
        self.pages.currentChanged.connect(self._show_roi)
        session.entry_changed.connect(self._start_afresh)
        session.study_changed.connect(self._follow)
        session.scene_changed.connect(self._show_bmode)
        session.point_changed.connect(self._show_point)
        session.rois_changed.connect(self._show_roi)
        session.selection_changed.connect(self._show_roi)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._start_afresh()

    def hideEvent(self, event: QHideEvent) -> None:
        # The desktop also hides a window when it is minimised, and it should come back unchanged.
        if not event.spontaneous():
            self._request = None
            self._show_nothing("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide = self.width() >= _WIDE
        way = Qt.Orientation.Horizontal if is_wide else Qt.Orientation.Vertical
        if way != self._splitter.orientation():
            self._splitter.setOrientation(way)
            self._splitter.setSizes([370, 650] if is_wide else [540, 460])
            self._size_to_page()

    def _size_to_page(self) -> None:
        """Tabs are as large as their largest page, which would squeeze the picture for nothing."""
        for page in (self.point_page, self.roi_page):
            is_shown = page is self.pages.currentWidget()
            policy = QSizePolicy.Policy.Preferred if is_shown else QSizePolicy.Policy.Ignored
            page.setSizePolicy(policy, policy)
        self.pages.updateGeometry()
        # An ROI's figures and plot fill a column, and the main pictures show the ROI.
        is_column = self._splitter.orientation() is Qt.Orientation.Vertical
        self._picture_side.setHidden(is_column and self.pages.currentWidget() is self.roi_page)

    def _lay_out(self) -> None:
        self.pages.addTab(self.point_page, "Point")
        self.pages.addTab(self.roi_page, "ROI")
        self.pages.currentChanged.connect(self._size_to_page)
        self._picture_side = left = QWidget()
        column = QVBoxLayout(left)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        row = QHBoxLayout(self._shot_row)
        row.setContentsMargins(0, 0, 0, 0)
        for button, icon, key, tip in (
            (self.previous_shot, "chevron-left", "[", "Previous shot"),
            (self.next_shot, "chevron-right", "]", "Next shot"),
        ):
            button.setIcon(theme.icon(icon))
            button.setShortcut(key)
            button.setToolTip(f"{tip} ({key})")
            row.addWidget(button)
        row.insertWidget(1, self.shot, 1)
        self.shot.setMinimumContentsLength(14)
        self.pages.setCornerWidget(self._shot_row)
        column.addWidget(self.view, 1)
        column.addWidget(self.player)
        beside = QVBoxLayout(right := QWidget())
        beside.setContentsMargins(0, 0, 0, 0)
        beside.addWidget(self.pages, 1)
        beside.addWidget(self.findings)
        self._splitter = splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(left)
        splitter.addWidget(right)
        splitter.setSizes([540, 460])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addWidget(splitter, 1)
        self._size_to_page()

    def _start_afresh(self) -> None:
        if self.isVisible():
            self._request = None
            self._show_nothing("Following the wave…")
            with QSignalBlocker(self.shot):
                self.shot.clear()
            self._show_bmode()
            self._follow()

    def _follow(self) -> None:
        """Fetch the wave, unless nothing that shapes it has changed."""
        if not self.isVisible():
            return
        entry = self._session.entry
        if entry is None:
            self._show_nothing("Open an acquisition to see its wave.")
            return
        source, settings = entry.input, self._session.settings
        basis, get_pipeline = self.view.basis.currentData(), self._session.scheduler.pipeline
        shot = self.shot.currentData() or 0
        if self._request == (source, settings, basis, shot):
            return
        self._request = source, settings, basis, shot

        def fetch(progress: Progress) -> _Fetched:
            from swecore.analysis.inspection import inspect_wave, movie_of
            from swecore.analysis.planes import crossed_span

            pipeline = get_pipeline()
            recording = pipeline.recording(source, settings, progress)
            shots, usable = recording.shots, pipeline.waves(source, settings, progress)
            number = shot if shot < len(shots) else 0
            motion = pipeline.motion(source, settings, progress, number)
            survey = pipeline.survey(source, settings, progress, number)
            own = shots[number]
            findings = (*(own.tracked.findings if own.tracked else ()), survey.fault)
            remarks = [own.exclusion, *(each.message for each in findings if each)]
            return _Fetched(
                inspect_wave(motion, survey, settings, progress),
                movie_of(motion, basis),
                tuple(filter(None, remarks)),
                usable,
                crossed_span(usable[0]) if recording.acquisition.is_plane else None,
            )

        self.view.set_badge("Updating" if self._loaded else "")
        self._lane.run(fetch, self._show_wave, self._show_failure)

    def _show_wave(self, fetched: _Fetched) -> None:
        wave, movie = fetched.wave, fetched.movie
        is_new, self._loaded, self._usable = self._loaded is None, (wave, movie), fetched.usable
        self._plane = fetched.plane
        if is_new and fetched.plane:
            self.pages.setCurrentWidget(self.roi_page)
        self._show_findings(fetched.remarks)
        self.view.set_badge("")
        self.view.show_wave(wave, movie)
        self.player.set_times(wave.motion.t_s)
        if is_new:
            self.player.seek(wave.typical_time_s)
        self._show_point()
        self._show_roi()

    def _list_shots(self) -> None:
        scene = self._session.scene
        names = scene.shot_names if scene else ()
        with QSignalBlocker(self.shot):
            self.shot.offer(dict(enumerate(names)), self.shot.currentData())
        self._shot_row.setVisible(len(names) > 1)

    def _step(self, by: int) -> None:
        self.shot.setCurrentIndex((self.shot.currentIndex() + by) % max(self.shot.count(), 1))

    def _show_failure(self, error: Exception) -> None:
        self._show_nothing(str(error) if isinstance(error, InputError) else _NO_WAVE)

    def _show_nothing(self, note: str) -> None:
        self._lane.cancel()
        self._loaded, self._usable = None, ()
        self._show_findings(())
        self.view.set_badge("")
        self.view.show_nothing(note)
        self.player.set_times(None)
        self.point_page.show_nothing(_NO_WAVE)
        self.roi_page.show_nothing(_NO_WAVE)

    def _show_findings(self, remarks: tuple[str, ...]) -> None:
        self.findings.setText("\n".join(remarks))
        self.findings.setVisible(bool(remarks))

    def _show_bmode(self) -> None:
        if self.isVisible():
            scene = self._session.scene
            self._list_shots()
            self.view.set_calibrated(self._session.calibrated)
            self.view.show_bmode(scene.acquisition.bmode if scene else None)
            self._show_frame()

    def _show_frame(self) -> None:
        if self._loaded:
            self.view.show_frame(self.player.frame)
            self.point_page.show_time(self.player.time_s)
            self.player.show_stored_frame(self._stored_frame())

    def _stored_frame(self) -> int | None:
        return self._loaded[0].motion.stored_frame_at(self.player.time_s) if self._loaded else None

    def _leave_out_frame(self) -> None:
        if frame := self._stored_frame():
            leave_out_frame(self._session, frame)

    def _pick(self, point: Point) -> None:
        self._session.pick(point)
        self.pages.setCurrentWidget(self.point_page)

    def _show_point(self) -> None:
        if self._loaded:
            self.view.mark_point(self._session.point)
            self.point_page.show_point(*self._loaded, self._session.point)

    def _show_roi(self) -> None:
        if self._loaded:
            roi = self._session.roi or self._plane
            self.view.outlines.show_rois(*filter(None, [roi]))
            if self.pages.currentWidget() is self.roi_page:
                self.roi_page.show_roi(self._loaded[0], roi, self._usable)
            else:
                self.roi_page.show_nothing("")
