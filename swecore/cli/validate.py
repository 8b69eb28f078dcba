"""`swecore validate`: score the methods on simulated phantoms."""

import shlex
from fnmatch import filter as matching
from pathlib import Path
from typing import Annotated

import typer

from swecore.cli.terminal import OverwriteOption, SetOption, parse_assignments, progress_bar
from swecore.support.errors import InputError

_PAGE_SHARE = 0.1


def validate(
    cases: Annotated[
        list[str] | None,
        typer.Argument(help="Names from `swecore simulate --list`, or patterns such as 'push-*'."),
    ] = None,
    methods: Annotated[
        list[str] | None, typer.Option("--method", help="Score only this method. May be repeated.")
    ] = None,
    page: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a Markdown page, with a folder of pictures."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Sets the speckle and the noise.")] = 1,
    assignments: SetOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Score the methods on simulated phantoms: all of them, by default."""
    from swecore.settings import Settings
    from swecore.simulation.cases import CASES
    from swecore.support.files import make_folder
    from swecore.validation.page import picture_folder, require_own_pictures, write_page
    from swecore.validation.tables import case_table, confidence_table, summary_table
    from swecore.validation.trials import run_trials

    chosen = {name: CASES[name] for name in _names(cases or ["*"], list(CASES))}
    settings = Settings().updated(parse_assignments(assignments))
    if settings.method != Settings().method:
        methods = [*(methods or []), settings.method]
    if page:
        if page.suffix.lower() != ".md":
            raise InputError(f"{page}: the page is Markdown, so end its name with .md.")
        if not overwrite:
            require_own_pictures(page, chosen)
        make_folder(picture_folder(page))
    with progress_bar() as progress:
        trying = progress.part(0, 1 - _PAGE_SHARE if page else 1)
        results = run_trials(chosen, list(dict.fromkeys(methods or [])), settings, seed, trying)
        if not any(result.trials for result in results):
            raise InputError("None of these methods applies to these cases. Choose others.")
        if page:
            words = [*(cases or []), *(f"--method={each}" for each in methods or [])]
            words += [f"--set={each}" for each in assignments or []]
            words += [f"--seed={seed}", "-o", page.as_posix()]
            drawing = progress.part(1 - _PAGE_SHARE, 1, "Drawing")
            write_page(page, results, f"swecore validate {shlex.join(words)}", drawing)
    tables = [case_table(result) for result in results if result.trials]
    for table in (*tables, summary_table(results), confidence_table(results)):
        print(f"{table.title}\n{table}\n")
    print("All of these figures come from simulation.")


def _names(patterns: list[str], known: list[str]) -> list[str]:
    for pattern in patterns:
        if not matching(known, pattern):
            raise InputError(f"No case matches {pattern!r}. See `swecore simulate --list`.")
    return [name for pattern in patterns for name in matching(known, pattern)]
