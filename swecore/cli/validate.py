"""`swecore validate`: score the methods on simulated phantoms."""

import shlex
from collections.abc import Collection, Mapping
from fnmatch import filter as matching
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swecore.cli.terminal import OverwriteOption, SetOption, parse_assignments, progress_bar
from swecore.support.errors import InputError

if TYPE_CHECKING:
    from swecore.settings import Settings

_MEASURED_SHARE = 0.05


def validate(
    cases: Annotated[
        list[str] | None,
        typer.Argument(
            help="Names from `swecore simulate --list`, patterns such as 'two-*', or a set: "
            "held-out, tuning or ideal."
        ),
    ] = None,
    methods: Annotated[
        list[str] | None, typer.Option("--method", help="Score only this method. May be repeated.")
    ] = None,
    page: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a Markdown page, with a folder of pictures."),
    ] = None,
    measured_path: Annotated[
        Path | None,
        typer.Option(
            "--measured", help="Also score the measured phantom's record, from this file."
        ),
    ] = None,
    liver_exams: Annotated[
        bool,
        typer.Option(
            "--liver-exams",
            help="Instead score whole exams of five acquisitions, on livers such as 'liver-7-*'.",
        ),
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Sets the speckle and the noise.")] = 1,
    assignments: SetOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Score the methods on simulated phantoms: all of them, by default."""
    from swecore.settings import Settings
    from swecore.simulation.cases import CASE_SETS, CASES
    from swecore.support.files import make_folder
    from swecore.validation.measured import measure_record, read_record
    from swecore.validation.page import picture_folder, require_own_pictures, write_page
    from swecore.validation.tables import (
        by_set,
        case_table,
        confidence_table,
        interval_table,
        mean_scores_table,
    )
    from swecore.validation.trials import run_trials

    settings = Settings().updated(parse_assignments(assignments))
    if liver_exams:
        if methods or page or measured_path:
            raise InputError("--liver-exams takes only names of livers, --seed and --set.")
        _score_exams(cases or ["*"], settings, seed)
        return
    chosen = {name: CASES[name] for name in _names(cases or ["*"], CASE_SETS)}
    if settings.method != Settings().method:
        methods = [*(methods or []), settings.method]
    if page:
        if page.suffix.lower() != ".md":
            raise InputError(f"{page}: the page is Markdown, so end its name with .md.")
        if not overwrite:
            require_own_pictures(page)
        make_folder(picture_folder(page))
    record = read_record(measured_path) if measured_path else None
    with progress_bar() as progress:
        trying = progress.part(0, 1 - _MEASURED_SHARE if record else 1)
        results = run_trials(chosen, list(dict.fromkeys(methods or [])), settings, seed, trying)
        if not any(result.trials for result in results):
            raise InputError("None of these methods applies to these cases. Choose others.")
        measuring = progress.part(1 - _MEASURED_SHARE, 1)
        measured = measure_record(record, settings, measuring) if record else None
    if page:
        words = [*(cases or []), *(f"--method={each}" for each in methods or [])]
        words += [f"--set={each}" for each in assignments or []]
        # Only the file's name, since its folders are the user's own business.
        words += [f"--measured={measured_path.name}"] if measured_path else []
        words += [f"--seed={seed}", "-o", page.as_posix()]
        write_page(page, results, measured, f"swecore validate {shlex.join(words)}")
    sets = by_set(results)
    for table in (case_table(result) for members in sets.values() for result in members):
        print(f"{table.title}\n{table}\n")
    for title, members in sets.items():
        for table in (
            mean_scores_table(members),
            interval_table(members),
            confidence_table(members),
        ):
            if table.rows:
                print(f"{table.title}, {title} cases\n{table}\n")
    print("All of these figures come from simulation.")
    if measured:
        print(f"\nMeasured phantom, with no certified truth\n{measured.table()}")


def _score_exams(patterns: list[str], settings: "Settings", seed: int) -> None:
    from swecore.simulation.cases.livers import LIVERS
    from swecore.validation.liver_exams import exams_table, run_exams

    names = [name for pattern in patterns for name in matching(LIVERS, pattern)]
    if not names:
        raise InputError(f"No liver matches. Choose from {', '.join(LIVERS)}.")
    with progress_bar() as progress:
        trials = run_exams({name: LIVERS[name] for name in names}, settings, seed, progress)
    print(f"{exams_table(trials)}\nAll of these figures come from simulation.")


def _names(patterns: list[str], sets: Mapping[str, Collection[str]]) -> list[str]:
    known, names = [name for members in sets.values() for name in members], []
    for pattern in patterns:
        if not (found := sets.get(pattern) or matching(known, pattern)):
            raise InputError(f"No case matches {pattern!r}. See `swecore simulate --list`.")
        names += list(found)
    return names
