"""The ways in which tissue can move relative to the image plane, and what each asks of the fit.

The values were chosen on the tuning cases of `swecore validate`, by changing one at a time.
"""

from dataclasses import dataclass, replace

from swecore.support.units import MM


@dataclass(frozen=True)
class WaveModel:
    """is_in_plane: whether the motion lies in the image plane, as echoes show it, or across it.
    spreads: whether the wave spreads out of the plane too, about its source's axis.
    cell_m: the spacing of the nodes, unless the pixels or the wavelength call for another.
    jitter_m: how far out of place a node's motion may have been measured.
    stray_force_per_m: the SD of the forces that the equations leave out, over the local stress.
    field_smoothing: an SD in rows of nodes. Test fields wider than a node leave the finest
        noise in the fitted field, and this removes it before the field guides the descent.
    penalty_weight: of total variation, per millimetre of edge and unit step in log modulus.
    """

    is_in_plane: bool
    spreads: bool
    cell_m: float
    jitter_m: float
    stray_force_per_m: float
    field_smoothing: float
    penalty_weight: float


# The tissue beside the plane pushes on it unseen.
IN_PLANE = WaveModel(True, True, 0.6 * MM, 0.04 * MM, 60.0, 2.0, 11.0)
# A push that is wide across the plane, or a simulation in two dimensions.
PLANE_STRAIN = replace(IN_PLANE, spreads=False)
# For this the equation is exact.
ANTIPLANE = WaveModel(False, False, 0.24 * MM, 0.03 * MM, 0.0, 0.0, 12.0)
