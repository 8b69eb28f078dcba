"""What happens at one point, and along its row."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.exporting.plots import PlotView
from shearscope.inspector.units import MOTION_UNITS, motion_title
from shearscope.session import Session
from shearscope.widgets.controls import Choice
from swecore.data.grid import Point, PolarGrid
from swecore.export.plot import Curve, Plot, Raster, Rule, Style
from swecore.support.progress import Progress
from swecore.support.units import MM, MS, si_per, with_minus_signs

if TYPE_CHECKING:
    from swecore.analysis.inspection import InspectedWave, Movie, RowFits

# In pixels. A narrower page shows one plot at a time.
_WIDE = 660


class PointPage(QWidget):
    """time_picked: the user clicked this time, in seconds, on the trace."""

    time_picked = Signal(float)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._lane = session.jobs.lane(self)
        self._time_s = 0.0
        self._time_marks: list[pg.InfiniteLine] = []
        self.trace = PlotView(session, "Trace")
        self.space_time = PlotView(session, "Space-time")
        self.arrival = PlotView(session, "Arrival time")
        self.charts = QSplitter(childrenCollapsible=False)
        for chart in self._charts:
            self.charts.addWidget(chart)
        self.charts.setSizes([1000] * 3)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addWidget(self.charts)
        self.plot_choice = Choice([chart.title.text() for chart in self._charts], "What is plotted")
        self.plot_choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.plot_choice.currentIndexChanged.connect(lambda: self._arrange(self.width() >= _WIDE))
        self._arrange(False)
        self.trace.plot.scene().sigMouseClicked.connect(self._trace_clicked)

    @property
    def _charts(self) -> tuple[PlotView, ...]:
        return self.trace, self.space_time, self.arrival

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(self.width() >= _WIDE)

    def _arrange(self, is_wide: bool) -> None:
        chosen = self._charts[self.plot_choice.currentIndex()]
        if self.plot_choice.parent() is not chosen:
            had_focus = self.plot_choice.hasFocus()
            chosen.header.insertWidget(0, self.plot_choice)
            if had_focus:
                self.plot_choice.setFocus()
        self.plot_choice.setHidden(is_wide)
        for chart in self._charts:
            chart.setVisible(is_wide or chart is chosen)
            chart.title.setVisible(is_wide)

    def show_nothing(self, note: str) -> None:
        self._lane.cancel()
        self._time_marks = []
        for chart in self._charts:
            chart.reset(note)

    def show_point(self, wave: "InspectedWave", movie: "Movie", point: Point | None) -> None:
        cell = wave.motion.grid.cell_at(point) if point else None
        if cell is None or not cell.inside:
            where = "here or above" if cell is None else "where motion was recorded"
            self.show_nothing(f"Click a point in the picture, {where}.")
            return
        row, column = int(cell.row), int(cell.column)
        self._draw_trace(wave, movie, row, column)
        self._draw_space_time(wave, movie, row, column)
        self._draw_arrivals(wave, row, column)
        self._time_marks = [
            self.trace.mark(self._time_s / MS, theme.TEXT),
            self.space_time.mark(self._time_s / MS, theme.TEXT, upright=False),
        ]

    def show_time(self, time_s: float) -> None:
        self._time_s = time_s
        for mark in self._time_marks:
            mark.setValue(time_s / MS)

    def _draw_trace(self, wave: "InspectedWave", movie: "Movie", row: int, column: int) -> None:
        z_mm, x_mm = (each[row, column] / MM for each in wave.motion.grid.positions)
        values = movie.values[row, column] / si_per(MOTION_UNITS[movie.basis])
        peak_s = wave.arrivals.time_s[row, column] if wave.arrivals else np.nan
        plot = Plot(
            "Trace",
            "Time (ms)",
            motion_title(movie.basis),
            (Curve("Trace", wave.motion.t_s / MS, values),),
            (Rule(peak_s / MS, "arrival", shade=1),) if np.isfinite(peak_s) else (),
            detail=with_minus_signs(f"x {x_mm:.1f}, z {z_mm:.1f} mm"),
        )
        self.trace.show_plot(plot)

    def _draw_space_time(
        self, wave: "InspectedWave", movie: "Movie", row: int, column: int
    ) -> None:
        grid = wave.motion.grid
        if isinstance(grid, PolarGrid):
            along_m, axis = grid.radius_m, "Radius (mm)"
            detail = f"ray at {np.degrees(grid.angle_rad[row]):.0f}°"
        else:
            along_m, axis, detail = grid.x_m, "Lateral (mm)", f"depth {grid.z_m[row] / MM:.1f} mm"
        scale = si_per(MOTION_UNITS[movie.basis])
        raster = Raster(
            motion_title(movie.basis),
            along_m / MM,
            wave.motion.t_s / MS,
            movie.values[row].T / scale,
            (-movie.limit / scale, movie.limit / scale),
        )
        here = (Rule(along_m[column] / MM),)
        self.space_time.show_plot(Plot("Space-time", axis, "Time (ms)", (), here, raster, detail))

    def _draw_arrivals(self, wave: "InspectedWave", row: int, column: int) -> None:
        self._lane.cancel()
        arrivals, settings = wave.arrivals, wave.settings
        if arrivals is None or not np.isfinite(arrivals.time_s[row]).any():
            self.arrival.reset(wave.no_arrivals or "No pulse stands out at this depth.")
            return
        known = np.isfinite(arrivals.time_s[row])
        x_mm, time_ms = arrivals.grid.x_m / MM, arrivals.time_s[row, known] / MS
        margin = 0.12 * np.ptp(time_ms)
        measured = Plot(
            "Arrival time",
            "Lateral (mm)",
            "Time to peak (ms)",
            (Curve("Measured", x_mm[known], time_ms, Style.DOTS),),
            (Rule(x_mm[column]),),
            x_limits=(x_mm[0], x_mm[-1]),
            y_limits=(time_ms.min() - margin, time_ms.max() + margin),
        )
        self.arrival.show_plot(measured)

        def fit(progress: Progress) -> "RowFits":
            from swecore.analysis.inspection import fit_arrivals

            return fit_arrivals(arrivals, row, settings)

        self._lane.run(fit, lambda fits: self.arrival.show_plot(_with_fits(measured, fits)))

    def _trace_clicked(self, event: "pg.GraphicsScene.mouseEvents.MouseClickEvent") -> None:
        if self._time_marks and not event.isAccepted():
            self.time_picked.emit(
                self.trace.plot.getViewBox().mapSceneToView(event.scenePos()).x() * MS
            )


def _with_fits(measured: Plot, fits: "RowFits") -> Plot:
    curves = list(measured.curves)
    for index, segment in enumerate(fits.segments):
        speed = f"{segment.speed_m_s:.2f} m/s" if np.isfinite(segment.speed_m_s) else ""
        name, points = f"Fit {index + 1} {speed}", (segment.x_m / MM, segment.time_s / MS)
        curves.append(Curve(name, *points, shade=(4, 3)[index % 2], in_legend=False, caption=speed))
    detail = fits.method_title if fits.segments else "Too few points to fit"
    return replace(measured, curves=tuple(curves), detail=detail)
