"""The pieces from which methods build a confidence between 0 and 1."""

from swecore.data.motion import POOR_QUALITY, Motion
from swecore.support.arrays import FloatArray

# The echo correlations at which trust starts to rise from 0, and at which it reaches 1.
_TRACKING_QUALITY = (POOR_QUALITY, 0.9)
_TOLERATED_ERROR = 0.2


def ramp(values: FloatArray, low: float, high: float) -> FloatArray:
    """0 up to `low`, rising in a straight line to 1 at `high`."""
    return ((values - low) / (high - low)).clip(0, 1)


def tracking_trust(motion: Motion) -> FloatArray:
    return ramp(motion.quality, *_TRACKING_QUALITY)


def precision(relative_error: FloatArray, tolerated: float = _TOLERATED_ERROR) -> FloatArray:
    """One half where the standard error is the tolerated share of the value."""
    return 1 / (1 + (relative_error / tolerated) ** 2)
