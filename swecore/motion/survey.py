"""A first look at the motion: is there a wave, where does it start, and how fast is it?"""

from dataclasses import dataclass, replace

import numpy as np

from swecore.data.acquisition import Signal
from swecore.data.findings import Finding, Problem
from swecore.data.grid import PolarGrid, step
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.data.source import Source
from swecore.motion.drift import without_trend
from swecore.motion.flux import Flow, find_flow, in_bands
from swecore.motion.phasor import fit_phasor
from swecore.motion.source import source_column, spreading_columns
from swecore.support.arrays import FloatArray, Mask
from swecore.support.units import MM

# Tissue spans about 0.5 to 12 m/s. The margin allows for the roughness of a first look.
PLAUSIBLE_SPEEDS_M_S = (0.3, 18.0)

_MIN_TRACKED_SHARE = 0.03
_STRONGEST_TRACES = 48
_SOURCE_TOLERANCE_M = 0.4 * MM
# Motion is a continuous vibration when one sinusoid of so many cycles explains this share of it.
_STEADY_CYCLES, _STEADY_SHARE = 2.5, 0.85

_NO_WAVE = Finding(
    Problem.NO_WAVE,
    "No shear wave was found: nothing travels through the picture, and the motion is only noise "
    "or drift. Check that the source fired, and that the recording covers it.",
)
_DECORRELATED = Finding(
    Problem.DECORRELATED,
    "No shear wave could be followed, because the echoes are decorrelated almost everywhere. "
    "Check the probe's contact, the frame rate and the order of the axes.",
)


@dataclass(frozen=True)
class Survey:
    """What is known of the wave before any method runs.

    sources: those of this shot, as found from the wave or else as stated: one for each beam of a
        comb, and a `vibrator` for a wave that enters the picture with no known axis.
    speed_m_s: a typical speed, good to a few tens of percent.
    fault: why no map can be trusted, if that is so.
    findings: what the user should know, although a map can still be made.
    """

    sources: tuple[Source, ...] = ()
    speed_m_s: float = float("nan")
    fault: Finding | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def source(self) -> Source | None:
        """The source, if there is exactly one and it has a position."""
        is_single = len(self.sources) == 1 and self.sources[0].x_m is not None
        return self.sources[0] if is_single else None

    @property
    def source_x_m(self) -> float | None:
        return self.source.x_m if self.source else None

    @property
    def source_z_m(self) -> float | None:
        """The depth of a needle across the plane."""
        return self.source.z_m if self.source and not self.source.is_in_plane else None


@dataclass(frozen=True, eq=False)
class _View:
    """The motion along one axis of the grid, averaged in bands across it."""

    axis_m: FloatArray
    bands: FloatArray
    good: Mask
    flow: Flow | None

    @classmethod
    def of(cls, motion: Motion, axis: int) -> "_View":
        good = motion.quality >= POOR_QUALITY
        bands, good = in_bands(motion.values.swapaxes(1, axis), good.swapaxes(1, axis))
        flow = find_flow(bands, motion.signal is Signal.DISPLACEMENT)
        return cls(list(motion.grid.axes.values())[axis], bands, good, flow)

    def source_m(self) -> float | None:
        column = None if self.flow is None else source_column(self.bands, self.good, self.flow)
        return None if column is None else self._position_m(column)

    def several_sources_m(self) -> tuple[float, ...]:
        columns = [] if self.flow is None else spreading_columns(self.flow)
        return tuple(map(self._position_m, columns)) if len(columns) > 1 else ()

    def _position_m(self, column: float) -> float:
        return float(self.axis_m[0] + column * step(self.axis_m))


def survey(motion: Motion) -> Survey:
    """Look for a travelling wave, and check it against what the file states."""
    found = _survey(motion)
    return replace(found, findings=(*motion.findings, *found.findings))


def _survey(motion: Motion) -> Survey:
    stated = _stated(motion)
    if np.mean(motion.quality >= POOR_QUALITY) < _MIN_TRACKED_SHARE and motion.values.any():
        return Survey(stated, fault=_DECORRELATED)
    view = across = _View.of(motion, axis=1)
    has_rays = isinstance(motion.grid, PolarGrid)
    is_across = motion.setup.source == "needle-across"
    down = _View.of(motion, axis=0) if not has_rays and (is_across or not across.flow) else across
    view = across if across.flow else down
    fault = _above_nyquist(motion)
    if view.flow is None:
        return Survey(stated, fault=fault or _NO_WAVE)
    column_per_frame_m_s = step(view.axis_m) / motion.frame_interval_s
    speed, slow = (column_per_frame_m_s / view.flow.slowness_quantile(q) for q in (0.5, 0.75))
    if is_across and not has_rays:
        # Most rows pass to one side of the needle, and meet its wave obliquely.
        speed = slow
    fault = fault or _wrong_frequency(motion, view.bands) or _implausible(speed, slow)
    if has_rays or motion.setup.source == "vibrator":
        return Survey(stated, speed, fault)
    found_m, stated_m = across.source_m(), motion.setup.source_x_m
    if is_across:
        x_m = found_m if stated_m is None else stated_m
        source = Source("needle-across", x_m, down.source_m(), 0.0, motion.setup.source_radius_m)
        return Survey((source,), speed, fault)
    if several := across.several_sources_m():
        return Survey(tuple(_line(motion, x_m) for x_m in several), speed, fault)
    if found_m is None:
        return Survey(stated or (Source("vibrator"),), speed, fault)
    if stated_m is None:
        return Survey((_line(motion, found_m),), speed, fault)
    if abs(found_m - stated_m) <= _SOURCE_TOLERANCE_M:
        return Survey(stated, speed, fault)
    message = (
        f"The wave starts at x = {found_m / MM:z.1f} mm, and not at the stated "
        f"{stated_m / MM:z.1f} mm, so the source was taken to lie there."
    )
    return Survey((_line(motion, found_m),), speed, fault, (Finding(Problem.CORRECTED, message),))


