"""An ROI's phase speed and attenuation against frequency, with their Kelvin–Voigt fit."""

from dataclasses import dataclass, replace

import numpy as np

from swecore.analysis.spectrum import Spectrum, spectrum_of
from swecore.data.grid import step
from swecore.data.motion import Motion
from swecore.data.roi import Roi
from swecore.methods.dispersion.kelvin_voigt import (
    MAX_ERROR,
    MIN_PATCH_M,
    NO_SOURCE,
    Moduli,
    fit_kelvin_voigt,
    laplace_frequencies,
    measure_moduli,
    push_objection,
)
from swecore.methods.dispersion.strips import Patches, patches_between, strip_of
from swecore.methods.viscoelastic import plane_wave_of
from swecore.motion.pulse import clearance_m, comb_objection
from swecore.motion.survey import Survey
from swecore.motion.upright import Upright
from swecore.support.arrays import FloatArray, Mask
from swecore.support.errors import InputError
from swecore.support.units import MM

_FREQUENCIES = 32
# The sharper the window in depth, the noisier the correction for diffraction.
_MIN_HEIGHT_M = 6 * MM
_POINTS_FOR_A_SLOPE = 4
# Neighbouring frequencies share their noise. On simulated echoes, slopes scatter by this many of
# their formal errors.
_SLOPE_ERROR_INFLATION = 3.0
# A reading needs a measured frequency within this many of their steps.
_WIDEST_GAP = 1.5
# The spectrum reaches this far past the highest frequency and wavenumber that were measured.
_SPECTRUM_REACH = 1.25, 1.6


