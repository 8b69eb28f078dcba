"""`swecore plot`: one plot of a study, or of some files, with its numbers."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swecore.cli.shapes import ROI_FORMS, parse_roi
from swecore.cli.terminal import (
    PresetOption,
    RecipeOption,
    SetOption,
    note,
    parse_assignments,
    progress_bar,
)
from swecore.support.errors import InputError

if TYPE_CHECKING:
    from swecore.export.plot import Plot
    from swecore.maps import Quantity
    from swecore.study.model import Entry, Study
    from swecore.support.progress import Progress

Texts = list[str] | None


class Kind(StrEnum):
    SERIES = "series"
    ANISOTROPY = "anisotropy"
    BIAS = "bias"
    PROFILES = "profiles"
    SPECTRUM = "spectrum"
    PHASE_SPEED = "phase-speed"
    ATTENUATION = "attenuation"


def plot(
    kind: Annotated[Kind, typer.Argument(help="What to plot.")],
    inputs: Annotated[
        list[str], typer.Argument(metavar="STUDY|FILE|FOLDER", help="One study, or acquisitions.")
    ],
    outputs: Annotated[
        list[Path],
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A picture (.png, .svg, .pdf) or its numbers (.csv, .xlsx). Repeat for more.",
        ),
    ],
    rois: Annotated[
        Texts, typer.Option("--roi", metavar="SHAPE|NAME", help=f"A study's ROI, or {ROI_FORMS}.")
    ] = None,
    methods: Annotated[
        Texts, typer.Option("--method", metavar="NAME", help="Repeat for more.")
    ] = None,
    nominal: Annotated[
        Texts, typer.Option(metavar="ROI=KPA", help="An ROI's known modulus. Repeat for more.")
    ] = None,
    positions: Annotated[
        str | None,
        typer.Option(metavar="names|A,B,...", help="From the names, or one for each acquisition."),
    ] = None,
    axis: Annotated[
        str | None, typer.Option(metavar="LABEL,UNIT", help="Such as Angle,deg.")
    ] = None,
    quantity: Annotated[
        str, typer.Option(metavar="NAME", help="As in result files.")
    ] = "youngs_modulus_pa",
    calliper: Annotated[str | None, typer.Option(metavar="NAME", help="For profiles.")] = None,
    acquisition: Annotated[
        int, typer.Option(min=1, metavar="N", help="For the last four kinds.")
    ] = 1,
    assignments: SetOption = None,
    preset: PresetOption = None,
    recipe: RecipeOption = None,
) -> None:
    """Plot a series, methods against known values, or a wave by frequency."""
    from swecore.export.overwriting import require_destination
    from swecore.export.plot import PLOT
    from swecore.maps import Quantity

    if quantity not in list(Quantity):
        raise InputError(f"There is no quantity {quantity!r}. Choose from: {', '.join(Quantity)}.")
    study = _opened(inputs, outputs[0].parent, recipe)
    study = _set_up(study, methods or [], preset, assignments)
    study, names = _with_rois(study, rois or [], nominal or [])
    study = _placed(study, positions, axis)
    if acquisition > len(study.entries):
        raise InputError(f"There is no acquisition {acquisition}: there are {len(study.entries)}.")
    for path in outputs:
        require_destination(PLOT.require(path), study.input_files)
    with progress_bar() as progress:
        if kind in (Kind.SPECTRUM, Kind.PHASE_SPEED, Kind.ATTENUATION):
            drawn = _of_wave(kind, study, study.entries[acquisition - 1], names, progress)
        else:
            drawn = _of_study(
                kind, study, acquisition - 1, names, Quantity(quantity), calliper, progress
            )
    for path in outputs:
        drawn.save(path)
    print(drawn.numbers or "\n".join(drawn.notes))


def _opened(inputs: list[str], folder: Path, recipe: Path | None) -> "Study":
    from swecore.export.batch import applied_to
    from swecore.io.recipe import load_recipe
    from swecore.study.model import Study
    from swecore.study.storage import SUFFIX, load_study

    is_study = inputs[0].lower().endswith(SUFFIX)
    study, paths = (load_study(inputs[0]), inputs[1:]) if is_study else (Study(), inputs)
    if paths or recipe:
        paths = paths or [entry.input.path for entry in study.entries]
        study = applied_to(study, paths, folder, load_recipe(recipe) if recipe else None)
    return study


def _set_up(study: "Study", methods: list[str], preset: str | None, assignments: Texts) -> "Study":
    from swecore.api import settings_from
    from swecore.study.respacing import following_the_tissue

    names = [study.settings.updated({"method": m}).method for m in methods]
    first, others = next(iter(names), None), names[1:]
    changed = study.replace(
        settings=settings_from(study.settings, first, preset, parse_assignments(assignments)),
        extra_methods=others if methods else study.extra_methods,
    )
    return following_the_tissue(study, changed, skip_unreadable=True)


def _with_rois(study: "Study", rois: list[str], nominal: list[str]) -> "tuple[Study, list[str]]":
    """And the names of those that were asked for."""
    names = [text for text in rois if text in study.roi_names]
    for number, text in enumerate([text for text in rois if text not in names], start=1):
        study = study.with_roi(roi := parse_roi(text, f"ROI {number}"))
        names.append(roi.name)
    for text in nominal:
        name, _, modulus = text.rpartition("=")
        try:
            modulus_kpa = float(modulus)
        except ValueError:
            raise InputError(f"--nominal takes ROI=KPA, not {text!r}.") from None
        study = study.with_nominal(name, modulus_kpa)
    return study, names


def _placed(study: "Study", positions: str | None, axis: str | None) -> "Study":
    from swecore.study.groups import PositionAxis
    from swecore.study.positions import typed_position

    if positions == "names":
        study = study.with_positions_from_names()
    elif positions:
        study = study.with_positions([typed_position(each) for each in positions.split(",")])
    if axis:
        label, _, unit = axis.partition(",")
        study = study.replace(position_axis=PositionAxis(label=label.strip(), unit=unit.strip()))
    return study


def _of_wave(
    kind: Kind, study: "Study", entry: "Entry", names: list[str], progress: "Progress"
) -> "Plot":
    from swecore.export.wave_plots import plots_of
    from swecore.pipeline import Pipeline

    roi = next((roi for roi in study.rois_for(entry) if roi.name in names or not names), None)
    if names and roi is None:
        raise InputError(f"{entry.name} has no ROI named {names[0]}.")
    plots = plots_of(Pipeline(), entry.input, study.settings_for(entry), roi, progress)
    return {Kind.SPECTRUM: plots.spectrum, Kind.PHASE_SPEED: plots.phase_speed}.get(
        kind, plots.attenuation
    )


def _of_study(
    kind: Kind,
    study: "Study",
    index: int,
    names: list[str],
    quantity: "Quantity",
    calliper: str | None,
    progress: "Progress",
) -> "Plot":
    from swecore.api import analyse

    analysis = analyse(study, progress)
    for failure in analysis.measured.failures:
        note(failure)
    match kind:
        case Kind.SERIES:
            return analysis.series_plot(*names, quantity=quantity)
        case Kind.ANISOTROPY:
            return analysis.anisotropy_plot(*names)
        case Kind.BIAS:
            return analysis.bias_plot()
    return analysis.profiles_plot(index, calliper=calliper, quantity=quantity)
