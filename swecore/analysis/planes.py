"""Where to measure a single lateral × time plane, when the user has drawn nothing."""

import numpy as np

from swecore.data.roi import Rectangle, Roi
from swecore.motion.pulse import clearance_m
from swecore.motion.wave import Wave

# A line is crossed if its pulse has this share of the strongest one's height, and peaks before
# this share of the record: later, the record's end cuts off the pulse's tail.
_LEAST_HEIGHT, _LATEST_PEAK = 0.1, 0.7


def crossed_span(wave: Wave) -> Roi:
    """An ROI over the run of lines, out from the strongest, that the pulse crosses in time."""
    motion, source_x_m = wave.motion, wave.survey.source_x_m
    x_m, bounds = motion.image_grid.x_m, motion.grid.bounds
    speed = np.abs(motion.velocity().mean(axis=0))
    height, peak = speed.max(axis=1), speed.argmax(axis=1) / speed.shape[1]
    is_near = np.abs(x_m - (np.inf if source_x_m is None else source_x_m)) < clearance_m(motion)
    strongest = int(np.where(is_near, 0, height).argmax())
    is_crossed = is_near | ((height >= _LEAST_HEIGHT * height[strongest]) & (peak <= _LATEST_PEAK))
    run = np.cumsum(~is_crossed)
    crossed = x_m[is_crossed & (run == run[strongest])]
    left, right = crossed[[0, -1]] if len(crossed) > 1 else x_m[[0, -1]]
    shape = Rectangle(
        x_m=(left + right) / 2,
        z_m=bounds.centre.z_m,
        width_m=right - left,
        height_m=bounds.z_max - bounds.z_min,
    )
    return Roi(name="Plane", shape=shape)
