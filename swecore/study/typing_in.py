"""Take a number from a scanner's screen."""

from typing import Literal

from pydantic import ValidationError

from swecore.study.exam import TypedValue
from swecore.support.errors import InputError
from swecore.support.units import si_per


def typed_value(number: float, unit: Literal["kPa", "m/s"]) -> TypedValue:
    try:
        quantity = {"kPa": "youngs_modulus_pa", "m/s": "swv_m_s"}[unit]
        return TypedValue.model_validate({"value": number * si_per(unit), "quantity": quantity})
    except (KeyError, ValidationError):
        remedy = "Give 0.2 to 20 m/s, or 0.12 to 1200 kPa."
        raise InputError(f"{number} {unit} is not a stiffness. {remedy}") from None
