"""From tracked shots to the waves that a method is given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from swecore.data.findings import Finding, of_shots, shot_left_out
from swecore.data.grid import usual_step
from swecore.data.motion import Motion
from swecore.data.selection import Crop, Filters
from swecore.data.setup import Timing, WaveSetup
from swecore.motion.frequencies import at_each_frequency, with_frequencies
from swecore.motion.orientation import forwards
from swecore.motion.recording import Recording, TrackedShot
from swecore.motion.regridding import on_grid
from swecore.motion.repeats import MOST_CHANGE, are_from_one_source, speed_ratio
from swecore.motion.selecting import band_passed, cropped, one_way, with_source_stated
from swecore.motion.survey import Survey, survey
from swecore.motion.timing import even_motion
from swecore.support.errors import InputError
from swecore.support.progress import Progress


@dataclass(frozen=True, eq=False)
class Wave:
    """One shot's motion, and the first look at it.

    name: what messages call it, such as "Shot 2".
    shot: its place in the acquisition, from 0.
    """

    motion: Motion
    survey: Survey
    name: str = "Shot 1"
    shot: int = 0

    def at_each_frequency(self) -> tuple["Wave", ...]:
        """One wave for each frequency of a vibration that has several, or else this one."""
        if len(motions := at_each_frequency(self.motion)) == 1:
            return (self,)
        names = (f"{self.name} at {each.setup.vibration_frequency_hz:.4g} Hz" for each in motions)
        return tuple(replace(self, motion=m, name=n) for m, n in zip(motions, names, strict=True))


class Preparation(NamedTuple):
    """What the user has chosen for the steps between tracking and a method."""

    timing: Timing
    corrections: WaveSetup
    crop: Crop
    filters: Filters


def wave_of(recording: Recording, shot: int, preparation: Preparation, progress: Progress) -> Wave:
    """One shot on an even time axis and on the grid that all share, cropped and filtered."""
    own, (timing, corrections, crop, filters) = recording.shots[shot], preparation
    motion = _motion_of(own, timing, corrections, progress)
    if len(recording.shots) > 1 and not own.exclusion and (grid := recording.grid):
        motion = on_grid(motion, grid)
    motion = band_passed(_cropped_about_its_source(motion, crop), filters, progress)
    progress.check()
    # The source shows where waves part, so it is found before either way is taken out.
    seen = survey(motion)
    if filters.keep_direction != "both":
        motion = one_way(motion, filters, seen.source_x_m, progress)
        if seen.source and seen.source.is_in_plane:
            motion = with_source_stated(motion, seen.source)
        kept = survey(motion)
        seen = replace(seen, speed_m_s=kept.speed_m_s, fault=seen.fault or kept.fault)
    return Wave(motion, seen, own.name, shot)


def _cropped_about_its_source(motion: Motion, crop: Crop) -> Motion:
    """A source that the crop leaves out is placed from the whole picture, which shows it."""
    part = cropped(motion, crop)
    if part.grid.shape[1] == motion.grid.shape[1]:
        return part
    source = survey(motion).source
    if source and source.is_in_plane and not source.is_inside(part.grid):
        return with_source_stated(part, source)
    return part


def usable(
    recording: Recording, attempts: Sequence[Wave | InputError], title: str
) -> tuple[tuple[Wave, ...], tuple[Finding, ...]]:
    """The shots to make a map from, and findings that name the rest.

    With none to use, the first that has any motion stands for all, and its survey holds the fault.
    title: the name that the errors start with.
    """
    waves = [w for w in attempts if isinstance(w, Wave) and not recording.shots[w.shot].exclusion]
    if not waves:
        raise next(each for each in attempts if isinstance(each, InputError))
    chosen = [wave for wave in waves if not wave.survey.fault] or waves[:1]
    changed = {wave.shot: reason for wave in chosen if (reason := _change_in(wave, chosen))}
    chosen = [wave for wave in chosen if wave.shot not in changed]
    left_out, found = [], {}
    for shot, attempt in zip(recording.shots, attempts, strict=True):
        if isinstance(attempt, InputError):
            left_out.append(shot_left_out(shot.name, str(attempt).removeprefix(f"{title}: ")))
        elif attempt in chosen:
            tracking = shot.tracked.findings if shot.tracked else ()
            found[shot.name] = (*tracking, *attempt.survey.findings)
        elif reason := shot.exclusion or changed.get(attempt.shot):
            left_out.append(shot_left_out(shot.name, reason))
        elif (fault := attempt.survey.fault) and fault != chosen[0].survey.fault:
            left_out.append(shot_left_out(shot.name, fault.message))
    return tuple(chosen), (*left_out, *of_shots(found))


def _change_in(wave: Wave, waves: Sequence[Wave]) -> str | None:
    """How a shot departs from the repeats of its push: from the median one, or the first of two."""
    repeats = [each for each in waves if are_from_one_source(each.survey, wave.survey)]
    if len(repeats) < 2:
        return None
    by_speed = sorted(repeats, key=lambda each: each.survey.speed_m_s)
    middle = by_speed[(len(repeats) - 1) // 2 : len(repeats) // 2 + 1]
    typical = min(middle, key=lambda each: each.shot)
    # The survey's speeds are rough, and only spare most shots the closer look.
    if abs(wave.survey.speed_m_s / typical.survey.speed_m_s - 1) < MOST_CHANGE / 2:
        return None
    change = speed_ratio(typical.motion, wave.motion, typical.survey) - 1
    if not abs(change) > MOST_CHANGE:
        return None
    return (
        f"Its wave is about {round(abs(change) * 20) * 5}% {'faster' if change > 0 else 'slower'} "
        f"than that of {typical.name} from the same source, so the tissue has changed or is not "
        "the same. Open it as an acquisition of its own."
    )


def _motion_of(
    shot: TrackedShot, timing: Timing, corrections: WaveSetup, progress: Progress
) -> Motion:
    tracked, t_s = shot.tracked, shot.t_s
    if tracked is None:
        raise InputError(shot.obstacle)
    if frame_rate_hz := timing.frame_rate_hz:
        # The clock keeps its zero, from which a vibration's phase is counted.
        first_frame = 0.0 if t_s is None else t_s[0] / usual_step(t_s)
        t_s = (first_frame + np.arange(tracked.frames.values.shape[-1])) / frame_rate_hz
    setup = shot.setup.overridden_by(corrections)
    if shot.from_echoes and setup.source == "needle-across":
        raise InputError(
            "With source needle-across, tissue moves across the plane, which echoes cannot show. "
            "Set source to needle or push, or give displacement or velocity."
        )
    motion = even_motion(tracked, t_s, shot.line_delay_s, setup, progress)
    if shot.first_frame and motion.stored_t_s is not None:
        stored_t_s = np.pad(motion.stored_t_s, (shot.first_frame, 0), constant_values=np.nan)
        motion = replace(motion, stored_t_s=stored_t_s)
    is_pulse = corrections.vibration_frequency_hz == 0
    return forwards(motion if is_pulse else with_frequencies(motion))
