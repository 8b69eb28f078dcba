"""`swecore batch`: a study's settings and ROIs on many acquisitions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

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

if TYPE_CHECKING:
    from swecore.data.result import Result
    from swecore.study.model import Entry

SOME_FAILED_STATUS = 1


def batch(
    study_file: Annotated[Path, typer.Argument(metavar="STUDY", help="A .shearscope file.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="For the maps and tables.")
    ],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE|FOLDER", help="Instead of the study's acquisitions."),
    ] = None,
    method: MethodOption = None,
    assignments: SetOption = None,
    preset: PresetOption = None,
    thresholds: ThresholdsOption = None,
    recipe: RecipeOption = None,
    figure: Annotated[
        str | None, typer.Option(metavar="png|svg|pdf", help="Also draw the maps side by side.")
    ] = None,
    style_changes: StyleOption = None,
    report: Annotated[bool, typer.Option("--report", help="Also write the PDF report.")] = False,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Processes; by default one a core, up to 8."),
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Run a study, in parallel. A rerun skips finished work."""
    from swecore.analysis.presets import load_preset
    from swecore.api import Analysis, settings_from
    from swecore.export.batch import applied_to, run_batch, saved_results
    from swecore.export.folder import require_own_files
    from swecore.export.formats import FIGURE
    from swecore.export.study_folder import REPORT_NAME, WORKBOOK, csv_tables, save_overview
    from swecore.io.recipe import load_recipe
    from swecore.study.outcomes import Measured
    from swecore.study.respacing import following_the_tissue
    from swecore.study.storage import load_study

    pictures = [REPORT_NAME] if report else []
    if figure:
        pictures.append(FIGURE.require(f"figure.{figure.lstrip('.').lower()}").name)
    study = load_study(study_file)
    changed = study.replace(
        settings=settings_from(study.settings, method, preset, parse_assignments(assignments)),
        thresholds=load_preset(thresholds) if thresholds else study.thresholds,
        figure=study.figure.updated(parse_assignments(style_changes, "--style")),
    )
    study = following_the_tissue(study, changed, skip_unreadable=True)
    if inputs or recipe:
        paths = inputs or [entry.input.path for entry in study.entries]
        study = applied_to(study, paths, output, load_recipe(recipe) if recipe else None)
    if not study.entries:
        raise InputError(f"{study_file.name} holds no acquisitions. Name some files or folders.")
    if not overwrite:
        require_own_files(output, [*csv_tables(Measured(study, ())), WORKBOOK, *pictures])

    with progress_bar() as progress:
        run = run_batch(
            study, output, jobs=jobs, cluster=cluster, overwrite=overwrite, progress=progress
        )
    measured, analysis = run.measured, Analysis(run.measured)
    names = [*csv_tables(measured), *pictures]

    def results_of(entry: "Entry") -> "list[Result]":
        if entry.id in run.away:
            return saved_results(measured, entry, output)
        return analysis.results_of(entry)

    if len(run.away) == len(study.entries) or not save_overview(
        output, measured, results_of, names, overwrite=overwrite
    ):
        note("No acquisition gave maps, so the earlier tables and pictures were left as they were.")
    diagnoses = (f"{o.entry.name}: {text}" for o in measured.outcomes for text in o.notes)
    for message in (*dict.fromkeys(diagnoses), *measured.failures):
        note(message)
    if analysis.summary:
        print(analysis.summary_table())
    sizes = [analysis.sizes_table()] if measured.lesion_sizes else []
    for finding in (*analysis.liver, *sizes, *analysis.margins):
        print(f"\n{finding}")
    failed = len({each.entry.id for each in measured.outcomes if each.failure})
    computed = len(study.entries) - run.skipped - failed
    note(f"{computed} computed, {run.skipped} already done, {failed} failed. See {output}.")
    if failed or run.away:
        raise typer.Exit(SOME_FAILED_STATUS)
