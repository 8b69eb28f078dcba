"""How far each node of a solution can be believed."""

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from swecore.methods.confidence import precision
from swecore.methods.wave_inversion.solver import Solution
from swecore.motion.survey import PLAUSIBLE_SPEEDS_M_S
from swecore.support.arrays import FloatArray

# The error in log μ₁ at which confidence is one half.
TOLERATED_ERROR = 0.22
# The error that goes with residuals of the expected size. It grows with their SD.
_MODEL_ERROR = 0.03
# An edge may be misplaced by this share of a node, but that alone never makes a hole.
_EDGE_SHARE, _MOST_EDGE_ERROR = 0.15, 0.14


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
    return is_plausible * precision(np.sqrt(variance), TOLERATED_ERROR)
