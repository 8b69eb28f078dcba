"""Units at the edge. Everything inside is SI: divide by a constant here to show a value."""

from math import floor, isfinite, log10, pi

MM = 1e-3
ML = 1e-6
UM = 1e-6
MS = 1e-3
KPA = 1e3
MHZ = 1e6
DEGREE = pi / 180
MM_PER_INCH, POINTS_PER_INCH = 25.4, 72

_SI_PER_UNIT = {
    "mm": MM,
    "mm²": MM**2,
    "mL": ML,
    "mm/s": MM,
    "µm": UM,
    "ms": MS,
    "kPa": KPA,
    "MHz": MHZ,
    "°": DEGREE,
    "%": 0.01,
}


def si_per(unit: str) -> float:
    """The size of one display unit in SI, such as 0.001 for "mm" and 1 for "m/s"."""
    return _SI_PER_UNIT.get(unit, 1.0)


def significant(value: float, digits: int = 3) -> str:
    """A measurement as text, never in powers of ten, and a dash for NaN."""
    if not isfinite(value):
        return "–"
    whole_digits = floor(log10(abs(value))) + 1 if value else 1
    decimals = min(max(digits - whole_digits, 0), digits)
    return with_minus_signs(f"{value:z.{decimals}f}")


def with_minus_signs(numbers: str) -> str:
    """For the eye. Text that is to be read back as numbers keeps its hyphens."""
    return numbers.replace("-", "−")
