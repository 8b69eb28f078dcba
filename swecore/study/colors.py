"""How a study's maps are coloured, in the window, in figures and in reports alike."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from swecore.analysis.map_comparison import Extents, Limits, extents_of, round_limits
from swecore.maps import Maps, Quantity
from swecore.study.exam import Job
from swecore.support.parameters import Model

# Differences from normal tissue, whose scale is centred on zero.
SIGNED = Quantity.ELASTICITY_CONTRAST, Quantity.VISCOSITY_CONTRAST
# They hold every limit of the liver's guideline. No fitted scale is narrower, or a soft and a stiff
# uniform tissue would each be stretched to the same colour.
_LIVER_SCALES = {Quantity.YOUNGS_MODULUS: (0.0, 30e3), Quantity.SPEED: (0.0, 3.0)}


class Colors(Model):
    """ranges: the lowest and highest value shown, in SI. The others are fitted to the study.

    bmode_brightness, bmode_contrast: a shift of the B-mode's greys, and a gain about mid-grey.
    """

    palette: Literal["viridis", "inferno", "turbo", "gray"] = "viridis"
    ranges: dict[Quantity, Limits] = Field(default_factory=dict)
    bmode_brightness: Annotated[float, Field(ge=-1, le=1)] = 0.0
    bmode_contrast: Annotated[float, Field(ge=0.1, le=10)] = 1.0

    @property
    def bmode_limits(self) -> Limits:
        """The B-mode's values that are shown as black and as white."""
        middle, reach = 0.5 - self.bmode_brightness / 2, 0.5 / self.bmode_contrast
        return middle - reach, middle + reach

    def fitted(self, extents: Iterable[Extents], job: Job = Job.RESEARCH) -> Self:
        """With a range for every quantity: the user's, or a round one that holds these maps.

        Every liver exam has the same, so that a colour means one stiffness in every patient.
        """
        spans = [_LIVER_SCALES, *extents]
        ranges = {}
        for quantity in Quantity:
            low, high = round_limits(each[quantity] for each in spans if quantity in each)
            reach = max(-low, high)
            ranges[quantity] = (-reach, reach) if quantity in SIGNED else (low, high)
        fixed = _LIVER_SCALES if job is Job.LIVER_EXAM else {}
        return self.replace(ranges=ranges | fixed | self.ranges)

    def limits(self, maps: Iterable[Maps], quantity: Quantity) -> Limits:
        return self.fitted(map(extents_of, maps)).ranges[quantity]

    def with_range(self, quantity: Quantity, limits: Limits | None) -> Self:
        others = {each: kept for each, kept in self.ranges.items() if each != quantity}
        return self.replace(ranges=(others | {quantity: limits}) if limits else others)

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        if any(low >= high for low, high in self.ranges.values()):
            raise ValueError("a colour range must run from a lower value to a higher one")
        return self


DEFAULT_COLORS = Colors()
