"""The inspector, which follows the acquisition on screen while it is itself visible."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.inspector.player import Player
from shearscope.inspector.point_page import PointPage
from shearscope.inspector.roi_page import RoiPage
from shearscope.inspector.wave_view import WaveView
from shearscope.session import Session
from swecore.data.findings import Finding
from swecore.support.errors import InputError
from swecore.support.progress import Progress

if TYPE_CHECKING:
    from swecore.analysis.inspection import Movie, Wave

_NO_WAVE = "No wave to show."


class Inspector(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lane = session.jobs.lane(self)
        self._request: Hashable = None
        self._loaded: tuple[Wave, Movie] | None = None
        self.view = WaveView()
        self.player = Player()
        self.point_page, self.roi_page = PointPage(session.jobs), RoiPage(session.jobs)
        self.pages = QTabWidget()
        self.findings = theme.label(role="warning", wrap=True)
        self._lay_out()
        self.view.clicked.connect(self._pick)
        self.view.basis.currentIndexChanged.connect(self._follow)
        self.player.moved.connect(self._show_frame)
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

    def _lay_out(self) -> None:
        self.pages.addTab(self.point_page, "Point")
        self.pages.addTab(self.roi_page, "ROI")
        left = QWidget()
        column = QVBoxLayout(left)
        column.setContentsMargins(0, 0, 4, 0)
        column.addWidget(self.view, 1)
        column.addWidget(self.player)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(left)
        splitter.addWidget(self.pages)
        splitter.setSizes([370, 650])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addWidget(self.findings)
        layout.addWidget(splitter, 1)

    def _start_afresh(self) -> None:
        if self.isVisible():
            self._request = None
            self._show_nothing("Following the wave…")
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
        if self._request == (source, settings, basis):
            return
        self._request = source, settings, basis

        def fetch(progress: Progress) -> "tuple[Wave, Movie, tuple[Finding, ...]]":
            from swecore.analysis.inspection import inspect_wave, movie_of

            pipeline = get_pipeline()
            motion = pipeline.motion(source, settings, progress)
            survey = pipeline.survey(source, settings, progress)
            tracked = pipeline.recording(source, settings, progress).tracked
            findings = (*(tracked.findings if tracked else ()), *filter(None, [survey.fault]))
            wave = inspect_wave(motion, survey, settings, progress)
            return wave, movie_of(motion, basis), findings

        self.view.set_badge("Updating" if self._loaded else "")
        self._lane.run(fetch, lambda fetched: self._show_wave(*fetched), self._show_failure)

    def _show_wave(self, wave: "Wave", movie: "Movie", findings: tuple[Finding, ...]) -> None:
        is_new, self._loaded = self._loaded is None, (wave, movie)
        self._show_findings(findings)
        self.view.set_badge("")
        self.view.show_wave(wave, movie)
        self.player.set_times(wave.motion.t_s)
        if is_new:
            self.player.seek(wave.typical_time_s)
        self._show_point()
        self._show_roi()

    def _show_failure(self, error: Exception) -> None:
        self._show_nothing(str(error) if isinstance(error, InputError) else _NO_WAVE)

    def _show_nothing(self, note: str) -> None:
        self._lane.cancel()
        self._loaded = None
        self._show_findings(())
        self.view.set_badge("")
        self.view.show_nothing(note)
        self.player.set_times(None)
        self.point_page.show_nothing(_NO_WAVE)
        self.roi_page.show_nothing(_NO_WAVE)

    def _show_findings(self, findings: tuple[Finding, ...]) -> None:
        self.findings.setText("\n".join(each.message for each in findings))
        self.findings.setVisible(bool(findings))

    def _show_bmode(self) -> None:
        if self.isVisible():
            scene = self._session.scene
            self.view.set_calibrated(self._session.calibrated)
            self.view.show_bmode(scene.acquisition.bmode if scene else None)
            self._show_frame()

    def _show_frame(self) -> None:
        if self._loaded:
            self.view.show_frame(self.player.frame)
            self.point_page.show_time(self.player.time_s)

    def _pick(self, z_m: float, x_m: float) -> None:
        self._session.pick(z_m, x_m)
        self.pages.setCurrentWidget(self.point_page)

    def _show_point(self) -> None:
        if self._loaded:
            self.view.mark_point(self._session.point)
            self.point_page.show_point(*self._loaded, self._session.point)

    def _show_roi(self) -> None:
        if self._loaded:
            self.view.outlines.show_rois(*filter(None, [self._session.roi]))
            if self.pages.currentWidget() is self.roi_page:
                self.roi_page.show_roi(self._loaded[0], self._session.roi)
            else:
                self.roi_page.show_nothing("")
