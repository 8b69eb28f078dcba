"""Labels on a picture, which stay inside it and never cover each other."""

import matplotlib
import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from swecore.data.grid import Bounds
from swecore.support.arrays import FloatArray
from swecore.support.units import MM, POINTS_PER_INCH

HALO = [patheffects.withStroke(linewidth=1.8, foreground="black")]

_FROM_THE_MARK_POINTS, _BACKING_POINTS, _CLEARANCE_POINTS = 2.5, 1, 1.5
# Places tried along each side of the picture.
_PLACES = 60
# How far a label goes, in its own heights, so as not to hide a mark.
_DETOUR = 2


class MarkLabel(Annotation):
    """Text over its mark or hanging under it, framed in its colour. The mark's box is in mm."""

    def __init__(self, text: str, mark: Bbox, color: str, *, hangs: bool) -> None:
        super().__init__(
            text,
            ((mark.xmin + mark.xmax) / 2, mark.ymax if hangs else mark.ymin),
            xytext=(0, -_FROM_THE_MARK_POINTS if hangs else _FROM_THE_MARK_POINTS),
            textcoords="offset points",
            horizontalalignment="center",
            verticalalignment="top" if hangs else "bottom",
            color="white",
            fontsize=matplotlib.rcParams["legend.fontsize"],
            bbox={
                "facecolor": "#000000b0",
                "edgecolor": color,
                "linewidth": 0.5,
                "pad": _BACKING_POINTS,
            },
            annotation_clip=False,
            in_layout=False,
        )
        self.mark, self.mark_color = mark, color


def draw_label(
    axes: Axes, text: str, mark: Bounds, color: str = "white", *, hangs: bool = False
) -> None:
    """On framed axes. A mark that lies outside the picture gets none."""
    top, bottom, left, right = np.divide(mark, MM)
    if seen := Bbox.intersection(Bbox([[left, top], [right, bottom]]), axes.viewLim):
        axes.add_artist(MarkLabel(text, seen, color, hangs=hangs))


def separate_labels(figure: Figure) -> int:
    """Move each label to the nearest free place, with a line to its mark if that is far.

    Call it last. Labels for which no room is left are removed, and their number is returned.
    """
    if figure.get_layout_engine() and any(axes.texts for axes in figure.axes):
        figure.draw_without_rendering()
    return sum(map(_place_labels, figure.axes))


def _place_labels(axes: Axes) -> int:
    labels = [each for each in axes.texts if isinstance(each, MarkLabel)]
    point, taken = axes.figure.dpi / POINTS_PER_INCH, list[Bbox]()
    marks = [each.mark.transformed(axes.transData) for each in labels]
    for label, mark in zip(labels, marks, strict=True):
        wanted = label.get_window_extent().padded(_CLEARANCE_POINTS * point)
        shift = _least_shift(wanted, axes.bbox, taken, marks)
        if shift is None:
            label.remove()
            continue
        x, y = np.add(label.get_position(), shift / point)
        label.set_position((x, y))
        taken.append(wanted.translated(*shift))
        if not taken[-1].padded(wanted.height / 4).overlaps(mark):
            _draw_leader(axes, taken[-1], mark, label.mark_color)
    return len(labels) - len(taken)


def _least_shift(box: Bbox, room: Bbox, taken: list[Bbox], marks: list[Bbox]) -> FloatArray | None:
    """In pixels, to where the box is inside the room and clear of those taken."""
    least, most = np.subtract(room.min, box.min), np.subtract(room.max, box.max)
    if (least > most).any():
        return None
    tried = np.vstack([np.linspace(least, most, _PLACES), np.clip(0, least, most)])
    shifts = np.stack(np.meshgrid(*tried.T), axis=-1).reshape(-1, 2)

    def covers(others: list[Bbox]) -> FloatArray:
        low, high = (
            np.reshape([getattr(b, e) for b in others], (-1, 1, 2)) for e in ("min", "max")
        )
        return np.asarray(((box.min + shifts < high) & (box.max + shifts > low)).all(-1).any(0))

    cost = np.hypot(*shifts.T) + _DETOUR * box.height * covers(marks)
    cost[covers(taken)] = np.inf
    return shifts[cost.argmin()] if np.isfinite(cost.min()) else None


def _draw_leader(axes: Axes, label: Bbox, mark: Bbox, color: str) -> None:
    start = np.clip(mark.get_points().mean(axis=0), label.min, label.max)
    end = np.clip(start, mark.min, mark.max)
    x, z = axes.transData.inverted().transform([start, end]).T
    axes.add_artist(Line2D(x, z, color=color, linewidth=0.6, path_effects=HALO))
