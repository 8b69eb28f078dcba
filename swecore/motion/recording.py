"""An acquisition once its echoes have been tracked and dropped."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from pydantic import ValidationError

from swecore.data.acquisition import Acquisition, Frames, Shot
from swecore.data.grid import CartesianGrid, Grid, Image, step
from swecore.data.setup import EchoSetup, Setup, Spacing
from swecore.maps import Maps
from swecore.motion.bmode import bmode_of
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
    """

    setup: Setup
    t_s: FloatArray | None
    line_delay_s: FloatArray | None
    tracked: Tracked | None = None
    obstacle: str | None = None
    from_echoes: bool = False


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
        return next((shot.tracked for shot in self.shots if shot.tracked), None)


def record(
    acquisition: Acquisition,
    spacing: Spacing,
    echo_setup: EchoSetup,
    tracking: TrackingParameters,
    progress: Progress,
) -> Recording:
    """Track every shot, and keep one B-mode in place of the echoes."""
    own_spacing, acquisition = _spacing_of(acquisition), _respaced(acquisition, spacing)
    rest = replace(acquisition, shots=(), setup=acquisition.setup.overridden_by(echo_setup))
    if (frames := acquisition.frames) and frames.signal.is_echo:
        rest = replace(rest, bmode=rest.bmode or bmode_of(frames))
    if frames and too_few_frames(frames.values.shape[-1]):
        # No setting can help, so none is asked for.
        rest = replace(rest, faults={})
    shots, count = [], len(acquisition.shots)
    for number, shot in enumerate(acquisition.shots):
        progress.check()
        setup = acquisition.setup_of(shot).overridden_by(echo_setup)
        share = progress.part(number / count, (number + 1) / count)
        shots.append(_tracked(shot, setup, tracking, share))
    return Recording(rest, tuple(shots), own_spacing)


def _tracked(
    shot: Shot, setup: Setup, tracking: TrackingParameters, progress: Progress
) -> TrackedShot:
    frames, bare = shot.frames, TrackedShot(setup, shot.t_s, shot.line_delay_s)
    if obstacle := too_few_frames(frames.values.shape[-1]):
        return replace(bare, obstacle=obstacle)
    if not frames.signal.is_echo:
        return replace(bare, tracked=Tracked(frames, np.ones(frames.grid.shape, np.float32)))
    try:
        return replace(bare, tracked=track(frames, setup, tracking, progress), from_echoes=True)
    except InputError as error:
        return replace(bare, obstacle=str(error))


def _spacing_of(acquisition: Acquisition) -> tuple[float, float] | None:
    main = acquisition.frames or acquisition.maps or acquisition.bmode
    if main and isinstance(main.grid, CartesianGrid):
        return step(main.grid.x_m), step(main.grid.z_m)
    return None


def _respaced(acquisition: Acquisition, spacing: Spacing) -> Acquisition:
    if spacing == Spacing():
        return acquisition
    if (own := _spacing_of(acquisition)) is None:
        raise InputError("Lateral and depth spacing apply to images, not to ray scans.")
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
        sequence=tuple(replace(each, maps=stretched(each.maps)) for each in acquisition.sequence),
        truth=acquisition.truth and stretched(acquisition.truth),
        calibrated=acquisition.calibrated or bool(spacing.depth_step_m and spacing.lateral_step_m),
    )
