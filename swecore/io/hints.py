"""What a file's stray variables say of its timing, spacing and frequencies, going by their names.

A number typed for one file is easily carried over to another that it does not fit. Hints let the
import dialog propose the file's own value, and stop a recipe that contradicts it.
"""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from swecore.data.grid import usual_step
from swecore.io.recipe import AXIS_UNITS, Recipe
from swecore.io.unit_names import FREQUENCY_UNITS, LENGTH_UNITS, TIME_UNITS, WAVELENGTH
from swecore.io.variables import Group, Variable
from swecore.support.errors import InputError

RATE, LATERAL_STEP, DEPTH_STEP = "frame_rate_hz", "lateral_step_m", "depth_step_m"
# The recipe's field for each setting that is not a scalar of the setup.
RULER_OF = {RATE: "time", LATERAL_STEP: "lateral", DEPTH_STEP: "depth"}

# Files round their values by up to this share.
_TOLERANCE = 0.01
_MAX_AXIS_LENGTH = 10**5


@dataclass(frozen=True)
class _Kind:
    """names: a pattern for a variable's name in lower case, with only its letters and digits.

    limits: in SI, of the values that such a variable could have.
    axes: the pattern for a vector of positions, whose step is the value.
    """

    setting: str
    names: str
    units: dict[str, float]
    limits: tuple[float, float]
    axes: str = "(?!)"
    is_interval: bool = False


_HERTZ = {"Hz": 1.0}
_KINDS = (
    _Kind(RATE, "(track(ing)?)?prf|pulserepetitionfrequency", FREQUENCY_UNITS, (200, 1e5)),
    _Kind(RATE, "fps|fr|f(rame)?rate|framespersecond|fs", _HERTZ, (200, 1e5)),
    _Kind(
        RATE, "dt|deltat|pr[it]|frame(interval|period)", TIME_UNITS, (1e-5, 5e-3), "t|times?", True
    ),
    _Kind(
        LATERAL_STEP,
        "d(elta)?x|dlat|lateral(step|spacing)",
        LENGTH_UNITS,
        (2e-5, 3e-3),
        "x|lat(eral)?",
    ),
    _Kind(
        DEPTH_STEP,
        "d(elta)?z|(axial|depth)(step|spacing)",
        LENGTH_UNITS,
        (3e-6, 2e-3),
        "z|axial|depth",
    ),
    _Kind(
        "center_frequency_hz",
        "f[c0]|(cent(er|re)|demod)freq(uency)?",
        {"Hz": 1.0, "MHz": 1e6},
        (1e6, 4e7),
    ),
    _Kind("sound_speed_m_s", "c0?|sos|speedofsound|soundspeed", {"m/s": 1.0}, (1300, 1700)),
    _Kind("vibration_frequency_hz", "fvib|vib(ration)?freq(uency)?", _HERTZ, (10, 5e3)),
    _Kind("source_x_m", "(source|push|needle)x|x(push|source)", LENGTH_UNITS, (-0.06, 0.06)),
)


@dataclass(frozen=True)
class Hint:
    """A variable that seems to give a setting.

    stored: its value, or its step if it is a vector of `length` positions.
    readings: the setting's value in SI, under each unit that the variable could be in.
    """

    setting: str
    variable: str
    stored: float
    length: int
    readings: dict[str, float]

    @property
    def unit(self) -> str | None:
        """None if more than one would make sense."""
        return next(iter(self.readings)) if len(self.readings) == 1 else None

    def agrees_with(self, value: float) -> bool:
        return any(math.isclose(each, value, rel_tol=_TOLERANCE) for each in self.readings.values())

    def __str__(self) -> str:
        return f"{self.variable} {'=' if self.length == 1 else 'steps by'} {self.stored:.6g}"


def hints_in(root: Group) -> tuple[Hint, ...]:
    # In a Verasonics workspace PRF is the number of a command, and lengths are in wavelengths.
    if "Trans" in root:
        return ()
    found: list[Hint] = []
    for node in root.walk():
        if isinstance(node, Variable) and 0 < math.prod(node.shape) <= _MAX_AXIS_LENGTH:
            with suppress(InputError):
                found += _hints_of(node)
    return tuple(found)


def typed_values(recipe: Recipe) -> dict[str, float]:
    """The numbers that a recipe states outright, in SI, by their settings' names."""
    typed = {name: value for name, value in recipe.setup if isinstance(value, float)}
    for setting, axis in RULER_OF.items():
        if (ruler := getattr(recipe, axis)) and ruler.step and ruler.unit != WAVELENGTH:
            step = ruler.step * AXIS_UNITS[axis][ruler.unit]
            typed[setting] = 1 / step if setting == RATE else step
    return typed | ({RATE: recipe.frame_rate_hz} if recipe.frame_rate_hz else {})


def contradictions(recipe: Recipe, hints: Sequence[Hint], shape: Sequence[int]) -> list[Hint]:
    """The hints against each typed number that none supports, unless the recipe overrules them.

    shape: of the data. A vector that is as long as none of its axes says nothing of them.
    """
    against: list[Hint] = []
    for setting, value in typed_values(recipe).items():
        about = [each for each in hints if each.setting == setting and each.length in (1, *shape)]
        if not any(each.agrees_with(value) for each in about):
            against += (each for each in about if str(each) not in recipe.overrules)
    return against


def _hints_of(variable: Variable) -> Iterator[Hint]:
    name = re.sub(r"[^a-z0-9]", "", variable.name.rpartition("/")[2].lower().replace("µ", "u"))
    length = math.prod(variable.shape)
    for kind in _KINDS:
        endings = {
            re.sub("[^a-z]", "", unit.lower().replace("µ", "u")): unit for unit in kind.units
        }
        pattern = f"(?:{kind.names if length == 1 else kind.axes})(?P<unit>{'|'.join(endings)})?"
        if not (match := re.fullmatch(pattern, name)):
            continue
        values = variable.vector()
        if not np.isfinite(values).all():
            return
        stored = float(values[0]) if length == 1 else abs(usual_step(values))
        units = [endings[match["unit"]]] if match["unit"] else kind.units
        in_si = {unit: stored * kind.units[unit] for unit in units}
        readings = {
            unit: 1 / value if kind.is_interval else value
            for unit, value in in_si.items()
            if kind.limits[0] <= value <= kind.limits[1]
        }
        if readings:
            yield Hint(kind.setting, variable.name, stored, length, readings)
