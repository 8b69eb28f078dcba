"""Elasticity and viscosity from a continuous vibration, point by point (Tran et al. 2021).

doi:10.3934/mbe.2021378. The paper gives no initial state or covariances. Here each point starts
from a sinusoid fitted to its trace, with the phase unwrapped along its ray.
"""

import numpy as np

from swecore.data.acquisition import Signal
from swecore.data.findings import Finding, Problem
from swecore.data.grid import step
from swecore.data.motion import Motion
from swecore.data.setup import Setup
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods.base import Method
from swecore.methods.confidence import precision, ramp, tracking_trust
from swecore.methods.ekf.filter import track_wave
from swecore.methods.ekf.ray_model import (
    misfit,
    source_exponent,
    unwrapped_wavenumber,
    wrapped_phase,
)
from swecore.methods.ekf.rays import Rays, rays_of
from swecore.methods.rows import away_from_the_source
from swecore.methods.viscoelastic import moduli_of
from swecore.motion.phasor import Phasor, fit_phasor
from swecore.motion.survey import Survey
from swecore.support.arrays import ComplexArray, FloatArray
from swecore.support.parameters import Parameters, parameter
from swecore.support.progress import Progress, chunks

# The constants below are our own, not the paper's, and were set on simulated waves.
# The amplitude, in standard errors, at which trust starts to rise and at which it is full.
_AMPLITUDE_SNR = (3.0, 7.0)
# Beyond this `ray_model.misfit`, the user is told that the model does not fit.
_TOLERATED_MISFIT = 0.03
# A stated source is set aside when it makes the misfit this many times larger.
_MISFIT_RATIO = 2.0
# Motion is float32, so nothing is known to better than this share of it.
_LEAST_ERROR = 1e-7
# The model is infinite on the needle's surface.
_LEAST_DISTANCE_M = 1e-6
_POINTS_PER_CHUNK = 1024

_NO_NEEDLE = Finding(
    Problem.MODEL_MISMATCH,
    "The Kalman filter measures along rays from the needle, which was not found. "
    "Set the source position, or choose auto.",
)
_NO_WAVE = Finding(
    Problem.NO_WAVE,
    "No shear wave was found on five points of any ray. "
    "Check the vibration frequency and the source position.",
)


class KalmanParameters(Parameters):
    """How freely the filter may leave its starting point."""

    prior_width: float = parameter(
        5.0,
        "Initial uncertainty",
        "The SD of the starting α and k, in standard errors of the sinusoid that gives them.",
        low=1,
        high=20,
        advanced=True,
    )


def objection(motion: Motion) -> str | None:
    frequency_hz = motion.setup.vibration_frequency_hz
    if frequency_hz is None:
        return (
            "The Kalman filter needs a continuous vibration. Set its frequency "
            "(vibration_frequency_hz), or choose auto for a pulse."
        )
    if frequency_hz * motion.frame_interval_s * len(motion.t_s) < 0.999:
        return "The record is shorter than one cycle. Check the frequency and the frame rate."
    return None


def estimate(
    motion: Motion, survey: Survey, parameters: KalmanParameters, progress: Progress
) -> Maps:
    """Maps of k, α, μ₁, μ₂ and the phase speed ω/k (Tran et al. 2021, doi:10.3934/mbe.2021378).

        v(d, t) = A exp(−αd) cos(ωt − kd − φ) / √d
        μ₁ = ρω²(k² − α²) / (k² + α²)²        μ₂ = 2ρωkα / (k² + α²)²

    v is the velocity (row, column, time) in m/s, and d the distance from the needle's surface in m.
    The maps are (row, column): k in rad/m, α in Np/m, μ₁ in Pa and μ₂ in Pa·s. Each point's whole
    path is taken to be of its own tissue, so the maps of a physical wave are biased.
    """
    rays, setup = rays_of(motion, survey), motion.setup
    if rays is None:
        return Maps.empty(motion.grid, _NO_NEEDLE)
    assert setup.vibration_frequency_hz
    omega = 2 * np.pi * setup.vibration_frequency_hz
    d_m = rays.radius_m - (setup.source_radius_m or 0.0)
    d_m = np.where(d_m > _LEAST_DISTANCE_M, d_m, np.nan)
    traces = motion.values.reshape(-1, len(motion.t_s))
    wave = fit_phasor(traces, motion.t_s, setup.vibration_frequency_hz)
    error_rad = _phase_error(wave)
    trust = np.minimum(ramp(1 / error_rad, *_AMPLITUDE_SNR), tracking_trust(motion).ravel())
    velocity = wave.amplitude * (1j * omega if motion.signal is Signal.DISPLACEMENT else 1)
    exponent = -np.log(np.where(trust >= 0.5, velocity, np.nan) * np.sqrt(d_m))
    found = source_exponent(rays.along(exponent), rays.along(d_m))
    if found is None:
        return Maps.empty(motion.grid, _NO_WAVE)
    start, findings = _initial_state(found, exponent, d_m, error_rad, rays, setup)
    prior_sd = np.minimum(parameters.prior_width * error_rad, 1)
    change, error = _filter(traces, omega * motion.t_s, wave, prior_sd, progress)
    with np.errstate(invalid="ignore"):  # Complex division warns of every hole.
        propagation = start + change / d_m
        maps = _maps(motion, propagation, error / d_m, trust, omega)
    if (share := _misfit(propagation, d_m, rays)) > _TOLERATED_MISFIT:
        findings.append(_mismatch(share))
    return maps.noting(*findings)


def _phase_error(wave: Phasor) -> FloatArray:
    """The standard error of the phase, which is also that of the amplitude's logarithm."""
    size = np.abs(wave.amplitude)
    error = np.divide(np.sqrt(wave.variance / 2), size, np.ones_like(size), where=size > 0)
    return np.maximum(error, _LEAST_ERROR)


