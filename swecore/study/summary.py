"""Statistics across acquisitions, and how well repeats agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from swecore.analysis.statistics import Measurement
from swecore.maps import Quantity, SpeedKind
from swecore.study.groups import Condition, conditions_of
from swecore.study.model import Entry
from swecore.study.outcomes import MIN_VALID_SHARE, Measured, Outcome
from swecore.support.robust import MAD_TO_SD

MIN_ACQUISITIONS = 3
MAX_MODULUS_SPREAD = 0.30
MAX_SPEED_SPREAD = 0.15

# Iglewicz and Hoaglin's (1993) limit for the modified z-score.
_OUTLIER_SCORE = 3.5

SPREAD_RULE = (
    f"IQR/median at most {MAX_MODULUS_SPREAD:.0%} in kPa and {MAX_SPEED_SPREAD:.0%} in m/s"
)
QUARTILE_RULE = (
    "Quartiles are interpolated linearly between the sorted values (Hyndman and Fan's type 7)."
)
RULES = (
    f"An acquisition counts once, by its ROI's mean, if at least {MIN_VALID_SHARE:.0%} of the ROI "
    f"is valid. Consistent: {MIN_ACQUISITIONS} or more repeats with {SPREAD_RULE}; "
    f"that says nothing of bias. {QUARTILE_RULE}"
)

AGREE, DISAGREE, TOO_FEW_REPEATS = "Consistent", "Inconsistent", "Too few"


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
    """The ROIs of one name, measured by one method, over the repeats of one condition.

    entries: those whose measurements are `counted`, in the same order.
    """

    roi_name: str
    method: str
    speed_kind: SpeedKind
    counted: tuple[Measurement, ...]
    left_out: tuple[LeftOut, ...]
    entries: tuple[Entry, ...]
    condition: Condition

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

    @property
    def outliers(self) -> tuple[Entry, ...]:
        """They still count: only the user can tell a fault from a finding."""
        flags = are_outliers([each[Quantity.YOUNGS_MODULUS].mean for each in self.counted])
        return tuple(entry for entry, flag in zip(self.entries, flags, strict=True) if flag)

    @property
    def agreement(self) -> str:
        """The verdict as tables put it. Quartiles are blind to an outlier, but a mean is not."""
        if self.verdict is not Verdict.RELIABLE:
            return TOO_FEW_REPEATS if self.verdict is Verdict.TOO_FEW else DISAGREE
        count = len(self.outliers)
        return f"{count} outlier{'s' * (count > 1)}" if count else AGREE

    def __getitem__(self, quantity: Quantity | str) -> Spread:
        return Spread.of([each[quantity].mean for each in self._having(quantity)])

    def sd_within(self, quantity: Quantity) -> float:
        """The SD of an ROI's pixels, averaged over acquisitions (Ingle and Varghese 2013)."""
        return Spread.of([each[quantity].sd for each in self._having(quantity)]).mean

    def margin(self, quantity: Quantity) -> float:
        """Half the width of the mean's 95% interval. Repeats share a bias, and do not narrow it."""
        return Spread.of([each[quantity].margin for each in self._having(quantity)]).mean

    def _having(self, quantity: Quantity | str) -> list[Measurement]:
        return [each for each in self.counted if quantity in each.statistics]


def are_outliers(moduli_pa: Sequence[float]) -> list[bool]:
    """Those far from the median both by the others' scatter and by more than repeats may differ."""
    if len(moduli_pa) < MIN_ACQUISITIONS:
        return [False] * len(moduli_pa)
    distance = np.abs(np.log(moduli_pa) - np.median(np.log(moduli_pa)))
    limit = max(_OUTLIER_SCORE * MAD_TO_SD * np.median(distance), np.log1p(MAX_MODULUS_SPREAD))
    return [bool(each > limit) for each in distance]


def verdict(n: int, speed: Spread, modulus: Spread, needed: int = MIN_ACQUISITIONS) -> Verdict:
    """Both limits must hold, so that the unit on display never decides."""
    if n < needed:
        return Verdict.TOO_FEW
    limits = (speed, MAX_SPEED_SPREAD), (modulus, MAX_MODULUS_SPREAD)
    agree = all(round(spread.iqr_over_median, 12) <= limit for spread, limit in limits)
    return Verdict.RELIABLE if agree else Verdict.UNRELIABLE


def summarise(measured: Measured) -> tuple[Series, ...]:
    """One series for each ROI name, method and condition. Kinds of speed are never pooled."""
    conditions = conditions_of(each.entry for each in measured.outcomes)
    repeats: dict[Condition, list[Outcome]] = {each: [] for each in conditions}
    for outcome in measured.outcomes:
        repeats[outcome.entry.condition].append(outcome)
    return tuple(series for each in repeats.values() for series in _of_repeats(measured, each))


def _of_repeats(measured: Measured, outcomes: list[Outcome]) -> Iterator[Series]:
    by_entry: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        by_entry.setdefault(outcome.entry.id, []).append(outcome)
    ran = [each for each in outcomes if each.measurements]
    telling = [each for each in ran if each.counts]
    # A method that gave nothing anywhere still gets its rows, with n = 0 and the reasons.
    telling += [o for o in ran if o.method not in {each.method for each in telling}]
    kinds = dict.fromkeys((each.method, each.speed_kind) for each in telling)
    for name in dict.fromkeys(m.roi.name for each in ran for m in each.measurements):
        for method, kind in kinds:
            yield _series(measured, name, method, kind, list(by_entry.values()))


def _series(
    measured: Measured, name: str, method: str, kind: SpeedKind, repeats: list[list[Outcome]]
) -> Series:
    counted, entries, left_out = [], [], []
    for outcomes in repeats:
        outcome = next((each for each in outcomes if each.method == method), outcomes[0])
        measurement = outcome.by_roi_name.get(name)
        reason = measured.exclusion(outcome, measurement)
        if reason is None and (outcome.method, outcome.speed_kind) != (method, kind):
            reason = f"Measured otherwise ({outcome.method}, {outcome.speed_kind})"
        if reason is not None:
            left_out.append(LeftOut(outcome.entry, reason))
        elif measurement is not None:
            counted.append(measurement)
            entries.append(outcome.entry)
    condition = repeats[0][0].entry.condition
    return Series(name, method, kind, tuple(counted), tuple(left_out), tuple(entries), condition)
