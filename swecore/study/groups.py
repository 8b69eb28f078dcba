"""Which acquisitions are repeats of one measurement, and which stand apart in a series."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from pydantic import field_validator

from swecore.support.parameters import Model

SeriesPosition = float | datetime.date


class PositionAxis(Model):
    """What a study's numeric positions are, such as "Temperature" in "°C". Kept as typed."""

    label: str = ""
    unit: str = ""

    def in_words(self, position: SeriesPosition) -> str:
        if isinstance(position, datetime.date):
            return position.isoformat()
        return f"{position:.10g} {self.unit}".strip()


class Condition(NamedTuple):
    """What repeats have in common. Statistics never pool two conditions."""

    group: str | None = None
    position: SeriesPosition | None = None

    def in_words(self, axis: PositionAxis) -> str:
        """Empty for acquisitions with neither group nor position."""
        place = None if self.position is None else axis.in_words(self.position)
        return ", ".join(filter(None, (self.group, place)))


class Grouped(Model):
    """group: a visit, before or after, or any other name. position: a date or a number."""

    group: str | None = None
    position: SeriesPosition | None = None

    @property
    def condition(self) -> Condition:
        return Condition(self.group, self.position)

    @field_validator("group")
    @classmethod
    def _without_stray_spaces(cls, group: str | None) -> str | None:
        return " ".join((group or "").split()) or None


def conditions_of(members: Iterable[Grouped]) -> list[Condition]:
    """Each once: groups as they first appear, and within a group by rising position."""
    found = list(dict.fromkeys(each.condition for each in members))
    groups = list(dict.fromkeys(each.group for each in found))
    return sorted(found, key=lambda each: (groups.index(each.group), position_order(each.position)))


def position_order(position: SeriesPosition | None) -> tuple[int, float]:
    """A key that sorts no position first, then numbers, then dates."""
    if isinstance(position, datetime.date):
        return 2, position.toordinal()
    return (0, 0) if position is None else (1, position)
