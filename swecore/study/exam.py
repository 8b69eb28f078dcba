"""What a clinician adds to the pictures: the job, the patient, the exam, and values typed in."""

import datetime
import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Literal, Self, TypeVar

import numpy as np
from pydantic import Field, ValidationError, model_validator

from swecore.data.roi import new_id
from swecore.data.setup import DEFAULT_DENSITY_KG_M3
from swecore.maps import youngs_modulus
from swecore.study.groups import Grouped
from swecore.support.errors import InputError
from swecore.support.parameters import Model, explain

# Wider than the range of any scanner (0.2 to 10 m/s), so that only a wrong unit is refused.
_SLOWEST_M_S, _FASTEST_M_S = 0.2, 20.0


class Job(StrEnum):
    """What a study is for. It sets defaults and what is in view, and takes nothing away."""

    LIVER_EXAM = "liver-exam"
    ABLATION = "ablation"
    RESEARCH = "research"

    @property
    def label(self) -> str:
        return {"liver-exam": "Liver exam", "ablation": "Lesion or ablation"}.get(self, "Research")


Identifier = Literal["name", "id", "birth_date", "sex", "accession_number"]

IDENTIFIER_LABELS: dict[Identifier, str] = {
    "name": "Patient",
    "id": "Patient ID",
    "birth_date": "Date of birth",
    "sex": "Sex",
    "accession_number": "Accession number",
}


class Patient(Model):
    """disclosed: the identifiers that the user has ticked. No other ever reaches an export."""

    name: str = ""
    id: str = ""
    birth_date: datetime.date | None = None
    sex: Literal["", "F", "M", "O"] = ""
    accession_number: str = ""
    disclosed: tuple[Identifier, ...] = ()

    def identifiers(self) -> dict[Identifier, str]:
        """Those that are both ticked and filled in, as text."""
        ticked = (each for each in IDENTIFIER_LABELS if each in self.disclosed)
        return {each: str(value) for each in ticked if (value := getattr(self, each))}


class Exam(Model):
    """The circumstances of the exam that is being reported. All are optional.

    technique: of the values typed in. Point elastography takes more of them.
    confounders: whatever else may have raised the stiffness, such as congestion.
    capsule_depth_m: from the probe to the liver's capsule.
    signed_by: printed under the report's signature line.
    """

    date: datetime.date | None = None
    institution: str = ""
    operator: str = ""
    scanner: str = ""
    probe: str = ""
    indication: str = ""
    technique: Literal["2d", "point"] = "2d"
    fasting_h: Annotated[float, Field(ge=0, le=240)] | None = None
    confounders: tuple[str, ...] = ()
    capsule_depth_m: Annotated[float, Field(ge=0, le=0.2)] | None = None
    impression: str = ""
    signed_by: str = ""


Details = TypeVar("Details", Patient, Exam)


def with_fields(details: Details, typed: Mapping[str, object]) -> Details:
    """With some fields as users type them: dates as YYYY-MM-DD, and lists parted by semicolons."""
    fields, changes = type(details).model_fields, dict(typed)
    for name, value in typed.items():
        if name not in fields or name == "disclosed":
            offered = ", ".join(each for each in fields if each != "disclosed")
            raise InputError(f"There is no field {name!r}. Choose from {offered}.")
        if value == "":
            changes[name] = fields[name].default
        elif name == "confounders" and isinstance(value, str):
            changes[name] = tuple(filter(None, map(str.strip, value.split(";"))))
        elif name.endswith("date") and isinstance(value, str):
            changes[name] = typed_date(value)
    try:
        return details.replace(**changes)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def typed_date(text: str) -> datetime.date:
    """Only the order year, month, day means the same in every country."""
    try:
        return datetime.date.fromisoformat(re.sub("[/.]", "-", text.strip()))
    except ValueError:
        raise InputError(f"“{text}” is not a date. Write it as YYYY-MM-DD.") from None


class TypedValue(Grouped):
    """One acquisition's reading, copied from a scanner's screen. `value` is in SI, like all else.

    depth_m: of the scanner's ROI below the probe, if the user gives it.
    rejection: why it is left out of the exam; None while it counts.
    """

    value: float
    quantity: Literal["youngs_modulus_pa", "swv_m_s"] = "youngs_modulus_pa"
    depth_m: Annotated[float, Field(gt=0, le=0.3)] | None = None
    rejection: str | None = None
    id: str = Field(default_factory=new_id)

    @property
    def speed_m_s(self) -> float:
        if self.quantity == "swv_m_s":
            return self.value
        return float(np.sqrt(max(self.value, 0) / (3 * DEFAULT_DENSITY_KG_M3)))

    @property
    def youngs_modulus_pa(self) -> float:
        if self.quantity == "youngs_modulus_pa":
            return self.value
        return float(youngs_modulus(np.array(self.value), DEFAULT_DENSITY_KG_M3))

    @model_validator(mode="after")
    def _is_of_tissue(self) -> Self:
        if not _SLOWEST_M_S <= self.speed_m_s <= _FASTEST_M_S:
            raise ValueError("it should be 0.2 to 20 m/s, which is 0.12 to 1200 kPa")
        return self
