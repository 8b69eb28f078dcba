"""A liver exam: each visit's median, what it still needs, and the change between visits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swecore.study.exam import Exam, TypedValue
from swecore.study.groups import Condition
from swecore.study.guideline import (
    ACQUISITIONS_NEEDED,
    CHANGE_RULE,
    MIN_BELOW_CAPSULE_M,
    REAL_CHANGE,
    SOURCE,
    caveats_of,
    rule_of_four,
)
from swecore.study.model import Entry, Study
from swecore.study.outcomes import Basis, LiverValue, Measured, copy_note, rejection_note
from swecore.study.summary import (
    MAX_MODULUS_SPREAD,
    MAX_SPEED_SPREAD,
    LeftOut,
    Spread,
    Verdict,
    are_outliers,
    verdict,
)
from swecore.study.visits import visits_in_order
from swecore.support.units import KPA, MM, with_minus_signs

# For an exam that has only typed values, and so no ROI.
_DEFAULT_NAME = "Liver"
_NAMED_AT_MOST = 3
# Of an ROI. Our own limit: a few noisy pixels at a bar's end barely move a mean.
_MOST_CLIPPED = 0.1

CONFIRM_SOURCE = "Confirm that the waves come from a push: the files do not say."


@dataclass(frozen=True)
class LiverReading:
    """The ROIs of one name over one visit's acquisitions, with any values typed in.

    visit: its group and date in words; empty in a study of one exam with neither.
    """

    roi_name: str
    counted: tuple[LiverValue, ...]
    left_out: tuple[LeftOut, ...]
    condition: Condition
    visit: str
    exam: Exam

    @property
    def n(self) -> int:
        return len(self.counted)

    @property
    def speed(self) -> Spread:
        return self._spread("speed_m_s")

    @property
    def modulus(self) -> Spread:
        """Of the stiffness, 3ρc²."""
        return self._spread("youngs_modulus_pa")

    @property
    def elasticity(self) -> Spread:
        """Of the shear modulus μ₁, over the acquisitions that have one."""
        return self._spread("elasticity_pa")

    @property
    def viscosity(self) -> Spread:
        return self._spread("viscosity_pa_s")

    @property
    def verdict(self) -> Verdict:
        """None is given until there are enough acquisitions, all of a push and deep enough."""
        agreement = verdict(self.n, self.speed, self.modulus, self._needed)
        return Verdict.TOO_FEW if agreement is Verdict.RELIABLE and self.needs else agreement

    @property
    def needs(self) -> tuple[str, ...]:
        """What to do before the exam gets its category; empty once it has one."""
        is_push = all(each.is_source_known for each in self.counted)
        wants = (
            self._count_wanted(),
            self._depth_wanted(),
            self._scale_wanted(),
            self._agreement_wanted(),
        )
        return tuple(filter(None, (*wants, "" if is_push else CONFIRM_SOURCE)))

    @property
    def category(self) -> str | None:
        """None unless the exam is reliable."""
        return None if self.needs else rule_of_four(self.modulus.median)

    @property
    def caveats(self) -> tuple[str, ...]:
        """What may have raised the stiffness, and what could not be checked."""
        found = list(caveats_of(self.exam))
        unplaced = [each for each in self.counted if np.isnan(each.depth_m)]
        if unplaced:
            which = "" if len(unplaced) == self.n else f" of {_names(unplaced)}"
            found.append(f"The depth{which} is not known, and was not checked.")
        if len(unplaced) < self.n and self.exam.capsule_depth_m is None:
            found.append("The capsule's depth was not given, so depth is checked from the probe.")
        if timed := [each for each in self.counted if each.basis is Basis.TIMED]:
            found.append(
                f"The map gives no stiffness in the ROI of {_names(timed)}, so the wave itself "
                "was timed there."
            )
        return tuple(found)

    @property
    def median(self) -> str:
        if not self.counted:
            return "none"
        return f"{self.modulus.median / KPA:.1f} kPa ({self.speed.median:.2f} m/s)"

    @property
    def moduli(self) -> str:
        """Elasticity and viscosity in words; empty if no acquisition gave them."""
        if np.isnan(self.elasticity.median):
            return ""
        return (
            f"Shear elasticity {self.elasticity.median / KPA:.1f} kPa, "
            f"viscosity {self.viscosity.median:.1f} Pa·s."
        )

    @property
    def reliability(self) -> str:
        if self.n < 2:
            return f"{self.verdict}: n = {self.n}."
        return (
            f"{self.verdict}: n = {self.n}, IQR/median {self.modulus.iqr_over_median:.1%} in kPa "
            f"and {self.speed.iqr_over_median:.1%} in m/s."
        )

    @property
    def conclusion(self) -> str:
        return f"{self.category}." if self.category else f"No category yet. {' '.join(self.needs)}"

    @property
    def method(self) -> str:
        bases = dict.fromkeys(each.basis.in_full for each in self.counted if each.basis)
        return f"Stiffness is 3ρc², with c {', or '.join(bases) or 'a group speed'}. {SOURCE}."

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.visit, self.roi_name)))

    def __str__(self) -> str:
        parts = self.reliability, self.conclusion, self.moduli, self.method
        return " ".join(filter(None, (f"{self.title}: median {self.median}.", *parts)))

    @property
    def _needed(self) -> int:
        return ACQUISITIONS_NEEDED[self.exam.technique]

    def _spread(self, field: str) -> Spread:
        values = (getattr(each, field) for each in self.counted)
        return Spread.of([each for each in values if np.isfinite(each)])

    def _count_wanted(self) -> str:
        if (missing := self._needed - self.n) <= 0:
            return ""
        return f"Add {missing} more measurement{'s' * (missing > 1)}, to make {self._needed}."

    def _depth_wanted(self) -> str:
        least_m = (self.exam.capsule_depth_m or 0) + MIN_BELOW_CAPSULE_M
        # To the 0.1 mm that tables show.
        shallow = [v for v in self.counted if round((v.depth_m - least_m) / MM, 1) < 0]
        if not shallow:
            return ""
        return (
            f"Measure at least {MIN_BELOW_CAPSULE_M / MM:g} mm below the capsule (a depth of "
            f"{least_m / MM:g} mm) in {_names(shallow)}."
        )

    def _scale_wanted(self) -> str:
        """Leaving them out would bias the median as much as counting them does."""
        if not (clipped := [v for v in self.counted if v.clipped_share > _MOST_CLIPPED]):
            return ""
        return f"Widen the scanner's colour scale: the ROI reaches its end in {_names(clipped)}."

    def _agreement_wanted(self) -> str:
        if verdict(self.n, self.speed, self.modulus) is not Verdict.UNRELIABLE:
            return ""
        flags = are_outliers([each.youngs_modulus_pa for each in self.counted])
        strays = [each for each, flag in zip(self.counted, flags, strict=True) if flag]
        remedy = f"Check {_names(strays)}." if strays else "Reject poor acquisitions, or add more."
        return (
            f"The measurements disagree: IQR/median must be at most {MAX_MODULUS_SPREAD:.0%} in "
            f"kPa and {MAX_SPEED_SPREAD:.0%} in m/s. {remedy}"
        )


@dataclass(frozen=True)
class Visit:
    """One visit's best founded reading. Changes are shares of the earlier median, in kPa."""

    reading: LiverReading
    previous: LiverReading | None
    first: LiverReading | None

    @property
    def change(self) -> float:
        return self._change_since(self.previous)

    @property
    def change_from_first(self) -> float:
        return self._change_since(self.first)

    @property
    def trend(self) -> str:
        """Since the previous visit. It is judged only between reliable exams."""
        if self.previous is None or np.isnan(self.change):
            return ""
        if self.previous.needs or self.reading.needs:
            return "Not judged"
        if abs(round(self.change, 3)) <= REAL_CHANGE:
            return "Stable"
        return "Stiffer" if self.change > 0 else "Softer"

    @property
    def change_in_words(self) -> str:
        """Empty for the first visit."""
        if not (self.trend and self.previous):
            return ""
        change = with_minus_signs(f"{self.change:+.1%}")
        since, then_kpa = (
            self.previous.visit or "the visit before",
            self.previous.modulus.median / KPA,
        )
        return f"{self.trend}: {change} since {since} ({then_kpa:.1f} kPa)."

    @property
    def caveats(self) -> tuple[str, ...]:
        return (*self.reading.caveats, *[CHANGE_RULE] * bool(self.trend))

    def _change_since(self, earlier: LiverReading | None) -> float:
        return self.reading.modulus.median / earlier.modulus.median - 1 if earlier else np.nan


