"""From tracked shots to the waves that a method is given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from swecore.data.findings import Finding, Problem, of_shots, shot_left_out
from swecore.data.grid import usual_step
from swecore.data.motion import Motion
from swecore.data.selection import Crop, Filters
from swecore.data.setup import Timing, WaveSetup
from swecore.motion.recording import Recording, TrackedShot
from swecore.motion.regridding import on_grid
from swecore.motion.selecting import band_passed, cropped, one_way
from swecore.motion.survey import Survey, survey
from swecore.motion.timing import even_motion
from swecore.support.errors import InputError
from swecore.support.progress import Progress
from swecore.support.units import DEGREE, MM

# A source that is placed by hand gets a warning beyond these, which a hand can keep within.
_NEAR_M, _NEAR_RAD = 0.5 * MM, 3 * DEGREE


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
    motion = band_passed(cropped(motion, crop), filters, progress)
    # The source shows where waves part, so it is found before either way is taken out.
    seen = _surveyed(motion)
    return Wave(one_way(motion, filters, seen.source_x_m, progress), seen, own.name, shot)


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
    left_out, found = [], {}
    for shot, attempt in zip(recording.shots, attempts, strict=True):
        if isinstance(attempt, InputError):
            left_out.append(shot_left_out(shot.name, str(attempt).removeprefix(f"{title}: ")))
        elif attempt in chosen:
            tracking = shot.tracked.findings if shot.tracked else ()
            found[shot.name] = (*tracking, *attempt.survey.findings)
        elif shot.exclusion:
            left_out.append(shot_left_out(shot.name, shot.exclusion))
        elif (fault := attempt.survey.fault) and fault != chosen[0].survey.fault:
            left_out.append(shot_left_out(shot.name, fault.message))
    return tuple(chosen), (*left_out, *of_shots(found))


def _surveyed(motion: Motion) -> Survey:
    """A source that the user has placed exactly stays there, whatever the wave says."""
    setup = motion.setup
    if setup.source_placement != "exact" or (x_m := setup.source_x_m) is None:
        return survey(motion)
    found = survey(replace(motion, setup=setup.replace(source_x_m=None, source_angle_rad=None)))
    if (source := found.source) is None or source.x_m is None:
        return survey(motion)
    angle_rad = source.angle_rad if setup.source_angle_rad is None else setup.source_angle_rad
    found = replace(found, sources=(replace(source, x_m=x_m, angle_rad=angle_rad),))
    if abs(x_m - source.x_m) <= _NEAR_M and abs(angle_rad - source.angle_rad) <= _NEAR_RAD:
        return found
    message = (
        f"The wave starts at x = {source.x_m / MM:z.1f} mm and {source.angle_rad / DEGREE:z.0f}°, "
        f"but the source is placed at {x_m / MM:z.1f} mm and {angle_rad / DEGREE:z.0f}°. "
        "The map is wrong unless the source really lies there."
    )
    return replace(found, findings=(*found.findings, Finding(Problem.MODEL_MISMATCH, message)))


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
    return even_motion(tracked, t_s, shot.line_delay_s, setup, progress)
