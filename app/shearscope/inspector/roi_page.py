"""The selected ROI's group speed, and its phase speed against frequency."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.exporting.plots import PlotView
from shearscope.inspector.frequencies import Frequencies
from shearscope.session import Session
from shearscope.widgets.controls import Choice
from swecore.data.roi import Roi
from swecore.support.progress import Progress
from swecore.support.units import KPA

if TYPE_CHECKING:
    from swecore.analysis.inspection import InspectedWave, RoiReading
    from swecore.motion.wave import Wave

_CAPTIONS = {
    "velocity": "Group, velocity",
    "displacement": "Group, displacement",
    "pooled": "Group, all shots",
    "phase": "Phase speed",
    "slope": "Slope (m/s/kHz)",
    "elasticity": "Shear elasticity μ₁",
    "viscosity": "Shear viscosity μ₂",
}
_NO_VALUE = "–"
# In pixels. On a narrower page the plot stands under the figures.
_WIDE = 560
_POOR_FIT = "Too uncertain to fit. Widen the band, or the ROI in uniform tissue near the push."


class RoiPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._lane = session.jobs.lane(self)
        self._roi_id: str | None = None
        self.name = theme.label(role="heading", wrap=True)
        self.figures: dict[str, QLabel] = {key: theme.label(role="heading") for key in _CAPTIONS}
        self.remarks = theme.label(role="warning", wrap=True)
        self.frequencies = Frequencies(session)
        self.spectrum = PlotView(session, "Spectrum")
        self.speed = PlotView(session, "Phase speed")
        self.attenuation = PlotView(session, "Attenuation")
        self._captions = {key: theme.label(text, "muted") for key, text in _CAPTIONS.items()}
        self.plot_choice = Choice([chart.title.text() for chart in self._charts], "What is plotted")
        self._lay_out()
        self.plot_choice.setCurrentIndex(self._charts.index(self.speed))

    def _lay_out(self) -> None:
        form, controls, plots = QFormLayout(), QHBoxLayout(), QStackedWidget()
        form.setVerticalSpacing(5)
        form.addRow(self.name)
        for key, figure in self.figures.items():
            form.addRow(self._captions[key], figure)
        form.addRow(self.plot_choice)
        form.addRow(self.remarks)
        controls.addWidget(self.frequencies)
        controls.addStretch()
        for chart in self._charts:
            plots.addWidget(chart)
        self.plot_choice.currentIndexChanged.connect(plots.setCurrentIndex)
        self._row = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self._row.addLayout(form)
        self._row.addWidget(plots, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 4, 0, 0)
        column.addLayout(controls)
        column.addLayout(self._row, 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        way = QBoxLayout.Direction
        self._row.setDirection(way.LeftToRight if self.width() >= _WIDE else way.TopToBottom)

    @property
    def _charts(self) -> tuple[PlotView, ...]:
        return self.spectrum, self.speed, self.attenuation

    def show_nothing(self, note: str) -> None:
        self._lane.cancel()
        self._roi_id = None
        self.name.clear()
        self._show_figures({}, [])
        self.frequencies.setEnabled(False)
        for chart in self._charts:
            chart.reset(note)

    def show_roi(self, wave: "InspectedWave", roi: Roi | None, shots: "Sequence[Wave]") -> None:
        if roi is None:
            self.show_nothing("Draw or select an ROI on a picture.")
            return
        if roi.id != self._roi_id:
            self.show_nothing("Measuring…")
        self._roi_id = roi.id
        self.name.setText(roi.name)
        self.frequencies.setEnabled(True)
        self.frequencies.refresh()
        at_hz = float(wave.settings.all_values()["phase_frequency_hz"] or 0)

        def read(progress: Progress) -> "RoiReading":
            from swecore.analysis.inspection import read_roi

            return read_roi(wave, roi, shots)

        self._lane.run(read, lambda reading: self._show_reading(reading, at_hz))

    def _show_reading(self, reading: "RoiReading", at_hz: float) -> None:
        from swecore.export.wave_plots import wave_plots

        values: dict[str, tuple[float, str]] = {
            basis: (each.speed_m_s, "m/s") for basis, each in reading.speeds.items()
        }
        remarks = [each.reason for each in reading.speeds.values()]
        if pooled := reading.of_all_shots:
            values["pooled"] = pooled.speed_m_s, "m/s"
            remarks.append(pooled.reason)
        if curve := reading.curve:
            values["elasticity"] = curve.elasticity_pa / KPA, "kPa"
            values["viscosity"] = curve.viscosity_pa_s, "Pa·s"
            remarks.append(_POOR_FIT if np.isnan(curve.elasticity_pa) else "")
            values["phase"] = curve.phase_speed_at(at_hz)[0], "m/s"
            slope, error = curve.slope_m_s_per_khz
            values["slope"] = slope, f"± {error:.2f}"
            for chart, plot in zip(self._charts, wave_plots(curve, at_hz), strict=True):
                chart.show_plot(plot)
        else:
            self.speed.reset(reading.no_curve)
            self.spectrum.reset("No curve.")
            self.attenuation.reset("No curve.")
        self._captions["phase"].setText(f"Phase speed at {at_hz:g} Hz")
        self._show_figures(values, remarks)

    def _show_figures(self, values: dict[str, tuple[float, str]], remarks: list[str]) -> None:
        for key, figure in self.figures.items():
            value, unit = values.get(key, (np.nan, ""))
            figure.setText(f"{value:z.2f} {unit}" if np.isfinite(value) else _NO_VALUE)
        for label in (self.figures["pooled"], self._captions["pooled"]):
            label.setVisible("pooled" in values)
        self.remarks.setText("\n".join(dict.fromkeys(filter(None, remarks))))
        self.remarks.setVisible(any(remarks))