def _stated(motion: Motion) -> tuple[Source, ...]:
    setup = motion.setup
    if isinstance(motion.grid, PolarGrid):
        return (Source("needle-across", 0.0, 0.0, radius_m=setup.source_radius_m),)
    if setup.source == "vibrator":
        return (Source("vibrator"),)
    if setup.source == "needle-across":
        return (Source("needle-across", setup.source_x_m, radius_m=setup.source_radius_m),)
    return () if setup.source_x_m is None else (_line(motion, setup.source_x_m),)


def _line(motion: Motion, x_m: float) -> Source:
    setup = motion.setup
    kind = setup.source or ("needle" if setup.vibration_frequency_hz else "push")
    z_m = float(motion.image_grid.z_m.mean())
    return Source(kind, x_m, z_m, setup.source_angle_rad or 0.0, setup.source_radius_m)


def _implausible(speed_m_s: float, slow_quartile_m_s: float) -> Finding | None:
    # A wave that crosses the rows obliquely seems fast, so even the slow part must be too fast.
    if speed_m_s >= PLAUSIBLE_SPEEDS_M_S[0] and slow_quartile_m_s <= PLAUSIBLE_SPEEDS_M_S[1]:
        return None
    shown = np.format_float_positional(speed_m_s, 2, fractional=False, trim="-")
    return Finding(
        Problem.IMPLAUSIBLE_SPEED,
        f"The wave travels at about {shown} m/s. These are speeds implausible for tissue, so "
        "check the frame rate and spacing.",
    )


def _above_nyquist(motion: Motion) -> Finding | None:
    stated_hz, rate_hz = motion.setup.vibration_frequency_hz, 1 / motion.frame_interval_s
    if stated_hz is None or stated_hz < 0.499 * rate_hz:
        return None
    return Finding(
        Problem.MODEL_MISMATCH,
        f"A vibration at {stated_hz:.4g} Hz cannot be followed at {rate_hz:.5g} frames a second: "
        "it must be under half the frame rate. Check the vibration frequency and the frame rate.",
    )


def _wrong_frequency(motion: Motion, bands: FloatArray) -> Finding | None:
    stated_hz = motion.setup.vibration_frequency_hz
    traces = without_trend(bands.reshape(-1, bands.shape[-1])).astype(float)
    traces = traces[np.argsort(traces.var(axis=1))[-_STRONGEST_TRACES:]]
    frames, interval_s = traces.shape[1], motion.frame_interval_s

    def explained(frequency_hz: float) -> float:
        leftover = fit_phasor(traces, motion.t_s, frequency_hz).noise_variance * (frames - 4)
        return float(np.square(traces).sum() - leftover.sum())

    def best_near(frequency_hz: float) -> float:
        half_bin_hz = min(0.5 / (frames * interval_s), frequency_hz / 2)
        for reach_hz in half_bin_hz, half_bin_hz / 8:
            frequency_hz = max(frequency_hz + np.linspace(-1, 1, 9) * reach_hz, key=explained)
        return frequency_hz

    power = np.square(np.abs(np.fft.rfft(traces, 8 * frames))).sum(axis=0)
    strongest_hz = np.fft.rfftfreq(8 * frames, interval_s)[1 + power[1:].argmax()]
    if stated_hz is None:
        is_steady = explained(strongest_hz) > _STEADY_SHARE * np.square(traces).sum()
        has_cycles = strongest_hz * frames * interval_s >= _STEADY_CYCLES
        return _unstated_vibration(best_near(strongest_hz)) if is_steady and has_cycles else None
    at_stated, nearest_hz = explained(stated_hz), best_near(stated_hz)
    # An overtone may be the stronger, so the stated frequency need only be a peak of its own.
    is_peak = abs(nearest_hz / stated_hz - 1) < 0.02 or at_stated > 0.9 * explained(nearest_hz)
    if is_peak and at_stated > 0.1 * explained(strongest_hz):
        return None
    return Finding(
        Problem.MODEL_MISMATCH,
        f"The stated vibration at {stated_hz:.4g} Hz is not in the data, whose motion is "
        f"strongest at about {strongest_hz:.0f} Hz. Check the vibration frequency and the frame "
        "rate; a single pulse has no vibration frequency.",
    )


def _unstated_vibration(frequency_hz: float) -> Finding:
    return Finding(
        Problem.MODEL_MISMATCH,
        f"This is a continuous vibration at about {frequency_hz:.0f} Hz, and not a pulse. "
        "Set its frequency (vibration_frequency_hz).",
    )
