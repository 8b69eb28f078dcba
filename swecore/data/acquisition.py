"""The contents of an input file, whatever its format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from swecore.data.grid import Grid, Image
from swecore.data.setup import Setup
from swecore.maps import Maps
from swecore.support.arrays import Array, FloatArray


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
class Acquisition:
    """Frames of echoes or motion, finished maps, or only a picture.

    t_s: the frames' times, ascending and possibly uneven; None when the file does not say.
    line_delay_s: how long after its frame's time each grid column was recorded.
    bmode: brightness from 0 (black) to 1 (white), on a grid of its own.
    truth: the tissue that a simulation was given, on a grid of its own.
    calibrated: false when the file gives no pixel size. Each pixel then spans 1 mm of the grid,
        and lengths must be shown as pixels.
    faults: what is wrong with the file, under the name of the setting that would override it.
    """

    format_name: str
    setup: Setup = field(default_factory=Setup)
    frames: Frames | None = None
    t_s: FloatArray | None = None
    line_delay_s: FloatArray | None = None
    bmode: Image | None = None
    maps: Maps | None = None
    truth: Maps | None = None
    calibrated: bool = True
    faults: Mapping[str, str] = field(default_factory=dict)
