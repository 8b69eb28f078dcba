"""How far a solution can be believed: node by node, and as a whole."""

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from swecore.arrays import FloatArray
from swecore.findings import Finding, Problem
from swecore.inversion.geometry import Geometry, InPlane
from swecore.inversion.solver import Solution
from swecore.motion.movie import Motion
from swecore.motion.survey import PLAUSIBLE_SPEEDS_M_S, Survey
from swecore.units import MM

# The error in log μ₁ at which confidence is one half.
_TOLERATED_ERROR = 0.22
# The error that goes with residuals of the expected size. It grows with their SD.
_MODEL_ERROR = 0.03
# An edge may be misplaced by this share of a node, but that alone never makes a hole.
_EDGE_SHARE, _MOST_EDGE_ERROR = 0.15, 0.14

# The model has failed when a tenth of the measured nodes exceed this excess...
_FAILED_EXCESS = 25.0
# ...or this one, if something else is amiss too.
_SUSPECT_EXCESS = 3.0
# A wave that keeps its strength calls for negative viscosity in over this share of the nodes.
_UNDAMPED_SHARE = 0.7
# The first look and the fit never differ in typical speed by this factor unless the fit is lost.
_SPEED_FACTOR = 2.5


def confidence(solution: Solution, density_kg_m3: float) -> FloatArray:
    log_elasticity = np.log(solution.elasticity_pa)
    jump = maximum_filter(log_elasticity, 3) - minimum_filter(log_elasticity, 3)
    edge_error = np.minimum(_EDGE_SHARE * jump, _MOST_EDGE_ERROR)
    variance = solution.uncertainty**2 + _MODEL_ERROR**2 * solution.excess + edge_error**2
    speed, (slowest, fastest) = (
        np.sqrt(solution.elasticity_pa / density_kg_m3),
        PLAUSIBLE_SPEEDS_M_S,
    )
    is_plausible = minimum_filter((speed >= slowest) & (speed <= fastest), 3)
    return is_plausible / (1 + variance / _TOLERATED_ERROR**2)


def unusable_source(motion: Motion, geometry: Geometry) -> Finding | None:
    """Why the equations cannot even be written, if that is so."""
    bounds, x_m = motion.grid.bounds, geometry.x_m
    if not isinstance(geometry, InPlane) or (
        x_m is not None and bounds.x_min - 0.1 * MM <= x_m <= bounds.x_max + 0.1 * MM
    ):
        return None
    return _mismatch("it is a plane wave, or its source lies outside the picture")


def misfit_as_a_whole(solution: Solution, wave: Survey, density_kg_m3: float) -> Finding | None:
    """Why the wave does not obey the equations, if that is so."""
    measured = solution.uncertainty < _TOLERATED_ERROR
    if not measured.any():
        return None
    excess = np.quantile(solution.excess[measured], 0.9)
    if excess > _SUSPECT_EXCESS and wave.several_sources_x_m:
        places = ", ".join(f"{x_m / MM:.0f}" for x_m in wave.several_sources_x_m)
        return _mismatch(f"it comes from several pushes, at about x = {places} mm")
    is_undamped = np.mean(solution.viscosity_pa_s[measured] == 0) > _UNDAMPED_SHARE
    if excess > _SUSPECT_EXCESS and is_undamped:
        return _mismatch("it does not weaken as it spreads, so it seems to be a plane wave")
    speed = np.sqrt(np.median(solution.elasticity_pa[measured]) / density_kg_m3)
    if excess > _FAILED_EXCESS or abs(np.log(speed / wave.speed_m_s)) > np.log(_SPEED_FACTOR):
        return _mismatch(
            "it may be a plane wave or come from several pushes. Check the source's kind and "
            "position"
        )
    return None


def _mismatch(reason: str) -> Finding:
    opening = "The wave does not fit the inversion's model of one source in the picture"
    return Finding(Problem.MODEL_MISMATCH, f"{opening}: {reason}.")
