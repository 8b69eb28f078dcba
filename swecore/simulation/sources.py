"""What shakes the tissue, as data that can be written in JSON. All in SI.

An angle is from the z axis, and positive when its direction goes right as it goes down.
"""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from swecore.support.arrays import FloatArray, Mask
from swecore.support.parameters import Model

Position = Annotated[float, Field(ge=-0.2, le=0.2)]
Radius = Annotated[float, Field(ge=2.5e-4, le=5e-3)]
Frequency = Annotated[float, Field(ge=10, le=1000)]
Displacement = Annotated[float, Field(ge=0, le=1e-3)]
Tilt = Annotated[float, Field(ge=-1.2, le=1.2)]
Focus = Annotated[float, Field(ge=5e-3, le=0.12)]
Attenuation = Annotated[float, Field(ge=0, le=2)]


class _Placed(Model):
    """A source at `x_m`, and `out_of_plane_m` beside the image."""

    x_m: Position = 0.0
    out_of_plane_m: float = Field(default=0.0, ge=0, le=0.01)

    def distance(self, x_m: FloatArray) -> FloatArray:
        """From an upright axis to lateral positions in the image."""
        return np.hypot(x_m - self.x_m, self.out_of_plane_m)


class Needle(_Placed):
    """A rigid needle, bonded to the tissue, that ends at `tip_z_m` or else runs right through.

    It passes through (`x_m`, `z_m`) at `angle_rad`, and moves along itself: by a half-sine lasting
    `pulse_s`, or steadily at `frequency_hz`.
    """

    kind: Literal["needle"] = "needle"
    radius_m: Radius = 0.75e-3
    tip_z_m: float | None = Field(default=None, ge=1e-3, le=0.2)
    amplitude_m: Displacement = 100e-6
    pulse_s: float = Field(default=0.03, ge=1e-3, le=0.2)
    frequency_hz: Frequency | None = None
    angle_rad: Tilt = 0.0
    z_m: Position = 0.02

    @property
    def frequencies_hz(self) -> tuple[float, ...]:
        return (self.frequency_hz,) if self.frequency_hz else ()

    def x_at(self, z_m: FloatArray) -> FloatArray:
        return self.x_m + (z_m - self.z_m) * np.tan(self.angle_rad)

    def contains(self, z_m: FloatArray, x_m: FloatArray, y_m: FloatArray | float = 0.0) -> Mask:
        beside = (x_m - self.x_at(z_m)) * np.cos(self.angle_rad)
        within = np.hypot(beside, y_m - self.out_of_plane_m) < self.radius_m
        return within & (z_m <= (self.tip_z_m or np.inf))

    def half_sine(self, t_s: FloatArray) -> FloatArray:
        return np.sin(np.pi * (t_s / self.pulse_s).clip(0, 1))


class _Burst(Model):
    """Radiation force, for `pulse_s`. `amplitude_m` is the largest displacement in the record."""

    amplitude_m: Displacement = 20e-6
    pulse_s: float = Field(default=2e-4, ge=1e-5, le=5e-3)

    @property
    def frequencies_hz(self) -> tuple[float, ...]:
        return ()

    def share_on(self, t_s: FloatArray | float, step_s: float) -> FloatArray:
        """The share of a time step about `t_s` for which it is on, so that its impulse is exact."""
        start, end = (np.clip(t_s + half, 0, self.pulse_s) for half in (-step_s / 2, step_s / 2))
        return (end - start) / step_s


class Push(_Placed, _Burst):
    """An ideal push: Gaussian across the beam with deviation `radius_m`, and flat-topped along it
    over `length_m` about `z_m`.
    """

    kind: Literal["push"] = "push"
    radius_m: Radius = 0.6e-3
    z_m: float = Field(default=0.02, ge=0, le=0.2)
    length_m: float = Field(default=0.024, ge=2e-3, le=0.4)

    def force(self, z_m: FloatArray, distance_m: FloatArray) -> FloatArray:
        """As a share of the force at the middle."""
        along = np.log(2) * (2 * (z_m - self.z_m) / self.length_m) ** 6
        return np.exp(-along - (distance_m / self.radius_m) ** 2 / 2)


class FocusedPush(_Burst):
    """The push of a real array, whose beam diffracts and is attenuated.

    beams_x_m: where each beam leaves the probe. Several are fired at once, as a comb.
    foci_m: distances from the probe, each pushed for `pulse_s` in turn.
    height_m, lens_focus_m: the array's size across the image plane, and its fixed focus there.
    """

    kind: Literal["focused-push"] = "focused-push"
    beams_x_m: tuple[Position, ...] = Field(default=(0.0,), min_length=1, max_length=8)
    foci_m: tuple[Focus, ...] = Field(default=(0.02,), min_length=1, max_length=8)
    angle_rad: Tilt = 0.0
    f_number: float = Field(default=2.0, ge=1, le=6)
    frequency_hz: float = Field(default=4e6, ge=1e6, le=8e6)
    attenuation_db_cm_mhz: Attenuation = 0.5
    height_m: float = Field(default=5e-3, ge=1e-3, le=0.02)
    lens_focus_m: Focus = 0.022


class Vibrator(_Placed):
    """A rigid disc centred on (`x_m`, `z_m`) that faces the image from its side.

    It moves along `angle_rad`, by `amplitude_m` at each of `frequencies_hz` at once.
    """

    kind: Literal["vibrator"] = "vibrator"
    x_m: Position = -0.024
    z_m: Position = 0.02
    diameter_m: float = Field(default=0.02, ge=2e-3, le=0.2)
    angle_rad: Tilt = 0.0
    amplitude_m: Displacement = 30e-6
    frequencies_hz: tuple[Frequency, ...] = Field(default=(200.0,), min_length=1, max_length=8)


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

    @property
    def frequencies_hz(self) -> tuple[float, ...]:
        return (self.frequency_hz,)


Excitation = Annotated[
    Needle | Push | FocusedPush | Vibrator | NeedleAcross, Field(discriminator="kind")
]
