"""Shapes and places, as they are typed on the command line."""

from math import isfinite
from typing import TYPE_CHECKING

from swecore.support.errors import InputError

if TYPE_CHECKING:
    from swecore.data.roi import Roi

ROI_FORMS = (
    "rectangle:X,Z,WIDTH,HEIGHT or ellipse:X,Z,WIDTH,HEIGHT or circle:X,Z,DIAMETER or "
    "polygon:X,Z,X,Z,X,Z..., in mm, with an optional NAME= in front"
)


def parse_roi(text: str, usual_name: str, option: str = "--roi") -> "Roi":
    from swecore import api

    name, _, shape = text.rpartition("=")
    name = name or usual_name
    kind, _, numbers = shape.partition(":")
    unclear = InputError(f"{option} takes {ROI_FORMS}; not {text!r}.")
    try:
        values = [float(each) for each in numbers.split(",")]
    except ValueError:
        raise unclear from None
    match kind.strip().lower(), values:
        case "rectangle", [x, z, width, height]:
            return api.rectangle(name, x, z, width, height)
        case "ellipse", [x, z, width, height]:
            return api.ellipse(name, x, z, width, height)
        case "circle", [x, z, diameter]:
            return api.circle(name, x, z, diameter)
        case "polygon", _ if len(values) % 2 == 0:
            return api.polygon(name, list(zip(values[::2], values[1::2], strict=True)))
    raise unclear


def parse_numbers(text: str, option: str, form: str) -> list[float]:
    """As many as `form`, such as "X,Z", has."""
    try:
        values = [float(each) for each in text.split(",")]
    except ValueError:
        values = []
    if len(values) != len(form.split(",")) or not all(map(isfinite, values)):
        raise InputError(f"{option} takes {form}, in mm; not {text!r}.")
    return values
