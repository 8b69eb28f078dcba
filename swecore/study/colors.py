"""How a study's maps are coloured, in the window, in figures and in reports alike."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from swecore.analysis.map_comparison import Limits, limits_of
from swecore.maps import Maps, Quantity
from swecore.support.parameters import Model

# Differences from normal tissue, whose scale is centred on zero.
SIGNED = Quantity.ELASTICITY_CONTRAST, Quantity.VISCOSITY_CONTRAST


class Colors(Model):
    """ranges: the lowest and highest value shown, in SI. Other quantities are fitted to the map.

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

    def limits(self, maps: Iterable[Maps], quantity: Quantity) -> Limits:
        if quantity in self.ranges:
            return self.ranges[quantity]
        low, high = limits_of(maps, quantity)
        reach = max(-low, high)
        return (-reach, reach) if quantity in SIGNED else (low, high)

    def with_range(self, quantity: Quantity, limits: Limits | None) -> Self:
        others = {each: kept for each, kept in self.ranges.items() if each != quantity}
        return self.replace(ranges=(others | {quantity: limits}) if limits else others)

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        if any(low >= high for low, high in self.ranges.values()):
            raise ValueError("a colour range must run from a lower value to a higher one")
        return self


DEFAULT_COLORS = Colors()
