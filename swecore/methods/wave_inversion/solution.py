"""The tissue that a descent ends at, and how well the data hold it."""

from dataclasses import dataclass

import numpy as np

from swecore.methods.wave_inversion.lesions import LesionModel
from swecore.methods.wave_inversion.model import WaveModel
from swecore.methods.wave_inversion.nodes import Nodes
from swecore.support.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Solution:
    """Pictures on the nodes.

    tissue, rest: (2, rows, columns) of log μ₁ and μ₂/μ₁, with and without the lesions.
    local_sd, regional_sd: of log μ₁ over patches about 4 and 8 mm wide, from the data there alone.
    excess: the residuals' variance over what noise and stray forces explain, and at least 1.
    chi_square: the misfit per residual.
    """

    model: WaveModel
    nodes: Nodes
    angular_frequency: float
    tissue: FloatArray
    rest: FloatArray
    lesions: tuple[LesionModel, ...]
    local_sd: FloatArray
    regional_sd: FloatArray
    excess: FloatArray
    chi_square: float

    @property
    def elasticity_pa(self) -> FloatArray:
        return np.exp(self.tissue[0])

    @property
    def viscosity_pa_s(self) -> FloatArray:
        return self.elasticity_pa * self.tissue[1].clip(min=0)
