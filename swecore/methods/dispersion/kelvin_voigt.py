"""The complex shear modulus of patches of tissue at many frequencies, and its Kelvin–Voigt fit."""

from dataclasses import dataclass

import numpy as np

from swecore.data.motion import Motion
from swecore.methods.dispersion.hankel import Detrender, fit_wavenumbers
from swecore.methods.dispersion.strips import Patches, Strip
from swecore.motion.pulse import pulse_objection
from swecore.motion.survey import Survey
from swecore.support.arrays import ComplexArray, FloatArray
from swecore.support.units import MM

NO_SOURCE = (
    "The push could not be found in the picture, and a cylindrical wave is measured from its axis. "
    "Set the source position (source_x_m)."
)
# Elasticity with a predicted error over this share is not trusted.
MAX_ERROR = 0.1
MIN_PATCH_M = 4 * MM

# The constants below were set on simulated pushes.
# The time window falls to 1/e while the wave travels this far, to quieten late noise and echoes.
_DECAY_PATH_M = 25 * MM
# The band ends where the motion's spectrum has fallen to this share of its peak.
_BAND_FLOOR = 0.05
# Or where it stops falling, once under this share.
_PLATEAU_SHARE = 0.25
_MIN_COLUMNS = 7
_MIN_FREQUENCIES = 3
# The least ratio of a band's ends. Closer frequencies would only repeat one measurement.
_NARROWEST_BAND = 1.3
# A frequency is left out when its modulus is less certain than this.
_MAX_POINT_ERROR = 0.25
# What the model leaves out costs at least this share, however clean the data.
_MIN_POINT_ERROR = 0.01
# The correction for diffraction in depth is of first order, and good to about this share of itself.
_AXIAL_CORRECTION_ERROR = 0.3
# The error for each unit of amplitude that the wave has when the recording starts or stops.
_TRUNCATION_ERROR = 0.15
# Neighbouring lines and frequencies share their noise, so formal errors are too small by this.
_ERROR_INFLATION = 2.0


def push_objection(motion: Motion) -> str | None:
    """Why dispersion cannot be measured in this kind of data, or None when it can."""
    if motion.setup.source == "needle" and not pulse_objection(motion):
        return "Dispersion needs the wide band of a radiation force push, and this is a needle."
    return pulse_objection(motion)


