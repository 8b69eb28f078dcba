"""The liver's "rule of four" (Barr et al. 2020, doi:10.1148/radiol.2020192437).

It is applied only to an exam's median of 3ρc², with c the Radon-sum group speed of a push's wave
in the ROI: never to a map's pixels, to 3μ₁ or to needle data. The limits were confirmed in
secondary sources only.
"""

from dataclasses import dataclass, field

from swecore.study.groups import Condition
from swecore.study.model import Entry
from swecore.study.outcomes import Measured, PushSpeed, copy_note, rejection_note
from swecore.study.summary import MIN_ACQUISITIONS, LeftOut, Spread, Verdict, verdict
from swecore.support.units import KPA

SOURCE = "Rule of four, Society of Radiologists in Ultrasound 2020"
NOT_FOR_MAPS = (
    "The rule of four is not for these values from maps, which in viscous tissue differ from "
    "those of the ROI's group speed."
)

_DISEASE = "compensated advanced chronic liver disease"


@dataclass(frozen=True)
class LiverReading:
    """The ROIs of one name over an exam's acquisitions."""

    roi_name: str
    counted: tuple[PushSpeed, ...]
    left_out: tuple[LeftOut, ...]
    condition: Condition = field(default_factory=Condition)

    @property
    def n(self) -> int:
        return len(self.counted)

    @property
    def speed(self) -> Spread:
        return Spread.of([each.speed_m_s for each in self.counted])

    @property
    def modulus(self) -> Spread:
        return Spread.of([each.youngs_modulus_pa for each in self.counted])

    @property
    def verdict(self) -> Verdict:
        return verdict(self.n, self.speed, self.modulus)

    @property
    def category(self) -> str | None:
        """None unless the exam is reliable."""
        return rule_of_four(self.modulus.median) if self.verdict is Verdict.RELIABLE else None

    @property
    def median(self) -> str:
        if not self.counted:
            return "none"
        return f"{self.modulus.median / KPA:.1f} kPa ({self.speed.median:.2f} m/s)"

    @property
    def reliability(self) -> str:
        if self.verdict is Verdict.TOO_FEW:
            return (
                f"{self.verdict}: that takes {MIN_ACQUISITIONS} usable acquisitions, not {self.n}."
            )
        return (
            f"{self.verdict}: n = {self.n}, IQR/median {self.modulus.iqr_over_median:.1%} in kPa "
            f"and {self.speed.iqr_over_median:.1%} in m/s."
        )

    @property
    def conclusion(self) -> str:
        return f"{self.category or 'No category is given'}."

    @property
    def method(self) -> str:
        signals = " and ".join(sorted({each.signal for each in self.counted}))
        basis = f" from {signals}" if signals else ""
        return f"E = 3ρc², with c the Radon-sum group speed{basis}. {SOURCE}."

    def __str__(self) -> str:
        reading = f"{self.roi_name}: median {self.median}."
        return f"{reading} {self.reliability} {self.conclusion} {self.method}"


def rule_of_four(median_pa: float) -> str:
    """The category of a median, rounded to 0.1 kPa as it is printed so that the two agree."""
    kpa = round(median_pa / KPA, 1)
    if kpa <= 5:
        return "Up to 5 kPa: very probably normal"
    if kpa < 9:
        return f"Under 9 kPa: rules out {_DISEASE}, absent other signs"
    if kpa <= 13:
        return f"9 to 13 kPa: suggestive of {_DISEASE}"
    if kpa <= 17:
        return f"Over 13 kPa: highly suggestive of {_DISEASE}"
    return f"Over 17 kPa: highly suggestive of {_DISEASE}; suggests significant portal hypertension"


def read_liver(measured: Measured) -> tuple[LiverReading, ...]:
    """One reading for each ROI name, the best founded first; none unless it is a liver exam."""
    names = dict.fromkeys(each.roi_name for each in measured.push_speeds)
    return tuple(sorted((_reading(name, measured) for name in names), key=lambda each: -each.n))


def _reading(name: str, measured: Measured) -> LiverReading:
    speeds = {each.entry.id: each for each in measured.push_speeds if each.roi_name == name}
    counted, left_out = [], []
    seen: dict[str, Entry] = {}
    for entry in measured.study.entries:
        speed = speeds.get(entry.id)
        if entry.rejection is not None:
            left_out.append(LeftOut(entry, rejection_note(entry)))
        elif speed is None:
            left_out.append(LeftOut(entry, "No ROI"))
        elif speed.failure is not None:
            left_out.append(LeftOut(entry, speed.failure))
        elif (first := seen.setdefault(measured.originals[entry.id], entry)) is not entry:
            left_out.append(LeftOut(entry, copy_note(first)))
        else:
            counted.append(speed)
    return LiverReading(name, tuple(counted), tuple(left_out))
