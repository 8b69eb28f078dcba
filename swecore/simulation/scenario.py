"""Everything that a simulation is given, as data that can be written in JSON. All in SI."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from swecore.data.grid import CartesianGrid, Grid, PolarGrid
from swecore.data.roi import Shape
from swecore.data.setup import DEFAULT_SOUND_SPEED_M_S
from swecore.simulation.phantom import Phantom
from swecore.simulation.sources import (
    Attenuation,
    Excitation,
    FocusedPush,
    Needle,
    NeedleAcross,
    Position,
    Vibrator,
)
from swecore.support.arrays import Array, FloatArray
from swecore.support.parameters import Model

MAX_SAMPLES = 500_000_000
MAX_MOTION_SAMPLES = 50_000_000

# A Gaussian's width at half its height, in standard deviations.
FULL_WIDTH_SIGMAS = 2.355


class ImageScan(Model):
    """Lines centred on x = 0, from `top_m` down. `depth_step_m` is that of the motion."""

    kind: Literal["image"] = "image"
    lines: int = Field(default=128, ge=8, le=512)
    pitch_m: float = Field(default=0.3e-3, ge=5e-5, le=1e-3)
    top_m: Position = 0.0
    depth_m: float = Field(default=0.04, ge=5e-3, le=0.15)
    depth_step_m: float = Field(default=0.25e-3, ge=1e-4, le=1e-3)

    @property
    def face_z_m(self) -> float:
        return 0.0

    @property
    def tilts_rad(self) -> FloatArray:
        return np.zeros(self.lines)

    @property
    def ranges_m(self) -> FloatArray:
        """Where the motion is sampled along each line."""
        return self.top_m + np.linspace(
            0, self.depth_m, round(self.depth_m / self.depth_step_m) + 1
        )

    @property
    def grid(self) -> CartesianGrid:
        return self.grid_at(self.ranges_m)

    def grid_at(self, ranges_m: FloatArray) -> CartesianGrid:
        return CartesianGrid(
            ranges_m, (np.arange(self.lines) - (self.lines - 1) / 2) * self.pitch_m
        )

    def positions(self, ranges_m: FloatArray) -> tuple[FloatArray, FloatArray]:
        """(z, x), each as (range, line)."""
        return self.grid_at(ranges_m).positions

    def on_grid(self, values: Array) -> Array:
        """Values at (range, line, …), in the order of the scan's grid."""
        return values


class SectorScan(Model):
    """A curved probe's lines, which fan out from an apex at the origin, `radius_m` behind its face.

    `top_m` and `depth_m` are measured from the face, along the lines.
    """

    kind: Literal["sector"] = "sector"
    lines: int = Field(default=96, ge=8, le=512)
    span_rad: float = Field(default=0.5, ge=0.05, le=1.6)
    radius_m: float = Field(default=0.05, ge=5e-3, le=0.1)
    top_m: float = Field(default=0.02, ge=0, le=0.2)
    depth_m: float = Field(default=0.04, ge=5e-3, le=0.15)
    depth_step_m: float = Field(default=0.25e-3, ge=1e-4, le=1e-3)

    @property
    def face_z_m(self) -> float:
        """The solver's probe is flat, and passes through the ends of the curved face."""
        return self.radius_m * float(np.cos(self.span_rad / 2))

    @property
    def pitch_m(self) -> float:
        """Between lines at mid-depth."""
        return float(self.ranges_m.mean()) * self.span_rad / (self.lines - 1)

    @property
    def tilts_rad(self) -> FloatArray:
        """From left to right, which is the reverse of the grid's order."""
        return np.linspace(-0.5, 0.5, self.lines) * self.span_rad

    @property
    def ranges_m(self) -> FloatArray:
        rows = round(self.depth_m / self.depth_step_m) + 1
        return self.radius_m + self.top_m + np.linspace(0, self.depth_m, rows)

    @property
    def grid(self) -> PolarGrid:
        return self.grid_at(self.ranges_m)

    def grid_at(self, ranges_m: FloatArray) -> PolarGrid:
        return PolarGrid(np.pi / 2 + self.tilts_rad, ranges_m)

    def positions(self, ranges_m: FloatArray) -> tuple[FloatArray, FloatArray]:
        return np.outer(ranges_m, np.cos(self.tilts_rad)), np.outer(
            ranges_m, np.sin(self.tilts_rad)
        )

    def on_grid(self, values: Array) -> Array:
        return values.swapaxes(0, 1)[::-1]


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


class FrameTimes(Model):
    """A pulse begins at time 0. `frames` are taken from `start_s`, and `frames_before` before 0."""

    frame_rate_hz: float = Field(ge=100, le=1e5)
    frames: int = Field(ge=2, le=5000)
    start_s: float = Field(default=0.0, ge=-0.1, le=0.2)
    frames_before: int = Field(default=0, ge=0, le=100)

    @property
    def t_s(self) -> FloatArray:
        before = min(self.start_s, 0) + np.arange(-self.frames_before, 0) / self.frame_rate_hz
        return np.r_[before, self.start_s + np.arange(self.frames) / self.frame_rate_hz]


