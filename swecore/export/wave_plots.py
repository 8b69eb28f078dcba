"""An ROI's wave against frequency: its spectrum, phase speed and attenuation."""

from typing import NamedTuple

import numpy as np

from swecore.analysis.dispersion_curve import DispersionCurve, dispersion_curve
from swecore.analysis.planes import crossed_span
from swecore.data.roi import Roi
from swecore.export.plot import SIMULATED, Curve, Plot, Raster, Rule, Style, from_zero
from swecore.io.inputs import Input
from swecore.methods.dispersion.method import DispersionParameters
from swecore.methods.dispersion.phase_speed import PhaseSpeedParameters
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.arrays import FloatArray
from swecore.support.progress import Progress
from swecore.support.units import significant

_FREQUENCY = "Frequency (Hz)"


class WavePlots(NamedTuple):
    spectrum: Plot
    phase_speed: Plot
    attenuation: Plot


def plots_of(
    pipeline: Pipeline, source: Input, settings: Settings, roi: Roi | None, progress: Progress
) -> WavePlots:
    """Of an acquisition's first usable shot; with no ROI, of all that its wave crosses."""
    wave, band_hz = (
        pipeline.waves(source, settings, progress)[0],
        settings.of(DispersionParameters).band_hz,
    )
    curve = dispersion_curve(wave.motion, wave.survey, roi or crossed_span(wave), band_hz)
    acquisition = pipeline.recording(source, settings).acquisition
    notes = (SIMULATED,) * acquisition.is_simulated
    return wave_plots(curve, settings.of(PhaseSpeedParameters).phase_frequency_hz, notes)


def wave_plots(curve: DispersionCurve, at_hz: float, notes: tuple[str, ...] = ()) -> WavePlots:
    """`at_hz` is the frequency at which the phase speed is read."""
    smooth_hz = np.linspace(1, 1.05 * curve.frequency_hz[-1], 100)
    speed_fit, attenuation_fit = curve.fitted(smooth_hz)
    across = 0, smooth_hz[-1]

    def curves(values: FloatArray, fit: FloatArray, error: FloatArray | None) -> tuple[Curve, ...]:
        parts = ("Measured", curve.in_band, 0), ("Outside the band", ~curve.in_band, None)
        dots = [
            Curve(
                name,
                curve.frequency_hz[part],
                values[part],
                Style.DOTS,
                shade,
                None if error is None else error[part],
            )
            for name, part, shade in parts
            if part.any()
        ]
        line = Curve("Kelvin–Voigt fit", smooth_hz, fit, shade=1)
        return (*dots, line) if np.isfinite(curve.elasticity_pa) else tuple(dots)

    reading = curve.phase_speed_at(at_hz)[0]
    speed = Plot(
        "Phase speed",
        _FREQUENCY,
        "Phase speed (m/s)",
        curves(curve.phase_speed_m_s, speed_fit, curve.speed_error_m_s),
        (Rule(at_hz, f"{significant(reading)} m/s"),) if np.isfinite(reading) else (),
        x_limits=across,
        y_limits=from_zero(curve.phase_speed_m_s, headroom=1.2),
        notes=tuple(filter(None, (curve.slope_in_words, *notes))),
    )
    attenuation = Plot(
        "Attenuation",
        _FREQUENCY,
        "Attenuation (Np/m)",
        curves(curve.attenuation_np_m, attenuation_fit, None),
        x_limits=across,
        y_limits=from_zero(curve.attenuation_np_m, headroom=1.2),
        notes=notes,
    )
    return WavePlots(_spectrum(curve, notes), speed, attenuation)


def _spectrum(curve: DispersionCurve, notes: tuple[str, ...]) -> Plot:
    found, frequency_hz = curve.spectrum, curve.frequency_hz
    axes = found.frequency_hz, found.wavenumber_rad_m
    cylindrical = 2 * np.pi * frequency_hz / curve.phase_speed_m_s
    return Plot(
        "Spectrum",
        _FREQUENCY,
        "k (rad/m)",
        (
            Curve("Ridge", frequency_hz, found.ridge(frequency_hz), Style.DOTS, 1),
            Curve("Fitted wave", frequency_hz, cylindrical, shade=None),
        ),
        raster=Raster("Amplitude (share of peak)", *axes, found.amplitude, (0, 1)),
        notes=notes,
    )
