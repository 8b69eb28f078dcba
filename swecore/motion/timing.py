"""Put tracked frames on an even time axis, with every line sampled at the same instants."""

from dataclasses import dataclass, replace

import numpy as np

from swecore.data.findings import Finding, Problem
from swecore.data.grid import PolarGrid, step, usual_step
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.data.setup import Setup
from swecore.motion.blanks import is_whole, mended, recorded_frames
from swecore.motion.frames import clean_motion_frames, spoilt_frames_note
from swecore.motion.gaps import coarse_traces, first_frame_after_push, with_lost_time
from swecore.motion.phasor import vibration_basis
from swecore.motion.tracking import Tracked
from swecore.support.arrays import Array, FloatArray, Mask
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress, chunks

# A pulse needs the first, and a vibration of known frequency the second.
MIN_FRAMES, MIN_PHASES = 8, 4
# Frames within this share of an interval of their even times are not resampled.
_EVEN_TOLERANCE = 0.01
# Filling gaps may lengthen a record by at most this factor.
_MAX_STRETCH = 4
# Up to this share of the frames, long before or after the rest, are references and not the wave.
_REFERENCE_SHARE = 0.25
# In intervals. Across a longer gap, a cubic magnifies the noise of the frames beside it.
_LONGEST_CURVED_GAP = 3.5
_SAMPLES_PER_CHUNK = 2**19


@dataclass(frozen=True, eq=False)
class _Clock:
    """When frames were recorded, when they are wanted, and the frequencies of any vibration."""

    t_s: FloatArray
    even_t_s: FloatArray
    frequencies_hz: tuple[float, ...]

    @property
    def is_even(self) -> bool:
        if len(self.t_s) != len(self.even_t_s):
            return False
        return bool(np.abs(self.t_s - self.even_t_s).max() <= _EVEN_TOLERANCE * step(self.t_s))

    def evened(self, values: FloatArray) -> FloatArray:
        """A vibration is carried over as the sinusoid that it is; only the rest is interpolated."""
        if not self.frequencies_hz:
            return _interpolated(values, self.t_s, self.even_t_s)
        basis = vibration_basis(np.concatenate([self.t_s, self.even_t_s]), self.frequencies_hz)
        old, new = np.split(basis, [len(self.t_s)])
        fit = values @ np.linalg.pinv(old).T
        return _interpolated(values - fit @ old.T, self.t_s, self.even_t_s) + fit @ new.T


def too_few_frames(count: int, frequencies: int) -> str | None:
    """Why so short a record gives no map, or None when it is long enough.

    frequencies: how many the vibration has, and 0 for a pulse.
    """
    if count >= (MIN_PHASES + 2 * (frequencies - 1) if frequencies else MIN_FRAMES):
        return None
    held = {0: "No frame holds data", 1: "There is only 1 frame"}
    return (
        f"{held.get(count, f'There are only {count} frames')}, and following a wave takes at "
        f"least {MIN_FRAMES}. Record its whole passage, at about 1000 frames a second or more. "
        f"A vibration of stated frequency takes {MIN_PHASES}, and 2 more for each further one."
    )


def even_motion(
    tracked: Tracked,
    t_s: FloatArray | None,
    line_delay_s: FloatArray | None,
    setup: Setup,
    progress: Progress = SILENT,
) -> Motion:
    """Drop spoilt frames, bridge gaps, undo firing delays, and give blank pixels no quality.

    t_s: (frame,), when each stored frame was recorded.
    line_delay_s: (column,), how long after its frame's time each column was recorded.
    """
    if isinstance(tracked.frames.grid, PolarGrid):
        if setup.source not in (None, "needle-across"):
            raise InputError(
                "A ray scan needs a needle across the plane. Set the source to needle-across or, "
                "for a curved probe's sector, state its source in the file or its recipe."
            )
        setup = setup.replace(source="needle-across")
    stored = tracked.frames.values
    kept = recorded_frames(stored)
    if reason := too_few_frames(int(kept.sum()), len(setup.frequencies_hz)):
        raise InputError(reason)
    if t_s is None:
        raise InputError("The file gives no frame times. Set the frame rate (frame_rate_hz).")
    kept, t_s, findings = _clean_record(tracked, kept, t_s, setup)
    clock = _Clock(t_s, _even_times(t_s), setup.frequencies_hz)
    is_ready = clock.is_even and kept.all() and line_delay_s is None and stored.dtype == np.float32
    # A movie that needs nothing is shared, since a copy would double the memory that it takes.
    if is_ready and all(is_whole(stored[rows]) for rows in _bands(stored)):
        values, has_data = np.ascontiguousarray(stored), np.ones(stored.shape[:2], bool)
    else:
        values, has_data = _rebuilt(stored, kept, clock, progress)
    if line_delay_s is not None:
        _undo_delays(values, line_delay_s, clock, progress)
    stored_t_s = np.full(len(kept), np.nan)
    stored_t_s[kept] = t_s
    return Motion(
        values=values,
        signal=tracked.frames.signal,
        quality=np.where(has_data, tracked.quality, 0).astype(np.float32),
        grid=tracked.frames.grid,
        t_s=clock.even_t_s,
        setup=setup,
        beam_angle_rad=tracked.beam_angle_rad,
        findings=findings,
        stored_t_s=stored_t_s,
    )