class Scanner(Model):
    """The echoes, and what spoils them.

    bandwidth: of the pulse at −6 dB, as a share of the centre frequency.
    beam_width_m: at −6 dB; in a sector, at mid-depth.
    side_lobe_db: the first side lobe against the main one.
    slice_m: the beam's thickness across the image plane, at −6 dB. Only the 3-d solver uses it.
    attenuation_db_cm_mhz: gain makes up for it, so it is the noise that grows with depth.
    heartbeat_m_s: the peak speed of the whole tissue's pulsation, along the beam and across it.
    spoilt_frames: how many frames from time 0 on are swamped by the push's reverberation.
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
    side_lobe_db: float | None = Field(default=None, ge=-80, le=-10)
    slice_m: float = Field(default=0.0, ge=0, le=5e-3)
    attenuation_db_cm_mhz: Attenuation = 0.0
    heartbeat_m_s: float = Field(default=0.0, ge=0, le=5e-3)
    spoilt_frames: int = Field(default=0, ge=0, le=20)
    drift_m_s: float = Field(default=0.0, ge=-0.02, le=0.02)
    clutter_db: float | None = Field(default=None, ge=-80, le=10)
    vessels: tuple[Shape, ...] = ()
    shadows: tuple[Shape, ...] = ()

    @property
    def cycle_m(self) -> float:
        """The depth that one cycle of an echo spans: half a wavelength."""
        return DEFAULT_SOUND_SPEED_M_S / self.center_frequency_hz / 2

    @property
    def flank_m(self) -> float:
        """A Gaussian slice acts as the image plane and two planes this far to either side, which
        together hold a third of the echoes' power (Gauss–Hermite quadrature).
        """
        return float(np.sqrt(3 / 2)) * self.slice_m / FULL_WIDTH_SIGMAS

    def grid(self, scan: ImageScan | SectorScan) -> Grid:
        return scan.grid_at(self.ranges_m(scan))

    def ranges_m(self, scan: ImageScan | SectorScan) -> FloatArray:
        """Where the echoes are sampled along each line."""
        step_m = self.cycle_m / (self.samples_per_cycle if self.signal == "rf" else 2)
        return scan.ranges_m[0] + np.arange(int(scan.depth_m / step_m) + 1) * step_m


class Scenario(Model):
    """One experiment. With no `scanner` the motion itself is recorded.

    later_sources: each is fired after `source` as a shot of its own, and recorded in the same way.
    snr_db: of the background's echoes within their band at mid-depth, or of the motion's power.
    states_position: whether the acquisition says where its source is.
    cell_m: the spacing of the 3-d solver's mesh.
    """

    phantom: Phantom
    source: Excitation
    later_sources: tuple[Excitation, ...] = Field(default=(), max_length=15)
    scan: Annotated[ImageScan | SectorScan | RayScan, Field(discriminator="kind")] = ImageScan()
    record: FrameTimes
    scanner: Scanner | None = None
    snr_db: float = Field(default=30.0, ge=-30, le=200)
    states_position: bool = True
    solver: Literal["2-d", "3-d"] = "2-d"
    cell_m: float = Field(default=0.5e-3, ge=1e-4, le=1.5e-3)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if any(each.kind != self.source.kind for each in self.later_sources):
            raise ValueError("every shot needs the same kind of source")
        if any(each.frequencies_hz != self.source.frequencies_hz for each in self.later_sources):
            raise ValueError("every shot needs the same frequencies")
        if self.source.frequencies_hz and self.record.frames_before:
            raise ValueError("a steady vibration has no frames before it; remove frames_before")
        if isinstance(self.source, NeedleAcross):
            if self.scanner:
                raise ValueError("echoes cannot see motion across the plane; remove the scanner")
        elif isinstance(self.scan, RayScan):
            raise ValueError("a ray scan needs a source of kind needle-across")
        return self

    @model_validator(mode="after")
    def _solver_fits(self) -> Self:
        if self.solver == "3-d":
            if isinstance(self.source, NeedleAcross):
                raise ValueError('a needle across the plane needs "solver": "2-d"')
            if any(isinstance(s, Needle) and s.radius_m < self.cell_m for s in self.sources):
                raise ValueError("cell_m cannot exceed the needle's radius")
            if isinstance(self.scan, ImageScan) and self.scan.top_m < 0:
                raise ValueError("the probe's face is at z = 0, so top_m cannot be negative")
        elif (
            any(isinstance(each, FocusedPush | Vibrator) for each in self.sources)
            or any(isinstance(each, Needle) and each.angle_rad for each in self.sources)
            or any(region.thickness_m for region in self.phantom.regions)
            or isinstance(self.scan, SectorScan)
        ):
            raise ValueError(
                "a focused push, a vibrator, a tilted needle, a sector or a region with a "
                'thickness needs "solver": "3-d"'
            )
        return self

    @model_validator(mode="after")
    def _is_small_enough(self) -> Self:
        frames = len(self.record.t_s) * len(self.sources)
        if np.prod(self.scan.grid.shape) * frames > MAX_MOTION_SAMPLES:
            raise ValueError(f"the motion would exceed {MAX_MOTION_SAMPLES:,} samples; scan less")
        if self.scanner and np.prod(self.scanner.grid(self.beams).shape) * frames > MAX_SAMPLES:
            raise ValueError(f"the echoes would exceed {MAX_SAMPLES:,} samples; scan less")
        return self

    @property
    def sources(self) -> tuple[Excitation, ...]:
        return self.source, *self.later_sources

    @property
    def shots(self) -> tuple[Self, ...]:
        """Each shot, as a scenario of its own."""
        return tuple(self.replace(source=each, later_sources=()) for each in self.sources)

    @property
    def beams(self) -> ImageScan | SectorScan:
        """The scan, where it is known to be a probe's."""
        assert not isinstance(self.scan, RayScan)
        return self.scan

    @property
    def vibration_frequency_hz(self) -> float | None:
        """None for a pulse, and for several frequencies at once."""
        frequencies = self.source.frequencies_hz
        return frequencies[0] if len(frequencies) == 1 else None

    @property
    def wave_key(self) -> str:
        """All that the wave depends on, as text."""
        flank_m = self.scanner.flank_m if self.scanner else 0.0
        others = {"scanner", "snr_db", "states_position"}
        return f"{self.model_dump_json(exclude=others)} {flank_m}"
