"""Draw a tumour and its margin band over the zone that was ablated."""

from collections.abc import Sequence

import numpy as np
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.path import Path

from swecore.analysis import margin
from swecore.analysis.margin import Coverage
from swecore.analysis.outlines import corners_of
from swecore.data.grid import Bounds
from swecore.data.roi import Shape
from swecore.export.labels import HALO, draw_label
from swecore.support.units import MM


def draw_coverage(axes: Axes, covered: Coverage) -> None:
    fills = (covered.short, margin.SHORT_COLOR), (covered.uncovered, margin.UNCOVERED_COLOR)
    for shapes, color in fills:
        if shapes:
            axes.add_artist(patches.PathPatch(_path(shapes), color=color, alpha=0.75, linewidth=0))
    edges = (covered.band, margin.BAND_COLOR, "--"), (covered.tumour, margin.TUMOUR_COLOR, "-")
    for shape, color, style in edges:
        edge = patches.PathPatch(_path([shape]), fill=False, edgecolor=color, linestyle=style)
        edge.set(linewidth=0.9, path_effects=HALO)
        axes.add_artist(edge)
    x, z = np.transpose([covered.least.on_tumour_m, covered.least.on_zone_m])
    axes.plot(x / MM, z / MM, "w-o", linewidth=1, markersize=2, path_effects=HALO)
    draw_label(axes, str(covered.least), Bounds(z.min(), z.max(), x.min(), x.max()))


def _path(shapes: Sequence[Shape]) -> Path:
    """A gap's outline runs the other way round than its part's, and so is left unfilled."""
    rings = (corners_of(each) / MM for each in shapes)
    return Path.make_compound_path(*(Path([*ring, ring[0]], closed=True) for ring in rings))
