"""An acquisition once its echoes have been tracked and dropped."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from pydantic import ValidationError

from swecore.data.acquisition import MAX_SHOTS, Acquisition, Frames, Shot
from swecore.data.grid import CartesianGrid, Grid, Image, step
from swecore.data.selection import FrameSelection
from swecore.data.setup import EchoSetup, Setup, Spacing
from swecore.maps import Maps
from swecore.motion import sector
from swecore.motion.bmode import bmode_of
from swecore.motion.orientation import (
    TRANSPOSED,
    has_upright_source,
    may_be_transposed,
    provisional_motion,
)
from swecore.motion.regridding import common_grid
from swecore.motion.selecting import with_frames_blanked
from swecore.motion.splitting import between_pauses, between_pushes
from swecore.motion.timing import too_few_frames
from swecore.motion.tracking import Tracked, TrackingParameters, track
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress

OnGrid = TypeVar("OnGrid", Frames, Image, Maps)


@dataclass(frozen=True, eq=False)
class TrackedShot:
    """A `Shot` whose frames have become motion.

    setup: all that the file states of it.
    tracked: its motion, or None when `obstacle` says why there is none.
    from_echoes: whether `tracked` is motion along the beam.
    bmode: of its own echoes, which shows whether the tissue has moved.
    name: what messages call it.
    exclusion: why it cannot join the other shots, if that is so.
    first_frame: as in `Shot`.
    """

    setup: Setup
    t_s: FloatArray | None
    line_delay_s: FloatArray | None
    tracked: Tracked | None = None
    obstacle: str | None = None
    from_echoes: bool = False
    bmode: Image | None = None
    name: str = "Shot 1"
    exclusion: str | None = None
    first_frame: int = 0


@dataclass(frozen=True, eq=False)
class Recording:
    """What later stages and the views need from a file.

    acquisition: the file's contents without `shots`, and with a B-mode if it had echoes.
    own_spacing: the file's lateral and depth steps, before any correction; None for a ray scan.
    """

    acquisition: Acquisition
    shots: tuple[TrackedShot, ...] = ()
    own_spacing: tuple[float, float] | None = None

    @property
    def tracked(self) -> Tracked | None:
        """The motion of the first shot that has any."""
        return next((s.tracked for s in self.shots if s.tracked and not s.exclusion), None)

    @property
    def grid(self) -> Grid | None:
        """The one on which the shots' motion is measured."""
        grids = [s.tracked.frames.grid for s in self.shots if s.tracked and not s.exclusion]
        return common_grid(grids) if grids else None


def record(
    acquisition: Acquisition,
    spacing: Spacing,
    echo_setup: EchoSetup,
    tracking: TrackingParameters,
    progress: Progress,
    *,
    split: bool = True,
    vibrates: bool = False,
    selection: FrameSelection | None = None,
) -> Recording:
    """Track every shot, and keep B-modes in place of the echoes.

    split: whether to look for several shots in a file that holds one long record.
    vibrates: whether the user has stated a vibration, whose beats must not pass for pulses.
    """
    own_spacing, acquisition = _spacing_of(acquisition), _respaced(acquisition, spacing)
    rest = replace(acquisition, shots=(), setup=acquisition.setup.overridden_by(echo_setup))
    if (frames := acquisition.frames) and too_few_frames(frames.values.shape[-1], frequencies=1):
        # No setting can help, so none is asked for.
        rest = replace(rest, faults={})
    given = [
        replace(shot, setup=acquisition.setup_of(shot).overridden_by(echo_setup))
        for shot in acquisition.shots
    ]
    if selection:
        given = [replace(s, frames=with_frames_blanked(s.frames, selection)) for s in given]
    if split := split and len(given) == 1:
        given = _cut(given[0], between_pauses(given[0].t_s, given[0].frames.values.shape[-1]))
    shots = []
    for number, shot in enumerate(given):
        share = progress.part(number / len(given), (number + 1) / len(given))
        whole = _tracked(shot, tracking, share)
        is_pulsed = split and not (vibrates or shot.setup.vibration_frequency_hz)
        spans = between_pushes(whole.tracked, shot.t_s) if is_pulsed and whole.tracked else []
        if len(spans) > 1 and (motion := provisional_motion(whole.tracked, shot)):
            # The beats of a vibration can pass for pushes.
            spans = [] if motion.setup.frequencies_hz else spans
        # Each is tracked afresh, since a track that one push breaks is lost from then on.
        pulses = _cut(shot, spans) if len(spans) > 1 else []
        shots += [_tracked(each, tracking, share.part(1, 1)) for each in pulses] or [whole]
    if len(shots) > MAX_SHOTS:
        raise InputError(f"It holds {len(shots)} shots. Save at most {MAX_SHOTS} in one file.")
    bmodes = (shot.bmode for shot in shots if shot.bmode and shot.bmode.values.any())
    bmode = rest.bmode or next(bmodes, shots[0].bmode if shots else None)
    return Recording(replace(rest, bmode=bmode), tuple(shots), own_spacing)


