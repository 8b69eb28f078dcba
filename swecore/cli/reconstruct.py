"""`swecore reconstruct`: one acquisition to one result file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from swecore.cli.shapes import ROI_FORMS, parse_roi
from swecore.cli.terminal import (
    MethodOption,
    OverwriteOption,
    PresetOption,
    RecipeOption,
    SetOption,
    StyleOption,
    ThresholdsOption,
    note,
    parse_assignments,
    progress_bar,
)
from swecore.support.errors import InputError
from swecore.support.units import DEGREE, MM

if TYPE_CHECKING:
    from swecore.data.result import Result
    from swecore.data.source import Source
    from swecore.io.inputs import Input
    from swecore.settings import Settings
    from swecore.study.model import Study


def reconstruct(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT", help="A file, or example:NAME[:SEED].")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The maps: .npz, .mat, .h5, .nrrd, .tif."
        ),
    ],
    combine: Annotated[
        bool, typer.Option("--combine", help="Take several inputs as shots of the same tissue.")
    ] = False,
    method: MethodOption = None,
    assignments: SetOption = None,
    preset: PresetOption = None,
    thresholds: ThresholdsOption = None,
    recipe: RecipeOption = None,
    typed_rois: Annotated[
        list[str] | None,
        typer.Option("--roi", metavar="SHAPE", help=f"Measure {ROI_FORMS}. Repeat for more."),
    ] = None,
    roi_file: Annotated[
        Path | None,
        typer.Option("--rois", metavar="FILE", help="Measure a study's ROIs, or ImageJ's."),
    ] = None,
    table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the ROI table: .csv or .xlsx.")
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a figure: .png, .svg or .pdf.")
    ] = None,
    style_changes: StyleOption = None,
    loop: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the ROIs in each map of a loop: .csv or .xlsx."),
    ] = None,
    motion: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the tracked motion: .npz, .mat or .h5."),
    ] = None,
    speeds: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Save group speeds and dispersion curves: .csv or .xlsx."
        ),
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Make the maps of one acquisition, and measure ROIs on them."""
    from swecore.analysis.presets import load_preset
    from swecore.analysis.thresholds import default_thresholds
    from swecore.api import settings_from
    from swecore.export.maps import write_maps
    from swecore.export.tables import roi_table
    from swecore.io.inputs import Input
    from swecore.io.recipe import load_recipe
    from swecore.maps import Quantity
    from swecore.pipeline import Pipeline
    from swecore.settings import Settings, Trust
    from swecore.study.figure_style import DEFAULT_STYLE
    from swecore.study.storage import SUFFIX

    if len(inputs) > 1 and not combine:
        raise InputError(
            f"There are {len(inputs)} inputs. Add --combine if they are shots of the same tissue, "
            "or use `swecore batch` for a map of each."
        )
    source = Input.combining([Input(path=each) for each in inputs])
    source = source.with_recipe(load_recipe(recipe) if recipe else None)
    rois = [
        parse_roi(text, f"ROI {number}") for number, text in enumerate(typed_rois or [], start=1)
    ]
    chosen = load_preset(thresholds) if thresholds else None

    def changed(base: Settings) -> Settings:
        return settings_from(base, method, preset, parse_assignments(assignments))

    if roi_file and roi_file.suffix.lower() == SUFFIX:
        study = _as_in_study(roi_file, source, changed)
        (entry,) = study.entries
        source, settings = entry.input, study.settings_for(entry)
        rois, roi_file, chosen = [*rois, *study.rois_for(entry)], None, chosen or study.thresholds
        style, lines = study.figure, study.lines_for(entry)
    else:
        settings, style, lines = changed(Settings()), DEFAULT_STYLE, ()
    restyled = parse_assignments(style_changes, "--style")
    style.updated(restyled)  # Refuses a mistake before any work is done.
    if restyled and not picture:
        raise InputError("--style needs a figure to draw. Add --picture.")
    if (table or loop) and not (rois or roi_file):
        option = "--table" if table else "--loop"
        raise InputError(f"{option} needs something to measure. Add --roi or --rois.")
    _check_outputs(source.files(), output, [table, loop, speeds], picture, motion, overwrite)

    pipeline = Pipeline()
    with progress_bar() as progress:
        result = pipeline.result(source, settings, progress)
    marks = None
    if roi_file:
        from swecore.export.raster import raster_grid
        from swecore.io.imagej import read_imagej_marks

        marks = read_imagej_marks(roi_file, raster_grid(result.maps.grid))
        rois, lines = [*rois, *marks.rois], tuple(marks.lines)
    if picture:  # First, since a style that cannot be drawn must leave nothing written.
        from swecore.export.figures import maps_figure, save_figure

        options: dict[str, Any] = dict(style.possible_for([result], chosen)) | restyled
        shown = Quantity.YOUNGS_MODULUS
        figure = maps_figure([result], rois, shown, lines=lines, thresholds=chosen, **options)
        save_figure(figure, picture)
    if loop:
        from swecore.export.loop_table import measure_loop

        acquisition, least = pipeline.recording(source, settings).acquisition, settings.of(Trust)
        with progress_bar() as progress:
            measure_loop(acquisition, rois, least.min_confidence, progress).save(loop)
    wave_speeds = None
    if speeds or pipeline.recording(source, settings).acquisition.is_plane:
        from swecore.export.wave_table import wave_speed_table

        wave_speeds = wave_speed_table(pipeline.waves(source, settings), rois, settings)
        if speeds:
            wave_speeds.save(speeds)
    if motion:
        from swecore.export.motion import motion_variables
        from swecore.export.plain import write_variables

        write_variables(motion, motion_variables(pipeline, source, settings), overwrite=overwrite)
    measurements = roi_table(result, rois, source.title)
    write_maps(output, result, chosen or default_thresholds(result.maps), rois, overwrite=overwrite)
    if table:
        measurements.save(table)

    _explain(result)
    if chosen and (objection := chosen.objection(result.maps)):
        note(objection)
    if rois:
        print(measurements)
    if wave_speeds:
        print(wave_speeds)
    if marks and marks.remark:
        note(marks.remark)
    for line in marks.lines if marks else ():
        print(f"Calliper {line.name}: {line.length_m / MM:.2f} mm")