@dataclass(frozen=True, eq=False)
class DispersionCurve:
    """The frequencies at which a wave was measured, and the tissue that fits them.

    speed_error_m_s: each phase speed's standard error.
    in_band: the frequencies that the fit and the slope are of.
    elasticity_pa, viscosity_pa_s: μ₁ and μ₂; NaN when the fit cannot be trusted.
    """

    frequency_hz: FloatArray
    phase_speed_m_s: FloatArray
    speed_error_m_s: FloatArray
    attenuation_np_m: FloatArray
    elasticity_pa: float
    viscosity_pa_s: float
    density_kg_m3: float
    in_band: Mask
    spectrum: Spectrum

    @property
    def slope_m_s_per_khz(self) -> tuple[float, float]:
        """The dispersion slope and its standard error, by weighted least squares in the band."""
        if self.in_band.sum() < _POINTS_FOR_A_SLOPE:
            return np.nan, np.nan
        khz, speed = self.frequency_hz[self.in_band] / 1000, self.phase_speed_m_s[self.in_band]
        weights = 1 / self.speed_error_m_s[self.in_band]
        line, covariance = np.polyfit(khz, speed, 1, w=weights, cov="unscaled")
        return float(line[0]), _SLOPE_ERROR_INFLATION * float(np.sqrt(covariance[0, 0]))

    @property
    def slope_in_words(self) -> str:
        """Empty when there is none."""
        slope, error = self.slope_m_s_per_khz
        if np.isnan(slope):
            return ""
        low, high = self.frequency_hz[self.in_band][[0, -1]]
        value = f"{slope:z.2f} ± {error:.2f} m/s/kHz (standard error)"
        return f"Dispersion slope: {value}, from {low:.0f} to {high:.0f} Hz."

    def phase_speed_at(self, frequency_hz: float) -> tuple[float, float]:
        """The speed and its standard error, between the measured ones; NaN away from them."""
        known = self.frequency_hz
        if np.abs(known - frequency_hz).min() > _WIDEST_GAP * np.diff(known).min():
            return np.nan, np.nan
        speed, error = (
            float(np.interp(frequency_hz, known, values, np.nan, np.nan))
            for values in (self.phase_speed_m_s, self.speed_error_m_s)
        )
        return speed, error

    def fitted(self, frequency_hz: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The fit's phase speed (m/s) and attenuation (Np/m) at these frequencies."""
        omega = 2 * np.pi * frequency_hz
        k, alpha = plane_wave_of(self.elasticity_pa, self.viscosity_pa_s, omega, self.density_kg_m3)
        return omega / k, alpha


def dispersion_curve(
    motion: Motion, survey: Survey, roi: Roi, band_hz: tuple[float, float] = (0, np.inf)
) -> DispersionCurve:
    """Treat the box around an ROI as one patch of the `dispersion` method.

    The attenuation is the tissue's own, with the wave's spreading taken out. An ROI across the
    source pools its two sides. Raises `InputError`, with the reason, when there is no curve.
    """
    fault = survey.fault and survey.fault.message
    if reason := push_objection(motion) or fault or comb_objection(survey):
        raise InputError(reason)
    upright = Upright.of(motion, survey)
    inside, motion, survey = upright.mask(roi.mask(motion.grid)), upright.motion, upright.survey
    if survey.source_x_m is None:
        raise InputError(NO_SOURCE)
    patches = _patches(motion, survey.source_x_m, inside)
    strip = strip_of(motion, survey.source_x_m, _rows(motion, inside))
    s = laplace_frequencies(motion, survey, [strip], patches, _FREQUENCIES)
    moduli = _pooled(measure_moduli(strip, patches, s, motion))
    fit = fit_kelvin_voigt(moduli)
    if not np.isfinite(fit.error[0]):
        raise InputError(
            "No clear wave crosses the ROI within the recording. "
            "Widen it, or move it beside the push."
        )
    measured = np.isfinite(moduli.error[0])
    # The decaying time window adds σμ₂ to each modulus.
    modulus_pa = (moduli.values_pa[0] - s.real * fit.viscosity_pa_s[0])[measured]
    omega, density = s.imag[measured], motion.setup.density
    wavenumber, attenuation = plane_wave_of(
        modulus_pa.real, modulus_pa.imag / omega, omega, density
    )
    speed = omega / wavenumber
    in_band = (s.imag >= 2 * np.pi * band_hz[0]) & (s.imag <= 2 * np.pi * band_hz[1])
    fit = fit_kelvin_voigt(replace(moduli, error=np.where(in_band, moduli.error, np.inf)))
    is_trusted = fit.error[0] <= MAX_ERROR
    top_hz, top_rad_m = np.multiply(_SPECTRUM_REACH, (omega[-1] / (2 * np.pi), wavenumber.max()))
    return DispersionCurve(
        frequency_hz=omega / (2 * np.pi),
        phase_speed_m_s=speed,
        speed_error_m_s=speed * moduli.error[0, measured] / 2,
        attenuation_np_m=attenuation,
        elasticity_pa=float(fit.elasticity_pa[0]) if is_trusted else np.nan,
        viscosity_pa_s=float(fit.viscosity_pa_s[0]) if is_trusted else np.nan,
        density_kg_m3=density,
        in_band=in_band[measured],
        spectrum=spectrum_of(strip, patches, motion.frame_interval_s, top_hz, top_rad_m),
    )


def _patches(motion: Motion, source_x_m: float, inside: Mask) -> Patches:
    x_m = motion.grid.positions[1][inside]
    spans = []
    for way in (-1, 1):
        side = way * x_m[way * (x_m - source_x_m) >= clearance_m(motion)]
        if side.size and np.ptp(side) >= MIN_PATCH_M:
            spans.append([way * side.min(), way * side.max()])
    if not spans:
        raise InputError(
            f"The ROI needs over {MIN_PATCH_M / MM:g} mm of tissue, side to side, at least "
            f"{clearance_m(motion) / MM:g} mm from the push. Widen or move it."
        )
    return patches_between(motion, source_x_m, np.array(spans))


def _rows(motion: Motion, mask: Mask) -> slice:
    inside = np.flatnonzero(mask.any(axis=1))
    margin = max(1, round((_MIN_HEIGHT_M / step(motion.image_grid.z_m) - len(inside)) / 2))
    return slice(max(inside[0] - margin, 0), inside[-1] + margin + 1)


def _pooled(sides: Moduli) -> Moduli:
    """One patch from those on each side, each weighted by its precision."""
    precision = sides.error**-2
    total = precision.sum(axis=0, keepdims=True)
    values_pa = (precision * sides.values_pa).sum(axis=0, keepdims=True) / total.clip(1e-30)
    error = np.where(total > 0, total.clip(1e-30) ** -0.5, np.inf)
    truncation = np.average(sides.truncation, weights=precision.sum(axis=1) + 1e-30, keepdims=True)
    return Moduli(sides.s, values_pa, error, truncation)
