"""A colour bar as a curve through RGB, on which any colour has a nearest point."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from swecore.support.arrays import FloatArray

# One fewer than a byte holds, so that 0 can mean "not looked up yet".
KNOTS = 255
# Rows within this distance in RGB are averaged, which quiets JPEG and makes one point of a band.
_SAME_COLOUR = 5.0


@dataclass(frozen=True, eq=False)
class Palette:
    """colours: (knot, RGB), evenly spaced along the curve.

    shares: where each knot lies on the bar, from 0 at its bottom or left to 1 at its other end.
    """

    colours: FloatArray
    shares: FloatArray

    @classmethod
    def of(cls, rows: FloatArray) -> "Palette":
        """From a bar's colours, (step, RGB)."""
        rows = _without_dimmed_ends(rows)
        # The median leaves a ramp as it is, and takes out ticks drawn across the bar.
        median = ndimage.median_filter(rows, (5, 1), mode="nearest")
        is_tick = np.linalg.norm(rows - median, axis=1) > 4 * _SAME_COLOUR
        points = np.column_stack([rows, np.linspace(0, 1, len(rows))])[~is_tick]
        starts = [0]
        for row, point in enumerate(points):
            if np.linalg.norm(point[:3] - points[starts[-1], :3]) > _SAME_COLOUR:
                starts.append(row)
        means = np.array([group.mean(axis=0) for group in np.split(points, starts[1:])])
        for end in (0, -1):
            if np.linalg.norm(points[end, :3] - means[end, :3]) > 0.5:
                means = np.insert(means, len(means) if end else 0, points[end], axis=0)
        steps = np.linalg.norm(np.diff(means[:, :3], axis=0), axis=1)
        length = np.concatenate([[0], np.cumsum(steps)])
        even = np.linspace(0, length[-1], KNOTS)
        knots = np.column_stack([np.interp(even, length, each) for each in means.T])
        return cls(knots[:, :3].astype(np.float32), knots[:, 3].astype(np.float32))

    def colours_at(self, shares: FloatArray) -> FloatArray:
        return np.stack([np.interp(shares, self.shares, each) for each in self.colours.T], axis=-1)


def _without_dimmed_ends(rows: FloatArray) -> FloatArray:
    """Resizing and JPEG mix a bar's last row with the background. It is extrapolated instead."""
    rows = rows.copy()
    for inward in (rows, rows[::-1]) if len(rows) > 8 else ():
        expected = inward[1] + (inward[1] - inward[5]) / 4
        if np.linalg.norm(inward[0] - expected) > 3 * _SAME_COLOUR:
            inward[0] = expected.clip(0, 255)
    return rows
