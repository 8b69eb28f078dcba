"""The contents of an input file, whatever its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from swecore.data.grid import Grid, Image
from swecore.data.picture import Picture
from swecore.data.provenance import Provenance
from swecore.data.setup import Setup
from swecore.maps import Maps
from swecore.support.arrays import Array, FloatArray

# Several times what a push sequence fires for one map.
MAX_SHOTS = 64


class Signal(StrEnum):
    """What frames hold. The value is the variable's name in the plain array layout."""

    RF = "rf"
    IQ = "iq"
    DISPLACEMENT = "displacement_m"
    VELOCITY = "velocity_m_s"

    @property
    def is_echo(self) -> bool:
        return self in (Signal.RF, Signal.IQ)


@dataclass(frozen=True, eq=False)
class Frames:
    """A movie: `values` is (grid row, grid column, time), of any numeric type and strides."""

    signal: Signal
    values: Array
    grid: Grid


@dataclass(frozen=True, eq=False)
class Shot:
    """One excitation of the tissue, and the frames that follow its wave.

    t_s: the frames' times, ascending and possibly uneven; None when the file does not say.
    line_delay_s: how long after its frame's time each grid column was recorded.
    setup: what is stated of this shot alone, such as its source's position.
    quality, beam_angle_rad: of motion that ShearScope tracked and saved, as in `Motion`.
    first_frame: where it starts in the long record that it was cut from, counting from 0.
    """

    frames: Frames
    t_s: FloatArray | None = None
    line_delay_s: FloatArray | None = None
    setup: Setup = field(default_factory=Setup)
    quality: FloatArray | None = None
    beam_angle_rad: FloatArray | None = None
    first_frame: int = 0


@dataclass(frozen=True, eq=False)
class Acquisition:
    """One or more shots of the same tissue, finished maps, or only a picture. It gives one map.

    setup: what is stated of every shot.
    bmode: brightness from 0 (black) to 1 (white), on a grid of its own.
    maps: finished maps; of a scanner's loop, those that are measured.
    picture: a scanner's own colours, and its loop.
    truth: the tissue that a simulation was given, on a grid of its own.
    calibrated: false when the file gives no pixel size. Each pixel then spans 1 mm of the grid,
        and lengths must be shown as pixels.
    is_plane: whether the file held one lateral × time plane, which every row now repeats.
    faults: what is wrong with the file, under the name of the setting that would override it.
    """

    format_name: str
    setup: Setup = field(default_factory=Setup)
    shots: tuple[Shot, ...] = ()
    bmode: Image | None = None
    maps: Maps | None = None
    picture: Picture | None = None
    truth: Maps | None = None
    calibrated: bool = True
    is_plane: bool = False
    faults: Mapping[str, str] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def frames(self) -> Frames | None:
        """The first shot's, as are `t_s` and `line_delay_s`."""
        return self.shots[0].frames if self.shots else None

    @property
    def t_s(self) -> FloatArray | None:
        return self.shots[0].t_s if self.shots else None

    @property
    def line_delay_s(self) -> FloatArray | None:
        return self.shots[0].line_delay_s if self.shots else None

    @property
    def is_simulated(self) -> bool:
        return self.provenance.is_simulated or self.truth is not None

    def with_calibration(self, calibrated: bool) -> "Acquisition":
        maps = self.maps and replace(self.maps, length_unit="mm" if calibrated else "px")
        return replace(self, calibrated=calibrated, maps=maps)

    def setup_of(self, shot: Shot) -> Setup:
        return self.setup.overridden_by(shot.setup)


def shared_setup(setups: Sequence[Setup]) -> Setup:
    """The values on which all of these agree."""
    agreed = (name for name in Setup.model_fields if len({getattr(s, name) for s in setups}) == 1)
    return Setup(**{name: getattr(setups[0], name) for name in agreed})
