"""Statistics across acquisitions, and whether they agree well enough to be relied on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from swecore.analysis.statistics import Measurement
from swecore.maps import Quantity, SpeedKind
from swecore.study.model import Entry
from swecore.study.outcomes import MIN_VALID_SHARE, Measured, Outcome

MIN_ACQUISITIONS = 3
MAX_MODULUS_SPREAD = 0.30
MAX_SPEED_SPREAD = 0.15

RELIABILITY_RULE = (
    f"Reliable: {MIN_ACQUISITIONS} or more acquisitions with IQR/median at most "
    f"{MAX_MODULUS_SPREAD:.0%} in kPa and {MAX_SPEED_SPREAD:.0%} in m/s. Quartiles are "
    "interpolated linearly between the sorted values (Hyndman and Fan's type 7)."
)
RULES = (
    f"An acquisition counts once, by its ROI's mean, if at least {MIN_VALID_SHARE:.0%} of the ROI "
    f"is valid. {RELIABILITY_RULE}"
)


class Verdict(StrEnum):
    RELIABLE = "Reliable"
    UNRELIABLE = "Unreliable"
    TOO_FEW = "No verdict"


@dataclass(frozen=True)
class Spread:
    """Of one value per acquisition, in SI. `sd` is the sample's (n − 1). NaN where undefined."""

    mean: float = np.nan
    sd: float = np.nan
    median: float = np.nan
    iqr: float = np.nan

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        if len(values) < 2:
            return cls(mean=values[0], median=values[0]) if values else cls()
        lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75], method="linear").tolist()
        return cls(float(np.mean(values)), float(np.std(values, ddof=1)), median, upper - lower)

    @property
    def iqr_over_median(self) -> float:
        return self.iqr / self.median if self.median else np.nan


@dataclass(frozen=True)
class LeftOut:
    entry: Entry
    reason: str


@dataclass(frozen=True)
class Series:
    """The ROIs of one name, measured by one method, over a study's acquisitions."""

    roi_name: str
    method: str
    speed_kind: SpeedKind
    counted: tuple[Measurement, ...]
    left_out: tuple[LeftOut, ...]

    @property
    def n(self) -> int:
        return len(self.counted)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return tuple(q for q in Quantity if any(q in each.statistics for each in self.counted))

    @property
    def valid_share(self) -> float:
        return Spread.of([each.valid_share for each in self.counted]).mean

    @property
    def verdict(self) -> Verdict:
        return verdict(self.n, self[Quantity.SPEED], self[Quantity.YOUNGS_MODULUS])

    def __getitem__(self, quantity: Quantity | str) -> Spread:
        return Spread.of([each[quantity].mean for each in self._having(quantity)])

    def sd_within(self, quantity: Quantity) -> float:
        """The SD of an ROI's pixels, averaged over acquisitions (Ingle and Varghese 2013)."""
        return Spread.of([each[quantity].sd for each in self._having(quantity)]).mean

    def _having(self, quantity: Quantity | str) -> list[Measurement]:
        return [each for each in self.counted if quantity in each.statistics]


def verdict(n: int, speed: Spread, modulus: Spread) -> Verdict:
    """Both limits must hold, so that the unit on display never decides."""
    if n < MIN_ACQUISITIONS:
        return Verdict.TOO_FEW
    limits = (speed, MAX_SPEED_SPREAD), (modulus, MAX_MODULUS_SPREAD)
    agree = all(round(spread.iqr_over_median, 12) <= limit for spread, limit in limits)
    return Verdict.RELIABLE if agree else Verdict.UNRELIABLE


def summarise(measured: Measured) -> tuple[Series, ...]:
    """One series for each ROI name and method. Different kinds of speed are never pooled."""
    by_entry: dict[str, list[Outcome]] = {}
    for outcome in measured.outcomes:
        by_entry.setdefault(outcome.entry.id, []).append(outcome)
    ran = [each for each in measured.outcomes if each.measurements]
    telling = [each for each in ran if each.counts]
    # A method that gave nothing anywhere still gets its rows, with n = 0 and the reasons.
    telling += [o for o in ran if o.method not in {each.method for each in telling}]
    kinds = dict.fromkeys((each.method, each.speed_kind) for each in telling)
    names = dict.fromkeys(m.roi.name for each in ran for m in each.measurements)
    return tuple(
        _series(name, method, kind, list(by_entry.values()))
        for name in names
        for method, kind in kinds
    )


def _series(name: str, method: str, kind: SpeedKind, entries: list[list[Outcome]]) -> Series:
    counted, left_out = [], []
    for outcomes in entries:
        outcome = next((each for each in outcomes if each.method == method), outcomes[0])
        measurement = next((m for m in outcome.measurements if m.roi.name == name), None)
        reason = outcome.exclusion(measurement)
        if reason is None and (outcome.method, outcome.speed_kind) != (method, kind):
            reason = f"Measured otherwise ({outcome.method}, {outcome.speed_kind})"
        if reason is not None:
            left_out.append(LeftOut(outcome.entry, reason))
        elif measurement is not None:
            counted.append(measurement)
    return Series(name, method, kind, tuple(counted), tuple(left_out))
