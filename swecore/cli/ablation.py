"""`swecore ablation`: sizes and the least margin, from one acquisition before and one after."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swecore.cli.shapes import ROI_FORMS, parse_numbers, parse_roi
from swecore.cli.terminal import (
    MethodOption,
    RecipeOption,
    SetOption,
    ThresholdsOption,
    note,
    parse_assignments,
    progress_bar,
)
from swecore.support.errors import InputError

if TYPE_CHECKING:
    from swecore.data.roi import Roi

_FOUND = "lesion:"
_OUTLINE_HELP = f"{_FOUND}X,Z to outline the lesion around that point, or {ROI_FORMS}."


def ablation(
    before: Annotated[str, typer.Argument(help="The acquisition that shows the tumour.")],
    after: Annotated[str, typer.Argument(help="The one that shows the ablated zone.")],
    tumour: Annotated[str, typer.Option(metavar="SHAPE", help=f"On BEFORE: {_OUTLINE_HELP}")],
    zone: Annotated[str, typer.Option(metavar="SHAPE", help="On AFTER, likewise.")],
    landmarks: Annotated[
        list[str] | None,
        typer.Option("--landmark", metavar="X,Z,X,Z", help="A feature before, then after. Repeat."),
    ] = None,
    shift: Annotated[
        str | None,
        typer.Option(metavar="DX,DZ", help="Or how far the tumour moved; 0,0 if it did not."),
    ] = None,
    turn: Annotated[float, typer.Option(help="With --shift: degrees clockwise.")] = 0.0,
    margin: Annotated[float, typer.Option(help="The margin wanted, in mm.")] = 5.0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="STUDY", help="Save it as a .shearscope file."),
    ] = None,
    method: MethodOption = None,
    assignments: SetOption = None,
    thresholds: ThresholdsOption = None,
    recipe: RecipeOption = None,
) -> None:
    """Measure a tumour, the zone ablated around it and the least margin. Lengths are in mm."""
    from swecore import api
    from swecore.analysis.presets import load_preset
    from swecore.settings import Settings
    from swecore.study.ablation import why_no_margin
    from swecore.study.ablation_plan import TUMOUR, ZONE
    from swecore.study.storage import save_study

    chosen = api.settings_from(Settings(), method, None, parse_assignments(assignments))
    method, settings = chosen.method, chosen.values
    classes = load_preset(thresholds) if thresholds else None
    pairs = [parse_numbers(each, "--landmark", "X,Z,X,Z") for each in landmarks or ()]
    shift_mm = parse_numbers(shift, "--shift", "DX,DZ") if shift else None

    def outlined(source: str, text: str, name: str, option: str) -> "Roi":
        if not text.startswith(_FOUND):
            return parse_roi(text, name, option)
        x_mm, z_mm = parse_numbers(text.removeprefix(_FOUND), option, f"{_FOUND}X,Z")
        result = api.reconstruct(
            source, method, preset=None, recipe=recipe, progress=progress, **settings
        )
        return api.outline(name, result, x_mm, z_mm, classes)

    with progress_bar() as progress:
        study = api.new_ablation(
            before,
            after,
            outlined(before, tumour, TUMOUR, "--tumour"),
            outlined(after, zone, ZONE, "--zone"),
            method,
            landmarks_mm=[(each[:2], each[2:]) for each in pairs],
            shift_mm=shift_mm,
            turn_deg=turn,
            margin_mm=margin,
            recipe=recipe,
            **settings,
        )
        analysis = api.analyse(study.replace(thresholds=classes), progress)
    measured = analysis.measured
    if not analysis.margins:
        raise InputError(" ".join([*measured.failures, *why_no_margin(measured)]))
    if output:
        save_study(measured.study, output)
    for message in (f"{o.entry.name}: {text}" for o in measured.outcomes for text in o.notes):
        note(message)
    print(analysis.sizes_table(), *analysis.margins, sep="\n\n")
