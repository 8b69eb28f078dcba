"""How far a solution can be believed: node by node, and as a whole."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from swecore.arrays import FloatArray
from swecore.findings import Finding, Problem
from swecore.inversion.geometry import Geometry, InPlane
from swecore.inversion.solver import Solution
from swecore.motion.movie import Motion
from swecore.motion.survey import PLAUSIBLE_SPEEDS_M_S, Survey, survey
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
_MISPLACED_M = 2 * MM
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


def misfit_as_a_whole(solution: Solution, motion: Motion, wave: Survey) -> Finding | None:
    """Why the wave does not obey the equations, if that is so."""
    measured = solution.uncertainty < _TOLERATED_ERROR
    if not measured.any():
        return None
    excess = np.quantile(solution.excess[measured], 0.9)
    speeds = np.sqrt(solution.elasticity_pa[measured] / motion.setup.density)
    if excess > _SUSPECT_EXCESS or speeds.max() > PLAUSIBLE_SPEEDS_M_S[1]:
        if wave.several_sources_x_m:
            places = ", ".join(f"{x_m / MM:z.0f}" for x_m in wave.several_sources_x_m)
            return _mismatch(f"it comes from several pushes, at about x = {places} mm")
        if (x_m := _origin_elsewhere(motion)) is not None:
            return _mismatch(f"it starts at x = {x_m / MM:z.1f} mm, not where the source is stated")
        if np.mean(solution.viscosity_pa_s[measured] == 0) > _UNDAMPED_SHARE:
            return _mismatch("it does not weaken as it spreads, so it seems to be a plane wave")
    is_lost = abs(np.log(np.median(speeds) / wave.speed_m_s)) > np.log(_SPEED_FACTOR)
    if excess > _FAILED_EXCESS or is_lost:
        return _mismatch(
            "it may be a plane wave or come from several pushes. Check the source's kind and "
            "position"
        )
    return None


def _origin_elsewhere(motion: Motion) -> float | None:
    """Where the wave starts, if the stated position is clearly wrong."""
    stated_m = motion.setup.source_x_m
    found_m = survey(replace(motion, setup=motion.setup.replace(source_x_m=None))).source_x_m
    if stated_m is None or found_m is None or abs(found_m - stated_m) < _MISPLACED_M:
        return None
    return found_m


def _mismatch(reason: str) -> Finding:
    opening = "The wave does not fit the inversion's model of one source in the picture"
    return Finding(Problem.MODEL_MISMATCH, f"{opening}: {reason}.")
