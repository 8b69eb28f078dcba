"""The Society of Radiologists in Ultrasound's 2020 statement on liver elastography.

Barr et al. (2020), doi:10.1148/radiol.2020192437, as secondary sources give it. Its "rule of four"
is for an exam's median of 3ρc², with c a push's group speed: never for a map's pixels, for 3μ₁ or
for needle data.
"""

from swecore.study.exam import Exam
from swecore.support.units import KPA, MM

SOURCE = "Rule of four, Society of Radiologists in Ultrasound 2020"

ACQUISITIONS_NEEDED = {"2d": 5, "point": 10}
MIN_BELOW_CAPSULE_M = 15 * MM
MIN_FASTING_H = 4
REAL_CHANGE = 0.10
CHANGE_RULE = f"A change of over {REAL_CHANGE:.0%} is taken as real only on the same equipment."


SCOPE = (
    f"{SOURCE}. It is for viral hepatitis and fatty liver disease. Inflammation, congestion, "
    "cholestasis and a recent meal raise stiffness. The limits are from secondary sources, and "
    "were not checked against the statement's text."
)

_DISEASE = "compensated advanced chronic liver disease"


def rule_of_four(median_pa: float) -> str:
    """The category of a median, rounded to 0.1 kPa as it is printed so that the two agree."""
    kpa = round(median_pa / KPA, 1)
    if kpa <= 5:
        return "Up to 5 kPa: very probably normal"
    if kpa < 9:
        follow_up = "; fatty liver at 7 to 9 kPa may need follow-up" if kpa >= 7 else ""
        return f"Under 9 kPa: rules out {_DISEASE}, absent other signs{follow_up}"
    if kpa <= 13:
        return f"9 to 13 kPa: suggestive of {_DISEASE}, and needs further tests"
    if kpa <= 17:
        return f"Over 13 kPa: highly suggestive of {_DISEASE}"
    return f"Over 17 kPa: highly suggestive of {_DISEASE}; suggests significant portal hypertension"


def caveats_of(exam: Exam) -> tuple[str, ...]:
    """What, in this exam's circumstances, may have raised the stiffness."""
    found = []
    if exam.fasting_h is None:
        found.append("Fasting was not recorded.")
    elif exam.fasting_h < MIN_FASTING_H:
        found.append(
            f"The patient fasted for {exam.fasting_h:g} h, not {MIN_FASTING_H}, "
            "which may have raised the stiffness."
        )
    if exam.confounders:
        found.append(f"May have raised the stiffness: {'; '.join(exam.confounders)}.")
    return tuple(found)
