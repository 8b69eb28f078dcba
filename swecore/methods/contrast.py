"""Contrast against normal tissue: the objective functions O₁ and O₂ of Tran et al. (2021)."""

from dataclasses import replace

from swecore.maps import Maps, Quantity
from swecore.support.parameters import Parameters, parameter


class NormalTissue(Parameters):
    """What contrast is measured against. The defaults are the paper's normal liver."""

    normal_elasticity_pa: float = parameter(
        2060.0,
        "Normal elasticity",
        "The shear modulus μ₁ that is subtracted to give the elasticity contrast.",
        unit="kPa",
        low=0,
        high=1e6,
        advanced=True,
    )
    normal_viscosity_pa_s: float = parameter(
        1.72,
        "Normal viscosity",
        "The viscosity μ₂ that is subtracted to give the viscosity contrast.",
        unit="Pa·s",
        low=0,
        high=1e3,
        advanced=True,
    )


def with_contrast(maps: Maps, parameters: NormalTissue) -> Maps:
    """These maps with O₁ = μ₁ − μ₁⁰ and O₂ = μ₂ − μ₂⁰, for whichever moduli they hold."""
    pairs = (
        (Quantity.ELASTICITY_CONTRAST, Quantity.ELASTICITY, parameters.normal_elasticity_pa),
        (Quantity.VISCOSITY_CONTRAST, Quantity.VISCOSITY, parameters.normal_viscosity_pa_s),
    )
    contrasts = {name: maps[of] - normal for name, of, normal in pairs if of in maps.layers}
    return replace(maps, layers={**maps.layers, **contrasts})