def laplace_frequencies(
    motion: Motion, survey: Survey, strips: list[Strip], patches: Patches, count: int
) -> ComplexArray:
    """Values of s = σ + iω, in 1/s, spread over the band in which a wave crosses the patches."""
    columns = np.unique(patches.columns[patches.used])
    velocity = np.stack([each.velocity[columns] for each in strips])
    velocity -= np.median(velocity, axis=1, keepdims=True)
    velocity *= np.stack([each.usable[columns, None] for each in strips])
    frames = velocity.shape[-1]
    # Steady drift would outweigh the wave, even when it differs from line to line.
    spectra = np.fft.rfft(velocity - velocity.mean(axis=-1, keepdims=True), 4 * frames)
    power = np.square(np.abs(spectra)).mean(axis=(0, 1))
    omega = 2 * np.pi * np.fft.rfftfreq(4 * frames, motion.frame_interval_s)
    # Noise is flat in displacement, so in velocity it rises as this.
    rise = np.sin(omega * motion.frame_interval_s / 2) ** 2
    upper = slice(len(power) * 3 // 4, None)
    noise = rise * np.median(power[upper] / rise[upper])
    signal = power - 2 * noise
    peak = signal.argmax()
    is_weak = (signal < 0) | (power < _BAND_FLOOR**2 * power[peak])
    # Smoothing in time takes the noise out of the upper band, but the spectrum still levels off.
    further = np.interp(1.3 * omega, omega, power)
    is_weak |= (power < 1.2 * further) & (power < _PLATEAU_SHARE * power[peak])
    is_weak[: peak + 1], is_weak[upper] = False, True
    top = omega[is_weak.argmax()]
    duration_s = frames * motion.frame_interval_s
    decay = np.fmax(survey.speed_m_s / _DECAY_PATH_M, 1 / duration_s)
    return decay + 1j * np.linspace(0.1, 1, count) * top


def within(s: ComplexArray, band_hz: tuple[float, float]) -> ComplexArray:
    """Frequencies about as far apart as these, over a band; none if too little of it is carried."""
    low, high = 2 * np.pi * band_hz[0] or s[0].imag, min(2 * np.pi * band_hz[1], s[-1].imag)
    if high < _NARROWEST_BAND * low:
        return s[:0]
    count = max(round((high - low) / (s[1] - s[0]).imag) + 1, _MIN_FREQUENCIES + 1)
    return s[0].real + 1j * np.linspace(low, high, count)


@dataclass(frozen=True, eq=False)
class Moduli:
    """Complex shear moduli as (patch, frequency), at the Laplace frequencies `s`.

    error: each one's standard error as a share of its size; infinite where it was not measured.
    truncation: per patch, the wave's amplitude at the first or last frame, as a share of its peak.
    """

    s: ComplexArray
    values_pa: ComplexArray
    error: FloatArray
    truncation: FloatArray


def measure_moduli(strip: Strip, patches: Patches, s: ComplexArray, motion: Motion) -> Moduli:
    """μ(s) = −ρs²/k², with k from a Hankel fit to the strip's Laplace transform in each patch."""
    used = patches.used & strip.usable[patches.columns]
    shape = len(used), len(s)
    moduli = Moduli(s, np.ones(shape, complex), np.full(shape, np.inf), np.zeros(len(used)))
    enough = used.sum(axis=1) >= np.maximum(_MIN_COLUMNS, 0.6 * patches.used.sum(axis=1))
    if not enough.any():
        return moduli
    columns, radius_m, used = patches.columns[enough], patches.radius_m[enough], used[enough]
    t_s = np.arange(strip.velocity.shape[-1]) * motion.frame_interval_s
    transform = np.exp(-np.outer(t_s, s)).astype(np.complex64)
    profiles, curvatures = (
        (each @ transform)[columns].swapaxes(1, 2) for each in (strip.velocity, strip.curvature)
    )
    fit = fit_wavenumbers(profiles, curvatures, radius_m, used)
    k_squared = fit.radial**2 + fit.axial_squared
    error = np.hypot(2 * fit.error, _AXIAL_CORRECTION_ERROR * np.abs(fit.axial_squared / k_squared))
    is_measured = error < _MAX_POINT_ERROR
    moduli.values_pa[enough] = np.where(is_measured, -motion.setup.density * s**2 / k_squared, 1)
    moduli.error[enough] = np.where(is_measured, np.hypot(error, _MIN_POINT_ERROR), np.inf)
    wave = Detrender(radius_m, used)(strip.velocity[columns].swapaxes(1, 2))
    moduli.truncation[enough] = _truncation(np.square(wave, dtype=float).sum(axis=-1))
    return moduli


def _truncation(energy: FloatArray) -> FloatArray:
    """From the energy (patch, time), above the noise that its quietest frames show."""
    floor = np.quantile(energy, 0.25, axis=1)
    ends = np.maximum(energy[:, :2].mean(axis=1), energy[:, -2:].mean(axis=1))
    return np.sqrt((ends - 2 * floor).clip(0) / energy.max(axis=1).clip(1e-60))


@dataclass(frozen=True, eq=False)
class KelvinVoigt:
    """One fit for each patch. `error` is the one predicted for elasticity, as a share of it.

    Where there is no fit, the error is infinite and the moduli mean nothing.
    """

    elasticity_pa: FloatArray
    viscosity_pa_s: FloatArray
    error: FloatArray


def fit_kelvin_voigt(moduli: Moduli) -> KelvinVoigt:
    """Fit μ(s) = μ₁ + sμ₂ with μ₂ ≥ 0, by iteratively reweighted least squares (Cauchy's loss).

    The moduli are (patch, frequency) in Pa, at s in 1/s; μ₁ (Pa) and μ₂ (Pa·s) are (patch,).
    """
    s, measured = moduli.s, moduli.values_pa
    count = np.isfinite(moduli.error).sum(axis=1)
    model, robust_weights = measured, np.ones(measured.shape)
    for _ in range(5):
        sd_pa = moduli.error * np.abs(model).clip(1)
        weights = robust_weights / sd_pa**2 + 1e-30
        total = weights.sum(axis=1)
        mean_s, mean_pa = weights @ s.real / total, (weights * measured.real).sum(axis=1) / total
        centred_s = s - mean_s[:, None]
        viscosity = (
            np.vecdot(centred_s, weights * measured).real
            / np.vecdot(centred_s, weights * centred_s).real
        )
        viscosity = viscosity.clip(0)
        elasticity = mean_pa - mean_s * viscosity
        model = elasticity[:, None] + s * viscosity[:, None]
        misfit = np.abs(measured - model) ** 2 / sd_pa**2 / 2
        robust_weights = 1 / (1 + misfit / (2 * _ERROR_INFLATION) ** 2)
    reduced_chi_squared = (robust_weights * misfit).sum(axis=1) / (count - 1).clip(1)
    error = _ERROR_INFLATION * np.sqrt(reduced_chi_squared.clip(1) / total) / elasticity.clip(1)
    error = np.hypot(error, _TRUNCATION_ERROR * moduli.truncation)
    is_fitted = (count >= _MIN_FREQUENCIES) & (elasticity > 1)
    return KelvinVoigt(elasticity, viscosity, np.where(is_fitted, error, np.inf))
