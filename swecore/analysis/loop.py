"""An ROI's value through a scanner's loop, counting each distinct map once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swecore.data.picture import LoopMap
from swecore.data.roi import Roi
from swecore.maps import Maps, Quantity, youngs_modulus
from swecore.support.arrays import FloatArray

# Of the ROI's cells. A map that is still filling in says little of the whole ROI.
LEAST_VALID_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class TimeCourse:
    """frames: for each map, the frames that show it, counting from 0.

    means: of speed and of Young's modulus in each map, in SI; NaN if it leaves the ROI too empty.
    """

    roi: Roi
    frames: tuple[range, ...]
    means: dict[Quantity, FloatArray]
    valid_shares: FloatArray

    def counted(self, quantity: Quantity, within: range | None = None) -> FloatArray:
        """The means of the maps that have one, and that show in any of these frames."""
        shown = [
            within is None or (each.start < within.stop and within.start < each.stop)
            for each in self.frames
        ]
        values = self.means[quantity][np.array(shown, bool)]
        return values[np.isfinite(values)]

    def median(self, quantity: Quantity, within: range | None = None) -> float:
        values = self.counted(quantity, within)
        return float(np.median(values)) if values.size else np.nan


def time_course(
    loop_maps: Sequence[LoopMap], measured: Maps, roi: Roi, min_confidence: float
) -> TimeCourse:
    """`measured` is the acquisition's own map, which gives the grid and the density."""
    inside = roi.mask(measured.grid)
    cells = max(int(inside.sum()), 1)
    speed, modulus, shares = np.full((3, len(loop_maps)), np.nan)
    for index, each in enumerate(loop_maps):
        own = inside[each.cells]
        values = each.speed_m_s[own].astype(float)
        values = values[np.isfinite(values) & (each.confidence[own] >= min_confidence)]
        shares[index] = values.size / cells
        if shares[index] >= LEAST_VALID_SHARE:
            speed[index] = values.mean()
            modulus[index] = youngs_modulus(values, measured.density_kg_m3).mean()
    means = {Quantity.YOUNGS_MODULUS: modulus, Quantity.SPEED: speed}
    return TimeCourse(roi, tuple(each.frames for each in loop_maps), means, shares)
