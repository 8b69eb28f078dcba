"""How far each node of a solution can be believed: its confidence, and its 95% interval.

The penalty flattens regions, so the scatter of a map says nothing of its error. Errors are instead
predicted from what causes them. The interval's factors are those with the best interval score on
the tuning cases of `swecore validate`, rounded up where one kind of case fell short. The accuracy
page checks them on other cases.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from swecore.methods.confidence import precision
from swecore.methods.wave_inversion.lesions import CONTRAST
from swecore.methods.wave_inversion.solution import Solution
from swecore.motion.survey import PLAUSIBLE_SPEEDS_M_S
from swecore.motion.wave import Wave
from swecore.support.arrays import FloatArray
from swecore.support.units import MM

# The error in log μ₁ at which confidence is one half.
TOLERATED_ERROR = 0.22
# A value needs data around it, and some where it stands: a lesion there must be able to show.
_REGIONAL_SHARE, _LOCAL_SHARE = 1.0, 0.45
# The error that goes with residuals of the expected size. It grows with their SD.
_MODEL_ERROR = 0.03
# Structure within this reach, as a step in log μ₁ times the local SD, leaves this much error.
_STRUCTURE_M, _UNRESOLVED = 2 * MM, 3.0
# An edge may be misplaced by this share of a node, but that alone never makes a hole.
_EDGE_SHARE, _MOST_EDGE_ERROR = 0.15, 0.14

# Parts of the 95% half-width, which add in quadrature. First, what the model leaves in uniform
# tissue: for any source, for a comb, and for one frequency from a vibrator of unknown shape.
_MODEL, _COMB_MODEL, _VIBRATOR_MODEL = 0.04, 0.055, 0.08
# Viscosity, which masks μ₁; noise; the penalty's shrinkage of what is no lesion, and its blurring
# of what the data barely resolve; and an edge's misplacement.
_PER_LOSS_TANGENT, _PER_REGIONAL_SD, _PER_DEPARTURE = 0.1, 0.28, 0.15
_PER_UNRESOLVED, _PER_JUMP = 1.5, 0.5
# In a lesion: noise, and the share of its contrast that its unknown thickness may be off by.
# Errors grow no further beyond a threefold step.
_PER_CONTRAST_SD, _PER_CONTRAST, _TALLEST_CONTRAST = 1.5, 0.1, 1.1


def confidence(solution: Solution, density_kg_m3: float) -> FloatArray:
    """From 0 to 1, and one half where the expected error in log μ₁ is `TOLERATED_ERROR`."""
    variance = (
        (_REGIONAL_SHARE * solution.regional_sd) ** 2
        + (_LOCAL_SHARE * solution.local_sd) ** 2
        + _MODEL_ERROR**2 * solution.excess
        + _unresolved(solution) ** 2
        + np.minimum(_EDGE_SHARE * _jump(solution), _MOST_EDGE_ERROR) ** 2
    )
    speed, (slowest, fastest) = (
        np.sqrt(solution.elasticity_pa / density_kg_m3),
        PLAUSIBLE_SPEEDS_M_S,
    )
    is_plausible = minimum_filter((speed >= slowest) & (speed <= fastest), 3)
    return is_plausible * precision(np.sqrt(variance), TOLERATED_ERROR)


def half_width(solution: Solution, waves: Sequence[Wave]) -> FloatArray:
    """Of the 95% interval for Young's modulus, as a share of its value."""
    squared = (
        _model_error(solution, waves) ** 2 * solution.excess
        + (_PER_LOSS_TANGENT * solution.angular_frequency * solution.tissue[1]) ** 2
        + (_PER_REGIONAL_SD * solution.regional_sd) ** 2
        + (_PER_DEPARTURE * _departure(solution)) ** 2
        + (_PER_UNRESOLVED * _unresolved(solution)) ** 2
        + (_PER_JUMP * _jump(solution)) ** 2
    )
    for lesion in solution.lesions:
        contrast = min(abs(lesion.parameters[CONTRAST]), _TALLEST_CONTRAST)
        own = np.hypot(_PER_CONTRAST_SD * lesion.contrast_sd, _PER_CONTRAST * contrast)
        squared += own**2 * lesion.extent
    return np.sqrt(squared)


def _model_error(solution: Solution, waves: Sequence[Wave]) -> float:
    shots = [wave.survey.sources for wave in waves]
    if not solution.model.is_in_plane:
        return _MODEL
    if all(source.kind == "vibrator" for sources in shots for source in sources):
        frequencies = {wave.motion.setup.vibration_frequency_hz for wave in waves}
        return _VIBRATOR_MODEL if len(frequencies) == 1 else _MODEL
    return _COMB_MODEL if all(len(sources) > 1 for sources in shots) else _MODEL


def _departure(solution: Solution) -> FloatArray:
    """How far the tissue that is no lesion differs in log μ₁ from the usual one, up to a limit."""
    rest = solution.rest[0]
    usual = np.quantile(rest, 0.5, weights=precision(solution.local_sd), method="inverted_cdf")
    return abs(rest - usual).clip(max=0.5)


def _unresolved(solution: Solution) -> FloatArray:
    """The error near structure that the data barely resolve, such as a body wall's layers."""
    reach = 2 * round(_STRUCTURE_M / solution.nodes.cell_m) + 1
    return _UNRESOLVED * solution.local_sd.clip(max=1) * maximum_filter(_departure(solution), reach)


def _jump(solution: Solution) -> FloatArray:
    """The range of log μ₁ among each node's neighbours."""
    return maximum_filter(solution.tissue[0], 3) - minimum_filter(solution.tissue[0], 3)
