"""What every reading of a pulse that travels along the rows of an image needs to know."""

import numpy as np

from swecore.data.motion import Motion
from swecore.motion.survey import Survey
from swecore.support.arrays import FloatArray
from swecore.support.units import MM

# Arrival times closer than this share speckle, and so share their errors.
SPECKLE_WIDTH_M = 0.8 * MM
# Nearer than this, the push itself moves the tissue.
_CLEARANCE_M = 2 * MM


def pulse_objection(motion: Motion) -> str | None:
    """Why this is not a pulse that travels sideways through an image, or None when it is."""
    if motion.setup.vibration_frequency_hz:
        return "This needs a single pulse, not a continuous vibration. Choose auto or ekf."
    if motion.setup.source == "needle-across":
        return "This needs a source in the image plane, not one through it. Choose auto."
    return None


def comb_objection(survey: Survey) -> str | None:
    """Why no one pulse can be followed, or None when there is only one."""
    if len(survey.sources) < 2:
        return None
    return (
        f"The waves of {len(survey.sources)} pushes cross each other, so no single pulse can be "
        "followed. Choose auto or cross-correlation."
    )


def clearance_m(motion: Motion) -> float:
    """The distance from the source's axis beyond which the wave travels freely."""
    return max(_CLEARANCE_M, 2 * (motion.setup.source_radius_m or 0))


def polarity(velocity: FloatArray) -> int:
    """The sign of the pulse in traces of (column, time): the way that tissue goes and returns."""
    displacement = velocity.cumsum(axis=1)
    return 1 if _prominence(displacement) >= _prominence(-displacement) else -1


def _prominence(displacement: FloatArray) -> float:
    before = np.minimum.accumulate(displacement, axis=1)
    after = np.minimum.accumulate(displacement[:, ::-1], axis=1)[:, ::-1]
    return float((displacement - np.maximum(before, after)).max(axis=1).sum())
