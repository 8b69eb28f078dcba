"""An ROI's values along a series: through time, temperature or probe angle."""

from dataclasses import dataclass

import numpy as np

from swecore.analysis.anisotropy import Anisotropy, fit_ellipse
from swecore.maps import Quantity, SpeedKind
from swecore.study.groups import PositionAxis
from swecore.study.outcomes import Measured
from swecore.study.summary import Series, summarise
from swecore.support.arrays import FloatArray

_RADIANS_PER = {**dict.fromkeys(("°", "deg", "degree", "degrees"), np.pi / 180), "rad": 1.0}


@dataclass(frozen=True)
class Trend:
    """One ROI by one method in one group. `steps` are its repeats at each position, rising."""

    roi_name: str
    method: str
    speed_kind: SpeedKind
    group: str | None
    steps: tuple[Series, ...]

    def by_angle(self, axis: PositionAxis) -> tuple[FloatArray, FloatArray]:
        """Each acquisition's probe angle (rad) and mean speed (m/s)."""
        points = [
            (step.condition.position * _RADIANS_PER[axis.unit.lower()], each[Quantity.SPEED].mean)
            for step in self.steps
            if isinstance(step.condition.position, float)
            for each in step.counted
        ]
        angle_rad, speed_m_s = np.reshape(points, (-1, 2)).T
        return angle_rad, speed_m_s

    def anisotropy(self, axis: PositionAxis) -> Anisotropy:
        return fit_ellipse(*self.by_angle(axis))


def is_angle(axis: PositionAxis) -> bool:
    return axis.unit.lower() in _RADIANS_PER


def trends_of(measured: Measured) -> list[Trend]:
    """Acquisitions with no position are left out; but where none has one, groups are the steps."""
    summary = summarise(measured)
    placed = [each for each in summary if each.condition.position is not None]
    steps: dict[tuple[str, str, SpeedKind, str | None], list[Series]] = {}
    for each in placed or [each for each in summary if each.condition.group]:
        group = each.condition.group if placed else None
        steps.setdefault((each.roi_name, each.method, each.speed_kind, group), []).append(each)
    return [Trend(*key, tuple(own)) for key, own in steps.items() if any(s.n for s in own)]
