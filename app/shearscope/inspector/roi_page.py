"""The selected ROI's group speed, and its phase speed against frequency."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.exporting.plots import PlotView
from shearscope.session import Session
from swecore.data.roi import Roi
from swecore.export.plot import Curve, Plot, Style, from_zero
from swecore.support.progress import Progress
from swecore.support.units import KPA

if TYPE_CHECKING:
    from swecore.analysis.dispersion_curve import DispersionCurve
    from swecore.analysis.inspection import InspectedWave, RoiReading
    from swecore.motion.wave import Wave

_CAPTIONS = {
    "velocity": "Group speed,\nfrom velocity",
    "displacement": "Group speed,\nfrom displacement",
    "pooled": "Group speed,\nall shots",
    "elasticity": "Kelvin–Voigt\nshear elasticity μ₁",
    "viscosity": "Kelvin–Voigt\nshear viscosity μ₂",
}
_NO_VALUE = "–"
_POOR_FIT = "The curve is too uncertain to fit. Widen the ROI, in uniform tissue near the push."


class RoiPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._lane = session.jobs.lane(self)
        self._roi_id: str | None = None
        self.name = theme.label(role="heading", wrap=True)
        self.figures: dict[str, QLabel] = {key: theme.label(role="figure") for key in _CAPTIONS}
        self.remarks = theme.label(role="warning", wrap=True)
        self.speed = PlotView(session, "Phase speed")
        self.attenuation = PlotView(session, "Attenuation")
        self._captions = {key: theme.label(text, "muted") for key, text in _CAPTIONS.items()}
        table = QGridLayout()
        table.setContentsMargins(8, 4, 8, 4)
        table.setVerticalSpacing(2)
        table.addWidget(self.name, 0, 0, 1, len(_CAPTIONS))
        for index, key in enumerate(_CAPTIONS):
            table.addWidget(self.figures[key], 1, index)
            table.addWidget(self._captions[key], 2, index)
        table.addWidget(self.remarks, 3, 0, 1, len(_CAPTIONS))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 6, 0, 0)
        column.addLayout(table)
        charts = QHBoxLayout()
        charts.addWidget(self.speed, 1)
        charts.addWidget(self.attenuation, 1)
        column.addLayout(charts, 1)

    def show_nothing(self, note: str) -> None:
        self._lane.cancel()
        self._roi_id = None
        self.name.clear()
        self._show_figures({}, [])
        self.speed.reset(note)
        self.attenuation.reset(note)

    def show_roi(self, wave: "InspectedWave", roi: Roi | None, shots: "Sequence[Wave]") -> None:
        if roi is None:
            self.show_nothing("Draw or select an ROI on a picture.")
            return
        if roi.id != self._roi_id:
            self.show_nothing("Measuring…")
        self._roi_id = roi.id
        self.name.setText(roi.name)

        def read(progress: Progress) -> "RoiReading":
            from swecore.analysis.inspection import read_roi

            return read_roi(wave, roi, shots)

        self._lane.run(read, self._show_reading)

    def _show_reading(self, reading: "RoiReading") -> None:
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
            self._draw(curve)
        else:
            self.speed.reset(reading.no_curve)
            self.attenuation.reset("No curve.")
        self._show_figures(values, remarks)

    def _show_figures(self, values: dict[str, tuple[float, str]], remarks: list[str]) -> None:
        for key, figure in self.figures.items():
            value, unit = values.get(key, (np.nan, ""))
            figure.setText(f"{value:.2f} {unit}" if np.isfinite(value) else _NO_VALUE)
        for label in (self.figures["pooled"], self._captions["pooled"]):
            label.setVisible("pooled" in values)
        self.remarks.setText("\n".join(dict.fromkeys(filter(None, remarks))))
        self.remarks.setVisible(any(remarks))

    def _draw(self, curve: "DispersionCurve") -> None:
        measured = curve.phase_speed_m_s, curve.attenuation_np_m
        is_fitted = np.isfinite(curve.elasticity_pa)
        frequency_hz = np.linspace(1, 1.05 * curve.frequency_hz[-1], 100)
        fitted = curve.fitted(frequency_hz) if is_fitted else (None, None)
        for chart, unit, dots, line in zip(
            (self.speed, self.attenuation), ("m/s", "Np/m"), measured, fitted, strict=True
        ):
            error = curve.speed_error_m_s if chart is self.speed else None
            curves = [Curve("Measured", curve.frequency_hz, dots, Style.DOTS, error=error)]
            if line is not None:
                curves.append(Curve("Kelvin–Voigt fit", frequency_hz, line, shade=1))
            title = chart.title.text()
            labels = "Frequency (Hz)", f"{title} ({unit})"
            chart.show_plot(Plot(title, *labels, tuple(curves), y_limits=from_zero(dots)))