def _cut(shot: Shot, spans: Sequence[slice]) -> list[Shot]:
    """A later pulse's clock starts again. A vibration keeps the one that its phase is read on."""
    parts: list[Shot] = []
    for span in spans:
        t_s = None if shot.t_s is None else shot.t_s[span]
        if t_s is not None and parts and not shot.setup.vibration_frequency_hz:
            t_s = t_s - t_s[0]
        frames = replace(shot.frames, values=shot.frames.values[..., span])
        first_frame = shot.first_frame + (span.start or 0)
        parts.append(replace(shot, frames=frames, t_s=t_s, first_frame=first_frame))
    return parts


def _tracked(shot: Shot, tracking: TrackingParameters, progress: Progress) -> TrackedShot:
    frames = shot.frames
    if sector.is_sector(frames, shot.setup):
        beams = _along_columns(replace(shot, frames=sector.unrolled(frames)), tracking, progress)
        tracked = beams.tracked and sector.scan_converted(beams.tracked)
        bmode = beams.bmode and sector.scan_converted_bmode(beams.bmode)
        return replace(beams, tracked=tracked, bmode=bmode, line_delay_s=None)
    stored = _along_columns(shot, tracking, progress)
    if not may_be_transposed(frames, shot.setup) or has_upright_source(stored.tracked, shot):
        return stored
    swapped = replace(frames, values=frames.values.swapaxes(0, 1))
    other = _along_columns(replace(shot, frames=swapped), tracking, progress.part(1, 1))
    if not (other.tracked and has_upright_source(other.tracked, shot)):
        return stored
    findings = (TRANSPOSED, *other.tracked.findings)
    return replace(other, tracked=replace(other.tracked, findings=findings))


def _along_columns(shot: Shot, tracking: TrackingParameters, progress: Progress) -> TrackedShot:
    frames = shot.frames
    bmode = bmode_of(frames) if frames.signal.is_echo else None
    bare = TrackedShot(
        shot.setup, shot.t_s, shot.line_delay_s, bmode=bmode, first_frame=shot.first_frame
    )
    progress.check()
    if obstacle := too_few_frames(frames.values.shape[-1], frequencies=1):
        return replace(bare, obstacle=obstacle)
    if shot.quality is not None:
        saved = Tracked(frames, shot.quality, is_judged=True, beam_angle_rad=shot.beam_angle_rad)
        return replace(bare, tracked=saved)
    if not frames.signal.is_echo:
        return replace(bare, tracked=Tracked(frames, np.ones(frames.grid.shape, np.float32)))
    try:
        tracked = track(frames, shot.setup, tracking, progress)
    except InputError as error:
        return replace(bare, obstacle=str(error))
    return replace(bare, tracked=tracked, from_echoes=True)


def _spacing_of(acquisition: Acquisition) -> tuple[float, float] | None:
    main = acquisition.frames or acquisition.maps or acquisition.bmode
    if main and isinstance(main.grid, CartesianGrid):
        return step(main.grid.x_m), step(main.grid.z_m)
    return None


def _respaced(acquisition: Acquisition, spacing: Spacing) -> Acquisition:
    if spacing == Spacing():
        return acquisition
    if (own := _spacing_of(acquisition)) is None:
        raise InputError("Lateral and depth spacing apply to rectangular grids, not to polar ones.")
    x_scale, z_scale = spacing.stretch(own)

    def stretched(item: OnGrid) -> OnGrid:
        if not isinstance(item.grid, CartesianGrid):
            return item
        grid: Grid = CartesianGrid(item.grid.z_m * z_scale, item.grid.x_m * x_scale)
        return replace(item, grid=grid)

    def moved(setup: Setup) -> Setup:
        x_m = setup.source_x_m and setup.source_x_m * x_scale
        try:
            return setup.replace(source_x_m=x_m)
        except ValidationError:
            raise InputError(
                f"A lateral spacing {x_scale:.3g} times the file's puts its source at {x_m:.3g} m. "
                "Check lateral_step_m, which is in metres."
            ) from None

    return replace(
        acquisition,
        setup=moved(acquisition.setup),
        shots=tuple(
            replace(shot, frames=stretched(shot.frames), setup=moved(shot.setup))
            for shot in acquisition.shots
        ),
        bmode=acquisition.bmode and stretched(acquisition.bmode),
        maps=acquisition.maps and stretched(acquisition.maps),
        truth=acquisition.truth and stretched(acquisition.truth),
    ).with_calibration(
        acquisition.calibrated or bool(spacing.depth_step_m and spacing.lateral_step_m)
    )
