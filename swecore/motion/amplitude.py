"""A picture of the wave's strength, to stand in for the B-mode of a file with no echoes."""

import numpy as np

from swecore.data.acquisition import Frames
from swecore.data.grid import Image

# Amplitude is drawn in decibels, as it falls steeply away from the source.
AMPLITUDE_RANGE_DB = 40


def amplitude_image(frames: Frames) -> Image:
    """Each cell's peak-to-peak motion, as a brightness from 0 to 1."""
    highest, lowest = np.fmax.reduce(frames.values, -1), np.fmin.reduce(frames.values, -1)
    peak_to_peak = np.nan_to_num(highest.astype(np.float32) - lowest, posinf=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        decibels = 20 * np.log10(peak_to_peak / np.percentile(peak_to_peak, 99.5))
    return Image(frames.grid, np.nan_to_num(1 + decibels / AMPLITUDE_RANGE_DB).clip(0, 1))
