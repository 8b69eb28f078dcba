"""What happens at one point, and along its row."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.inspector.units import MOTION_UNITS, motion_title
from shearscope.jobs import Jobs
from shearscope.views.key import Key
from shearscope.views.picture import rect_of
from shearscope.views.raster import WAVE_COLORS, map_pixels
from shearscope.widgets.chart import Chart
from swecore.data.grid import CartesianGrid, Point, PolarGrid
from swecore.support.progress import Progress
from swecore.support.units import MM, MS, si_per

if TYPE_CHECKING:
    from swecore.analysis.inspection import InspectedWave, Movie, RowFits

_FIT_COLORS = theme.SERIES[0], theme.SERIES[2]
# A segment narrower than this share of the plot has no room for its speed.
_LABELLED_SHARE = 0.06


class PointPage(QWidget):
    """time_picked: the user clicked this time, in seconds, on the trace."""

    time_picked = Signal(float)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._lane = jobs.lane(self)
        self._time_s = 0.0
        self._time_marks: list[pg.InfiniteLine] = []
        self.trace = Chart("Trace", "Time (ms)", "")
        self.space_time = Chart("Space-time", "", "Time (ms)")
        self.arrival = Chart("Arrival time", "Lateral (mm)", "Time to peak (ms)")
        self.key = Key()
        self.space_time.column.addWidget(self.key)
        self.charts = QSplitter(childrenCollapsible=False)
        for chart in (self.trace, self.space_time, self.arrival):
            self.charts.addWidget(chart)
        self.charts.setSizes([1000] * 3)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addWidget(self.charts)
        self.trace.plot.scene().sigMouseClicked.connect(self._trace_clicked)

    def show_nothing(self, note: str) -> None:
        self._lane.cancel()
        self._time_marks = []
        self.key.clear()
        for chart in (self.trace, self.space_time, self.arrival):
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
        self.trace.reset(detail=f"x {x_mm:.1f}, z {z_mm:.1f} mm".replace("-", "−"))
        self.trace.plot.setLabel("left", motion_title(movie.basis))
        values = movie.values[row, column] / si_per(MOTION_UNITS[movie.basis])
        self.trace.plot.plot(wave.motion.t_s / MS, values, pen=theme.ACCENT, antialias=True)
        if wave.arrivals and np.isfinite(peak_s := wave.arrivals.time_s[row, column]):
            mark = self.trace.mark(peak_s / MS, _FIT_COLORS[0])
            mark.pen.setStyle(Qt.PenStyle.DashLine)
            pg.InfLineLabel(mark, "arrival", position=0.05, color=_FIT_COLORS[0])

    def _draw_space_time(
        self, wave: "InspectedWave", movie: "Movie", row: int, column: int
    ) -> None:
        grid = wave.motion.grid
        if isinstance(grid, PolarGrid):
            along_m, axis = grid.radius_m, "Radius (mm)"
            detail = f"ray at {np.degrees(grid.angle_rad[row]):.0f}°"
        else:
            along_m, axis, detail = grid.x_m, "Lateral (mm)", f"depth {grid.z_m[row] / MM:.1f} mm"
        self.space_time.reset(detail=detail)
        self.space_time.plot.setLabel("bottom", axis)
        # Time stands in for depth: seconds become ms just as metres become mm.
        plane, levels = CartesianGrid(wave.motion.t_s, along_m), (-movie.limit, movie.limit)
        image = pg.ImageItem(map_pixels(plane, movie.values[row].T, levels, WAVE_COLORS))
        image.setRect(rect_of(plane.bounds))
        self.space_time.plot.addItem(image)
        self.space_time.plot.setRange(rect_of(plane.bounds), padding=0)
        self.space_time.mark(along_m[column] / MM, theme.MUTED)
        limit = movie.limit / si_per(MOTION_UNITS[movie.basis])
        self.key.show_bar(motion_title(movie.basis), (-limit, limit), WAVE_COLORS)

    def _draw_arrivals(self, wave: "InspectedWave", row: int, column: int) -> None:
        self._lane.cancel()
        arrivals, settings = wave.arrivals, wave.settings
        if arrivals is None or not np.isfinite(arrivals.time_s[row]).any():
            self.arrival.reset(wave.no_arrivals or "No pulse stands out at this depth.")
            return
        self.arrival.reset()
        known = np.isfinite(arrivals.time_s[row])
        x_mm, time_ms = arrivals.grid.x_m / MM, arrivals.time_s[row] / MS
        dots = pg.ScatterPlotItem(x_mm[known], time_ms[known], size=4, pen=None, brush=theme.ACCENT)
        self.arrival.plot.addItem(dots)
        self.arrival.plot.setXRange(x_mm[0], x_mm[-1])
        self.arrival.plot.setYRange(np.nanmin(time_ms), np.nanmax(time_ms), padding=0.12)
        self.arrival.mark(x_mm[column], theme.MUTED)

        def fit(progress: Progress) -> "RowFits":
            from swecore.analysis.inspection import fit_arrivals

            return fit_arrivals(arrivals, row, settings)

        self._lane.run(fit, self._draw_fits)

    def _draw_fits(self, fits: "RowFits") -> None:
        self.arrival.detail.setText(fits.method_title if fits.segments else "Too few points to fit")
        edges_mm = np.array(self.arrival.plot.viewRange()[0])
        width_mm = np.ptp(edges_mm)
        for index, segment in enumerate(fits.segments):
            color = _FIT_COLORS[index % 2]
            x_mm, time_ms = segment.x_m / MM, segment.time_s / MS
            self.arrival.plot.plot(x_mm, time_ms, pen=pg.mkPen(color, width=2), antialias=True)
            if np.isfinite(segment.speed_m_s) and np.ptp(x_mm) >= _LABELLED_SHARE * width_mm:
                # Labels keep to the empty side of a sloping line, above and below it by turns.
                # Below is also outwards, where the plot's edge may leave no room.
                has_room = np.abs(edges_mm - x_mm.mean()).min() > 2 * _LABELLED_SHARE * width_mm
                side = index % 2 if has_room else 0
                anchor = (1 - side if x_mm[-1] > x_mm[0] else side, 1 - side)
                label = pg.TextItem(f"{segment.speed_m_s:.2f} m/s", color, anchor=anchor)
                label.setPos(x_mm.mean(), time_ms.mean())
                self.arrival.plot.addItem(label, ignoreBounds=True)

    def _trace_clicked(self, event: "pg.GraphicsScene.mouseEvents.MouseClickEvent") -> None:
        if self._time_marks and not event.isAccepted():
            self.time_picked.emit(
                self.trace.plot.getViewBox().mapSceneToView(event.scenePos()).x() * MS
            )
