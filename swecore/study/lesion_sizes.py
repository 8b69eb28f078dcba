"""The size of each lesion that is outlined on an acquisition, with its range."""

from collections.abc import Sequence
from dataclasses import dataclass

from swecore.analysis.size import Leeway, Size, leeway_of, seen_share, size_of
from swecore.data.result import Result
from swecore.data.roi import Polygon, Roi
from swecore.data.source import Source
from swecore.study.model import Study

# With less of its edge seen, a lesion's figures are said to be lower bounds.
WHOLLY_SEEN = 0.9

_NOTHING = Size(0, 0, 0, 0, 0, 0, is_about_needle=False)


@dataclass(frozen=True)
class LesionSize:
    """least, greatest: the sizes at the ends of `leeway`, which a map may not give.

    seen_share: as in `size.seen_share`; NaN on a picture with no map.
    """

    roi: Roi
    size: Size
    seen_share: float = float("nan")
    leeway: Leeway | None = None
    least: Size | None = None
    greatest: Size | None = None

    def range_of(self, figure: str) -> tuple[float, float] | None:
        """Of one field of `Size`, in SI."""
        if self.least is None or self.greatest is None:
            return None
        values = [getattr(each, figure) for each in (self.least, self.size, self.greatest)]
        return min(values), max(values)


def lesion_sizes(
    study: Study, rois: Sequence[Roi], result: Result | None
) -> tuple[LesionSize, ...]:
    """Of every outline, and of the tumour and the zone whatever their shape."""
    named = study.ablation.tumour, study.ablation.zone
    lesions = (roi for roi in rois if isinstance(roi.shape, Polygon) or roi.name in named)
    return tuple(_sized(roi, result) for roi in lesions)


def needle_of(result: Result) -> Source | None:
    """The needle in the image plane, if the wave is stated to come from one."""
    needles = (each for shot in result.sources for each in shot if each.kind == "needle")
    return next(needles, None) if result.source_kind == "needle" else None


def _sized(roi: Roi, result: Result | None) -> LesionSize:
    if result is None:
        return LesionSize(roi, size_of(roi.shape))
    needle, seen = needle_of(result), seen_share(result.maps, roi.shape)
    size = size_of(roi.shape, needle)
    if (leeway := leeway_of(result.maps, roi.shape)) is None:
        return LesionSize(roi, size, seen)
    least = size_of(leeway.least, needle) if leeway.least else _NOTHING
    return LesionSize(roi, size, seen, leeway, least, size_of(leeway.greatest, needle))
