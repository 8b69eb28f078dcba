"""What can be shown of an acquisition before any map is made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from swecore.data.acquisition import Acquisition
from swecore.data.grid import Bounds, Grid, Image
from swecore.motion.amplitude import amplitude_image
from swecore.support.arrays import Array, FloatArray

if TYPE_CHECKING:
    from swecore.motion.recording import Recording


@dataclass(frozen=True, eq=False)
class Scene:
    """The small part of a `Recording`, which is kept for every acquisition of a study.

    acquisition: the file's own facts (setup, truth, calibration), without its shots.
    backdrop: brightness from 0 to 1. It is the B-mode or, failing that, the wave's amplitude.
    grid: that of the motion or the maps, or None for a mere picture.
    own_spacing: as in `Recording`.
    t_s: the first shot's frame times.
    shot_names: what each shot is called.
    """

    acquisition: Acquisition
    backdrop: Image | None
    grid: Grid | None
    own_spacing: tuple[float, float] | None
    t_s: FloatArray | None = None
    shot_names: tuple[str, ...] = ()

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

    @property
    def undecoded_colours(self) -> Array | None:
        """Those of a picture that gives no map, such as colour Doppler, on the backdrop's grid."""
        picture = self.acquisition.picture
        return picture.colours if picture and picture.repainted is None else None

    @classmethod
    def of(cls, recording: "Recording") -> "Scene":
        acquisition, tracked = recording.acquisition, recording.tracked
        spacing = recording.own_spacing
        if tracked is None:
            maps = acquisition.maps
            return cls(acquisition, acquisition.bmode, maps.grid if maps else None, spacing)
        backdrop = acquisition.bmode or amplitude_image(tracked.frames)
        names = tuple(shot.name for shot in recording.shots)
        t_s = recording.shots[0].t_s
        return cls(acquisition, backdrop, recording.grid, spacing, t_s, names)
