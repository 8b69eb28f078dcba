"""Find the shots in one long record.

With no source at work a wave only fades, so a shot begins where the motion in the picture grows
strong again. A reflection can do that too, but it comes smoothly, and weakened or from the edge.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter, uniform_filter1d

from swecore.data.acquisition import Signal
from swecore.data.grid import usual_step
from swecore.data.motion import POOR_QUALITY
from swecore.motion.flux import find_flow, in_bands
from swecore.motion.tracking import Tracked
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.robust import median

# The fewest frames in which a pulse can be followed. Disturbances closer than this are one.
_SHORTEST = 8
# A change between frames is abrupt at this multiple of those around it. On a measured record the
# weakest edge of a push's interference stood at 3.5, and the wave never passed 1.2.
_ABRUPT = 3.0
# How much the motion must grow again: across a disturbance (2.4 on that record, whose waves are cut
# off before they fade), and with none, when the last wave must have died away.
_RISE_AT_BREAK, _SMOOTH_RISE = 1.6, 4.0
# A diverging wave that returns has well under this share of the strength that it started with.
_STRONGEST_ECHO = 0.4
_EDGE_SHARE = 0.1
# The correlation at which the frames after a disturbance are a repeat of earlier ones.
_REPEAT = 0.8
# Just before a new push, tissue at its source moves at under 0.03 of the speed that it then gains
# (measured and simulated records). A needle that was about to stop moved at 0.18.
_STILL_MOVING = 0.08
# A pulse has begun some frames before it shows in the level, which is smoothed.
_LEAD = 3
# One frequency holds over this share of a vibration's power. Pulses far enough apart to be shots
# spread theirs over many harmonics.
_STEADY_SHARE = 0.6


def between_pauses(t_s: FloatArray | None, frames: int) -> list[slice]:
    """Runs of frames that are parted by pauses longer than the runs on either side.

    A short run is no shot: it holds the reference frames of the next, or else trails the last.
    """
    if t_s is None or frames < 2 * _SHORTEST:
        return [slice(0, frames)]
    gaps = np.diff(t_s) / usual_step(t_s)
    edges = np.r_[0, np.flatnonzero(gaps > _SHORTEST) + 1, frames]
    lengths = np.diff(edges)
    is_pause = gaps[edges[1:-1] - 1] > np.maximum(lengths[:-1], lengths[1:])
    edges = edges[np.r_[True, is_pause, True]]
    lengths = np.diff(edges)
    ends = edges[1:][lengths >= max(_SHORTEST, lengths.max() / 2)]
    return [slice(*each) for each in pairwise([0, *ends[:-1].tolist(), frames])]


def between_pushes(tracked: Tracked, t_s: FloatArray | None) -> list[slice]:
    """The frames of each pulse in a record, without those that a push disturbed.

    A record of one pulse, or of a vibration, is returned whole.
    """
    frames = tracked.frames.values.shape[-1]
    whole = [slice(0, frames)]
    if frames < 2 * _SHORTEST + 2:
        return whole
    record = _Record.of(tracked, t_s)
    spans = record.pulses()
    if len(spans) < 2 or _is_steady(record.velocity):
        return whole
    spans = record.holding_waves(spans)
    # Each velocity made from displacements lies between two frames.
    extra = frames - record.velocity.shape[-1]
    return [slice(start, stop + extra) for start, stop in spans] if len(spans) > 1 else whole


@dataclass(frozen=True, eq=False)
class _Record:
    """velocity: (band of rows, column, frame), less what a whole band does, and 0 where unknown.
    breaks: (start, stop) of each run of disturbed frames; the two are equal at a mere jump.
    calm: the frames outside the breaks.
    level: the strength of the motion in each of those.
    """

    velocity: FloatArray
    breaks: list[tuple[int, int]]
    calm: IntArray
    level: FloatArray

    @classmethod
    def of(cls, tracked: Tracked, t_s: FloatArray | None) -> "_Record":
        good = tracked.quality >= POOR_QUALITY
        # Tissue that jumps between shots loses every track, and they still show when it jumped.
        bands, _ = in_bands(tracked.frames.values, good | (good.mean() < 0.25))
        steps = np.ones(bands.shape[-1] - 1) if t_s is None else np.diff(t_s) / usual_step(t_s)
        steps = np.where(steps > 2.5, np.nan, steps)
        is_velocity = tracked.frames.signal is Signal.VELOCITY
        with np.errstate(invalid="ignore", over="ignore"):
            velocity = bands if is_velocity else np.diff(bands) / steps
        is_known = np.isfinite(velocity)
        is_blank = np.count_nonzero(is_known, axis=(0, 1)) == 0
        velocity = np.where(is_known, velocity, 0).astype(float)
        velocity = uniform_filter1d(velocity, max(bands.shape[1] // 40, 1), axis=1)
        change = np.sqrt(np.square(np.diff(velocity)).mean(axis=(0, 1)))
        usual = median_filter(change, 2 * _SHORTEST + 1, mode="mirror")
        is_abrupt = change > _ABRUPT * usual + 0.01 * np.median(change)
        is_abrupt |= is_blank[1:] | is_blank[:-1] | (np.isnan(steps) if is_velocity else False)
        jumps = np.flatnonzero(is_abrupt) + 1
        runs = np.split(jumps, np.flatnonzero(np.diff(jumps) > _SHORTEST) + 1)
        breaks = [(int(run[0]), int(run[-1])) for run in runs if run.size]
        # A mere kink in displacement is the source's doing: a seam between records is a step.
        breaks = [(start, stop) for start, stop in breaks if is_velocity or stop > start]
        is_calm = ~is_blank
        for start, stop in breaks:
            is_calm[start:stop] = False
        velocity = (velocity - median(velocity.swapaxes(1, 2))[:, None]) * is_calm
        # The fourth power follows the wave's crest, which fades faster than its energy.
        smooth = uniform_filter1d(velocity[..., is_calm], 3)
        level = np.square(np.square(smooth)).mean(axis=(0, 1)) ** 0.25
        return cls(velocity, breaks, np.flatnonzero(is_calm), median_filter(level, 5))

    def pulses(self) -> list[tuple[int, int]]:
        """The start and stop of each."""
        edges = [next((stop for start, stop in self.breaks if start < _SHORTEST), 0)]
        for stop, start in sorted({*self._rises(), *filter(self._starts_again, self.breaks)}):
            if not self._ends_a_stroke(edges[-1], stop, start):
                edges += [stop, start]
        edges.append(self.velocity.shape[-1])
        return list(zip(edges[::2], edges[1::2], strict=True))

    def holding_waves(self, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Noise and jolts rise and fall too, but do not travel."""
        return [
            (start, stop)
            for start, stop in spans
            if stop - start >= _SHORTEST and find_flow(self.velocity[..., start:stop], False)
        ]

    def _rises(self) -> Iterator[tuple[int, int]]:
        """Where one pulse stops and the next starts, wherever the motion grows strong again."""
        peaks = _peaks(self.level)
        if len(peaks) < 2:
            return
        strength, side = self.level[peaks[0]], self._side_of_entry(0, peaks[0])
        for last, peak in pairwise(peaks):
            trough = last + int(self.level[last:peak].argmin())
            low, high = self.level[trough], self.level[peak]
            foot = trough + np.flatnonzero(self.level[trough:peak] <= low + 0.1 * (high - low))[-1]
            passed = [b for b in self.breaks if self.calm[last] < b[0] <= self.calm[peak]]
            is_abrupt = bool(passed) and passed[-1][1] >= self.calm[foot] - _SHORTEST
            last_side, side = side, self._side_of_entry(trough, peak)
            is_new = min(high, strength) >= _SMOOTH_RISE * low and side in (0, last_side)
            if is_abrupt or (is_new and high >= _STRONGEST_ECHO * strength):
                before_onset = int(self.calm[max(foot - _LEAD, trough)])
                yield passed[-1] if passed else (before_onset, before_onset)
                strength = high

    def _starts_again(self, disturbed: tuple[int, int]) -> bool:
        """Whether what follows a break repeats an earlier moment, as a wave that goes on cannot."""
        start, stop = disturbed
        if start < 2 * _SHORTEST or stop + _SHORTEST > self.velocity.shape[-1]:
            return False
        likeness = self._likeness(stop, 0, start)
        return bool(likeness.max() > _REPEAT and likeness[-1] < _REPEAT / 2)

    def _ends_a_stroke(self, first: int, stop: int, start: int) -> bool:
        """Whether the wave from `start` is only the end of the stroke that began at `first`.

        A source that lets go sends out the negative of its first wave. One that comes to a stop
        has been moving right up to then.
        """
        if min(stop - first, self.velocity.shape[-1] - start) < 2 * _SHORTEST:
            return False
        profiles = self.velocity.sum(axis=0)
        crest = start + int(np.abs(profiles[:, start : start + _SHORTEST]).max(axis=0).argmax())
        likeness = self._likeness(crest, first, min(stop, first + 3 * _SHORTEST))
        if -likeness.min() > max(likeness.max(), _REPEAT):
            return True
        old, new = (np.abs(profiles[:, each : each + _SHORTEST]).max(1) for each in (first, start))
        column = new.argmax()
        before = abs(np.median(profiles[column, stop - _SHORTEST : stop]))
        return bool(old[column] > old.max() / 4 and before > _STILL_MOVING * new[column])

    def _likeness(self, frame: int, start: int, stop: int) -> FloatArray:
        """The correlation of the few frames from `frame` with each such run in start to stop."""
        profiles = self.velocity.sum(axis=0)
        sought = profiles[:, frame : frame + _SHORTEST]
        runs = sliding_window_view(profiles[:, start:stop], _SHORTEST, axis=1)
        size = np.sqrt(np.einsum("cwt,cwt->w", runs, runs)) * np.linalg.norm(sought)
        return np.einsum("cwt,ct->w", runs, sought) / size.clip(1e-300)

    def _side_of_entry(self, trough: int, peak: int) -> int:
        """−1 or 1 for a wave that first shows at the left or right edge, and else 0."""
        rising = trough + int(np.argmax(self.level[trough : peak + 1] >= self.level[peak] / 2))
        power = np.square(self.velocity[..., self.calm[rising]]).sum(axis=0)
        place = power.argmax() / (len(power) - 1)
        return int(place > 1 - _EDGE_SHARE) - int(place < _EDGE_SHARE)


def _peaks(level: FloatArray) -> list[int]:
    """The highest point of each stretch that stands clear of the troughs between."""
    peaks, low = [0], np.inf
    for frame, value in enumerate(level):
        top = level[peaks[-1]]
        if min(value, top) > _RISE_AT_BREAK * low:
            peaks.append(frame)
            low = value
        elif value > top:
            peaks[-1], low = frame, value
        else:
            low = min(low, value)
    return peaks


def _is_steady(velocity: FloatArray) -> bool:
    traces = velocity - velocity.mean(axis=-1, keepdims=True)
    power = np.square(np.abs(np.fft.rfft(traces))).sum(axis=(0, 1))
    return bool(np.convolve(power, np.ones(3), "same").max() > _STEADY_SHARE * power.sum())
