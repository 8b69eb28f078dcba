"""What can be shown of an acquisition before any map is made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from swecore.acquisition import Acquisition, Frames
from swecore.grid import Bounds, Grid, Image

if TYPE_CHECKING:
    from swecore.recording import Recording

# Wave amplitude is drawn in decibels, as it falls steeply away from the source.
AMPLITUDE_RANGE_DB = 40


@dataclass(frozen=True, eq=False)
class Scene:
    """The small part of a `Recording`, which is kept for every acquisition of a study.

    acquisition: the file's own facts (setup, frame times, truth, calibration), without frames.
    backdrop: brightness from 0 to 1. It is the B-mode or, failing that, the wave's amplitude.
    grid: that of the motion or the maps, or None for a mere picture.
    """

    acquisition: Acquisition
    backdrop: Image | None
    grid: Grid | None

    @property
    def calibrated(self) -> bool:
        return self.acquisition.calibrated

    @property
    def bounds(self) -> Bounds:
        grid = self.backdrop.grid if self.backdrop else self.grid
        assert grid, "Every acquisition has a picture, frames or maps"
        return grid.bounds

    @property
    def shows_amplitude(self) -> bool:
        return self.backdrop is not None and self.acquisition.bmode is None

    @classmethod
    def of(cls, recording: "Recording") -> "Scene":
        acquisition, tracked = recording.acquisition, recording.tracked
        if tracked is None:
            maps = acquisition.maps
            return cls(acquisition, acquisition.bmode, maps.grid if maps else None)
        backdrop = acquisition.bmode or _amplitude(tracked.frames)
        return cls(acquisition, backdrop, tracked.frames.grid)


def _amplitude(frames: Frames) -> Image:
    highest, lowest = np.fmax.reduce(frames.values, -1), np.fmin.reduce(frames.values, -1)
    swing = np.nan_to_num(highest.astype(np.float32) - lowest, posinf=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        decibels = 20 * np.log10(swing / np.percentile(swing, 99.5))
    return Image(frames.grid, np.nan_to_num(1 + decibels / AMPLITUDE_RANGE_DB).clip(0, 1))
