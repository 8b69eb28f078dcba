"""What the figure of an acquisition's maps shows, and how large it is printed."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError

from swecore.analysis.thresholds import Thresholds
from swecore.data.result import Result
from swecore.maps import Quantity
from swecore.support.errors import InputError
from swecore.support.parameters import Model, explain

BMODE, CLASSES = "bmode", "classes"
PANELS = BMODE, *(each.value for each in Quantity), CLASSES
# The least and the most of each size.
LIMITS = {"width_mm": (40, 500), "font_pt": (4, 24), "dpi": (72, 1200), "columns": (1, 8)}


class Mark(StrEnum):
    ROIS = "rois"
    NAMES = "names"
    VALUES = "values"
    CALLIPERS = "callipers"
    SOURCES = "sources"
    LETTERS = "letters"
    TITLES = "titles"


def _listed(given: Any) -> Any:
    """Text is a list with commas, as the command line gives it."""
    if isinstance(given, str):
        return [each.strip() for each in given.split(",") if each.strip()]
    return given


def _within(name: str) -> Any:
    return Field(ge=LIMITS[name][0], le=LIMITS[name][1])


class FigureStyle(Model):
    """Sizes are in the units that journals ask for.

    panels: of `PANELS`, in order. With none, the B-mode and the quantity on show.
    methods: whose maps are drawn. With none, all.
    marks: None for the usual ones, which for a patient include the ROIs' values.
    width_mm: of the whole figure. None gives each panel about 50 mm.
    font_pt: of all its text.
    columns: panels in a row, if that many fit. None fills rows of up to four evenly.
    """

    panels: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    methods: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    marks: Annotated[tuple[Mark, ...] | None, BeforeValidator(_listed)] = None
    width_mm: Annotated[float, _within("width_mm")] | None = None
    font_pt: Annotated[float, _within("font_pt")] = 7
    dpi: Annotated[int, _within("dpi")] = 300
    columns: Annotated[int, _within("columns")] | None = None

    def updated(self, changes: Mapping[str, Any]) -> Self:
        _require_among(changes, tuple(type(self).model_fields), "option")
        try:
            style = self.replace(**changes)
        except ValidationError as error:
            raise InputError(f"The figure's {explain(error)}") from None
        _require_among(style.panels if "panels" in changes else (), PANELS, "panel")
        return style

    def possible_for(self, results: Sequence[Result], thresholds: Thresholds | None) -> Self:
        """Without the methods and panels that one acquisition lacks."""
        drawn = [each for each in results if each.method in self.methods]
        offered = panels_on_offer(drawn or results, thresholds)
        panels = [name for name in self.panels if name in offered]
        return self.replace(methods=[each.method for each in drawn], panels=panels)

    def marks_shown(self, *, for_patient: bool) -> tuple[Mark, ...]:
        usual = Mark.ROIS, Mark.NAMES, Mark.LETTERS, Mark.TITLES, *[Mark.VALUES] * for_patient
        return usual if self.marks is None else self.marks


def panels_on_offer(results: Sequence[Result], thresholds: Thresholds | None) -> list[str]:
    held: set[str] = {quantity for each in results for quantity in each.maps.quantities}
    if results[0].bmode:
        held.add(BMODE)
    if not (thresholds and all(thresholds.objection(each.maps) for each in results)):
        held.add(CLASSES)
    return [name for name in PANELS if name in held]


def _require_among(names: Any, known: tuple[str, ...], kind: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"A figure has no {kind} {unknown[0]!r}. Choose from: {', '.join(known)}.")


DEFAULT_STYLE = FigureStyle()
