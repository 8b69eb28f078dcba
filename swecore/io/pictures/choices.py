"""What a recipe can say of a scanner's picture."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from swecore.io.pictures.box import Box
from swecore.io.unit_names import standard_spelling
from swecore.support.arrays import FloatArray
from swecore.support.parameters import Model
from swecore.support.units import KPA, MM

# No tissue is stiffer, so a larger number is in another unit.
_HIGHEST = {"kPa": 5000.0, "m/s": 50.0}
# A bar's bottom is often 0, which is no speed. It stands for the first half step of 256.
_LEAST_SHARE = 1 / 512

Channel = Annotated[float, Field(ge=0.1, le=3)]


class Scale(Model):
    """What the colour bar's labels say.

    modulus: which one "kPa" means.
    middle: the value at `middle_at` of the way from `low` to `high`, for a bar that is not even.
    descending: whether `high` is at the bottom or left.
    legend: how the bar and its labels looked when they were read; see `legend.py`.
    """

    low: Annotated[float, Field(ge=0)] = 0.0
    high: float
    unit: Annotated[
        Literal["kPa", "m/s"], BeforeValidator(lambda text: standard_spelling(str(text)))
    ]
    modulus: Literal["youngs", "shear"] = "youngs"
    middle: float | None = None
    middle_at: Annotated[float, Field(ge=0.1, le=0.9)] = 0.5
    descending: bool = False
    legend: str | None = None

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if not self.low < self.high <= _HIGHEST[self.unit]:
            raise ValueError(
                f"the bar's high end must be above its low end, and at most "
                f"{_HIGHEST[self.unit]:g} {self.unit}"
            )
        if self.middle is not None and not self._middle(0.2) <= self.middle <= self._middle(5):
            raise ValueError(
                f"the middle tick must be from {self._middle(0.2):.3g} to {self._middle(5):.3g}"
            )
        return self

    def _middle(self, power: float) -> float:
        return ((1 - self.middle_at) * self.low**power + self.middle_at * self.high**power) ** (
            1 / power
        )

    @property
    def power(self) -> float:
        """The power of the value that is even along the bar: 2 if m/s label a bar even in kPa."""
        if self.middle is None:
            return 1.0
        from scipy.optimize import brentq

        return float(brentq(lambda power: self._middle(power) - self.middle, 0.2, 5))

    def speed_m_s(self, shares: FloatArray, density_kg_m3: float) -> FloatArray:
        """For places on the bar, from 0 at its bottom or left to 1."""
        rising = np.maximum(1 - shares if self.descending else shares, _LEAST_SHARE)
        power = self.power
        values = (self.low**power + rising * (self.high**power - self.low**power)) ** (1 / power)
        if self.unit == "m/s":
            return values
        return np.sqrt(values * (KPA / density_kg_m3 / (3 if self.modulus == "youngs" else 1)))

    def __str__(self) -> str:
        kind = " of shear modulus" if (self.unit, self.modulus) == ("kPa", "shear") else ""
        return f"{self.low:g} to {self.high:g} {self.unit}{kind}"


class Corrections(Model):
    """What the user put in place of what was found. `plain_pane` is false if there is none."""

    bar: Box | None = None
    pane: Box | None = None
    plain_pane: Box | Literal[False] | None = None
    opacity: Annotated[float, Field(ge=0.1, le=1)] | None = None
    tint: tuple[Channel, Channel, Channel] | None = None


class DepthRuler(Model):
    """Two marks on the screen's own ruler, at (row, column), and the depths that they stand for.

    legend: how the ruler looked, since another depth setting gives it another scale.
    """

    start: tuple[Annotated[float, Field(ge=0, le=1e5)], Annotated[float, Field(ge=0, le=1e5)]]
    end: tuple[Annotated[float, Field(ge=0, le=1e5)], Annotated[float, Field(ge=0, le=1e5)]]
    start_mm: Annotated[float, Field(ge=0, le=1000)] = 0.0
    end_mm: Annotated[float, Field(gt=0, le=1000)]
    legend: str | None = None

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if self.end_mm <= self.start_mm or math.dist(self.start, self.end) < 10:
            raise ValueError("the ruler must end deeper than it starts, and 10 pixels or more away")
        return self

    @property
    def pixel_m(self) -> float:
        """Screens have square pixels."""
        return (self.end_mm - self.start_mm) * MM / math.dist(self.start, self.end)

    @property
    def box(self) -> Box:
        spans = zip(self.start, self.end, strict=True)
        return Box.of(*(slice(int(min(ends)), int(max(ends)) + 1) for ends in spans))
