"""A map along one ray and, where the truth is known, its error and the threshold sweep."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QSlider,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.exporting.plots import PlotView
from shearscope.session import Session
from swecore.analysis.truth import (
    RayProfile,
    Sweep,
    best_thresholds,
    moduli_in,
    normalised_error,
    ray_profile,
    threshold_sweeps,
)
from swecore.data.grid import PolarGrid
from swecore.data.result import Result
from swecore.data.setup import WaveSetup
from swecore.export.plot import Curve, Plot, Rule, Style
from swecore.maps import Maps, Quantity
from swecore.support.units import MM, si_per, significant

_NO_MAP = "There is no finished map to show."
_NO_TRUTH = "The error and the sweep need the true tissue, which only a simulation knows."
_NO_SWEEP = "No sweep: it needs trusted cells, and true tissues that rise in this quantity."


class TruthDialog(QDialog):
    """Follows the acquisition on screen while it is itself visible."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._session = session
        self._lane = session.jobs.lane(self)
        self._sweeps: tuple[Sweep, ...] = ()
        self._rows = 0
        self.summary = theme.label(wrap=True)
        self.ray_label, self.ray_place = theme.label("Ray"), theme.label(role="muted")
        self.ray, self.ray_slider = QSpinBox(minimum=1), QSlider(Qt.Orientation.Horizontal)
        self.profile_charts = [PlotView(session, "Profile") for _ in range(2)]
        self.sweep_charts = [PlotView(session, "Threshold sweep") for _ in range(2)]
        self.sweep_row = QWidget()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.adopt = buttons.addButton("Adopt best thresholds", buttons.ButtonRole.ActionRole)
        self._lay_out(buttons)
        buttons.rejected.connect(self.reject)
        self.adopt.clicked.connect(self._adopt)
        self.ray_slider.valueChanged.connect(self.ray.setValue)
        self.ray.valueChanged.connect(self._show_ray)
        session.result_changed.connect(self._follow)
        session.classes_changed.connect(self._sweep)
        session.point_changed.connect(self._follow_point)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()
        self._follow_point()

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        for control in (self.ray, self.ray_slider):
            control.setToolTip("The ray or row to plot. A click on a map also chooses it.")
        self.adopt.setToolTip("Class the tissue by the marked thresholds. This can be undone.")
        self.ray_place.setMinimumWidth(110)
        chooser, profiles, sweeps = QHBoxLayout(), QHBoxLayout(), QHBoxLayout(self.sweep_row)
        sweeps.setContentsMargins(0, 0, 0, 0)
        for widget in (self.ray_label, self.ray, self.ray_slider, self.ray_place):
            chooser.addWidget(widget)
        for profile, sweep in zip(self.profile_charts, self.sweep_charts, strict=True):
            profiles.addWidget(profile, 1)
            sweeps.addWidget(sweep, 1)
        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addLayout(chooser)
        layout.addLayout(profiles, 1)
        layout.addWidget(self.sweep_row, 1)
        layout.addWidget(buttons)
        for button in self.findChildren(type(self.adopt)):
            button.setAutoDefault(False)
        self.sweep_row.hide()
        self.resize(980, 660)

    def _follow(self) -> None:
        if not self.isVisible():
            return
        entry, result = self._session.entry, self._session.final_result
        self.setWindowTitle(f"Profile and truth: {entry.name}" if entry else "Profile and truth")
        self.summary.setText(_summary(result))
        for control in (self.ray, self.ray_slider):
            control.setEnabled(result is not None)
        if result and result.maps.grid.shape[0] != self._rows:
            self._rows = result.maps.grid.shape[0]
            with QSignalBlocker(self.ray):  # The ray is drawn once, below.
                self.ray_slider.setRange(1, self._rows)
                self.ray.setMaximum(self._rows)
                self.ray.setValue(self._rows // 2 + 1)
        self._show_ray()
        self._sweep()

    def _follow_point(self) -> None:
        result, point = self._session.final_result, self._session.point
        if self.isVisible() and result and point:
            cell = result.maps.grid.cell_at(point)
            if cell.inside:
                self.ray.setValue(int(cell.row) + 1)

    def _show_ray(self) -> None:
        result, scene = self._session.final_result, self._session.scene
        self.ray_slider.setValue(self.ray.value())
        if result is None or scene is None:
            for chart in self.profile_charts:
                chart.reset(_NO_MAP)
            return
        grid, ray, unit = result.maps.grid, self.ray.value() - 1, self._session.length_unit
        if isinstance(grid, PolarGrid):
            name, place, axis = "Ray", f"{np.degrees(grid.angle_rad[ray]):z.1f}°", "Radius"
        else:
            name, place, axis = "Row", f"{grid.z_m[ray] / MM:z.1f} {unit} deep", "Lateral"
        self.ray_label.setText(name)
        self.ray_place.setText(place)
        setup = scene.acquisition.setup.overridden_by(result.settings.of(WaveSetup))
        profile = ray_profile(result.maps, result.truth, ray, setup.vibration_frequency_hz)
        self.profile_charts[1].setVisible(len(profile.measured) > 1)
        for chart, quantity in zip(self.profile_charts, profile.measured, strict=False):
            labels = f"{axis} ({unit})", result.maps.title(quantity)
            _draw_profile(chart, profile, quantity, labels)

    def _sweep(self) -> None:
        if not self.isVisible():
            return
        result, thresholds = self._session.final_result, self._session.thresholds
        self._lane.cancel()
        self.adopt.setEnabled(False)
        if result is None or result.truth is None:
            # While a simulation is recomputed its charts stay, so that the layout does not jump.
            self.sweep_row.setVisible(self.sweep_row.isVisible() and bool(self._session.caveat))
            for chart in self.sweep_charts:
                chart.reset(_NO_MAP)
            return
        maps, truth = result.maps, result.truth
        self._lane.run(
            lambda progress: threshold_sweeps(maps, truth, thresholds),
            lambda sweeps: self._show_sweeps(maps, sweeps),
        )

    def _show_sweeps(self, maps: Maps, sweeps: tuple[Sweep, ...]) -> None:
        self._sweeps, quantities = sweeps, moduli_in(maps)
        self.sweep_row.show()
        self.sweep_charts[1].setVisible(len(quantities) > 1)
        by_quantity = {sweep.quantity: sweep for sweep in sweeps}
        for chart, quantity in zip(self.sweep_charts, quantities, strict=False):
            if quantity in by_quantity:
                _draw_sweep(chart, by_quantity[quantity])
            else:
                chart.reset(_NO_SWEEP, quantity.label)
        self.adopt.setEnabled(bool(sweeps) and best_thresholds(sweeps) != self._session.thresholds)

    def _adopt(self) -> None:
        study = self._session.study.replace(thresholds=best_thresholds(self._sweeps))
        self._session.edit("Adopt best thresholds", study)


def _summary(result: Result | None) -> str:
    if result is None or result.truth is None:
        return _NO_TRUTH if result else ""
    maps, truth = result.maps, result.truth
    errors = {q: normalised_error(maps, truth, q) for q in moduli_in(maps) if q in truth.quantities}
    parts = [f"{q.label} {_percent(error)}" for q, error in errors.items() if np.isfinite(error)]
    if not parts:
        return "No trusted cell can be compared with the simulation's truth."
    return (
        f"Normalised error against the simulation's truth, over the {maps.valid.mean():.0%} of "
        f"cells shown:  {',  '.join(parts)}"
    )


def _draw_profile(
    chart: PlotView, profile: RayProfile, quantity: Quantity, labels: tuple[str, str]
) -> None:
    x_mm, scale = profile.position_m / MM, si_per(quantity.unit)
    measured, true = profile.measured[quantity] / scale, profile.true.get(quantity)
    if not np.isfinite(measured).any():
        chart.reset("No trusted value lies along here.")
        return
    curves = [Curve("Measured", x_mm, measured, Style.JOINED_DOTS)]
    if true is not None and np.isfinite(true).any():
        curves.insert(0, Curve("True", x_mm, true / scale, Style.DASHED, 1))
    values = np.concatenate([curve.points[1] for curve in curves])
    low, high = np.nanmin(values), np.nanmax(values)
    # So that a uniform ray's rounding is not magnified.
    margin = 0.1 * max(high - low, 0.1 * abs(high))
    across, up = (x_mm[0], x_mm[-1]), (low - margin, high + margin)
    chart.show_plot(Plot("Profile", *labels, tuple(curves), x_limits=across, y_limits=up))


def _draw_sweep(chart: PlotView, sweep: Sweep) -> None:
    quantity, best = sweep.quantity, sweep.best
    cuts = " and ".join(significant(cut / si_per(quantity.unit), 4) for cut in sweep.cuts[best])
    plot = Plot(
        "Threshold sweep",
        f"{quantity.label} thresholds (steps from the midpoints)",
        "Error (%)",
        (Curve("Error", sweep.steps, 100 * sweep.errors, Style.JOINED_DOTS),),
        (Rule(sweep.steps[best], shade=2),),
        detail=f"Least: {_percent(sweep.errors[best])} at {cuts} {quantity.unit}",
    )
    chart.show_plot(plot)


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.2f}%"