def _clean_record(
    tracked: Tracked, recorded: Mask, t_s: FloatArray, setup: Setup
) -> tuple[Mask, FloatArray, tuple[Finding, ...]]:
    """The frames that hold the wave, their true times, and what the user is told of the rest."""
    stored = tracked.frames.values
    kept = recorded.copy() if tracked.is_judged else clean_motion_frames(stored, recorded)
    findings = spoilt_frames_note(recorded, kept)
    kept[kept] = _main_burst(t_s[kept])
    traces = coarse_traces(stored, tracked.quality >= POOR_QUALITY, kept)
    first = 0 if setup.frequencies_hz else first_frame_after_push(traces, t_s[kept])
    kept[np.flatnonzero(kept)[:first]] = False
    if reason := too_few_frames(int(kept.sum()), len(setup.frequencies_hz)):
        raise InputError(reason)
    t_s, jumps = with_lost_time(traces[..., first:], t_s[kept], setup.frequencies_hz)
    if jumps:
        places = ", ".join(map(str, np.flatnonzero(kept)[jumps]))
        message = (
            f"The motion jumps after frame {places}, as it does when frames are lost. "
            "The gap was bridged, and later frames were given their true times."
        )
        findings += (Finding(Problem.CORRECTED, message),)
    return kept, t_s, findings


def _bands(values: Array) -> list[slice]:
    return chunks(len(values), max(_SAMPLES_PER_CHUNK // values[0].size, 1))


def _rebuilt(
    stored: Array, kept: Mask, clock: _Clock, progress: Progress
) -> tuple[FloatArray, Mask]:
    """The kept frames, mended and at even times, and the pixels that hold data."""
    values = np.empty((*stored.shape[:2], len(clock.even_t_s)), np.float32)
    has_data = np.empty(stored.shape[:2], bool)

    def fill(rows: slice) -> None:
        part, has_data[rows] = mended(stored[rows].compress(kept, axis=-1).astype(np.float32))
        values[rows] = part if clock.is_even else clock.evened(part)

    progress.map(fill, _bands(stored))
    return values, has_data


def _undo_delays(
    values: FloatArray, delay_s: FloatArray, clock: _Clock, progress: Progress
) -> None:
    def undo(line: int) -> None:
        values[:, line] = replace(clock, t_s=clock.even_t_s + delay_s[line]).evened(values[:, line])

    progress.map(undo, range(len(delay_s)))


def _main_burst(t_s: FloatArray) -> Mask:
    """All frames but a few that a pause, longer than the rest of the record, sets apart."""
    is_pause = np.diff(t_s) > len(t_s) * usual_step(t_s)
    burst = np.concatenate([[0], is_pause.cumsum()])
    main = burst == np.bincount(burst).argmax()
    return main | (main.mean() < 1 - _REFERENCE_SHARE or main.sum() < MIN_FRAMES)


def _even_times(t_s: FloatArray) -> FloatArray:
    count = round(float(t_s[-1] - t_s[0]) / usual_step(t_s)) + 1
    if count > _MAX_STRETCH * len(t_s):
        raise InputError(
            "The frame times have a pause much longer than the recording itself. "
            "Save each push or vibration as its own acquisition."
        )
    return np.linspace(float(t_s[0]), float(t_s[-1]), count)


def _interpolated(values: FloatArray, t_s: FloatArray, new_t_s: FloatArray) -> FloatArray:
    """Cubic between neighbouring frames; straight across a gap, where a cubic would swing."""
    from scipy.interpolate import make_interp_spline  # Slow to import, and seldom needed.

    times = new_t_s.clip(t_s[0], t_s[-1])
    smooth = make_interp_spline(t_s, values, axis=-1, check_finite=False)(times)
    before = (np.searchsorted(t_s, times, "right") - 1).clip(max=len(t_s) - 2)
    spans = np.diff(t_s)[before]
    in_gap = spans > _LONGEST_CURVED_GAP * usual_step(t_s)
    share, before = ((times - t_s[before]) / spans)[in_gap], before[in_gap]
    smooth[..., in_gap] = (1 - share) * values[..., before] + share * values[..., before + 1]
    return smooth