def _explain(result: "Result") -> None:
    if result.reason and (result.maps.valid.any() or not result.findings):
        note(f"auto chose {result.method}: {result.reason}")
    for number, sources in enumerate(result.sources, 1) if len(result.sources) > 1 else ():
        if sources:
            note(f"Shot {number}: {'; '.join(map(_in_words, sources))}.")
    for finding in result.findings:
        note(finding.message)


def _in_words(source: "Source") -> str:
    place = "outside the picture" if source.x_m is None else f"at x = {source.x_m / MM:z.1f} mm"
    tilt = round(source.angle_rad / DEGREE)
    return f"a {source.kind} {place}" + (f", tilted by {tilt}°" if tilt else "")


def _check_outputs(
    inputs: Sequence[Path],
    maps: Path,
    tables: Sequence[Path | None],
    picture: Path | None,
    motion: Path | None,
    overwrite: bool,
) -> None:
    """Refuse before any work is done, so that a failure leaves no part of the output."""
    from swecore.export.formats import FIGURE, MOTION, TABLE
    from swecore.export.maps import require_map_suffix
    from swecore.export.overwriting import require_destination, require_replaceable

    require_map_suffix(maps)
    others = [*((each, TABLE) for each in tables), (picture, FIGURE), (motion, MOTION)]
    taken = set[Path]()
    for path in [maps, *(kind.require(path) for path, kind in others if path)]:
        require_destination(path, inputs)
        if path.resolve() in taken:
            raise InputError(f"{path} is named for two outputs. Give each its own name.")
        taken.add(path.resolve())
    if not overwrite:
        require_replaceable(maps)
        if motion:
            require_replaceable(motion, by_frames=True)


def _as_in_study(path: Path, source: "Input", changed: "Callable[[Settings], Settings]") -> "Study":
    """A study of this input alone: with all that its numbers rest on if it is held there."""
    from swecore.settings import Settings
    from swecore.study.links import entry_holding
    from swecore.study.respacing import following_the_tissue
    from swecore.study.storage import load_study

    study = load_study(path)
    entry = entry_holding(study, source)
    if not (study.rois_for(entry) if entry else study.rois):
        raise InputError(f"{path.name} holds no shared ROIs, and none for {source.name}.")
    if entry is None:
        return study.replace(entries=(), settings=changed(Settings())).adding(source)
    saved = study.replace(
        settings=study.settings_for(entry), entries=(entry.replace(overrides={}),)
    )
    reread = entry.input.with_recipe(source.recipe) if source.recipe else entry.input
    asked = saved.replace(settings=changed(saved.settings)).with_entry(entry.id, input=reread)
    return following_the_tissue(saved, asked)
