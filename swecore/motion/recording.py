"""An acquisition once its echoes have been tracked and dropped."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from swecore.data.acquisition import Acquisition, Frames
from swecore.data.grid import CartesianGrid, Grid, Image, step
from swecore.data.setup import EchoSetup, Spacing
from swecore.maps import Maps
from swecore.motion.bmode import bmode_of
from swecore.motion.timing import too_few_frames
from swecore.motion.tracking import Tracked, TrackingParameters, track
from swecore.support.errors import InputError
from swecore.support.progress import Progress

OnGrid = TypeVar("OnGrid", Frames, Image, Maps)


@dataclass(frozen=True, eq=False)
class Recording:
    """What later stages and the views need from a file.

    acquisition: the file's contents without `frames`, and with a B-mode if it had echoes.
    tracked: its motion, or None when it has none.
    obstacle: why its frames give no motion. The B-mode is still worth showing.
    from_echoes: whether `tracked` is motion along the beam.
    own_spacing: the file's lateral and depth steps, before any correction; None for a ray scan.
    """

    acquisition: Acquisition
    tracked: Tracked | None = None
    obstacle: str | None = None
    from_echoes: bool = False
    own_spacing: tuple[float, float] | None = None


def record(
    acquisition: Acquisition,
    spacing: Spacing,
    echo_setup: EchoSetup,
    tracking: TrackingParameters,
    progress: Progress,
) -> Recording:
    recording = _recorded(_respaced(acquisition, spacing), echo_setup, tracking, progress)
    return replace(recording, own_spacing=_spacing_of(acquisition))


def _recorded(
    acquisition: Acquisition,
    echo_setup: EchoSetup,
    tracking: TrackingParameters,
    progress: Progress,
) -> Recording:
    frames = acquisition.frames
    rest = replace(acquisition, frames=None, setup=acquisition.setup.overridden_by(echo_setup))
    if frames is None:
        return Recording(rest)
    if frames.signal.is_echo:
        rest = replace(rest, bmode=rest.bmode or bmode_of(frames))
        progress.check()
    if obstacle := too_few_frames(frames.values.shape[-1]):
        # No setting can help, so none is asked for.
        return Recording(replace(rest, faults={}), obstacle=obstacle)
    if not frames.signal.is_echo:
        return Recording(rest, Tracked(frames, np.ones(frames.grid.shape, np.float32)))
    try:
        return Recording(rest, track(frames, rest.setup, tracking, progress), from_echoes=True)
    except InputError as error:
        return Recording(rest, obstacle=str(error))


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

    def stretched(item: OnGrid | None) -> OnGrid | None:
        if item is None or not isinstance(item.grid, CartesianGrid):
            return item
        grid: Grid = CartesianGrid(item.grid.z_m * z_scale, item.grid.x_m * x_scale)
        return replace(item, grid=grid)

    source_x_m = acquisition.setup.source_x_m
    return replace(
        acquisition,
        setup=acquisition.setup.replace(source_x_m=source_x_m and source_x_m * x_scale),
        frames=stretched(acquisition.frames),
        bmode=stretched(acquisition.bmode),
        maps=stretched(acquisition.maps),
        truth=stretched(acquisition.truth),
        calibrated=acquisition.calibrated or bool(spacing.depth_step_m and spacing.lateral_step_m),
    )