def _initial_state(
    found: complex,
    exponent: ComplexArray,
    d_m: FloatArray,
    error_rad: FloatArray,
    rays: Rays,
    setup: Setup,
) -> tuple[ComplexArray, list[Finding]]:
    """Each cell's α + ik: from the stated A and φ, unless those that were found fit far better."""
    source = _as_stated(found, setup)
    stated = _state_from(exponent - source, d_m, error_rad, rays)
    if source == found or (share := _misfit(stated, d_m, rays)) <= _TOLERATED_MISFIT:
        return stated, []
    estimated = _state_from(exponent - found, d_m, error_rad, rays)
    if share < _MISFIT_RATIO * _misfit(estimated, d_m, rays):
        return stated, []
    return estimated, [_contradicted(found)]


def _as_stated(found: complex, setup: Setup) -> complex:
    """−log A + iφ, with whichever of A and φ is stated in place of the one that was found."""
    log_decay = found.real if setup.source_amplitude is None else -np.log(setup.source_amplitude)
    phase = found.imag
    if setup.source_phase_rad is not None:
        # Which direction of motion is positive is a convention, so φ holds only up to π.
        phase = setup.source_phase_rad + np.pi * round((phase - setup.source_phase_rad) / np.pi)
    return complex(log_decay, phase)


def _state_from(
    path: ComplexArray, d_m: FloatArray, error_rad: FloatArray, rays: Rays
) -> ComplexArray:
    """Each cell's α + ik, from (α + ik)d with kd known only modulo 2π."""
    k = unwrapped_wavenumber(rays.along(path.imag), rays.along(d_m), rays.along(error_rad))
    k = k.ravel()[rays.nearest]
    return path.real / d_m + 1j * (k + wrapped_phase(path.imag - k * d_m) / d_m)


def _misfit(propagation: ComplexArray, d_m: FloatArray, rays: Rays) -> float:
    with np.errstate(invalid="ignore"):
        return misfit(rays.along(propagation), rays.along(d_m))


def _filter(
    traces: FloatArray,
    phase_rad: FloatArray,
    wave: Phasor,
    prior_sd: FloatArray,
    progress: Progress,
) -> tuple[ComplexArray, FloatArray]:
    """The filter's change to (α + ik)d, and the standard error of the outcome. The phase is ωt.

    Displacement obeys the same equation as velocity, a quarter of a cycle later, and so is
    filtered as it is: differentiating it would colour its noise.
    """
    carrier = np.exp(1j * phase_rad)
    # The model has no offset or drift, so what the sinusoid leaves of them is taken out first.
    trends, _ = np.linalg.qr(np.vander(phase_rad - phase_rad[0], 2))
    floor = (_LEAST_ERROR * np.abs(wave.amplitude)) ** 2 + np.finfo(np.float32).tiny

    def run(cells: slice) -> FloatArray:
        amplitude = wave.amplitude[cells]
        baseline = traces[cells] @ trends - np.outer(amplitude, carrier @ trends).real
        return track_wave(
            traces[cells] - baseline @ trends.T,
            amplitude * carrier[0],
            wave.noise_variance[cells] + floor[cells],
            prior_sd[cells] ** 2,
            step(phase_rad),
        )

    log_decay, phase, variance = np.hstack(
        progress.map(run, chunks(len(traces), _POINTS_PER_CHUNK))
    )
    return log_decay + 1j * phase, np.sqrt(np.abs(variance))


def _maps(
    motion: Motion, propagation: ComplexArray, error: FloatArray, trust: FloatArray, omega: float
) -> Maps:
    # Outside these limits a modulus would be negative.
    is_physical = (propagation.real >= 0) & (propagation.imag > propagation.real)
    attenuation = np.where(is_physical, propagation.real, np.nan)
    wavenumber = np.where(is_physical, propagation.imag, np.nan)
    elasticity, viscosity = moduli_of(wavenumber, attenuation, omega, motion.setup.density)
    modulus_error = 2 * error / np.abs(propagation) * np.hypot(elasticity, omega * viscosity)
    confidence = np.minimum(trust, precision(modulus_error / elasticity))
    layers = {
        Quantity.SPEED: omega / wavenumber,
        Quantity.ELASTICITY: elasticity,
        Quantity.VISCOSITY: viscosity,
        Quantity.WAVENUMBER: wavenumber,
        Quantity.ATTENUATION: attenuation,
        Quantity.CONFIDENCE: np.nan_to_num(confidence),
    }
    shaped = {quantity: values.reshape(motion.grid.shape) for quantity, values in layers.items()}
    return Maps(motion.grid, shaped, SpeedKind.PHASE, motion.setup.density)


def _contradicted(source: complex) -> Finding:
    return Finding(
        Problem.MODEL_MISMATCH,
        "The stated source amplitude and phase do not fit the wave, so they were estimated from "
        f"it: A = {np.exp(-source.real):.3g} m^1.5/s and φ = {source.imag:z.2f} rad. "
        "φ is counted from t = 0 of the frame times.",
    )


def _mismatch(share: float) -> Finding:
    return Finding(
        Problem.MODEL_MISMATCH,
        "The Kalman filter's model does not fit this wave: it treats the whole path from the "
        "needle as one tissue, but the wave's local decay and wavelength differ from that by "
        f"as much as {share:.0%}. Its moduli will be biased; wave-inversion does not assume this.",
    )


METHOD = Method(
    name="ekf",
    title="Extended Kalman filter",
    summary="Estimates the wavenumber and attenuation of a continuous vibration at each point, "
    "and from them elasticity and viscosity (Tran et al. 2021).",
    parameters=KalmanParameters,
    estimate=away_from_the_source(estimate),
    objection=objection,
)