def read_liver(measured: Measured) -> tuple[LiverReading, ...]:
    """For each visit in turn, a reading for each ROI name, the best founded first.

    There are none unless the study is a liver exam.
    """
    study = measured.study
    if not study.liver_exam:
        return ()
    return tuple(each for visit in visits_in_order(study) for each in _of_visit(measured, visit))


def visits_of(readings: Sequence[LiverReading]) -> tuple[Visit, ...]:
    """A visit at which nothing counted is passed over in reckoning the next one's change."""
    best: dict[Condition, LiverReading] = {}
    for reading in readings:
        best.setdefault(reading.condition, reading)
    visits, earlier = [], list[LiverReading]()
    for reading in best.values():
        visits.append(Visit(reading, earlier[-1] if earlier else None, next(iter(earlier), None)))
        earlier += [reading] if reading.n else []
    return tuple(visits)


def typed_liver_values(study: Study) -> list[LiverValue]:
    """Each under the ROI name "", until it joins its visit's best founded reading."""
    return [_as_value(each, number) for number, each in enumerate(study.typed_values, start=1)]


def _as_value(typed: TypedValue, number: int) -> LiverValue:
    fields = typed.model_dump(include={"group", "position", "rejection", "id"})
    entry = Entry.standing_for(f"Typed {number}").replace(**fields)
    depth_m = np.nan if typed.depth_m is None else typed.depth_m
    return LiverValue(entry, "", typed.speed_m_s, typed.youngs_modulus_pa, Basis.TYPED, depth_m)


