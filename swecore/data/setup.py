"""The scalars that describe an experiment, and the user's corrections to them."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import field_validator, model_validator

from swecore.data.source import SourceKind
from swecore.support.parameters import Parameters, parameter
from swecore.support.units import DEGREE

DEFAULT_SOUND_SPEED_M_S = 1540.0
DEFAULT_DENSITY_KG_M3 = 1000.0
_HIGHEST_VIBRATION_HZ = 1e4


class EchoSetup(Parameters):
    """What is known of the probe and its echoes."""

    center_frequency_hz: float | None = parameter(
        None,
        "Centre frequency",
        "Frequency at which IQ echoes were demodulated.",
        unit="MHz",
        low=1e5,
        high=1e8,
        advanced=True,
    )
    sound_speed_m_s: float | None = parameter(
        None,
        "Speed of sound",
        "Speed of sound assumed by the beamformer; 1540 if not stated.",
        unit="m/s",
        low=300,
        high=5000,
        advanced=True,
    )
    probe_radius_m: float | None = parameter(
        None,
        "Probe radius",
        "From a sector's apex to the probe's face. A liver exam needs it to check the ROI's depth.",
        unit="mm",
        low=0,
        high=0.2,
        advanced=True,
    )


class WaveSetup(Parameters):
    """What the methods need to know."""

    source: SourceKind | None = parameter(
        None,
        "Source",
        "A needle lying in the image plane, a needle through it, a radiation force push, or a "
        "vibrator outside the picture.",
    )
    source_x_m: float | None = parameter(
        None,
        "Source position",
        "Lateral position of the source, at the picture's middle depth. It is found from the wave "
        "if not stated, and corrected if the wave clearly starts elsewhere.",
        unit="mm",
        low=-1,
        high=1,
    )
    source_angle_rad: float | None = parameter(
        None,
        "Source angle",
        "A needle's tilt from the beam, positive when it goes right as it goes down; found from "
        "the wave if not stated.",
        unit="°",
        low=-75 * DEGREE,
        high=75 * DEGREE,
    )
    source_placement: Literal["refined", "exact"] | None = parameter(
        None,
        "Source placement",
        "Whether a stated position and angle may be corrected from the wave, as they are unless "
        "this is exact. Dragging a source makes it exact.",
        advanced=True,
    )
    source_radius_m: float | None = parameter(
        None,
        "Source radius",
        "Radius of the needle or of the push beam.",
        unit="mm",
        low=0,
        high=0.02,
        advanced=True,
    )
    vibration_frequency_hz: float | None = parameter(
        None,
        "Vibration frequency",
        "Frequency of a continuous vibration; found from the motion if not stated. A pulse has "
        "none, or 0.",
        unit="Hz",
        low=0,
        high=_HIGHEST_VIBRATION_HZ,
        advanced=True,
    )
    further_frequencies_hz: str | None = parameter(
        None,
        "Further frequencies",
        "Of a vibration that has several: the rest of them in Hz, such as 150, 200.",
        advanced=True,
    )
    source_amplitude: float | None = parameter(
        None,
        "Source amplitude",
        "A in the Kalman filter's model; estimated if not stated.",
        unit="m^1.5/s",
        low=1e-12,
        high=1e3,
        advanced=True,
    )
    source_phase_rad: float | None = parameter(
        None,
        "Source phase",
        "φ in the Kalman filter's model; estimated if not stated.",
        unit="rad",
        low=-100,
        high=100,
        advanced=True,
    )
    density_kg_m3: float | None = parameter(
        None,
        "Density",
        "Density of the tissue; 1000 if not stated.",
        unit="kg/m³",
        low=500,
        high=2500,
        advanced=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _with_several_frequencies(cls, values: Any) -> Any:
        several = values.get("vibration_frequency_hz") if isinstance(values, dict) else None
        if not isinstance(several, list | tuple) or not several:
            return values
        further = ", ".join(map(str, several[1:])) or None
        return {**values, "vibration_frequency_hz": several[0], "further_frequencies_hz": further}

    @field_validator("further_frequencies_hz", mode="before")
    @classmethod
    def _as_listed(cls, value: object) -> str | None:
        try:
            numbers = [float(each) for each in str(value or "").replace(",", " ").split()]
        except ValueError:
            raise ValueError("it must be numbers with commas between them") from None
        if not all(0 < each <= _HIGHEST_VIBRATION_HZ for each in numbers):
            raise ValueError(f"each must be over 0 and at most {_HIGHEST_VIBRATION_HZ:g} Hz")
        return ", ".join(f"{each:.10g}" for each in numbers) or None

    @field_validator("source", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower().replace("_", "-") if isinstance(value, str) else value


class Setup(WaveSetup, EchoSetup):
    """Every scalar of the plain array layout. None means that nobody has stated it."""

    @property
    def sound_speed(self) -> float:
        return self.sound_speed_m_s or DEFAULT_SOUND_SPEED_M_S

    @property
    def density(self) -> float:
        return self.density_kg_m3 or DEFAULT_DENSITY_KG_M3

    @property
    def frequencies_hz(self) -> tuple[float, ...]:
        """All of a vibration's, and none for a pulse."""
        if not self.vibration_frequency_hz:
            return ()
        further = self.further_frequencies_hz.split(",") if self.further_frequencies_hz else []
        return tuple(dict.fromkeys([self.vibration_frequency_hz, *map(float, further)]))

    @property
    def keeps_source(self) -> bool:
        return self.source_placement == "exact"

    def vibrating_at(self, frequencies_hz: Sequence[float]) -> "Setup":
        return self.replace(vibration_frequency_hz=list(frequencies_hz))

    def overridden_by(self, other: EchoSetup | WaveSetup) -> "Setup":
        changes = other.model_dump(exclude_none=True)
        if "vibration_frequency_hz" in changes:
            changes.setdefault("further_frequencies_hz", None)
        setup = self.replace(**changes)
        return setup.replace(vibration_frequency_hz=setup.vibration_frequency_hz or None)


class Timing(Parameters):
    """A correction to the time axis."""

    frame_rate_hz: float | None = parameter(
        None,
        "Frame rate",
        "Replaces the file's time axis. Speed scales with it, and modulus with its square.",
        unit="Hz",
        low=1,
        high=1e6,
    )


class Spacing(Parameters):
    """Corrections to the axes of an image. Each stretches its axis about zero."""

    lateral_step_m: float | None = parameter(
        None,
        "Lateral spacing",
        "Replaces the file's distance between image lines.",
        unit="mm",
        low=1e-6,
        high=0.01,
        advanced=True,
    )
    depth_step_m: float | None = parameter(
        None,
        "Depth spacing",
        "Replaces the file's distance between samples along a line.",
        unit="mm",
        low=1e-7,
        high=0.01,
        advanced=True,
    )

    def stretch(self, own: tuple[float, float]) -> tuple[float, float]:
        """The factors on x and z for a file with these lateral and depth steps."""
        dx, dz = own
        return (self.lateral_step_m or dx) / dx, (self.depth_step_m or dz) / dz
