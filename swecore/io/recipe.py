"""How to read a file whose layout ShearScope cannot tell by itself."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from swecore.data.setup import Setup
from swecore.io.errors import naming
from swecore.io.pictures.choices import Corrections, DepthRuler, Scale
from swecore.io.unit_names import (
    ANGLE_UNITS,
    FREQUENCY_UNITS,
    LENGTH_UNITS,
    MODULUS_UNITS,
    SPEED_UNITS,
    TIME_UNITS,
    WAVELENGTH,
    standard_spelling,
)
from swecore.support.errors import InputError
from swecore.support.files import replacing
from swecore.support.json_text import BadJson, read_json
from swecore.support.parameters import Model, explain

Unit = Annotated[str, AfterValidator(standard_spelling)]


class Content(StrEnum):
    """What an array holds."""

    RF = "rf"
    IQ = "iq"
    DISPLACEMENT = "displacement"
    VELOCITY = "velocity"
    SPEED = "speed"
    YOUNGS_MODULUS = "youngs-modulus"
    SHEAR_MODULUS = "shear-modulus"
    BMODE = "bmode"
    ELASTOGRAM = "elastogram"

    @property
    def is_echo(self) -> bool:
        return self in (Content.RF, Content.IQ)

    @property
    def is_movie(self) -> bool:
        return self.is_echo or self in (Content.DISPLACEMENT, Content.VELOCITY)

    @property
    def units(self) -> dict[str, float]:
        """The units that its values may be in, with their size in SI."""
        return {
            Content.DISPLACEMENT: LENGTH_UNITS,
            Content.VELOCITY: SPEED_UNITS,
            Content.SPEED: SPEED_UNITS,
            Content.YOUNGS_MODULUS: MODULUS_UNITS,
            Content.SHEAR_MODULUS: MODULUS_UNITS,
        }.get(self, {})


# "iq" runs over the pair (I, Q), "strip" over the strips of a sequential acquisition, "shot" over
# excitations that make one map, "repeat" over acquisitions, and "steering" over angles to sum.
AxisName = Literal[
    "depth", "lateral", "time", "angle", "radius", "iq", "strip", "shot", "repeat", "steering"
]
_AXES_OF_MOVIES = {"time", "strip", "shot", "steering"}

# A wavelength has its size once the file's frequency is known. A frequency is of frames.
AXIS_UNITS = {
    "depth": LENGTH_UNITS | {WAVELENGTH: math.nan},
    "lateral": LENGTH_UNITS | {WAVELENGTH: math.nan},
    "angle": ANGLE_UNITS,
    "radius": LENGTH_UNITS | {WAVELENGTH: math.nan},
    "time": TIME_UNITS | {"Hz": 1.0, "kHz": 1e3},
}
SCALAR_UNITS = {
    "center_frequency_hz": FREQUENCY_UNITS,
    "sound_speed_m_s": SPEED_UNITS,
    "source_x_m": LENGTH_UNITS,
    "vibration_frequency_hz": FREQUENCY_UNITS,
}


class NamedScalar(Model):
    """A scalar of the setup, such as `center_frequency_hz`, that each file holds in `variable`."""

    name: str
    variable: str
    unit: Unit

    @model_validator(mode="after")
    def _has_its_unit(self) -> Self:
        if self.name not in SCALAR_UNITS:
            raise ValueError(f"the name must be one of {', '.join(SCALAR_UNITS)}")
        if self.unit not in SCALAR_UNITS[self.name]:
            raise ValueError(f"the unit must be one of {', '.join(SCALAR_UNITS[self.name])}")
        return self


class Ruler(Model):
    """Positions along an axis, in `unit`: those in a variable, or `step` apart from `start`.

    A variable that holds one number gives the step or, in Hz or kHz, the frame rate.
    """

    unit: Unit
    variable: str | None = None
    step: PositiveFloat | None = None
    start: float | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.variable is None) == (self.step is None):
            raise ValueError("give either a variable or a step")
        if self.step is not None and self.unit in FREQUENCY_UNITS:
            raise ValueError("a step is a length of time; give a rate as frame_rate_hz")
        return self


class Recipe(Model):
    """The choices made in the import dialog. Whatever is left out comes from the file.

    variable: the array's path, such as "acq/rf" or "IQData/2". With None the file's own format
        lays it out, and `q_variable`, `holds`, `axes` and `unit` are not used.
    axes: the meaning of each axis longer than 1, in the order that the program which saved the
        file shows. A number takes that one slice of the axis, counting from 1.
    overrules: what a file may say, such as "PRF = 21000", against a number that is typed here.
    push: which of a Verasonics or QIBA file's pushes to read, counting from 1, or "all".
    strip_files: every file of a sequential acquisition from left to right, relative to the
        first, which is the one opened.
    strips_per_file: how many strips follow one another in time within each file.
    line_delay_s: the time from firing one line of a strip to firing the next on its right.

    For a scanner's picture, which `holds` an elastogram if it is to give numbers:
    scale: what its colour bar's labels say.
    frame, first_frame: the frame of a loop to read, counting from 1, or the last and the first of
        those whose maps' median is read.
    pane: which of a DICOM file's calibrated regions to read, counting from 1.
    ruler: the calibration, in place of the file's.
    """

    variable: str | None = None
    q_variable: str | None = None
    holds: Content | None = None
    unit: Unit | None = None
    axes: tuple[AxisName | PositiveInt, ...] = ()
    depth: Ruler | None = None
    lateral: Ruler | None = None
    angle: Ruler | None = None
    radius: Ruler | None = None
    time: Ruler | None = None
    frame_rate_hz: Annotated[float, Field(ge=1, le=1e6)] | None = None
    setup: Setup = Field(default_factory=Setup)
    setup_variables: tuple[NamedScalar, ...] = ()
    overrules: tuple[str, ...] = ()
    push: PositiveInt | Literal["all"] = 1
    strip_files: tuple[str, ...] = ()
    strips_per_file: PositiveInt = 1
    line_delay_s: Annotated[float, Field(ge=-1, le=1)] = 0.0
    scale: Scale | None = None
    frame: PositiveInt | None = None
    first_frame: PositiveInt | None = None
    pane: PositiveInt | None = None
    corrections: Corrections = Field(default_factory=Corrections)
    ruler: DepthRuler | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for axis, units in AXIS_UNITS.items():
            if (ruler := getattr(self, axis)) and ruler.unit not in units:
                raise ValueError(f"The unit of {axis} must be one of {', '.join(units)}")
        if self.time and self.frame_rate_hz:
            raise ValueError("Give the frame times or the frame rate, not both")
        if len(set(self.strip_files)) < len(self.strip_files):
            raise ValueError("Name each strip's file once")
        self._check_picture()
        if self.variable is not None:
            self._check_array()
        elif (self.holds and not self.scale) or self.axes or self.q_variable or self.unit:
            raise ValueError("Choose the variable to read")
        return self

    def for_repeat(self, number: int) -> Self:
        """With one slice of its "repeat" axis taken, counting from 1."""
        return self.replace(axes=[number if axis == "repeat" else axis for axis in self.axes])

    def _check_picture(self) -> None:
        if (self.holds is Content.ELASTOGRAM) != (self.scale is not None):
            raise ValueError('Give "holds": "elastogram" together with the "scale" of its bar')
        if self.scale and self.variable is not None:
            raise ValueError("An elastogram is a picture file, and has no variable")
        if self.frame and (self.first_frame or 1) > self.frame:
            raise ValueError("The first frame cannot come after the last")

    def _check_array(self) -> None:
        if self.holds is None:
            raise ValueError("Say what the variable holds")
        if self.holds.units and self.unit not in self.holds.units:
            raise ValueError(f"Give the unit of the values: {', '.join(self.holds.units)}")
        named = [axis for axis in self.axes if isinstance(axis, str)]
        if len(set(named)) < len(named):
            raise ValueError("Give each axis a different meaning")
        spatial = set(named) - {"iq", "repeat", *_AXES_OF_MOVIES}
        is_plane = spatial == {"lateral"} and "time" in named and not self.holds.is_echo
        if spatial not in ({"depth", "lateral"}, {"angle", "radius"}) and not is_plane:
            raise ValueError("Say which axes are depth and lateral, or angle and radius")
        if not self.holds.is_movie and _AXES_OF_MOVIES & set(named):
            raise ValueError("A map or picture has two axes: take one slice of any other")
        if "steering" in named and not self.holds.is_echo:
            raise ValueError("Only echoes have angles to sum")
        if (self.q_variable or "iq" in named) and self.holds is not Content.IQ:
            raise ValueError("Only IQ echoes have a Q part")
        if self.q_variable == self.variable or (self.q_variable and "iq" in named):
            raise ValueError("Take Q from one other variable, or from an axis")


# How a file is read when there is no recipe.
AS_IT_COMES = Recipe(push="all")


def load_recipe(path: Path | str) -> Recipe:
    path = Path(path)
    with naming(path.name):
        remedy = "Correct the recipe, or save one from the import dialog."
        try:
            return Recipe.model_validate(read_json(path))
        except BadJson as error:
            raise InputError(f"It is not a usable recipe: {error}. {remedy}") from None
        except ValidationError as error:
            raise InputError(f"{explain(error)} {remedy}") from None


def save_recipe(path: Path | str, recipe: Recipe) -> None:
    with replacing(Path(path)) as temporary:
        text = recipe.model_dump_json(indent=2, exclude_defaults=True)
        temporary.write_text(text + "\n", "utf-8")
