"""Maps of speed and moduli, and the quantities that can be read from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal

import numpy as np

from swecore.data.findings import Finding
from swecore.data.grid import Grid, Image
from swecore.data.setup import DEFAULT_DENSITY_KG_M3
from swecore.support.arrays import FloatArray, Mask
from swecore.support.errors import InputError


class Quantity(StrEnum):
    """Something that a map can show. Its value is its name in result files, in SI."""

    SPEED = "swv_m_s"
    YOUNGS_MODULUS = "youngs_modulus_pa"
    ELASTICITY = "elasticity_pa"
    VISCOSITY = "viscosity_pa_s"
    CONFIDENCE = "confidence"
    # Half the width of the 95% interval for Young's modulus, as a share of its value.
    MODULUS_UNCERTAINTY = "modulus_uncertainty"
    # 1 where a scanner's colour is that of an end of its bar, and otherwise 0.
    CLIPPED = "clipped"
    ELASTICITY_CONTRAST = "elasticity_contrast_pa"
    VISCOSITY_CONTRAST = "viscosity_contrast_pa_s"
    WAVENUMBER = "wavenumber_rad_m"
    ATTENUATION = "attenuation_np_m"

    @property
    def label(self) -> str:
        return _DISPLAY[self][0]

    @property
    def unit(self) -> str:
        """The unit shown to users; see `units.si_per`."""
        return _DISPLAY[self][1]

    @property
    def describes_tissue(self) -> bool:
        """False for the maps that say how well the others were measured."""
        return self not in (Quantity.CONFIDENCE, Quantity.MODULUS_UNCERTAINTY, Quantity.CLIPPED)


_DISPLAY = {
    Quantity.SPEED: ("Shear wave speed", "m/s"),
    Quantity.YOUNGS_MODULUS: ("Young's modulus", "kPa"),
    Quantity.ELASTICITY: ("Shear elasticity μ₁", "kPa"),
    Quantity.VISCOSITY: ("Shear viscosity μ₂", "Pa·s"),
    Quantity.CONFIDENCE: ("Confidence", ""),
    Quantity.MODULUS_UNCERTAINTY: ("Modulus uncertainty", "%"),
    Quantity.CLIPPED: ("Clipped by the scanner", "%"),
    Quantity.ELASTICITY_CONTRAST: ("Elasticity contrast O₁", "kPa"),
    Quantity.VISCOSITY_CONTRAST: ("Viscosity contrast O₂", "Pa·s"),
    Quantity.WAVENUMBER: ("Wavenumber k", "rad/m"),
    Quantity.ATTENUATION: ("Attenuation α", "Np/m"),
}


class SpeedKind(StrEnum):
    """In viscous tissue "speed" has several meanings, so every map names its own."""

    GROUP = "Group speed"
    PUSH_GROUP = "Group speed of a push"
    PHASE = "Phase speed ω/k"
    ELASTIC = "Elastic speed √(μ₁/ρ)"
    SCANNER = "Scanner's speed"
    UNSTATED = "Shear wave speed"

    @property
    def is_scanners(self) -> bool:
        """Whether 3ρc² of this speed is the stiffness that a scanner reports."""
        return self in (SpeedKind.PUSH_GROUP, SpeedKind.SCANNER)


@dataclass(frozen=True, eq=False)
class Maps:
    """What a method measured, in SI, on one grid.

    `layers` holds speed and confidence (0 to 1) at least. Young's modulus is derived from speed.
    `length_unit` is "px" for those of a picture with no calibration; see `Acquisition.calibrated`.
    """

    grid: Grid
    layers: Mapping[Quantity, FloatArray]
    speed_kind: SpeedKind
    density_kg_m3: float = DEFAULT_DENSITY_KG_M3
    findings: tuple[Finding, ...] = field(default=())
    length_unit: Literal["mm", "px"] = "mm"

    @classmethod
    def empty(cls, grid: Grid, *findings: Finding) -> "Maps":
        """Maps that are one hole, with the reason."""
        layers = {
            Quantity.SPEED: np.full(grid.shape, np.nan),
            Quantity.CONFIDENCE: np.zeros(grid.shape),
        }
        return cls(grid, layers, SpeedKind.UNSTATED, findings=findings)

    @classmethod
    def from_moduli(
        cls,
        grid: Grid,
        elasticity_pa: FloatArray,
        viscosity_pa_s: FloatArray,
        confidence: FloatArray,
        density_kg_m3: float = DEFAULT_DENSITY_KG_M3,
    ) -> "Maps":
        """Maps of Kelvin–Voigt tissue, whose speed is √(μ₁/ρ) so that E = 3μ₁."""
        layers = {
            Quantity.SPEED: np.sqrt(elasticity_pa / density_kg_m3),
            Quantity.ELASTICITY: elasticity_pa,
            Quantity.VISCOSITY: viscosity_pa_s,
            Quantity.CONFIDENCE: confidence,
        }
        return cls(grid, layers, SpeedKind.ELASTIC, density_kg_m3)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return tuple(q for q in Quantity if q in self.layers or q is Quantity.YOUNGS_MODULUS)

    @property
    def valid(self) -> Mask:
        return np.isfinite(self.layers[Quantity.SPEED])

    def __getitem__(self, quantity: Quantity | str) -> FloatArray:
        quantity = Quantity(quantity)
        if quantity is Quantity.YOUNGS_MODULUS:
            return youngs_modulus(self.layers[Quantity.SPEED], self.density_kg_m3)
        if quantity not in self.layers:
            raise InputError(f"These maps hold no {quantity.label}; choose a method that gives it.")
        return self.layers[quantity]

    def image(self, quantity: Quantity) -> Image:
        return Image(self.grid, self[quantity])

    def label(self, quantity: Quantity) -> str:
        """A scanner's 3ρc² is well above 3μ₁ in viscous tissue, so the two never share a name."""
        if quantity is Quantity.SPEED:
            return self.speed_kind.value
        is_stiffness = self.speed_kind.is_scanners and quantity is Quantity.YOUNGS_MODULUS
        return "Stiffness" if is_stiffness else quantity.label

    def title(self, quantity: Quantity) -> str:
        """The words for a colour bar or column, with the unit and the kind of speed."""
        label = self.label(quantity)
        return f"{label} ({quantity.unit})" if quantity.unit else label

    def noting(self, *findings: Finding) -> "Maps":
        return replace(self, findings=(*self.findings, *findings))

    def trusted(self, min_confidence: float) -> "Maps":
        """These maps with the same holes in every layer, wherever confidence is too low."""
        measured = np.logical_and.reduce([np.isfinite(each) for each in self.layers.values()])
        confidence = np.where(measured, self.layers[Quantity.CONFIDENCE], 0.0)
        keep = measured & (confidence >= min_confidence)
        layers = {q: np.where(keep, values, np.nan) for q, values in self.layers.items()}
        return replace(self, layers=layers | {Quantity.CONFIDENCE: confidence})


def youngs_modulus(speed_m_s: FloatArray, density_kg_m3: float) -> FloatArray:
    """E = 3ρc² in pascals, for isotropic, incompressible tissue."""
    return 3 * density_kg_m3 * np.square(speed_m_s)
