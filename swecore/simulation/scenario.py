"""Everything that a simulation is given, as data that can be written in JSON. All in SI."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from swecore.data.grid import CartesianGrid, PolarGrid
from swecore.data.roi import Shape
from swecore.data.setup import DEFAULT_SOUND_SPEED_M_S
from swecore.simulation.phantom import Phantom
from swecore.support.arrays import FloatArray
from swecore.support.parameters import Model

MAX_SAMPLES = 500_000_000
MAX_MOTION_SAMPLES = 50_000_000

Position = Annotated[float, Field(ge=-0.2, le=0.2)]
Radius = Annotated[float, Field(ge=2.5e-4, le=5e-3)]
Frequency = Annotated[float, Field(ge=10, le=1000)]
Displacement = Annotated[float, Field(ge=0, le=1e-3)]


class InPlane(Model):
    """A source along the beam. Its axis lies at `x_m`, and `out_of_plane_m` beside the image."""

    x_m: Position = 0.0
    out_of_plane_m: float = Field(default=0.0, ge=0, le=0.01)

    def distance(self, x_m: FloatArray) -> FloatArray:
        """From the axis to lateral positions in the image."""
        return np.hypot(x_m - self.x_m, self.out_of_plane_m)


class Needle(InPlane):
    """A rigid needle, bonded to the tissue, that ends at `tip_z_m` or else runs right through.

    It moves along itself: by a half-sine lasting `pulse_s`, or steadily at `frequency_hz`.
    """

    kind: Literal["needle"] = "needle"
    radius_m: Radius = 0.75e-3
    tip_z_m: float | None = Field(default=None, ge=1e-3, le=0.2)
    amplitude_m: Displacement = 100e-6
    pulse_s: float = Field(default=0.03, ge=1e-3, le=0.2)
    frequency_hz: Frequency | None = None


class Push(InPlane):
    """Radiation force: Gaussian across the beam with deviation `radius_m`, and flat-topped along
    it over `length_m` about `z_m`. `amplitude_m` is the largest displacement in the record.
    """

    kind: Literal["push"] = "push"
    radius_m: Radius = 0.6e-3
    z_m: float = Field(default=0.02, ge=0, le=0.2)
    length_m: float = Field(default=0.024, ge=2e-3, le=0.4)
    amplitude_m: Displacement = 20e-6
    pulse_s: float = Field(default=2e-4, ge=1e-5, le=5e-3)


class NeedleAcross(Model):
    """A needle through the plane at the origin, whose velocity is `amplitude`·cos(ωt).

    With `pointwise`, the formula of Tran et al. (2021) replaces the wave equation, and
    `amplitude` is its A, in m^1.5/s.
    """

    kind: Literal["needle-across"] = "needle-across"
    radius_m: Radius = 0.75e-3
    frequency_hz: Frequency = 100.0
    amplitude: float = Field(default=0.05, ge=1e-9, le=10)
    pointwise: bool = False


class ImageScan(Model):
    """Lines centred on x = 0, from `top_m` down. `depth_step_m` is that of the motion."""

    kind: Literal["image"] = "image"
    lines: int = Field(default=128, ge=8, le=512)
    pitch_m: float = Field(default=0.3e-3, ge=5e-5, le=1e-3)
    top_m: Position = 0.0
    depth_m: float = Field(default=0.04, ge=5e-3, le=0.15)
    depth_step_m: float = Field(default=0.25e-3, ge=1e-4, le=1e-3)

    @property
    def grid(self) -> CartesianGrid:
        rows = round(self.depth_m / self.depth_step_m) + 1
        x_m = (np.arange(self.lines) - (self.lines - 1) / 2) * self.pitch_m
        return CartesianGrid(self.top_m + np.linspace(0, self.depth_m, rows), x_m)


class RayScan(Model):
    """Rays from angle 0 to `span_rad`. The defaults are those of Tran et al. (2021)."""

    kind: Literal["rays"] = "rays"
    rays: int = Field(default=91, ge=4, le=720)
    span_rad: float = Field(default=np.pi / 2, ge=0.05, lt=2 * np.pi)
    points: int = Field(default=43, ge=8, le=200)
    first_radius_m: float = Field(default=1.05e-3, gt=0, le=0.02)
    radius_step_m: float = Field(default=0.3e-3, ge=5e-5, le=1e-3)

    @property
    def grid(self) -> PolarGrid:
        radius_m = self.first_radius_m + np.arange(self.points) * self.radius_step_m
        return PolarGrid(np.linspace(0, self.span_rad, self.rays), radius_m)


class Record(Model):
    """When frames are taken. A pulse begins at time 0."""

    frame_rate_hz: float = Field(ge=100, le=1e5)
    frames: int = Field(ge=2, le=5000)
    start_s: float = Field(default=0.0, ge=-0.1, le=0.2)

    @property
    def t_s(self) -> FloatArray:
        return self.start_s + np.arange(self.frames) / self.frame_rate_hz


class Scanner(Model):
    """The echoes, and what spoils them.

    bandwidth: of the pulse at −6 dB, as a share of the centre frequency.
    beam_width_m: at −6 dB.
    drift_m_s: slow motion along the beam at mid-depth; it grows with depth, as in breathing.
    clutter_db: the level of speckle that stays still, against the background's.
    vessels: where weak echoes change from each frame to the next.
    shadows: where no echoes come from.
    """

    signal: Literal["rf", "iq"] = "iq"
    center_frequency_hz: float = Field(default=5e6, ge=1e6, le=2e7)
    samples_per_cycle: float = Field(default=8.0, ge=3, le=16, description="Of RF; IQ has 2.")
    bandwidth: float = Field(default=0.6, ge=0.2, le=0.8)
    beam_width_m: float = Field(default=0.6e-3, ge=1e-4, le=3e-3)
    drift_m_s: float = Field(default=0.0, ge=-0.02, le=0.02)
    clutter_db: float | None = Field(default=None, ge=-80, le=10)
    vessels: tuple[Shape, ...] = ()
    shadows: tuple[Shape, ...] = ()

    @property
    def cycle_m(self) -> float:
        """The depth that one cycle of an echo spans: half a wavelength."""
        return DEFAULT_SOUND_SPEED_M_S / self.center_frequency_hz / 2

    def grid(self, scan: ImageScan) -> CartesianGrid:
        """Where the echoes are sampled."""
        step_m = self.cycle_m / (self.samples_per_cycle if self.signal == "rf" else 2)
        z_m = scan.top_m + np.arange(int(scan.depth_m / step_m) + 1) * step_m
        return CartesianGrid(z_m, scan.grid.x_m)


class Scenario(Model):
    """One experiment. With no `scanner` the motion itself is recorded.

    snr_db: of the background's echoes within their band, or of the motion's mean power.
    states_position: whether the acquisition says where its source is.
    """

    phantom: Phantom
    source: Annotated[Needle | Push | NeedleAcross, Field(discriminator="kind")]
    scan: Annotated[ImageScan | RayScan, Field(discriminator="kind")] = ImageScan()
    record: Record
    scanner: Scanner | None = None
    snr_db: float = Field(default=30.0, ge=-30, le=200)
    states_position: bool = True

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        rows, columns = self.scan.grid.shape
        if rows * columns * self.record.frames > MAX_MOTION_SAMPLES:
            raise ValueError(f"the motion would exceed {MAX_MOTION_SAMPLES:,} samples; scan less")
        if isinstance(self.source, NeedleAcross):
            if self.scanner:
                raise ValueError("echoes cannot see motion across the plane; remove the scanner")
        elif isinstance(self.scan, RayScan):
            raise ValueError("a ray scan needs a source of kind needle-across")
        elif self.scanner:
            samples = len(self.scanner.grid(self.scan).z_m)
            if samples * columns * self.record.frames > MAX_SAMPLES:
                raise ValueError(f"the echoes would exceed {MAX_SAMPLES:,} samples; scan less")
        return self

    @property
    def vibration_frequency_hz(self) -> float | None:
        return None if isinstance(self.source, Push) else self.source.frequency_hz

    @property
    def wave_key(self) -> str:
        """All that the wave depends on, as text."""
        return self.model_dump_json(include={"phantom", "source", "scan", "record"})