def _of_visit(measured: Measured, condition: Condition) -> list[LiverReading]:
    study = measured.study
    entries = [each for each in study.entries if each.condition == condition]
    values = [each for each in measured.liver_values if each.entry.condition == condition]
    typed = [each for each in typed_liver_values(study) if each.entry.condition == condition]

    def reading(name: str, extra: Sequence[LiverValue] = ()) -> LiverReading:
        own = {each.entry.id: each for each in (*values, *extra) if each.roi_name in (name, "")}
        counted, left_out = _sifted([*entries, *(each.entry for each in extra)], own, measured)
        visit = condition.in_words(study.position_axis)
        return LiverReading(name, counted, left_out, condition, visit, study.exam)

    names = dict.fromkeys(each.roi_name for each in values)
    readings = sorted(map(reading, names), key=lambda each: -each.n)
    if typed:
        readings[:1] = [reading(readings[0].roi_name if readings else _DEFAULT_NAME, typed)]
    return readings


def _sifted(
    entries: Sequence[Entry], values: dict[str, LiverValue], measured: Measured
) -> tuple[tuple[LiverValue, ...], tuple[LeftOut, ...]]:
    counted, left_out = [], []
    seen: dict[str, Entry] = {}
    for entry in entries:
        value, original = values.get(entry.id), measured.originals.get(entry.id, entry.id)
        if entry.rejection is not None:
            left_out.append(LeftOut(entry, rejection_note(entry)))
        elif value is None:
            left_out.append(LeftOut(entry, "No ROI"))
        elif value.failure is not None:
            left_out.append(LeftOut(entry, value.failure))
        elif (first := seen.setdefault(original, entry)) is not entry:
            left_out.append(LeftOut(entry, copy_note(first)))
        else:
            counted.append(value)
    return tuple(counted), tuple(left_out)


def _names(values: Sequence[LiverValue]) -> str:
    rest = len(values) - _NAMED_AT_MOST
    names = ", ".join(each.entry.name for each in values[:_NAMED_AT_MOST])
    return f"{names} and {rest} more" if rest > 0 else names
