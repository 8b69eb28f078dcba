"""The units that a recipe may state, with their size in SI, however people spell them."""

import math
import re
import unicodedata

LENGTH_UNITS = {"mm": 1e-3, "m": 1.0, "cm": 1e-2, "µm": 1e-6}
ANGLE_UNITS = {"deg": math.pi / 180, "rad": 1.0}
TIME_UNITS = {"ms": 1e-3, "s": 1.0, "µs": 1e-6}
FREQUENCY_UNITS = {"Hz": 1.0, "kHz": 1e3, "MHz": 1e6}
SPEED_UNITS = {"m/s": 1.0, "cm/s": 1e-2, "mm/s": 1e-3, "µm/s": 1e-6}
MODULUS_UNITS = {"kPa": 1e3, "Pa": 1.0}
# Of the ultrasound, so its size differs from file to file.
WAVELENGTH = "λ"

# Applied in order, to text in lower case with no spaces.
_ABBREVIATIONS = {
    r"(wavelength|lambda|wvl|wl)s?": WAVELENGTH,
    r"microns?": "um",
    r"micro|μ": "u",
    r"milli": "m",
    r"centi": "c",
    r"kilo": "k",
    r"mega": "m",
    r"met(er|re)s?": "m",
    r"sec(ond)?s?": "s",
    r"pascals?": "pa",
    r"hertz|fps": "hz",
    r"degrees?|°": "deg",
    r"radians?": "rad",
    r"per": "/",
    r"(?<=m)[.·*]?s\^?[-−]1": "/s",
}


def _key(spelling: str) -> str:
    # NFKC makes the micro sign a Greek mu, and a superscript −1 plain.
    text = "".join(unicodedata.normalize("NFKC", spelling).lower().split())
    for pattern, short in _ABBREVIATIONS.items():
        text = re.sub(pattern, short, text)
    return text


_BY_KEY = {
    _key(unit): unit
    for units in (LENGTH_UNITS, ANGLE_UNITS, TIME_UNITS, FREQUENCY_UNITS, SPEED_UNITS)
    for unit in (*units, *MODULUS_UNITS, WAVELENGTH)
}


def standard_spelling(unit: str) -> str:
    """Such as µm for "um" or "microns", and m/s for "m s⁻¹". An unknown unit stays as it is."""
    return _BY_KEY.get(_key(unit), unit)
